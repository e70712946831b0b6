/* The macros work in every context of a kernel. */
#include "contexts.h"

#include <cuda_fp16.h>

#include "gpu.cuh"

template <class Body>
static __global__ void call(Body body)
{
    body(1);
}

int main(int argc, char **)
{
    auto on_device = [=] __device__(int one) { WARPLOG_CHECK_EQ(__half(2.0F), one, "captured %d", argc); };
    auto on_both = [] __host__ __device__(int one) {
        contexts(one);
        WARPLOG_INFO("extended");
    };

    need_gpu("macros_gpu_contexts");
    start_listening();
    EXPECT("extended"), on_both(1);
    require_messages("host code");
    EXPECT("check failed: __half(2.0F) == one (__half(2.0F)=2, one=1): captured 1");
    call<<<1, 1>>>(on_both);
    call<<<1, 1>>>(on_device);
    finish_kernels();
    require_messages("kernel");
    return 0;
}
