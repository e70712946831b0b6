// Which kernels does Thrust launch, and what does the functor see in them? There is no warplog_start():
//   warplog run -- ./thrust_kernels
#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <vector>
#include <warplog/warplog.h>

struct logarithm {
    __device__ float operator()(float x) const
    {
        if (x <= 0)
            WARPLOG_WARN("logarithm of %g", x);
        return logf(x);
    }
};

int main()
{
    std::vector<float> readings(100000);
    for (size_t i = 0; i < readings.size(); i++)
        readings[i] = static_cast<float>(i * 7919 % readings.size()) - 1;

    thrust::device_vector<float> values(readings.begin(), readings.end());
    thrust::sort(values.begin(), values.end());
    thrust::transform(values.begin(), values.end(), values.begin(), logarithm());
    printf("smallest: %g\n", static_cast<float>(values[0]));
}
