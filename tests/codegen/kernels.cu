/* Kernels that costs.py compiles and never runs. */
#include "../bench/gpu/workloads.cuh"

/* An 8 x 8 tile straight from global memory. At the top of its loop 64 sums are alive; after the loads, 16 operands
 * too. */
template <with What, bool AfterLoads>
__device__ __forceinline__ void outer_products(float *c, const float *a, const float *b, int n, int limit)
{
    float sums[EACH * EACH] = {};
    int row = (int)(blockIdx.y * 16 + threadIdx.y) * EACH;
    int column = (int)(blockIdx.x * 16 + threadIdx.x) * EACH;

#pragma unroll 1
    for (int k = 0; k < n; k++) {
        float left[EACH];
        float right[EACH];
        if (!AfterLoads)
            probe<What>(k, limit, sums[0]);
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            left[i] = a[k * n + row + i];
            right[i] = b[k * n + column + i];
        }
        if (AfterLoads)
            probe<What>(k, limit, left[0]);
#pragma unroll
        for (int i = 0; i < EACH * EACH; i++)
            sums[i] += left[i / EACH] * right[i % EACH];
    }
#pragma unroll
    for (int i = 0; i < EACH * EACH; i++)
        c[(row + i / EACH) * n + column + i % EACH] = sums[i];
}

#define TILE_KERNEL(what, place, after_loads)                                                             \
    extern "C" __global__ void place##_##what(float *c, const float *a, const float *b, int n, int limit) \
    {                                                                                                     \
        outer_products<with::what, after_loads>(c, a, b, n, limit);                                       \
    }
#define TILE_KERNELS(what) TILE_KERNEL(what, top, false) TILE_KERNEL(what, peak, true)

TILE_KERNELS(nothing)
TILE_KERNELS(builtin_printf)
TILE_KERNELS(log)
TILE_KERNELS(index_assert)

extern "C" __global__ void narrow(int *cells, int n, float x)
{
    for (int i = 0; i < n; i++) {
        int next = cells[i * 32 + threadIdx.x];
        WARPLOG_MARK("at %d", i);
        WARPLOG_INFO("i=%d t=%d x=%f", i, next, x);
        WARPLOG_ASSERT_INDEX(next, n);
        cells[next] = i;
    }
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
__device__ __forceinline__ void multiply(float (&d)[4], unsigned long long a, unsigned long long b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "l"(a), "l"(b));
}

template <with What>
__device__ __forceinline__ void among_wgmma(float *out, unsigned long long a, unsigned long long b, int n, int limit)
{
    float d[4] = {};

    for (int k = 0; k < n; k++) {
        asm volatile("wgmma.fence.sync.aligned;");
        multiply(d, a + k, b);
        probe<What>(k, limit, 1.0F);
        multiply(d, a, b + k);
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]));
    }
    out[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
}

#define WGMMA_KERNEL(what)                                                                                            \
    extern "C" __global__ void wgmma_##what(float *out, unsigned long long a, unsigned long long b, int n, int limit) \
    {                                                                                                                 \
        among_wgmma<with::what>(out, a, b, n, limit);                                                                 \
    }

WGMMA_KERNEL(builtin_printf)
WGMMA_KERNEL(log)
WGMMA_KERNEL(index_assert)
WGMMA_KERNEL(index_check)
#endif
