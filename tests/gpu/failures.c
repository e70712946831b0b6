#include "gpu/support.h"

GPU_SUITE(failures);

Test(failures, a_check_counts_240_threads_in_a_few_lines)
{
    struct outcome run = scenario("WARPLOG_CONSOLE=info", "bad_index 256 16 check");

    cr_expect_str_eq(run.out, "0 240\n");
    cr_expect(count_of(run.err, "\n") <= 25, "%s", run.err);
    cr_expect(count_of(run.err, "240 times") && count_of(run.err, "16 to 255"), "%s", run.err);
    EXPECT_EQUAL(read_entries(LEDGER_THREADS).records, 240);
}

Test(failures, the_count_is_exact_past_the_site_limit)
{
    const char *const settings[] = {"", "WARPLOG_OVERFLOW=drop WARPLOG_BUFFER_SIZE=64K"};

    for (size_t i = 0; i < 2; i++) {
        cr_expect_str_eq(scenario(settings[i], "bad_index 262144 16384 check").out, "0 245760\n");
        struct ledger seen = read_entries(LEDGER_THREADS);
        EXPECT_EQUAL(seen.failed, 245760);
        EXPECT_EQUAL(seen.dropped_by[WL_LOSS_SITE_LIMIT], 145760);
        EXPECT_EQUAL(seen.records + seen.dropped, 245760);
    }
}

Test(failures, an_assert_counts_every_warp_before_it_traps)
{
    need_gpu_alone();
    cr_expect_str_eq(scenario("", "bad_index 256 16 assert").out, "719 240\n");
    EXPECT_EQUAL(read_entries(LEDGER_THREADS).records, 240);
}

Test(failures, on_check_stop_makes_a_check_an_assert)
{
    need_gpu_alone();
    cr_expect_str_eq(scenario("WARPLOG_ON_CHECK=stop", "bad_index 256 16 check").out, "719 240\n");
}

static void expect_needle(const char *settings)
{
    need_gpu_alone();
    scenario(settings, "assert_in_flood");
    EXPECT_EQUAL(count_of(shell("warplog cat --level error gpu.wlog | grep 'the needle'").out, "t[9,0,0]"), 1);
    read_entries(LEDGER_THREADS); /* fails at an entry that is false or out of order */
}

Test(failures, an_assert_survives_floods_that_block)
{
    expect_needle("WARPLOG_BUFFER_SIZE=64K");
}

Test(failures, an_assert_survives_floods_that_drop)
{
    expect_needle("WARPLOG_BUFFER_SIZE=64K WARPLOG_OVERFLOW=drop");
}

Test(failures, an_assert_survives_floods_that_overwrite)
{
    expect_needle("WARPLOG_BUFFER_SIZE=64K WARPLOG_OVERFLOW=overwrite");
}
