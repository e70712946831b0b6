#include <cstdio>

#include "gather.h"

__global__ void gather(float *out, const float *table, const int *indices)
{
    gather_one(out, table, indices, (int)(blockIdx.x * blockDim.x + threadIdx.x));
}

int gather_on_gpu(const int *indices)
{
    float *out = nullptr;
    float *table = nullptr;
    int *on_device = nullptr;

    cudaMalloc(&out, sizeof(float[BLOCKS * THREADS]));
    cudaMalloc(&table, sizeof(float[ROWS]));
    cudaMalloc(&on_device, sizeof(int[BLOCKS * THREADS]));
    cudaMemcpy(on_device, indices, sizeof(int[BLOCKS * THREADS]), cudaMemcpyHostToDevice);
    gather<<<BLOCKS, THREADS>>>(out, table, on_device);

    cudaError_t error = cudaDeviceSynchronize();
    printf("All that CUDA says: %s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}
