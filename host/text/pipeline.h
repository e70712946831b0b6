/* Renders groups on several threads and hands on the text in the order given, in bounded memory.
 * Workers exist only while there is work; a small input is rendered by the caller, in the flush.
 * One caller at a time. */
#ifndef WL_TEXT_PIPELINE_H
#define WL_TEXT_PIPELINE_H

#include "text/render.h"

/* Takes whole records of one layout. Runs on the caller's thread or on a worker, where signals are
 * blocked, but never twice at once. Returns 0, or a negative errno, after which it gets no more. */
typedef int wl_sink(void *user, enum wl_layout layout, const char *bytes, size_t size);

struct wl_pipeline;

/* NULL if memory ran out. */
struct wl_pipeline *wl_pipeline_new(wl_sink *sink, void *user);

/* Queues what wl_render_group() would append, and waits while the queue is full. It copies the group,
 * its payload and its fault; the site, process and source must stay as they are until the next flush.
 * Returns 0, or the first error so far: the sink's, or -ENOMEM. */
int wl_pipeline_add(struct wl_pipeline *pipeline, const struct wl_group *group, uint32_t lanes, struct wl_style style);

/* Returns when the sink has had everything: 0, or the first error, which it then forgets. */
int wl_pipeline_flush(struct wl_pipeline *pipeline);

/* Flushes, and waits for the workers to end. Takes NULL. */
void wl_pipeline_free(struct wl_pipeline *pipeline);

#endif
