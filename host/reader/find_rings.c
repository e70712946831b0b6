#include "reader/find_rings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/folder.h"
#include "os/path.h"
#include "os/process.h"
#include "os/shared.h"

/* Reads the log id out of the name of one of this user's rings. */
static bool parse_name(const char *name, uint64_t *log_id)
{
    char prefix[32];
    int size = snprintf(prefix, sizeof prefix, WL_RING_PREFIX "%u-", (unsigned)wl_user_id());

    if (strncmp(name, prefix, (size_t)size) != 0)
        return false;
    *log_id = strtoull(name + size, NULL, 16);
    return true;
}

static void describe(struct wl_listed_ring *listed, const struct wl_ring *ring)
{
    const struct wl_ring_info *info = wl_ring_info(ring);
    char resolved[WL_PATH_BYTES];
    bool resolves = info->log_path[0] && wl_path_resolve(info->log_path, WL_LINKS_TRUSTED, resolved) == 0;

    listed->log_path = strdup(resolves ? resolved : info->log_path);
    listed->log_id = info->log_id;
    listed->source_id = info->source_id;
    listed->source = info->source;
    listed->process = info->process;
    listed->live = wl_ring_is_live(ring);
    listed->was_drained = wl_ring_was_drained(ring);
    listed->of_worker = wl_ring_is_of_worker(ring);
    listed->error = listed->log_path ? 0 : -ENOMEM;
}

static bool is_empty(const char *path, bool tidy)
{
    struct wl_file_status status;

    if (wl_link_status(path, &status) != 0 || status.kind != WL_FILE_REGULAR || status.size_bytes != 0)
        return false;
    if (tidy)
        wl_shared_remove_stillborn(path);
    return true;
}

struct listing {
    struct wl_buffer list;
    bool tidy;
};

static void add_ring(const struct wl_folder_entry *entry, void *user)
{
    struct listing *listing = user;
    struct wl_buffer *list = &listing->list;
    struct wl_listed_ring listed = {0};
    struct wl_ring *ring = NULL;

    if (!parse_name(entry->name, &listed.log_id))
        return;
    char *room = wl_buffer_reserve(list, sizeof listed);
    listed.path = room ? strdup(entry->path) : NULL;
    if (!listed.path) {
        list->failed = true;
        return;
    }
    listed.error = is_empty(listed.path, listing->tidy) ? -ENOENT : wl_ring_open(listed.path, &ring);
    if (listed.error == -ENOENT || listed.error == -EPERM) { /* anyone may put such a name in a shared folder */
        free(listed.path);
        return;
    }
    if (!listed.error) {
        describe(&listed, ring);
        wl_ring_close(ring);
    }
    memcpy(room, &listed, sizeof listed);
    list->size += sizeof listed;
}

static int compare(const void *left, const void *right)
{
    const struct wl_listed_ring *a = left;
    const struct wl_listed_ring *b = right;

    if (a->log_id != b->log_id)
        return a->log_id < b->log_id ? -1 : 1;
    if (!a->error != !b->error)
        return a->error ? 1 : -1;
    return (a->source_id > b->source_id) - (a->source_id < b->source_id);
}

int wl_rings_list(const char *ring_dir, bool tidy, struct wl_rings *rings)
{
    struct listing listing = {.tidy = tidy};
    char resolved[WL_PATH_BYTES];
    int error = ring_dir ? wl_path_resolve(ring_dir, WL_LINKS_ANY, resolved) : -ENOENT;

    *rings = (struct wl_rings){0};
    error = error ? error : wl_folder_list(resolved, WL_RING_SUFFIX, add_ring, &listing);
    if (error)
        return error == -ENOENT ? 0 : error;
    *rings = (struct wl_rings){WL_ITEMS(struct wl_listed_ring, &listing.list),
                               WL_ITEM_COUNT(struct wl_listed_ring, &listing.list)};
    if (listing.list.failed)
        wl_rings_free(rings);
    if (rings->count)
        qsort(rings->items, rings->count, sizeof *rings->items, compare);
    return listing.list.failed ? -ENOMEM : 0;
}

void wl_rings_free(struct wl_rings *rings)
{
    for (size_t i = 0; i < rings->count; i++) {
        free(rings->items[i].path);
        free(rings->items[i].log_path);
    }
    free(rings->items);
    *rings = (struct wl_rings){0};
}

bool wl_rings_next_log(const struct wl_rings *rings, struct wl_rings *part)
{
    size_t first = part->items ? (size_t)(part->items - rings->items) + part->count : 0;
    size_t end = first;

    while (end < rings->count && rings->items[end].log_id == rings->items[first].log_id)
        end++;
    *part = (struct wl_rings){end > first ? rings->items + first : NULL, end - first};
    return end > first;
}

struct wl_rings wl_rings_of(const struct wl_rings *rings, uint64_t log_id)
{
    struct wl_rings part = {0};

    while (wl_rings_next_log(rings, &part) && part.items->log_id != log_id) {}
    return part;
}

bool wl_rings_are_named(const struct wl_rings *part, const char *resolved)
{
    size_t size = strlen(resolved);

    size -= size && resolved[size - 1] == '/'; /* a root */
    for (const struct wl_listed_ring *ring = part->items; ring < part->items + part->count; ring++) {
        const char *log = ring->log_path;
        if (strcmp(ring->path, resolved) == 0)
            return true;
        if (log && *log && strncmp(log, resolved, size) == 0 && (!log[size] || strrchr(log, '/') == log + size))
            return true;
    }
    return false;
}

struct wl_ring_saved wl_saved_of(const struct wl_ring *ring, const struct wl_decoder *decoder)
{
    const struct wl_source_state *source = wl_decoder_source(decoder, wl_ring_info(ring)->source_id);
    struct wl_ring_saved saved = {0};

    if (source) {
        memcpy(saved.end_position, source->end_position, sizeof saved.end_position);
        memcpy(saved.records, source->records, sizeof saved.records);
    }
    return saved;
}

void wl_start_harvest(struct wl_ring *ring, const struct wl_ring_saved *saved, bool with_process, struct wl_buffer *out)
{
    const struct wl_ring_info *info = wl_ring_info(ring);

    if (with_process)
        wl_block_append(out, (struct wl_block_label){info->log_id, WL_BLOCK_PROCESS, 0, 0}, &info->process,
                        sizeof info->process);
    wl_block_append(out, (struct wl_block_label){info->log_id, WL_BLOCK_SOURCE, info->source_id, 0}, &info->source,
                    sizeof info->source);
    wl_ring_resume(ring, saved);
}

struct search {
    const char *resolved;
    void (*visit)(const char *path, void *user);
    void *user;
    size_t count;
};

/* Whether wl_add_number_to_name() makes the one of the other, in one step or more. */
static bool is_numbered(const char *path, const char *plain)
{
    const char *name = strrchr(plain, '/') + 1;
    const char *dot = strrchr(name, '.');
    const char *extension = dot && dot > name ? dot : name + strlen(name);
    size_t stem = (size_t)(extension - plain);

    if (strncmp(path, plain, stem) != 0)
        return false;
    size_t digits;
    for (path += stem; *path == '.' && (digits = strspn(path + 1, "0123456789"));)
        if (strcmp(path += 1 + digits, extension) == 0)
            return true;
    return false;
}

static void consider(struct search *search, const char *path)
{
    if (!is_numbered(path, search->resolved))
        return;
    search->count++;
    search->visit(path, search->user);
}

static void consider_entry(const struct wl_folder_entry *entry, void *search)
{
    if (!entry->is_folder)
        consider(search, entry->path);
}

size_t wl_rings_list_ranks(const struct wl_rings *rings, const char *path, void (*visit)(const char *path, void *user),
                           void *user)
{
    char resolved[WL_PATH_BYTES], folder[WL_PATH_BYTES];
    struct search search = {resolved, visit, user, 0};
    struct wl_file_status status;

    if (wl_path_resolve(path, WL_LINKS_ANY, resolved) != 0)
        return 0;
    (void)snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(resolved, '/') + 1 - resolved), resolved);
    wl_folder_list(folder, "", consider_entry, &search);
    for (struct wl_rings part = {0}; wl_rings_next_log(rings, &part);)
        if (!part.items->error && wl_path_status(part.items->log_path, &status) != 0)
            consider(&search, part.items->log_path);
    return search.count;
}
