/* Items found by a number, and listed in its order. An item never moves. All zeros is an empty table. */
#ifndef WL_LOG_TABLE_H
#define WL_LOG_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct wl_table {
    struct wl_table_slot {
        uint64_t key;
        void *item;
    } *slots;
    size_t count;
    size_t capacity;
};

/* NULL if there is none. */
void *wl_table_find(const struct wl_table *table, uint64_t key);

/* Finds the item, or adds one of item_size zeros. NULL if memory ran out. */
void *wl_table_get(struct wl_table *table, uint64_t key, size_t item_size);

/* Frees the items too, and leaves the table empty. */
void wl_table_free(struct wl_table *table);

#endif
