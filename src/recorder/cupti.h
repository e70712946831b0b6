/* Finding CUPTI, and subscribing to it. */
#ifndef WL_RECORDER_CUPTI_H
#define WL_RECORDER_CUPTI_H

#include <stdbool.h>
#include <stdint.h>

typedef void wl_cupti_callback(void *user, int domain, uint32_t id, const void *data);

/* Takes the CUPTI that the program has loaded, or else the first that works of the toolkit's and pip's.
 * Returns 0, -ENOENT if there is none, -EBUSY if another tool has it, or -EIO if none suits the driver. */
int wl_cupti_subscribe(wl_cupti_callback *callback);

/* The name of the driver call with this id, or NULL. */
const char *wl_cupti_call_name(uint32_t id);

void wl_cupti_enable(int domain, uint32_t id);

#endif
