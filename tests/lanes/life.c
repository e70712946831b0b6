/* Starts, stops, resets, devices and modules. */
#include <errno.h>
#include <string.h>

#include "lanes/rig.h"

LANES_SUITE(life);

Test(life, a_start_with_nothing_new_to_do_leaves_the_driver_alone)
{
    session_start("");
    unsigned calls = gpu_driver_calls();
    EXPECT_EQUAL(warplog_start(), 0);
    EXPECT_EQUAL(gpu_driver_calls(), calls);
    EXPECT_EQUAL(session_rings(), 1);
}

/* Trap: site numbers go stale after a reset. */
Test(life, a_reset_keeps_what_was_logged_and_a_start_attaches_again)
{
    const enum style styles[] = {STYLE_PLAIN, STYLE_STRINGS, STYLE_DIVERGENT, STYLE_PLAIN};

    for (uint32_t round = 0; round < 4; round++) {
        session_start("");
        rig_run((struct load){styles[round], .who = round * THREADS, .each = 10});
        gpu_reset();
    }
    const struct ledger *seen = session_end();
    EXPECT_EQUAL(seen->entries, THREADS * 40);
    EXPECT_EQUAL(seen->dropped + (uint64_t)seen->fault + session_rings(), 0);
}

Test(life, logging_goes_on_after_a_fault_and_a_reset)
{
    session_start("");
    gpu_run(&(struct gpu_launch){kernel_assert_index, .block = {32}});
    warplog_flush();
    gpu_reset();
    session_start("");
    rig_run((struct load){.each = 30});
    const struct ledger *seen = session_end();
    EXPECT_EQUAL(seen->fault, GPU_LAUNCH_FAILED);
    EXPECT_EQUAL(seen->entries + seen->failures, THREADS * 30 + 16);
}

Test(life, each_device_has_a_ring_and_a_fault_on_one_spares_the_others)
{
    struct load loads[3];
    struct gpu_grid *grids[3];

    for (int device = 0; device < 3; device++) {
        gpu_set_device(device);
        session_start("");
        loads[device] = (struct load){STYLE_DIVERGENT, .who = (uint32_t)device * THREADS, .each = 30};
        struct gpu_launch launch = rig_launch(&loads[device]);
        grids[device] = gpu_start(&launch);
    }
    EXPECT_EQUAL(session_rings(), 3);
    gpu_set_device(3);
    session_start("");
    gpu_run(&(struct gpu_launch){kernel_assert_index, .block = {32}});
    for (int device = 0; device < 3; device++)
        EXPECT_EQUAL(gpu_wait(grids[device]), 0);
    const struct ledger *seen = session_end();
    EXPECT_EQUAL(seen->entries, 3 * THREADS * 30);
    EXPECT_EQUAL(seen->devices, 7);
    EXPECT_EQUAL(seen->fault, GPU_LAUNCH_FAILED);
}

/* Trap: site numbers go stale after a restart. */
Test(life, a_later_start_appends_and_old_rings_do_not_pile_up)
{
    for (uint32_t round = 0; round < 12; round++) {
        session_start("");
        rig_run((struct load){round % 2 ? STYLE_MIXED : STYLE_DIVERGENT, .who = round * THREADS, .each = 4});
        warplog_stop();
        EXPECT_EQUAL(session_rings(), 0);
        rig_run((struct load){STYLE_MIXED, .each = 2});
    }
    const struct ledger *seen = ledger_read(LOG);
    EXPECT_EQUAL(seen->entries, THREADS * 48);
    EXPECT_EQUAL(seen->dropped, 0);
    cr_expect_leq(gpu_pinned_count(), 5);
}

static uint32_t *returned;
static bool is_over;

static struct gpu_grid *start_endless(struct load *load)
{
    *load = (struct load){STYLE_MIXED, .each = UINT32_MAX, .returned = returned, .until = &is_over};
    struct gpu_launch launch = rig_launch(load);

    session_start("block_timeout=off");
    struct gpu_grid *grid = gpu_start(&launch);
    rig_await_entries(load, 20);
    return grid;
}

/* Trap: a kernel still runs at a stop. */
Test(life, a_stop_saves_what_has_arrived_and_does_not_hold_a_running_kernel_up)
{
    struct load load;
    uint32_t before[THREADS];

    returned = session_shared(sizeof before);
    struct gpu_grid *grid = start_endless(&load);
    memcpy(before, returned, sizeof before);
    const struct ledger *seen = session_end();
    rig_await_entries(&load, 100);
    is_over = true;
    EXPECT_EQUAL(gpu_wait(grid), 0);
    for (size_t who = 0; who < THREADS; who++)
        cr_assert_geq(seen->count[who], before[who]);
    EXPECT_EQUAL(seen->ending, WL_ENDING_CLEAN);
}

/* A kernel that never ends, such as a server's, must not make a start wait. */
Test(life, restarts_do_not_wait_for_a_running_kernel)
{
    struct load load;

    returned = session_shared(THREADS * sizeof *returned);
    struct gpu_grid *grid = start_endless(&load);
    for (int round = 0; round < 3; round++) {
        warplog_stop();
        session_start("");
    }
    is_over = true;
    EXPECT_EQUAL(gpu_wait(grid), 0);
}

static void leave_a_kernel_running(void)
{
    static struct load load;

    start_endless(&load);
}

Test(life, an_exit_under_a_running_kernel_ends_the_log_cleanly)
{
    returned = session_shared(THREADS * sizeof *returned);
    EXPECT_EQUAL(shell_wait(session_fork(leave_a_kernel_running)), 0);
    const struct ledger *seen = ledger_read(LOG);
    cr_expect_geq(seen->entries, THREADS * 20);
    EXPECT_EQUAL(seen->ending, WL_ENDING_CLEAN);
    EXPECT_EQUAL(session_rings(), 0);
}

Test(life, a_ring_that_cannot_be_pinned_is_replaced_by_plain_memory)
{
    gpu_behaviour.refused_pins = 1;
    session_start("");
    rig_run((struct load){.each = 30});
    EXPECT_EQUAL(session_rings(), 0);
    EXPECT_EQUAL(session_end()->entries, THREADS * 30);
    EXPECT_EQUAL(count_of(session_err(), "a kill will lose"), 1);
}

Test(life, a_device_that_pins_nothing_is_an_error_and_its_kernels_run_on)
{
    gpu_behaviour.refused_pins = 2;
    cr_expect_lt(warplog_start(), 0);
    rig_run((struct load){.each = 30});
    cr_expect(strstr(session_err(), "cannot pin"));
    EXPECT_EQUAL(session_rings(), 0);
}

Test(life, with_no_gpu_a_start_says_so_and_cpu_threads_log)
{
    gpu_behaviour.absent = true;
    EXPECT_EQUAL(warplog_start(), -ENODEV);
    EXPECT_EQUAL(warplog_start(), -ENODEV);
    cpu_samples();
    EXPECT_EQUAL(session_end()->others, 44);
    EXPECT_EQUAL(count_of(session_err(), "no usable GPU"), 1);
}

Test(life, kernels_made_at_run_time_are_bound_by_their_handle)
{
    EXPECT_EQUAL(warplog_bind_module(NULL), -EINVAL);
    EXPECT_EQUAL(warplog_bind_module(gpu_module(false)), -ENOENT);
    EXPECT_EQUAL(warplog_bind_module(gpu_module(true)), 0);
    rig_run((struct load){.each = 2});
    gpu_set_device(1);
    EXPECT_EQUAL(warplog_bind_library(gpu_module(true)), 0);
    rig_run((struct load){.who = THREADS, .each = 2});
    EXPECT_EQUAL(session_end()->entries, THREADS * 4);
}
