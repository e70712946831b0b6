/* Tables from two words to a pointer, and texts that are kept once. */
#ifndef WL_RECORDER_INDEX_H
#define WL_RECORDER_INDEX_H

#include "map.h"

struct wl_key {
    uint64_t first, second;
};

/* All zeros is an empty one. The owner locks it. */
struct wl_index {
    struct wl_map map;
};

static inline struct wl_key wl_key_of(const void *first, const void *second)
{
    return (struct wl_key){(uintptr_t)first, (uintptr_t)second};
}

/* NULL if there is none. */
void *wl_index_get(const struct wl_index *index, struct wl_key key);

/* False if memory ran out. */
bool wl_index_put(struct wl_index *index, struct wl_key key, void *value);

/* Adds `size` zero bytes under a key, which the index does not own. NULL if memory ran out. */
void *wl_index_make(struct wl_index *index, struct wl_key key, size_t size);

/* One copy of each text, kept for good, so that equal texts have one address. "" if memory ran out. Any thread. */
const char *wl_intern(const char *text);

#endif
