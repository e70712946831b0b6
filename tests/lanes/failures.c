/* Checks and asserts on the device. */
#include <stdatomic.h>
#include <string.h>

#include "lanes/rig.h"

LANES_SUITE(failures);

Test(failures, every_failing_thread_is_counted_and_reported)
{
    char report[4096];

    session_start("level=off filter=block=9");
    EXPECT_EQUAL(gpu_run(&(struct gpu_launch){kernel_check_index, .block = {256}, .scatter = true}), 0);
    cr_expect_gt(warplog_report(report, sizeof report), 0);
    cr_expect(strstr(report, "240") && strstr(report, "255"), "%s", report);
    EXPECT_EQUAL(warplog_count(WARPLOG_COUNT_FAILED), 240);
    EXPECT_EQUAL(session_end()->failures, 240);
}

static void dawdle_at_tallies(enum gpu_point point)
{
    static atomic_uint stores;

    if (point == GPU_AT_TALLY && stores++ % 3 == 0)
        wl_sleep_ns(WL_MILLISECOND);
}

/* Trap: mirrored counts go backwards when two warps store out of order. */
Test(failures, totals_are_exact_though_warps_are_slow_to_mirror_them)
{
    session_start("site_limit=1000");
    for (uint32_t round = 1; round <= 20; round++) {
        struct load load = {STYLE_CHECKS, .first = 3 * round, .each = 3};
        struct gpu_launch launch = rig_launch(&load);
        launch.before_store = dawdle_at_tallies;
        gpu_run(&launch);
        warplog_flush();
        EXPECT_EQUAL(warplog_count(WARPLOG_COUNT_FAILED), THREADS * 3 * round);
    }
    const struct ledger *seen = session_end();
    EXPECT_EQUAL(seen->failures, 1000);
    EXPECT_EQUAL(seen->lost[WL_LOSS_SITE_LIMIT], THREADS * 60 - 1000);
}

static atomic_uint lanes_ready;

/* So that the deadline does not measure how busy this machine is. */
static void assert_together(void *unused)
{
    lanes_ready++;
    while (lanes_ready < 256)
        gpu_pause();
    kernel_assert_index(unused);
}

/* Trap: the trap cuts off other warps' failures. A loaded host can hold a warp up past the deadline, so it has tries.
 */
Test(failures, an_assert_lets_the_other_warps_record_theirs)
{
    int64_t counted = 0;

    for (int tries = 0; tries < 10 && counted != 240; tries++) {
        int64_t before = warplog_count(WARPLOG_COUNT_FAILED);
        lanes_ready = 0;
        session_start("");
        EXPECT_EQUAL(gpu_run(&(struct gpu_launch){assert_together, .block = {256}, .resident = 8}), GPU_LAUNCH_FAILED);
        EXPECT_EQUAL(session_end()->fault, GPU_LAUNCH_FAILED);
        counted = warplog_count(WARPLOG_COUNT_FAILED) - before;
        gpu_reset();
    }
    EXPECT_EQUAL(counted, 240);
}

/* Trap: waiting for ever keeps later blocks from running. */
Test(failures, an_assert_does_not_wait_for_blocks_that_cannot_run_yet)
{
    session_start("");
    EXPECT_EQUAL(gpu_run(&(struct gpu_launch){kernel_assert_index, .grid = {64}, .block = {32}, .resident = 1}),
                 GPU_LAUNCH_FAILED);
    EXPECT_EQUAL(session_end()->failures, 16);
}

static void expect_needle(const char *settings)
{
    struct load load = {STYLE_MIXED, .each = 100};
    struct gpu_launch launch = rig_launch(&load);

    session_start(settings);
    launch.kernel = kernel_flood_then_assert;
    EXPECT_EQUAL(gpu_run(&launch), GPU_LAUNCH_FAILED);
    EXPECT_EQUAL(session_end()->failed, (THREADS - 1) * 50 + 1);
    EXPECT_EQUAL(count_of(shell("warplog cat " LOG).out, "the needle"), 1);
}

Test(failures, an_assert_survives_a_flood_that_is_dropped)
{
    expect_needle("overflow=drop");
}

Test(failures, an_assert_survives_a_flood_that_overwrites)
{
    expect_needle("overflow=overwrite");
}

Test(failures, on_check_stop_makes_a_check_trap)
{
    session_start("on_check=stop");
    EXPECT_EQUAL(gpu_run(&(struct gpu_launch){kernel_check_index, .block = {32}}), GPU_LAUNCH_FAILED);
    EXPECT_EQUAL(session_end()->failures, 16);
}

Test(failures, a_kernel_that_is_not_attached_logs_nothing_and_still_traps)
{
    rig_run((struct load){STYLE_MIXED, .each = 2});
    EXPECT_EQUAL(gpu_run(&(struct gpu_launch){kernel_marks, .block = {64}}), 0);
    EXPECT_EQUAL(gpu_run(&(struct gpu_launch){kernel_assert_index, .block = {32}}), GPU_LAUNCH_FAILED);
    cr_expect(!file_exists(LOG));
}
