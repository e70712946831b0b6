/* WARPLOG_FILE_LIMIT: a copy of a log without its oldest records. */
#ifndef WL_LOG_LIMIT_H
#define WL_LOG_LIMIT_H

#include <warplog/internal/wire.h>

#include "log/block.h"

enum { WL_BLOCK_REMOVED = 32 }; /* a block type, whose body is wl_removed */

/* What has been removed of one source, as running totals. */
struct wl_removed {
    int64_t time_ns;                   /* of the latest record removed */
    uint64_t end_position[WL_STREAMS]; /* everything before this is gone; 0: nothing is */
    uint64_t records[WL_STREAMS];
};

/* Writes to the empty file `to` the last keep_bytes or so of the log in `from`, after what must outlast the rest:
 * descriptions, totals, faults, marks, each site's first failures and the latest launches. Returns how many records
 * have been removed from the log in all, or a negative errno. */
int64_t wl_limit_copy(int from, int to, uint64_t keep_bytes);

#endif
