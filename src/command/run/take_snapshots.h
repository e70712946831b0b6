/* Asking the driver for dumps, and letting it finish them. A process that is killed in the middle of its dump may leave
 * the GPU unusable. So while these wait, no signal is forwarded, and the launchers around that process are paused. */
#ifndef WL_COMMAND_RUN_TAKE_SNAPSHOTS_H
#define WL_COMMAND_RUN_TAKE_SNAPSHOTS_H

#include "command/run/dump_files.h"
#include "command/run/roster.h"

/* Asks for a dump of each process that still runs, one at a time on each GPU, and waits for them. The driver then
 * aborts those processes. */
void wl_take_snapshots(const struct wl_dump_files *files, struct wl_roster *roster);

/* Waits for any dumps that the driver has begun by itself, after a fault. */
void wl_wait_for_dumps(const struct wl_dump_files *files, struct wl_roster *roster);

/* For a `warplog run` that is one rank of a job, and is about to exit after a snapshot. The launcher will then end the
 * other ranks, so this gives them some time for their own. */
void wl_wait_for_other_ranks(void);

#endif
