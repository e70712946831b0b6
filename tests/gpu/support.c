#include "gpu/support.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

static char rings[] = "/dev/shm/warplog-test-XXXXXX";
static int turn; /* the tests' own program, which each of them locks */

void gpu_enter(void)
{
    turn = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    cr_assert(flock(turn, LOCK_SH) == 0);
    sandbox_enter();
    cr_assert(mkdtemp(rings) != NULL);
    setenv("WARPLOG_RING_DIR", rings, 1);
    setenv("WARPLOG_FILE", "gpu.wlog", 1);
    setenv("WARPLOG_CONSOLE", "off", 1);
}

void gpu_leave(void)
{
    shell("rm -r %s", rings);
    sandbox_leave();
}

/* Criterion does not finish a test that skips. */
void skip(const char *reason)
{
    gpu_leave();
    cr_skip_test("%s", reason);
}

const char *ring_folder(void)
{
    return rings;
}

struct outcome scenario(const char *settings, const char *words)
{
    if (!BUILT_WITH_NVCC)
        skip("built without nvcc");
    struct outcome outcome = shell("%s gpu_scenario %s", settings, words);

    if (outcome.status == NO_GPU)
        skip("no usable GPU");
    cr_assert(outcome.status == 0, "%s %s: %s", settings, words, outcome.err);
    return outcome;
}

void need_gpu(void)
{
    scenario("", "nothing");
}

void need_gpu_alone(void)
{
    need_gpu();
    cr_assert(flock(turn, LOCK_EX) == 0);
}

void need_tool(const char *name)
{
    need_gpu();
    if (shell("command -v %s", name).status != 0)
        skip("the tool is not installed");
}

struct ledger read_entries(uint32_t who_period)
{
    return *ledger_read_by("gpu.wlog", (struct ledger_rules){.who_period = who_period});
}

void expect_whole(struct ledger seen, uint64_t entries)
{
    EXPECT_EQUAL(seen.entries, entries);
    EXPECT_EQUAL(seen.gaps, 0);
    EXPECT_EQUAL(seen.dropped, 0);
}
