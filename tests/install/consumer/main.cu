#include <warplog/warplog.h>

__global__ void say(int number)
{
    WARPLOG_INFO("CUDA says %d", number);
}

int main()
{
    int error = warplog_start();

    say<<<1, 1>>>(42);
    return cudaDeviceSynchronize() != cudaSuccess || error != 0;
}
