/* What is at an address of this process, from elfutils where that is installed. One thread at a time. */
#ifndef WL_RECORDER_SYMBOLS_H
#define WL_RECORDER_SYMBOLS_H

#include <stddef.h>

#include "objects.h"

/* The strings are interned. */
struct wl_place {
    const char *function; /* a plain name, or "" */
    const char *file;     /* with no debug information, the program or library */
    uint32_t line;        /* 0 then */
};

enum { WL_MAX_INLINED = 64 };

/* Loads elfutils. False if it is missing: no function has a name then. */
bool wl_symbols_load(void);

/* The function that the address is in, after inlining. Cheap beside wl_object_places(). */
const char *wl_object_function(struct wl_object *object, uintptr_t address);

/* The source positions of an address, from the innermost inlined function outwards. Gives at least one. */
size_t wl_object_places(struct wl_object *object, uintptr_t address, struct wl_place places[WL_MAX_INLINED]);

#endif
