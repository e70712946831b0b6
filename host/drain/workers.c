#include "drain/workers.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "os/clock.h"
#include "os/processors.h"
#include "os/thread.h"

enum { MOST_WORKERS = 12, BACKLOG_STRETCHES = 3, LINE_BYTES = 64 };

/* A stretch takes tens of microseconds, and so does waking a thread. So both sides look for a while first. But of two
 * processors, the program's thread that waits for the GPU often spins on one. The drain and its worker then share the
 * other, and whichever looks only keeps the other from working. */
static const struct spins {
    int64_t worker_ns, drain_ns;
} usual_spins = {60000, 200000}, crowded_spins = {5000, 20000};

struct wl_workers {
    struct {
        struct wl_ring_stretch stretch;
        char apart[LINE_BYTES];
    } slots[WL_STRETCH_SLOTS];

    /* [offer] Whoever clears a slot's bit in `offered` owns its stretch, and hands it back by a bit in `packed`. */
    _Atomic uint64_t offered, packed;
    atomic_uint next_slot; /* where the oldest offer probably is */
    atomic_uint looking;   /* threads that are awake or about to be, with no stretch */
    atomic_bool dismissed;
    struct spins spins; /* never changes */
    char apart[LINE_BYTES];

    struct wl_mutex mutex; /* over the sleepers */
    struct wl_condition woken;
    struct {
        unsigned count, to_wake;
    } sleepers;

    /* The drain's. */
    unsigned count, most;
    bool is_forced;
    struct wl_thread threads[MOST_WORKERS];
    struct wl_workbench bench;
};

static atomic_int forced = -1;
static struct {
    _Atomic uint64_t offered, withdrawn_unpacked, packed_by_workers, packed_by_drain, threads;
} counts;

static void count(_Atomic uint64_t *counter, int more)
{
    atomic_fetch_add_explicit(counter, (uint64_t)more, memory_order_relaxed);
}

/* Returns the slot, or -1 if none is on offer. */
static int claim(struct wl_workers *workers)
{
    for (uint64_t offered = workers->offered; offered;) {
        uint64_t later = offered & UINT64_MAX << workers->next_slot;
        int slot = __builtin_ctzll(later ? later : offered);

        offered = atomic_fetch_and(&workers->offered, ~(1ULL << slot));
        if (offered >> slot & 1) {
            atomic_store_explicit(&workers->next_slot, (unsigned)(slot + 1) % WL_STRETCH_SLOTS, memory_order_relaxed);
            return slot;
        }
    }
    return -1;
}

static void pack(struct wl_workers *workers, int slot, struct wl_workbench *bench)
{
    wl_stretch_pack(&workers->slots[slot].stretch, bench);
    workers->packed |= 1ULL << slot;
}

/* Ends when recruited or dismissed. */
static void sleep_until_needed(struct wl_workers *workers)
{
    wl_mutex_lock(&workers->mutex);
    workers->looking--;
    if (workers->offered) { /* the drain may have counted on this thread for it */
        workers->looking++;
    } else {
        workers->sleepers.count++;
        while (!workers->sleepers.to_wake && !workers->dismissed)
            wl_condition_wait(&workers->woken, &workers->mutex);
        workers->sleepers.to_wake -= workers->sleepers.to_wake > 0;
    }
    wl_mutex_unlock(&workers->mutex);
}

/* Returns the slot, or -1 once dismissed. */
static int await_offer(struct wl_workers *workers)
{
    for (int64_t sleep_at_ns = 0; !workers->dismissed; wl_spin_hint()) {
        int slot = claim(workers);

        if (slot >= 0)
            return slot;
        if (!sleep_at_ns) {
            sleep_at_ns = wl_monotonic_ns() + workers->spins.worker_ns;
        } else if (wl_monotonic_ns() >= sleep_at_ns) {
            sleep_until_needed(workers);
            sleep_at_ns = 0;
        }
    }
    return -1;
}

static void *work(void *argument)
{
    struct wl_workers *workers = argument;
    struct wl_workbench bench = {0};

    for (int slot; (slot = await_offer(workers)) >= 0; workers->looking++) {
        workers->looking--;
        pack(workers, slot, &bench);
        count(&counts.packed_by_workers, 1);
    }
    wl_buffer_free(&bench.block);
    return NULL;
}

/* One processor is the drain's, and of more than two, one is for the thread that writes the file. */
static unsigned affordable_workers(unsigned processors)
{
    return processors - (processors > 2 ? 2 : 1);
}

struct wl_workers *wl_workers_new(void)
{
    struct wl_workers *workers = calloc(1, sizeof *workers);
    unsigned processors = wl_usable_processors();
    int asked = forced;

    if (workers) {
        workers->is_forced = asked >= 0;
        workers->most = (unsigned)wl_min(asked >= 0 ? (unsigned)asked : affordable_workers(processors), MOST_WORKERS);
        workers->spins = processors <= 2 && asked < 0 ? crowded_spins : usual_spins;
    }
    return workers;
}

void wl_workers_free(struct wl_workers *workers)
{
    if (!workers)
        return;
    wl_mutex_lock(&workers->mutex);
    workers->dismissed = true;
    wl_condition_broadcast(&workers->woken);
    wl_mutex_unlock(&workers->mutex);
    for (unsigned i = 0; i < workers->count; i++)
        wl_thread_join(workers->threads[i]);
    count(&counts.threads, -(int)workers->count);
    wl_workers_withdraw(workers, UINT64_MAX);
    for (unsigned slot = 0; slot < WL_STRETCH_SLOTS; slot++)
        wl_buffer_free(&workers->slots[slot].stretch.blocks);
    wl_buffer_free(&workers->bench.block);
    free(workers);
}

struct wl_ring_stretch *wl_workers_stretch(struct wl_workers *workers, unsigned slot)
{
    return &workers->slots[slot].stretch;
}

void wl_workers_offer(struct wl_workers *workers, unsigned slot)
{
    count(&counts.offered, 1);
    workers->offered |= 1ULL << slot;
}

static bool wake_one(struct wl_workers *workers)
{
    wl_mutex_lock(&workers->mutex);
    bool has_sleeper = workers->sleepers.count > 0;
    if (has_sleeper) {
        workers->sleepers.count--;
        workers->sleepers.to_wake++;
        workers->looking++;
    }
    wl_mutex_unlock(&workers->mutex);
    if (has_sleeper)
        wl_condition_signal(&workers->woken);
    return has_sleeper;
}

/* After a refusal, this flood does with the threads that it has. */
static bool start_one(struct wl_workers *workers)
{
    if (workers->count == workers->most)
        return false;
    workers->looking++;
    if (wl_thread_start(&workers->threads[workers->count], "warplog-pack", work, workers) != 0) {
        workers->looking--;
        workers->most = workers->count;
        return false;
    }
    workers->count++;
    count(&counts.threads, 1);
    return true;
}

void wl_workers_recruit(struct wl_workers *workers)
{
    int waiting = __builtin_popcountll(workers->offered);

    if (workers->is_forced)
        while (waiting > (int)workers->looking && (wake_one(workers) || start_one(workers))) {}
    else if (waiting >= BACKLOG_STRETCHES * (1 + (int)workers->looking) && !wake_one(workers) && !workers->looking)
        start_one(workers);
}

bool wl_workers_finish(struct wl_workers *workers, unsigned slot)
{
    for (int64_t deadline_ns = 0; !(workers->packed >> slot & 1);) {
        int other = claim(workers);

        if (other >= 0) {
            pack(workers, other, &workers->bench);
            count(&counts.packed_by_drain, 1);
        } else if (!deadline_ns) {
            deadline_ns = wl_monotonic_ns() + workers->spins.drain_ns;
        } else if (wl_monotonic_ns() >= deadline_ns) {
            return false;
        }
        wl_spin_hint();
    }
    return true;
}

uint64_t wl_workers_withdraw(struct wl_workers *workers, uint64_t slots)
{
    uint64_t unpacked = workers->offered & slots ? atomic_fetch_and(&workers->offered, ~slots) & slots : 0;

    count(&counts.withdrawn_unpacked, __builtin_popcountll(unpacked));
    return unpacked | (atomic_fetch_and(&workers->packed, ~slots) & slots);
}

void wl_workers_force(int count)
{
    forced = count;
}

struct wl_worker_counts wl_workers_count(void)
{
    return (struct wl_worker_counts){counts.offered, counts.withdrawn_unpacked, counts.packed_by_workers,
                                     counts.packed_by_drain, counts.threads};
}
