#include "live/rounds.h"

#include "os/os.h"
#include "ring/harvest.h"

#define CHORES_NS (500 * WL_MILLISECOND)
#define COUNTS_NS (10 * WL_MILLISECOND)
#define QUIET_NS (100 * WL_MILLISECOND)
#define FLUSH_PATIENCE_NS WL_SECOND
#define FLUSH_POLL_NS 20000

static struct wl_buffer *batch(const struct wl_rounds *rounds)
{
    return wl_output_batch(rounds->output);
}

static size_t full_bytes(const struct wl_rounds *rounds)
{
    return batch(rounds)->size + wl_output_batch_bytes(rounds->output);
}

static bool overwrites(const struct wl_ring *ring, enum wl_stream stream)
{
    return stream == WL_STREAM_LOGS && wl_ring_info(ring)->source.overflow == WL_OVERFLOW_OVERWRITE;
}

static void commit(struct wl_rounds *rounds)
{
    wl_output_commit(rounds->output, rounds->rings, rounds->count);

    const char *path = wl_output_path(rounds->output);
    for (size_t i = 0; path != rounds->path && i < rounds->count; i++)
        wl_ring_set_log_path(rounds->rings[i], path);
    rounds->path = path;
}

void wl_rounds_settle(struct wl_rounds *rounds)
{
    commit(rounds);
    wl_output_settle(rounds->output);
}

static void sweep(struct wl_rounds *rounds, struct wl_ring *ring, enum wl_stream stream)
{
    uint64_t written = overwrites(ring, stream) ? wl_ring_written(ring) : 0;

    wl_stream_begin_sweep(ring, stream);
    while (wl_stream_sweep(ring, stream, batch(rounds), full_bytes(rounds)))
        commit(rounds);
    wl_ring_count_overwritten(ring, written);
}

static void sweep_recorders(struct wl_rounds *rounds)
{
    for (size_t i = 0; i < rounds->count; i++)
        if (overwrites(rounds->rings[i], WL_STREAM_LOGS))
            sweep(rounds, rounds->rings[i], WL_STREAM_LOGS);
}

static void take_counts(struct wl_rounds *rounds)
{
    bool repeat = wl_output_has_recovered(rounds->output);

    for (size_t i = 0; i < rounds->count; i++) {
        if (repeat)
            wl_ring_repeat_counts(rounds->rings[i]);
        wl_ring_take_counts(rounds->rings[i], wl_utc_ns(), false, batch(rounds));
    }
    rounds->failures_are_new = false;
}

/* Failures go first, so that what their threads logged before them is in the same batch. */
static bool take_records(struct wl_rounds *rounds, struct wl_ring *ring)
{
    bool firsts = wl_stream_take(ring, WL_STREAM_FIRSTS, batch(rounds), full_bytes(rounds));
    bool failures = wl_stream_take(ring, WL_STREAM_FAILURES, batch(rounds), full_bytes(rounds)) || firsts;
    bool logs =
        !overwrites(ring, WL_STREAM_LOGS) && wl_stream_take(ring, WL_STREAM_LOGS, batch(rounds), full_bytes(rounds));

    if (firsts)
        sweep_recorders(rounds);
    rounds->failures_are_new |= failures;
    return failures || logs;
}

static void mend_rings(struct wl_rounds *rounds)
{
    wl_output_settle(rounds->output);
    for (size_t i = 0; i < rounds->count; i++)
        wl_ring_mend(rounds->rings[i]);
}

size_t wl_rounds_pass(struct wl_rounds *rounds)
{
    int64_t now = wl_monotonic_ns();
    bool chores = now >= rounds->chores_ns;
    bool moved = false;

    for (size_t i = 0; i < rounds->count; i++) {
        moved |= take_records(rounds, rounds->rings[i]);
        wl_ring_beat(rounds->rings[i]);
    }
    if (chores || (rounds->failures_are_new && now >= rounds->counts_ns)) {
        take_counts(rounds);
        rounds->counts_ns = now + COUNTS_NS;
        rounds->chores_ns = now + CHORES_NS;
    }

    size_t bytes = batch(rounds)->size;
    if (moved || bytes)
        commit(rounds);
    if (moved)
        rounds->active_ns = now;
    else if (chores && now - rounds->active_ns > QUIET_NS)
        mend_rings(rounds);
    return bytes;
}

/* Ends when the stream is dry with nothing behind a hole, has gone a whole lap, or has stood still too long. */
static void flush_stream(struct wl_rounds *rounds, struct wl_ring *ring, enum wl_stream stream)
{
    uint64_t lap_end = wl_ring_place(ring).positions[stream] + wl_stream_size_cells(ring, stream);
    int64_t deadline = wl_monotonic_ns() + FLUSH_PATIENCE_NS;
    uint64_t goal = 0;

    while (wl_ring_place(ring).positions[stream] < lap_end) {
        if (wl_stream_take(ring, stream, batch(rounds), full_bytes(rounds))) {
            commit(rounds);
            deadline = wl_monotonic_ns() + FLUSH_PATIENCE_NS;
            if (goal == 0 || wl_stream_is_held_up(ring, stream, &goal))
                continue;
        }
        if (!wl_stream_is_held_up(ring, stream, &goal) || wl_monotonic_ns() > deadline)
            return;
        wl_sleep_ns(FLUSH_POLL_NS);
    }
}

static void take_progress(struct wl_rounds *rounds, struct wl_ring *ring)
{
    if (wl_ring_info(ring)->source.role == WL_ROLE_LAUNCHES)
        wl_ring_take_marks(ring, wl_utc_ns(), batch(rounds));
}

void wl_rounds_flush(struct wl_rounds *rounds)
{
    sweep_recorders(rounds);
    wl_rounds_pass(rounds);
    for (size_t i = 0; i < rounds->count; i++) {
        for (enum wl_stream stream = 0; stream < WL_STREAMS; stream++)
            if (!overwrites(rounds->rings[i], stream))
                flush_stream(rounds, rounds->rings[i], stream);
        take_progress(rounds, rounds->rings[i]);
    }
    take_counts(rounds);
    wl_rounds_settle(rounds);
}

void wl_rounds_empty(struct wl_rounds *rounds, struct wl_ring *ring)
{
    wl_ring_shut(ring);
    for (enum wl_stream stream = 0; stream < WL_STREAMS; stream++)
        sweep(rounds, ring, stream);
    take_progress(rounds, ring);
    take_counts(rounds);
}

void wl_rounds_save_scene(struct wl_rounds *rounds, struct wl_ring *faulted, const struct wl_fault *fault)
{
    wl_rounds_flush(rounds);
    for (size_t i = 0; i < rounds->count; i++)
        wl_ring_take_marks(rounds->rings[i], wl_utc_ns(), batch(rounds));
    if (fault) {
        const struct wl_ring_info *info = wl_ring_info(faulted);
        wl_ring_describe(faulted, batch(rounds));
        wl_block_append(batch(rounds), (struct wl_block_label){info->log_id, WL_BLOCK_FAULT, info->source_id, 0}, fault,
                        sizeof *fault);
    }
}
