#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/support.h"

GPU_SUITE(faults);

enum { ENTRIES = 64 * 256 * 8 + LAST_WORDS };

static void expect_survival(int kind, int code)
{
    char words[32];

    snprintf(words, sizeof words, "fault %d", kind);
    struct outcome run = scenario("", words);
    struct ledger seen = read_entries(LEDGER_THREADS);
    expect_whole(seen, ENTRIES);
    EXPECT_EQUAL(seen.ending, WL_ENDING_FAULT);
    EXPECT_EQUAL(seen.fault, code);
    EXPECT_EQUAL(strtol(run.out, NULL, 10), code);
}

Test(faults, records_survive_an_illegal_address)
{
    expect_survival(0, 700);
}

Test(faults, records_survive_a_misaligned_address)
{
    expect_survival(1, 716);
}

Test(faults, records_survive_shared_memory_out_of_range)
{
    expect_survival(2, 700);
}

Test(faults, records_survive_a_trap)
{
    need_gpu_alone();
    expect_survival(3, 719);
}

Test(faults, records_survive_the_builtin_assert)
{
    need_gpu_alone();
    expect_survival(4, 710);
}

Test(faults, records_survive_our_assert)
{
    need_gpu_alone();
    expect_survival(5, 719);
}

Test(faults, records_survive_an_exit_with_no_sync)
{
    scenario("", "exit_without_sync");
    expect_whole(read_entries(LEDGER_THREADS), ENTRIES);
}

Test(faults, a_fault_is_logged_with_no_further_cuda_call)
{
    scenario("", "fault_unseen");
    struct ledger seen = read_entries(LEDGER_THREADS);
    expect_whole(seen, ENTRIES);
    EXPECT_EQUAL(seen.fault, 700);
}

static void expect_fault_logged_before(const char *next, int status)
{
    need_gpu();
    struct outcome run = shell("ulimit -c 0; gpu_scenario fault_then %s", next);
    const char *report = shell("warplog report gpu.wlog").out;

    if (count_of(report, "this driver has no error log"))
        skip("the driver has no error log");
    EXPECT_EQUAL(run.status, status);
    struct ledger seen = read_entries(LEDGER_THREADS);
    expect_whole(seen, ENTRIES);
    EXPECT_EQUAL(seen.ending, WL_ENDING_FAULT);
    cr_expect(strstr(report, "on device 0") && strstr(report, "CUDA_ERROR_ILLEGAL_ADDRESS"), "%s", report);
    cr_expect(run.out_size && strcasestr(report, run.out), "%s is not in %s", run.out, report);
}

Test(faults, a_sync_and_an_abort_leave_the_error_and_the_gpus_address)
{
    expect_fault_logged_before("abort", 128 + SIGABRT);
}

Test(faults, so_do_a_sync_and_a_throw)
{
    expect_fault_logged_before("throw", 128 + SIGABRT);
}

Test(faults, so_do_a_sync_and_a_reset)
{
    expect_fault_logged_before("reset", 0);
}

Test(faults, a_fault_that_a_reset_hid_is_logged_when_the_next_call_fails_for_it)
{
    if (strtol(scenario("", "fault_hidden_by_reset").out, NULL, 10) == 0)
        skip("the driver forgot the fault");
    EXPECT_EQUAL(read_entries(LEDGER_THREADS).fault, 700);
}

Test(faults, logging_starts_again_after_a_fault_and_a_reset)
{
    struct outcome run = scenario("", "fault_and_reset");

    expect_whole(read_entries(64 * 256), ENTRIES + (count_of(run.out, "no new context") ? 0 : 256 * 8));
}

Test(faults, the_demo_report_shows_the_index_the_thread_and_the_error)
{
    need_gpu();
    EXPECT_EQUAL(shell("demo").status, 1);
    struct outcome report = shell("warplog report gpu.wlog");
    EXPECT_EQUAL(report.status, 1);
    cr_expect(count_of(report.out, "row=-2147483648") && count_of(report.out, "b[3,0,0] t[58,0,0]") &&
                  count_of(report.out, "CUDA_ERROR_ILLEGAL_ADDRESS"),
              "%s", report.out);
}
