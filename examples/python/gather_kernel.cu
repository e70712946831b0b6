/* The kernel of torch_gather.py. It includes nothing of PyTorch, which keeps nvcc quick. */
#include <cstdint>

#include <warplog/warplog.h>

__global__ void gather(float *out, const float *in, int64_t n, const int64_t *index, int64_t count)
{
    int64_t i = blockIdx.x * int64_t{blockDim.x} + threadIdx.x;

    if (i < count) {
        WARPLOG_ASSERT_INDEX(index[i], n, "for element %ld", i);
        out[i] = in[index[i]];
    }
}

void launch_gather(float *out, const float *in, int64_t n, const int64_t *index, int64_t count, cudaStream_t stream)
{
    warplog_start(); /* attaches the current device; after the first time it is quick, and legal in a capture */
    gather<<<static_cast<unsigned>((count + 255) / 256), 256, 0, stream>>>(out, in, n, index, count);
}
