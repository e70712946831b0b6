/* Usage: bench_big_log PATH MEGABYTES SEED
 * Writes the log of 262,144 GPU threads that each log "i=%d t=%d x=%f" in a loop. The seed picks the warps' order. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <warplog/levels.h>

#include "support/builder.h"

enum { WARPS = 8192, LANES = 32, GROUP_BYTES = (WL_HEAD_CELLS + LANES) * WL_CELL_BYTES };

static void log_warp(struct builder *log, uint32_t round, uint32_t warp, int64_t time_ns)
{
    uint32_t words[LANES][WL_CELL_WORDS];

    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t thread = warp * LANES + lane;
        float x = (float)((thread + round) * 2654435761U) * 1e-6F;

        words[lane][0] = round;
        words[lane][1] = thread;
        memcpy(&words[lane][2], &x, sizeof x);
    }
    builder_group(log, &(struct builder_group){.site = 1,
                                               .time_ns = time_ns,
                                               .lanes = UINT32_MAX,
                                               .first_thread = warp % 8 * LANES,
                                               .block = {warp / 8},
                                               .words = words});
}

int main(int argc, char **argv)
{
    struct builder log;
    int64_t time_ns = 0;

    if (argc != 4) {
        (void)fputs("usage: bench_big_log PATH MEGABYTES SEED\n", stderr);
        return 2;
    }
    uint64_t rounds = strtoull(argv[2], NULL, 10) * 1000000 / GROUP_BYTES / WARPS + 1;
    uint32_t stride = (uint32_t)strtoul(argv[3], NULL, 10) * 1234 + 1; /* odd, so it visits every warp */

    builder_start(&log, getpid(), -1);
    builder_source(&log, 1, WL_ROLE_GPU, 0);
    builder_site(
        &log, 1,
        &(struct builder_site){.id = 1, .level = WARPLOG_LEVEL_INFO, .format = "i=%d t=%d x=%f", .types = "iif"});
    builder_save(&log, argv[1]);
    for (uint32_t round = 0; round < rounds; round++) {
        for (uint32_t turn = 0; turn < WARPS; turn++)
            log_warp(&log, round, (turn * stride + round) % WARPS, time_ns += 100);
        builder_append(&log, argv[1]);
    }
    builder_end(&log, time_ns, WL_END_CLEAN, 0);
    builder_append(&log, argv[1]);
    builder_free(&log);
    return 0;
}
