/* The drain's second half: puts batches of blocks into the file, frees their cells, and hands them to the
 * console. Large batches go to a thread of its own, so that checking and writing overlap. For the drain's
 * thread alone. */
#ifndef WL_LIVE_OUTPUT_H
#define WL_LIVE_OUTPUT_H

#include "console/console.h"
#include "log/logfile.h"
#include "ring/owner.h"

enum { WL_MAX_RINGS = 128 };

struct wl_output;

/* The file may be NULL. It owns neither that nor the console. NULL if memory ran out. */
struct wl_output *wl_output_new(struct wl_logfile *file, struct wl_console *console, uint64_t log_id);
void wl_output_free(struct wl_output *output);

/* Where to put the next batch. */
struct wl_buffer *wl_output_batch(struct wl_output *output);

/* How large to let a batch grow: less behind a slow console, so that writers go on seeing progress. */
size_t wl_output_batch_bytes(const struct wl_output *output);

/* Sends the batch on its way. The rings are then released as far as they have been harvested now. */
void wl_output_commit(struct wl_output *output, struct wl_ring *const *rings, size_t count);

/* Returns when every batch is out, and lets the thread go. */
void wl_output_settle(struct wl_output *output);

/* Whether batches have been lost to the file, which can now be written again. Asking clears it. */
bool wl_output_has_recovered(struct wl_output *output);

/* Where the file is, as of the last batch that is out; "" with none. */
const char *wl_output_path(const struct wl_output *output);

#endif
