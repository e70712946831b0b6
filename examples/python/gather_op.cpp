/* Makes the kernel torch.ops.example.gather. */
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

void launch_gather(float *out, const float *in, int64_t n, const int64_t *index, int64_t count, cudaStream_t stream);

static at::Tensor gather(const at::Tensor &values, const at::Tensor &index)
{
    TORCH_CHECK(values.is_cuda() && values.device() == index.device(), "both tensors must be on one GPU");
    TORCH_CHECK(values.is_contiguous() && index.is_contiguous(), "both tensors must be contiguous");
    c10::cuda::CUDAGuard guard(values.device());
    at::Tensor out = at::empty(index.sizes(), values.options());

    if (index.numel() > 0) {
        launch_gather(out.data_ptr<float>(), values.data_ptr<float>(), values.numel(), index.data_ptr<int64_t>(),
                      index.numel(), c10::cuda::getCurrentCUDAStream());
        C10_CUDA_KERNEL_LAUNCH_CHECK();
    }
    return out;
}

TORCH_LIBRARY(example, library)
{
    library.def("gather", gather);
}
