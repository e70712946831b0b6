/* The drain's work on the rings of this process. For the drain's thread alone. */
#ifndef WL_LIVE_ROUNDS_H
#define WL_LIVE_ROUNDS_H

#include "live/output.h"

enum { WL_TOTALS = WARPLOG_COUNT_FAILED + 1 };

struct wl_rounds {
    struct wl_output *output;
    struct wl_ring *rings[WL_MAX_RINGS];
    size_t count;
    const char *path; /* as the rings have it */
    int64_t chores_ns, counts_ns, active_ns;
    bool failures_are_new;
};

/* Takes what has arrived, up to a batch from each stream, and does the chores that are due. Returns the bytes sent. */
size_t wl_rounds_pass(struct wl_rounds *rounds);

/* Returns when every record and count that has reached a ring is out. Takes at most one lap more. */
void wl_rounds_flush(struct wl_rounds *rounds);

/* Takes all that a ring holds, past any hole, since its writers are gone or no longer waited for. */
void wl_rounds_empty(struct wl_rounds *rounds, struct wl_ring *ring);

/* Saves every ring's marks and history, then the fault if there is one. */
void wl_rounds_save_scene(struct wl_rounds *rounds, struct wl_ring *faulted, const struct wl_fault *fault);

/* Sends what has been gathered, and returns when it is out. */
void wl_rounds_settle(struct wl_rounds *rounds);

#endif
