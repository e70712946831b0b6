#include "live/output.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "os/os.h"

enum { BATCHES = 6, BATCH_BYTES = 256 * 1024, SLOW_BATCH_BYTES = 1, OVERLAP_BYTES = 128 * 1024 };

#define SLOW_NS (100 * WL_MILLISECOND)

struct batch {
    struct wl_buffer blocks;
    size_t count;
    struct wl_ring *rings[WL_MAX_RINGS];
    struct wl_ring_place places[WL_MAX_RINGS];
};

/* Records of one source that the file refused. */
struct refusal {
    uint32_t source;
    uint64_t records;
};

struct wl_output {
    struct wl_logfile *file;
    struct wl_console *console;
    uint64_t log_id;
    const char *_Atomic path;
    atomic_bool slow, recovered, has_written;
    bool failing;
    struct wl_buffer refusals;

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    pthread_t thread;
    bool has_thread, dismissed;
    uint64_t committed, written; /* batches; the one being filled is committed % BATCHES */
    struct batch batches[BATCHES];
};

struct wl_output *wl_output_new(struct wl_logfile *file, struct wl_console *console, uint64_t log_id)
{
    struct wl_output *output = calloc(1, sizeof *output);

    if (!output)
        return NULL;
    output->file = file;
    output->console = console;
    output->log_id = log_id;
    output->path = file ? wl_logfile_path(file) : "";
    pthread_mutex_init(&output->mutex, NULL);
    pthread_cond_init(&output->changed, NULL);
    return output;
}

void wl_output_free(struct wl_output *output)
{
    wl_output_settle(output);
    for (size_t i = 0; i < BATCHES; i++)
        wl_buffer_free(&output->batches[i].blocks);
    wl_buffer_free(&output->refusals);
    free(output);
}

static void add_refusal(struct wl_buffer *list, struct refusal more)
{
    struct refusal *each = (struct refusal *)list->data;

    for (size_t i = 0; i < list->size / sizeof more; i++) {
        if (each[i].source == more.source) {
            each[i].records += more.records;
            return;
        }
    }
    wl_buffer_add(list, &more, sizeof more);
}

static void count_refused(struct wl_output *output, const struct wl_buffer *blocks)
{
    struct wl_block_header header;
    struct wl_records_prefix prefix;

    for (size_t at = 0; at < blocks->size; at += sizeof header + header.size) {
        memcpy(&header, blocks->data + at, sizeof header);
        if (header.type != WL_BLOCK_RECORDS)
            continue;
        memcpy(&prefix, blocks->data + at + sizeof header, sizeof prefix);
        add_refusal(&output->refusals, (struct refusal){header.source, prefix.records});
    }
}

/* Only the file hears of these: the console has shown the records. */
static int write_refusals(struct wl_output *output)
{
    const struct refusal *each = (const struct refusal *)output->refusals.data;
    struct wl_buffer blocks = {0};

    for (size_t i = 0; i < output->refusals.size / sizeof *each; i++) {
        struct {
            int64_t time_ns;
            struct wl_count_entry entry;
        } body = {wl_utc_ns(), {.counter = WL_LOSS_FILE_ERROR, .total = each[i].records}};
        wl_block_append(&blocks, (struct wl_block_label){output->log_id, WL_BLOCK_COUNTS, each[i].source, 0}, &body,
                        sizeof body);
    }
    int error = blocks.size ? wl_logfile_append(output->file, blocks.data, blocks.size) : 0;
    wl_buffer_free(&blocks);
    return error;
}

static void write_file(struct wl_output *output, const struct wl_buffer *blocks)
{
    bool failed = wl_logfile_append(output->file, blocks->data, blocks->size) != 0;

    if (failed)
        count_refused(output, blocks);
    else if (output->failing)
        output->recovered = !(failed = write_refusals(output) != 0);
    if (failed != output->failing)
        wl_console_show_everything(output->console, failed);
    output->failing = failed;
    if (output->path != wl_logfile_path(output->file)) {
        output->path = wl_logfile_path(output->file);
        wl_console_set_path(output->console, output->path);
    }
}

static void write_batch(struct wl_output *output, struct batch *batch)
{
    if (output->file && batch->blocks.size)
        write_file(output, &batch->blocks);
    for (size_t i = 0; i < batch->count; i++)
        wl_ring_release(batch->rings[i], &batch->places[i]);

    if (batch->blocks.size) {
        int64_t start = wl_monotonic_ns();
        wl_console_submit(output->console, batch->blocks.data, batch->blocks.size);
        output->slow = wl_monotonic_ns() - start > (output->slow ? SLOW_NS / 16 : SLOW_NS);
        output->has_written = true;
    }
    batch->blocks.size = 0;
    batch->blocks.failed = false;
}

static void *write_batches(void *argument)
{
    struct wl_output *output = argument;

    pthread_mutex_lock(&output->mutex);
    while (output->written < output->committed || !output->dismissed) {
        if (output->written == output->committed) {
            pthread_cond_wait(&output->changed, &output->mutex);
            continue;
        }
        struct batch *batch = &output->batches[output->written % BATCHES];
        pthread_mutex_unlock(&output->mutex);
        write_batch(output, batch);
        pthread_mutex_lock(&output->mutex);
        output->written++;
        pthread_cond_signal(&output->changed);
    }
    pthread_mutex_unlock(&output->mutex);
    return NULL;
}

struct wl_buffer *wl_output_batch(struct wl_output *output)
{
    return &output->batches[output->committed % BATCHES].blocks;
}

size_t wl_output_batch_bytes(const struct wl_output *output)
{
    return output->slow ? SLOW_BATCH_BYTES : BATCH_BYTES;
}

/* Returns false if the caller is to write the batch itself. The first one always is: it may move the file. */
static bool hand_over(struct wl_output *output, bool large)
{
    if (large && output->has_written && !output->has_thread)
        output->has_thread = wl_thread_start(&output->thread, "warplog-write", write_batches, output) == 0;
    if (!output->has_thread)
        return false;

    pthread_mutex_lock(&output->mutex);
    bool queued = large || output->written < output->committed;
    if (queued) {
        output->committed++;
        pthread_cond_signal(&output->changed);
        while (output->committed - output->written == BATCHES)
            pthread_cond_wait(&output->changed, &output->mutex);
    }
    pthread_mutex_unlock(&output->mutex);
    return queued;
}

void wl_output_commit(struct wl_output *output, struct wl_ring *const *rings, size_t count)
{
    struct batch *batch = &output->batches[output->committed % BATCHES];

    batch->count = count;
    for (size_t i = 0; i < count; i++) {
        batch->rings[i] = rings[i];
        batch->places[i] = wl_ring_place(rings[i]);
    }
    if (!hand_over(output, batch->blocks.size >= OVERLAP_BYTES))
        write_batch(output, batch);
}

void wl_output_settle(struct wl_output *output)
{
    if (!output->has_thread)
        return;
    pthread_mutex_lock(&output->mutex);
    output->dismissed = true;
    pthread_cond_signal(&output->changed);
    pthread_mutex_unlock(&output->mutex);
    pthread_join(output->thread, NULL);
    output->has_thread = output->dismissed = false;
}

bool wl_output_has_recovered(struct wl_output *output)
{
    return atomic_exchange(&output->recovered, false);
}

const char *wl_output_path(const struct wl_output *output)
{
    return output->path;
}
