/* Every message of the tables is right from a kernel; with the argument `cpu`, from nvcc's host code alone.
 * It is built with PyTorch's flags, which take away the conversions of half and bfloat16. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "gpu.cuh"
#include "table_cxx.h"

static BOTH void cuda_table()
{
    const __half halves[] = {__float2half(-1.5F), __ushort_as_half(1), __ushort_as_half(0x7c00)};
    const __nv_bfloat16 brain = __float2bfloat16(256.0F);
    const __nv_fp8_e4m3 small(0.5F);
    const __nv_fp8_e5m2 smalls[] = {__nv_fp8_e5m2(3.0F), __nv_fp8_e5m2(-0.25F)};
    const dim3 size(4, 2);
    const float4 v = {1, 2.5F, 3, 4};
    const uchar2 bytes = {255, 0};
    const __half2 pair = __halves2half2(halves[0], halves[0]);

    cxx_table();
    EXPECT("-1.500000 256 0.5 3.0"), WARPLOG_INFO("%f %g %g %.1f", halves[0], brain, small, smalls[0]);
    EXPECT("halves=[-1.5, 5.9604645e-08, inf]"), WARPLOG_ARRAY(halves, 3);
    EXPECT("smalls=[3, -0.25]"), WARPLOG_ARRAY(smalls, 2);
    EXPECT("size=(4, 2, 1) v=(1, 2.5, 3, 4) bytes=(255, 0) pair=(-1.5, -1.5) brain=256");
    WARPLOG_VALUES(size, v, bytes, pair, brain);
    EXPECT("check failed: brain < halves[0] (brain=256, halves[0]=-1.5)"), WARPLOG_CHECK_LT(brain, halves[0]);
}

static __global__ void run_table()
{
    cuda_table();
}

int main(int argc, char **)
{
    if (argc == 1)
        need_gpu("macros_gpu_messages");
    start_listening();
    cuda_table();
    require_messages("host code");
    if (argc > 1)
        return 0;
    run_table<<<1, 1>>>();
    finish_kernels();
    require_messages("kernel");
    return 0;
}
