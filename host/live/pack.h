/* Turns what a macro hands over on a CPU into a site's text and a record's rows, as a device would. */
#ifndef WL_LIVE_PACK_H
#define WL_LIVE_PACK_H

#include <warplog/internal/channel.h>
#include <warplog/internal/host_abi.h>

#include "ring/writer.h"

struct wl_packed {
    uint32_t rows;
    uint32_t text_bytes;
    struct wl_cpu_group group; /* all but the head */
    char text[WL_MAX_TEXT_BYTES];
};

/* What does not fit is cut. A mark gets exactly one row. */
void wl_pack(struct wl_packed *packed, const struct wl_host_site *site, const struct wl_host_argument *arguments,
             uint32_t count);

#endif
