/* What the library does for `warplog run`. The warplog_recorder_ calls are exported for the recorder
 * alone, which is always of the same build, and are no part of the interface. */
#ifndef WL_LIVE_LAUNCHES_H
#define WL_LIVE_LAUNCHES_H

#include <limits.h>

#include "log/launch.h"

/* Set by `warplog run`: a file that each process which starts logging adds a wl_run_entry to. */
#define WL_RUN_VARIABLE "WARPLOG_RUN"
#define WL_RUN_LAUNCHES_VARIABLE "WARPLOG_RUN_LAUNCHES" /* set: keep every launch */

struct wl_run_entry {
    uint64_t log_id;
    int32_t pid;
    uint32_t has_findings; /* told at the end, where there is no file to tell it */
    char ring_dir[PATH_MAX];
    char log_path[PATH_MAX]; /* as planned; "" with the file off */
};

/* Does nothing outside `warplog run`. */
void wl_run_announce(uint64_t log_id, const char *ring_dir, const char *log_path, bool has_findings);

/* A kernel and the host's call. */
struct wl_launch_site {
    const char *kernel;
    const char *file;
    const char *function;
    uint32_t line;
    _Atomic uint64_t number; /* the library's, from zero: the ring's source << 32 | the site in it */
};

/* Starts logging, attaches the current context, and makes the launch ring. Returns its counters, a
 * shared page that stays mapped for good, or NULL on a failure, which has been said. */
uint64_t *warplog_recorder_attach(void);

/* The counters of the launch ring, which it makes if need be, or NULL while logging is stopped. Quick. */
uint64_t *warplog_recorder_counters(void);

/* Writes a launch record, whatever the level and the filter, and gives it the next number. */
void warplog_recorder_write(struct wl_launch_site *site, const struct wl_launch_words *words);

/* Looks for a fault now, and saves what a fault saves. */
void warplog_recorder_look(void);

/* Whether the calling thread is in the library, so that its driver calls are not the program's. */
bool warplog_recorder_is_inside(void);

#endif
