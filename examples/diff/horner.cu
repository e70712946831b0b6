/* One kernel body, run on the GPU or in a CPU loop, for `warplog diff`:
 *
 *   WARPLOG_FILE=gpu.wlog horner gpu
 *   WARPLOG_FILE=cpu.wlog horner cpu
 *   warplog diff gpu.wlog cpu.wlog
 *
 * They differ, since nvcc fuses the multiplication and the addition. `horner fused` does so on the CPU too. */
#include <cmath>
#include <cstdio>
#include <string>

#include <warplog/warplog.h>

enum { BLOCKS = 4, THREADS = 64, TERMS = 8 };

#ifdef __CUDACC__
__host__ __device__
#endif
    static void evaluate(unsigned i, bool fused)
{
    float x = static_cast<float>(i) / 100;
    float sum = 0;

    for (int term = TERMS; term > 0; term--) {
        float coefficient = 1 / static_cast<float>(term);
        sum = fused ? fmaf(sum, x, coefficient) : sum * x + coefficient;
        WARPLOG_VALUES(term, sum);
    }
}

#ifdef __CUDACC__
__global__ void evaluate_all()
{
    evaluate(blockIdx.x * blockDim.x + threadIdx.x, false);
}
#endif

static const char *run_on_gpu()
{
#ifdef __CUDACC__
    evaluate_all<<<BLOCKS, THREADS>>>();
    cudaDeviceSynchronize();
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
#else
    return "this program was built without nvcc";
#endif
}

static void run_on_cpu(bool fused)
{
    for (unsigned block = 0; block < BLOCKS; block++) {
        for (unsigned thread = 0; thread < THREADS; thread++) {
            warplog_set_thread(block, 0, 0, thread, 0, 0);
            evaluate(block * THREADS + thread, fused);
        }
    }
}

int main(int argc, char **argv)
{
    std::string where = argc == 2 ? argv[1] : "";

    if (where != "gpu" && where != "cpu" && where != "fused") {
        fputs("usage: horner gpu|cpu|fused\n", stderr);
        return 2;
    }
    warplog_set("console", "off");
    warplog_start();
    if (where != "gpu") {
        run_on_cpu(where == "fused");
    } else if (const char *problem = run_on_gpu()) {
        fprintf(stderr, "horner: %s\n", problem);
        return 1;
    }
    return 0;
}
