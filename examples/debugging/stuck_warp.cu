// One warp of 2,048 waits for the wrong phase of a barrier. While it hangs, or after it is killed:
//   warplog where
// The hang ends by itself after the number of seconds given, 30 by default.
#include <cstdio>
#include <cstdlib>
#include <warplog/warplog.h>

enum { BLOCKS = 256, WARPS = 8, TILES = 6 };

__device__ unsigned long long now_ns()
{
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

// The phase flips each time that every warp of the block has arrived.
struct barrier {
    unsigned arrivals;

    __device__ void arrive()
    {
        if (threadIdx.x % 32 == 0)
            atomicAdd(&arrivals, 1);
    }

    __device__ bool wait(int phase, unsigned long long deadline_ns) const volatile
    {
        while (static_cast<int>(arrivals / WARPS % 2) == phase && now_ns() < deadline_ns)
            __nanosleep(1000);
        return __all_sync(~0U, now_ns() < deadline_ns);
    }
};

__global__ void pipeline(unsigned long long seconds)
{
    __shared__ barrier tile_done;
    unsigned long long deadline_ns = now_ns() + seconds * 1000000000ULL;
    if (threadIdx.x == 0)
        tile_done.arrivals = 0;
    __syncthreads();

    for (int tile = 0; tile < TILES; tile++) {
        int phase = tile % 2;
        tile_done.arrive();
        if (blockIdx.x == 137 && threadIdx.x / 32 == 5 && tile == 3 && tile_done.wait(phase, deadline_ns))
            phase ^= 1; // the bug: this warp flips its phase once too often
        WARPLOG_MARK("tile %d: waiting for phase %d", tile, phase);
        if (!tile_done.wait(phase, deadline_ns))
            return;
    }
    WARPLOG_MARK("finished");
}

int main(int argc, char **argv)
{
    warplog_start();
    pipeline<<<BLOCKS, WARPS * 32>>>(argc > 1 ? strtoull(argv[1], nullptr, 10) : 30);
    cudaError_t error = cudaDeviceSynchronize();
    if (error != cudaSuccess)
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}
