/* A stall is added up look by look, and only while the process runs. So neither a step of the clock nor a job that was
 * suspended is taken for a hang. */
#include "command/run/hang_watch.h"

#include "base/arithmetic.h"
#include "os/clock.h"
#include "ring/launch_times.h"

enum { LOOKS_IN_A_TIMEOUT = 20 };

#define SHORTEST_PERIOD_NS (25 * WL_MILLISECOND)
#define LONGEST_PERIOD_NS (500 * WL_MILLISECOND)

struct stall {
    struct stall_key {
        uint64_t log_id;
        uint32_t source_id;
        int32_t device;
    } key;
    struct wl_device_progress seen;
    int64_t length_ns;
};

struct wl_hang_watch wl_hang_watch_make(int64_t timeout_ns)
{
    uint64_t period_ns =
        wl_min(wl_max((uint64_t)timeout_ns / LOOKS_IN_A_TIMEOUT, SHORTEST_PERIOD_NS), LONGEST_PERIOD_NS);

    return (struct wl_hang_watch){.timeout_ns = timeout_ns,
                                  .period_ns = timeout_ns ? (int64_t)period_ns : 0,
                                  .looked_ns = wl_monotonic_ns(),
                                  .stalls = wl_map_make(sizeof(struct stall_key), sizeof(struct stall))};
}

void wl_hang_watch_free(struct wl_hang_watch *watch)
{
    wl_map_free(&watch->stalls);
}

/* Returns how long the device has stalled. */
static int64_t follow(struct wl_hang_watch *watch, struct stall_key key, struct wl_device_progress now)
{
    struct stall *stall = now.is_pending ? wl_map_put(&watch->stalls, &key) : wl_map_get(&watch->stalls, &key);

    if (!stall)
        return 0;
    if (!now.is_pending || !stall->seen.is_pending || now.moved_ns != stall->seen.moved_ns)
        stall->length_ns = 0;
    else if (now.known_ns != stall->seen.known_ns)
        stall->length_ns += watch->step_ns;
    stall->seen = now;
    return stall->length_ns;
}

static void look_at_ring(struct wl_member *member, const struct wl_listed_ring *listed, void *user)
{
    struct wl_hang_watch *watch = user;
    struct wl_device_progress devices[WL_MAX_FOLLOWED_DEVICES];
    struct wl_ring *ring;

    if (listed->source.role != WL_ROLE_LAUNCHES || wl_ring_open(listed->path, &ring) != 0)
        return;
    wl_ring_read_progress(ring, devices);
    wl_ring_close(ring);
    for (int32_t i = 0; i < WL_MAX_FOLLOWED_DEVICES; i++) {
        if (follow(watch, (struct stall_key){member->log_id, listed->source_id, i}, devices[i]) < watch->timeout_ns)
            continue;
        member->outcome.flags |= WL_RUN_HUNG;
        member->outcome.hung_device = i;
        watch->has_found = true;
    }
}

bool wl_hang_watch_look(struct wl_hang_watch *watch, struct wl_roster *roster)
{
    int64_t now_ns = wl_monotonic_ns();

    watch->step_ns = (int64_t)wl_min((uint64_t)(now_ns - watch->looked_ns), 2 * (uint64_t)watch->period_ns);
    watch->looked_ns = now_ns;
    wl_roster_visit_live(roster, look_at_ring, watch);
    return watch->has_found;
}
