#include "ring/fixture_body.h"

extern "C" void fixture_kernel(void *)
{
    body(gpu_index());
}
