/* Which file a log is in: finding it, and taking hold of it without harming another run's or another user's. */
#ifndef WL_LOG_NAME_H
#define WL_LOG_NAME_H

#include <limits.h>

#include "log/block.h"

/* A file open for appending. A regular one is locked. */
struct wl_held {
    int descriptor;
    int folder;    /* -1 for a device or a pipe, whose descriptor does not block */
    int draft;     /* the file being made to replace it, or -1 */
    bool numbered; /* the process id was added to the name */
    char path[PATH_MAX];
};

#define WL_NOTHING_HELD ((struct wl_held){.descriptor = -1, .folder = -1, .draft = -1})

/* Looks for a log that was meant for path: there, under the name with the process id, and under each with ".old". */
bool wl_name_find(const char *path, int32_t pid, uint64_t log_id, char found[PATH_MAX]);

/* Takes a log that exists. Returns 0, -EBUSY if a live process has it, -EPERM if it is another user's or reached
 * through their link, or another negative errno. */
int wl_name_resume(const char *path, uint64_t log_id, struct wl_held *held);

/* Takes an empty file for a new log, making its folders. A file in the way becomes NAME.old, unless a live process
 * has it or its run started after spare_after_ns: then the name gets the process id. Returns as above. */
int wl_name_make(const char *path, int32_t pid, int64_t spare_after_ns, struct wl_held *held);

/* Puts what fill() writes in the place of a regular file, in one step that a kill cannot split. */
int wl_name_replace(struct wl_held *held, int (*fill)(int from, int to, void *user), void *user);

/* Closes it, and removes a regular file that is still empty. */
void wl_name_release(struct wl_held *held);

/* Closes its descriptors and nothing else. Async-signal-safe. */
void wl_name_let_go(struct wl_held *held);

/* Why a file could not be taken or written, in words. */
const char *wl_name_error(int error);

/* Calls visit with the path of each *.wlog in a folder, in order of name. Returns how many, or a negative errno. */
int wl_name_list(const char *folder, void (*visit)(const char *path, void *user), void *user);

#endif
