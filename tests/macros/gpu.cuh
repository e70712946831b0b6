/* What the programs with kernels share. */
#ifndef WL_TESTS_MACROS_GPU_CUH
#define WL_TESTS_MACROS_GPU_CUH

#include "expect.h"

static inline void need_gpu(const char *test)
{
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);

    if (error != cudaSuccess)
        skip(test, printed("no usable GPU: %s", cudaGetErrorString(error)));
}

static inline void finish_kernels()
{
    require(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess, "the kernels run");
}

#endif
