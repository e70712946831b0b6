#include "lanes/rig.h"

#include <stdlib.h>

void rig_enter(void)
{
    session_enter();
    gpu_load_unit();
}

struct gpu_launch rig_launch(struct load *load)
{
    return (struct gpu_launch){kernel_entries, load, {2}, {THREADS / 2}, .resident = THREADS / 32};
}

void rig_run(struct load load)
{
    struct gpu_launch launch = rig_launch(&load);

    if (gpu_run(&launch) != 0)
        abort();
}

void rig_await_entries(const struct load *load, uint32_t more)
{
    uint32_t goals[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        goals[i] = __atomic_load_n(&load->returned[i], __ATOMIC_ACQUIRE) + more;
    for (size_t i = 0; i < THREADS; i++)
        AWAIT(__atomic_load_n(&load->returned[i], __ATOMIC_ACQUIRE) >= goals[i]);
}

uint64_t rig_returned(const uint32_t returned[THREADS])
{
    uint64_t sum = 0;

    for (size_t i = 0; i < THREADS; i++)
        sum += __atomic_load_n(&returned[i], __ATOMIC_ACQUIRE);
    return sum;
}
