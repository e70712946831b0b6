/* Runs scenarios, and checks the entries in their logs. */
#ifndef WL_TESTS_GPU_SUPPORT_H
#define WL_TESTS_GPU_SUPPORT_H

#include <criterion/criterion.h>

#include "gpu/agreed.h"
#include "support/command.h"
#include "support/expect.h"
#include "support/ledger.h"

#define GPU_SUITE(name) TestSuite(name, .init = gpu_enter, .fini = gpu_leave, .timeout = 400)

/* Enters a sandbox whose rings are on tmpfs and whose log is gpu.wlog, with the console off. */
void gpu_enter(void);
void gpu_leave(void);

/* Leaves the sandbox and skips the test. */
void skip(const char *reason);

/* Skips the test if there is no GPU to run a scenario on. */
void need_gpu(void);

/* The same, and if a program is not installed. */
void need_tool(const char *name);

/* The same, and waits until no other test uses the GPU. The driver can lose a trap while other processes fault. */
void need_gpu_alone(void);

/* Runs "SETTINGS gpu_scenario WORDS", expecting it to succeed. Skips the test if there is no GPU. */
struct outcome scenario(const char *settings, const char *words);

const char *ring_folder(void);

/* Reads gpu.wlog and its rings. Each entry's `who`, modulo who_period, must be its thread's index in the grid. */
struct ledger read_entries(uint32_t who_period);

/* That many entries arrived, and nothing was lost. */
void expect_whole(struct ledger seen, uint64_t entries);

#endif
