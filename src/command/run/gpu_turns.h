/* Turns at having a dump made. When two processes on one GPU are asked at once, the driver can spin in one of them for
 * good. A turn is a locked file in the ring folder, so that it also holds among the `warplog run`s of a job's ranks. */
#ifndef WL_COMMAND_RUN_GPU_TURNS_H
#define WL_COMMAND_RUN_GPU_TURNS_H

#include "block/block.h"
#include "os/file.h"

enum { WL_MOST_TURNS = 16 };

/* The turns that one process needs. All zeros is none. */
struct wl_gpu_turns {
    size_t count;
    struct wl_gpu_turn {
        uint32_t gpu;
        struct wl_file file;
    } items[WL_MOST_TURNS];
};

/* Adds the GPU of one of the process's rings, if that has one. */
void wl_gpu_turns_add(struct wl_gpu_turns *turns, const struct wl_source *source);

/* Takes all of them or none, and never waits. One whose file cannot be made, or is another user's, is done without. */
bool wl_gpu_turns_take(struct wl_gpu_turns *turns);

/* Gives up those that were taken. */
void wl_gpu_turns_end(struct wl_gpu_turns *turns);

/* Whether anyone has the turn of this ring's GPU. */
bool wl_gpu_turn_is_taken(const struct wl_source *source);

#endif
