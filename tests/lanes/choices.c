/* Levels, filters and limits, as the device applies them. */
#include "lanes/rig.h"
#include "ring/layout.h"

LANES_SUITE(choices);

Test(choices, the_site_limit_keeps_the_first_records_and_counts_the_rest)
{
    session_start("site_limit=1001");
    rig_run((struct load){STYLE_MIXED, .each = 20});
    const struct ledger *seen = session_end();
    EXPECT_EQUAL(seen->entries, 2 * 1001);
    EXPECT_EQUAL(seen->failed, THREADS * 10);
    EXPECT_EQUAL(seen->lost[WL_LOSS_SITE_LIMIT], THREADS * 20 - 2 * 1001);
}

Test(choices, the_filter_picks_files_blocks_and_threads)
{
    warplog_set("filter", "file=*kernels.cpp block=1 thread=0,32-33");
    session_start("");
    rig_run((struct load){.each = 3});
    warplog_set("filter", "file=*other.cu");
    rig_run((struct load){.first = 3, .each = 3});
    const struct ledger *seen = session_end();
    EXPECT_EQUAL(seen->entries, 9);
    EXPECT_EQUAL(seen->count[128] + seen->count[160] + seen->count[161], 9);
    EXPECT_EQUAL(seen->dropped, 0);
}

static uint32_t returned[THREADS];
static bool is_over;

static void dawdle(uint32_t done)
{
    (void)done;
    gpu_pause();
}

/* A call that was under way at a change may still record. Returns how many do after that. */
static int64_t records_after(const struct load *load, const char *name, const char *value)
{
    EXPECT_EQUAL(warplog_set(name, value), 0);
    rig_await_entries(load, 1);
    warplog_flush();
    int64_t before = warplog_count(WARPLOG_COUNT_RECORDS);
    rig_await_entries(load, 3);
    warplog_flush();
    return warplog_count(WARPLOG_COUNT_RECORDS) - before;
}

/* Trap: verdicts go stale after a new level. */
Test(choices, a_running_kernel_follows_the_level_and_the_filter)
{
    struct load load = {STYLE_DEBUG, .each = UINT32_MAX, .returned = returned, .until = &is_over, .after = dawdle};
    struct gpu_launch launch = rig_launch(&load);

    session_start("buffer_size=4M");
    struct gpu_grid *grid = gpu_start(&launch);
    EXPECT_EQUAL(records_after(&load, "level", "info"), 0);
    cr_expect_geq(records_after(&load, "level", "debug"), THREADS * 2);
    EXPECT_EQUAL(records_after(&load, "filter", "file=*other.cu"), 0);
    cr_expect_geq(records_after(&load, "filter", "thread=5"), 4);
    EXPECT_EQUAL(records_after(&load, "filter", "block=7"), 0);
    cr_expect_geq(records_after(&load, "filter", "none"), THREADS * 2);
    EXPECT_EQUAL(records_after(&load, "level", "off"), 0);
    is_over = true;
    gpu_wait(grid);
    EXPECT_EQUAL(session_end()->dropped, 0);
}

Test(choices, new_filters_use_up_no_site_numbers)
{
    uint32_t count = WL_MAX_SITES / 2;

    session_start("filter=thread=9");
    for (int round = 0; round < 3; round++) {
        gpu_run(&(struct gpu_launch){.kernel = kernel_many_sites, .argument = &count});
        warplog_set("filter", round == 0 ? "thread=8" : "thread=0");
    }
    EXPECT_EQUAL(session_end()->entries, count);
}

static void expect_exact_with_a_full_table(const char *settings)
{
    uint32_t count = WL_MAX_SITES;

    session_start(settings);
    gpu_run(&(struct gpu_launch){.kernel = kernel_many_sites, .argument = &count});
    rig_run((struct load){STYLE_WIDE, .who = 1, .each = 20});
    gpu_run(&(struct gpu_launch){kernel_check_index, .block = {32}});
    const struct ledger *seen = session_end();
    EXPECT_EQUAL(seen->entries + seen->dropped, count + THREADS * 20 + 16);
}

Test(choices, drop_stays_exact_with_a_full_site_table)
{
    expect_exact_with_a_full_table("overflow=drop");
}

Test(choices, overwrite_stays_exact_with_a_full_site_table)
{
    expect_exact_with_a_full_table("overflow=overwrite");
}

/* Trap: what a full table loses is not counted. */
Test(choices, a_full_site_table_counts_what_it_loses)
{
    uint32_t count = WL_MAX_SITES + 99;

    session_start("");
    gpu_run(&(struct gpu_launch){.kernel = kernel_many_sites, .argument = &count});
    gpu_run(&(struct gpu_launch){kernel_check_index, .block = {32}});
    const struct ledger *seen = session_end();
    EXPECT_EQUAL(seen->entries, WL_MAX_SITES - 1);
    EXPECT_EQUAL(seen->lost[WL_LOSS_SITE_TABLE], 100 + 16);
    EXPECT_EQUAL(warplog_count(WARPLOG_COUNT_FAILED), 16);
}
