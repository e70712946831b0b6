/* What a decoder keeps: decoder.c writes it, and summary.c answers questions from it. */
#ifndef WL_LOG_STATE_H
#define WL_LOG_STATE_H

#include "log/decoder.h"
#include "log/table.h"

struct wl_site_tally {
    struct wl_site *site; /* NULL until it is described */
    uint64_t failures;    /* decoded */
    uint64_t totals[WL_COUNTERS];
};

struct wl_source_tally {
    struct wl_source_state state;
    struct wl_table sites; /* wl_site_tally, by id */
    struct wl_buffer progress;
};

struct wl_decoder {
    struct wl_process process;
    bool has_process;
    struct wl_table sources; /* wl_source_tally, by id: the described ones */
    struct wl_table strays;  /* the same for those known only from their totals, such as source 0 */
    struct wl_table faults;  /* wl_fault, by hash */
    struct wl_table marks;   /* the hashes of the MARKS blocks seen */
    size_t description_bytes;
    bool asserted;
    struct wl_summary so_far; /* but for the process, the ending and the sums */
};

static inline uint64_t wl_add_saturating(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

#endif
