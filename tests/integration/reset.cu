/* Says by its status whether this driver lets a process go on after a fault and a reset. Uses no warplog. */
__global__ void kernel(bool faults)
{
    if (faults)
        __trap();
}

int main()
{
    kernel<<<1, 1>>>(true);
    cudaDeviceSynchronize();
    cudaDeviceReset();
    cudaGetLastError();
    kernel<<<1, 1>>>(false);
    cudaDeviceSynchronize();
    return cudaGetLastError() != cudaSuccess;
}
