#include "command/run/gpu_turns.h"

#include <errno.h>
#include <stdio.h>

#include "command/options.h"
#include "os/path.h"
#include "os/process.h"

/* The same in every process, whatever each calls the device. GPUs with no known address pass for one. */
static uint32_t gpu_of(const struct wl_source *source)
{
    return (uint32_t)source->pci_domain << 16 | (uint32_t)source->pci_bus << 8 |
           (uint32_t)source->traits >> WL_GPU_PCI_DEVICE_SHIFT;
}

static const char *path_of(uint32_t gpu, char path[WL_PATH_BYTES])
{
    (void)snprintf(path, WL_PATH_BYTES, "%s/warplog-%u-%08x.turn", wl_ring_dir(), wl_user_id(), gpu);
    return path;
}

void wl_gpu_turns_add(struct wl_gpu_turns *turns, const struct wl_source *source)
{
    if (source->role != WL_ROLE_GPU || turns->count == WL_MOST_TURNS)
        return;
    for (size_t i = 0; i < turns->count; i++)
        if (turns->items[i].gpu == gpu_of(source))
            return;
    turns->items[turns->count++] = (struct wl_gpu_turn){.gpu = gpu_of(source)};
}

/* A file with no name is one whose holder has just removed it. */
static bool take(struct wl_gpu_turn *turn)
{
    char path[WL_PATH_BYTES];
    struct wl_file_status status;
    int error = wl_file_open(path_of(turn->gpu, path), WL_OPEN_CREATE, &turn->file);

    if (error == -EEXIST && (error = wl_file_open(path, WL_OPEN_APPEND, &turn->file)) == -ENOENT)
        return false;
    if (error)
        return true;
    bool is_locked = wl_file_lock(turn->file) == 0;
    bool is_usable = wl_file_status(turn->file, &status) == 0 && status.owner == wl_user_id();
    if (is_usable && is_locked && status.names > 0)
        return true;
    wl_file_close(&turn->file);
    return !is_usable;
}

bool wl_gpu_turns_take(struct wl_gpu_turns *turns)
{
    for (size_t i = 0; i < turns->count; i++) {
        if (!take(&turns->items[i])) {
            wl_gpu_turns_end(turns);
            return false;
        }
    }
    return true;
}

void wl_gpu_turns_end(struct wl_gpu_turns *turns)
{
    char path[WL_PATH_BYTES];

    for (struct wl_gpu_turn *turn = turns->items; turn < turns->items + turns->count; turn++) {
        if (wl_file_is_open(turn->file))
            wl_path_remove(path_of(turn->gpu, path));
        wl_file_close(&turn->file);
    }
}

bool wl_gpu_turn_is_taken(const struct wl_source *source)
{
    char path[WL_PATH_BYTES];

    return source->role == WL_ROLE_GPU && wl_path_is_locked(path_of(gpu_of(source), path));
}
