/* Makes this process's rings. Safe from any thread. */
#ifndef WL_LIVE_RINGS_H
#define WL_LIVE_RINGS_H

#include "ring/owner.h"
#include "settings/settings.h"

/* Says what new rings are to be like, from now until wl_rings_close(). */
void wl_rings_open(const struct wl_settings *settings, const struct wl_process *process, uint64_t log_id);
void wl_rings_close(void);

/* A source of this role with the size and policy of the settings. */
struct wl_source wl_rings_source(enum wl_role role);

/* Makes a ring and gives it to the drain. Where the ring folder will not do, or if `anonymous_because` gives a reason,
 * it is in memory that dies with the process, and the user is told once. Close it only after the drain has retired it.
 * -ESRCH while logging is stopped. */
int wl_rings_make(const struct wl_source *source, const char *anonymous_because, struct wl_ring **ring);

/* Around a fork, so that no ring is half made. */
void wl_rings_before_fork(void);
void wl_rings_after_fork(bool in_child);

#endif
