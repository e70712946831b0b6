/* What the tests on emulated lanes share. */
#ifndef WL_TESTS_LANES_RIG_H
#define WL_TESTS_LANES_RIG_H

#include "lanes/kernels.h"
#include "support/session.h"

enum { THREADS = 256 };

#define LANES_SUITE(name) TestSuite(name, .init = rig_enter, .fini = session_leave, .timeout = 60)

/* A session in a program that has kernels. */
void rig_enter(void);

/* THREADS threads, in two blocks, that all run at once. */
struct gpu_launch rig_launch(struct load *load);

/* Runs them to the end, and aborts at a fault, so a forked child may call it. */
void rig_run(struct load load);

/* Returns once the load's threads have all made more entries. It needs load->returned. */
void rig_await_entries(const struct load *load, uint32_t more);

uint64_t rig_returned(const uint32_t returned[THREADS]);

#endif
