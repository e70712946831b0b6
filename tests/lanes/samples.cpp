#include "lanes/samples.h"

#include "lanes/kernels.h"

void cpu_samples(void)
{
    samples();
}
