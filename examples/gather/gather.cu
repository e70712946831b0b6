#include <warplog/warplog.h>

__global__ void gather(float *out, const float *in, const int *index, int n)
{
    int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    WARPLOG_INFO("i=%d reads %d", i, index[i]);
    WARPLOG_ASSERT_INDEX(index[i], n);
    out[i] = in[index[i]];
}

int main()
{
    const int wanted[] = {2, 0, 7, 1};
    float *values = nullptr;
    int *index = nullptr;

    if (warplog_start() != 0)
        return 2;
    cudaMalloc(&values, 8 * sizeof *values);
    cudaMalloc(&index, sizeof wanted);
    cudaMemcpy(index, wanted, sizeof wanted, cudaMemcpyHostToDevice);
    gather<<<1, 4>>>(values + 4, values, index, 4);
    return cudaDeviceSynchronize() != cudaSuccess;
}
