#include "table.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

enum { FIRST_SLOTS = 16 };

struct wl_table wl_table_make(size_t key_size, size_t entry_size)
{
    return (struct wl_table){.key_size = key_size, .entry_size = entry_size};
}

/* The key's slot, or the free one where it would go. */
static uint32_t *find_slot(const struct wl_table *table, const void *key)
{
    for (size_t i = wl_hash(key, table->key_size);; i++) {
        uint32_t *slot = &table->slots[i & (table->slot_count - 1)];

        if (!*slot || memcmp(wl_table_at(table, *slot - 1), key, table->key_size) == 0)
            return slot;
    }
}

static void fill_slots(struct wl_table *table)
{
    memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    for (uint32_t i = 0; i < table->count; i++)
        *find_slot(table, wl_table_at(table, i)) = i + 1;
}

static bool grow(struct wl_table *table)
{
    size_t count = table->slot_count ? table->slot_count * 2 : FIRST_SLOTS;
    uint32_t *slots = count <= UINT32_MAX ? reallocarray(table->slots, count, sizeof *slots) : NULL;

    if (!slots)
        return false;
    table->slots = slots;
    table->slot_count = count;
    fill_slots(table);
    return true;
}

void *wl_table_get(const struct wl_table *table, const void *key)
{
    uint32_t slot = table->count ? *find_slot(table, key) : 0;

    return slot ? wl_table_at(table, slot - 1) : NULL;
}

void *wl_table_put(struct wl_table *table, const void *key)
{
    char *entry = wl_table_get(table, key);

    if (entry)
        return entry;
    if (table->count * 2 >= table->slot_count && !grow(table))
        return NULL;
    entry = wl_buffer_reserve(&table->entries, table->entry_size);
    if (!entry)
        return NULL;
    memset(entry, 0, table->entry_size);
    memcpy(entry, key, table->key_size);
    table->entries.size += table->entry_size;
    *find_slot(table, key) = (uint32_t)++table->count;
    return entry;
}

void wl_table_sort(struct wl_table *table, int (*compare)(const void *, const void *))
{
    if (!table->count)
        return;
    qsort(table->entries.data, table->count, table->entry_size, compare);
    fill_slots(table);
}

void wl_table_free(struct wl_table *table)
{
    wl_buffer_free(&table->entries);
    free(table->slots);
    *table = wl_table_make(table->key_size, table->entry_size);
}
