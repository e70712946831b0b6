#include "live/rings.h"

#include <errno.h>
#include <string.h>

#include "live/drain.h"
#include "os/notice.h"
#include "os/os.h"
#include "settings/parse.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool open, told;
    struct wl_ring_info next;
    int64_t block_timeout_ns;
    char folder[PATH_MAX];
} rings;

void wl_rings_open(const struct wl_settings *settings, const struct wl_process *process, uint64_t log_id)
{
    pthread_mutex_lock(&mutex);
    rings.next = (struct wl_ring_info){
        .log_id = log_id,
        .source_id = rings.next.source_id,
        .checks_stop = settings->checks_stop,
        .site_limit = {settings->site_limit[0], settings->site_limit[1]},
        .process = *process,
        .source = {.device = -1, .overflow = settings->overflow, .size_bytes = settings->buffer_size},
    };
    rings.block_timeout_ns = settings->block_timeout_ns;
    memcpy(rings.folder, settings->ring_dir, sizeof rings.folder);
    rings.open = true;
    pthread_mutex_unlock(&mutex);
}

void wl_rings_close(void)
{
    pthread_mutex_lock(&mutex);
    rings.open = false;
    pthread_mutex_unlock(&mutex);
}

struct wl_source wl_rings_source(enum wl_role role)
{
    pthread_mutex_lock(&mutex);
    struct wl_source source = rings.next.source;
    pthread_mutex_unlock(&mutex);
    source.role = role;
    return source;
}

static int make(const struct wl_source *source, const char *reason, struct wl_ring **ring)
{
    struct wl_ring_info info = rings.next;
    char size[WL_QUANTITY_BYTES];

    info.source_id = ++rings.next.source_id;
    info.source = *source;
    if (source->role == WL_ROLE_LAUNCHES)
        info.site_limit[0] = UINT64_MAX;
    strncpy(info.log_path, wl_drain_path(), sizeof info.log_path - 1);
    wl_show_size(source->size_bytes, size);

    int error = reason ? 0 : wl_ring_make(&info, rings.folder, rings.block_timeout_ns, ring);
    if (!reason && !error)
        return 0;
    reason = reason ? reason : strerror(-error);
    error = wl_ring_make(&info, NULL, rings.block_timeout_ns, ring);
    if (error)
        wl_notice("cannot make a ring of %s: %s. Lower WARPLOG_BUFFER_SIZE.", size, strerror(-error));
    else if (!rings.told)
        wl_notice("cannot keep a ring of %s in %s: %s. Logging goes on, but a kill will lose the last moments. "
                  "Set WARPLOG_RING_DIR to a tmpfs folder with room, or lower WARPLOG_BUFFER_SIZE.",
                  size, rings.folder, reason);
    rings.told = true;
    return error;
}

int wl_rings_make(const struct wl_source *source, const char *anonymous_because, struct wl_ring **ring)
{
    pthread_mutex_lock(&mutex);
    int error = rings.open ? make(source, anonymous_because, ring) : -ESRCH;
    if (!error && (error = wl_drain_add(*ring)) != 0) {
        wl_ring_unlink(*ring);
        wl_ring_close(*ring);
    }
    pthread_mutex_unlock(&mutex);
    return error;
}

void wl_rings_before_fork(void)
{
    pthread_mutex_lock(&mutex);
}

void wl_rings_after_fork(bool in_child)
{
    if (in_child)
        memset(&rings, 0, sizeof rings);
    pthread_mutex_unlock(&mutex);
}
