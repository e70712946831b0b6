/* Linked into every Criterion program. CTest sees a program as one test, so this names each test that
 * was skipped, with its reason, and gives the counts that ./check adds up. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <stdio.h>

ReportHook(POST_ALL)(struct criterion_global_stats *all)
{
    size_t skipped = 0;

    for (const struct criterion_suite_stats *suite = all->suites; suite; suite = suite->next) {
        for (const struct criterion_test_stats *test = suite->tests; test; test = test->next) {
            if (test->test_status != CR_STATUS_SKIPPED || !test->message)
                continue;
            fprintf(stderr, "skipped: %s/%s: %s\n", suite->suite->name, test->test->name, test->message);
            skipped++;
        }
    }
    fprintf(stderr, "tally: passed=%zu failed=%zu skipped=%zu\n", all->tests_passed, all->tests_failed, skipped);
}
