/* This user's rings on this host, and the logs that they belong to. */
#ifndef WL_READER_FIND_RINGS_H
#define WL_READER_FIND_RINGS_H

#include "record/decoder.h"
#include "ring/harvest_rest.h"

struct wl_listed_ring {
    char *path; /* resolved, like log_path */
    char *log_path;
    uint64_t log_id;
    uint32_t source_id;
    struct wl_source source;
    struct wl_process process;
    bool live;
    bool was_drained; /* so its log was written, if it has one */
    bool of_worker;
    int error; /* from wl_ring_open(); then only the path and the log id are known */
};

/* A run of rings, ordered by log and then by source. All zeros is an empty one. */
struct wl_rings {
    struct wl_listed_ring *items;
    size_t count;
};

/* A folder that is NULL or missing has none. An empty file is no ring yet: with `tidy`, one whose maker must have died
 * is removed. Returns 0 or a negative errno. */
int wl_rings_list(const char *ring_dir, bool tidy, struct wl_rings *rings);
void wl_rings_free(struct wl_rings *rings);

/* The part of a list that belongs to one log. Its first ring is a readable one, if any is. */
struct wl_rings wl_rings_of(const struct wl_rings *rings, uint64_t log_id);

/* Steps *part, which starts as zeros, to the rings of the next log. False at the end. */
bool wl_rings_next_log(const struct wl_rings *rings, struct wl_rings *part);

/* Whether a resolved path names these rings: it is their log's, that log's folder, or one of theirs. */
bool wl_rings_are_named(const struct wl_rings *part, const char *resolved);

/* Visits the path of each log that is named like this one with numbers added, as a.wlog becomes a.0.wlog: the files,
 * and then those that only rings name. Returns how many there are. */
size_t wl_rings_list_ranks(const struct wl_rings *rings, const char *path, void (*visit)(const char *path, void *user),
                           void *user);

/* What a decoder has seen of a ring. */
struct wl_ring_saved wl_saved_of(const struct wl_ring *ring, const struct wl_decoder *decoder);

/* Resumes a ring after what is saved, and appends its SOURCE, which an unused ring's harvest leaves out: it shows that
 * the process was logging after any END. */
void wl_start_harvest(struct wl_ring *ring, const struct wl_ring_saved *saved, bool with_process,
                      struct wl_buffer *out);

#endif
