#include "live/drain.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "live/rounds.h"
#include "os/keep.h"
#include "os/os.h"
#include "ring/harvest.h"

enum { BUSY_BYTES = 16 * 1024 };

#define SPIN_NS 200000
#define SHORTEST_SLEEP_NS 100000
/* A kernel cannot wake the drain, so these are a quiet log's delay. Each waking costs tens of microseconds. */
#define QUIET_SLEEP_NS (6 * WL_MILLISECOND)
#define IDLE_SLEEP_NS (14 * WL_MILLISECOND)
#define IDLE_AFTER_NS (3 * WL_SECOND)

/* Something for the drain's thread to do between passes. */
struct job {
    void (*run)(struct job *job);
    struct wl_ring *ring; /* if set, the job is skipped once that ring has been retired */
    const void *argument;
    bool answer;
    bool done;
    struct job *next;
};

static struct drain {
    pthread_mutex_t mutex; /* over the next five */
    bool running, woken;
    struct job *jobs;
    struct wl_ring *rings[WL_MAX_RINGS];
    size_t count;
    pthread_cond_t work, finished;

    pthread_t thread;
    struct wl_rounds rounds;
    struct wl_logfile *file;
    uint64_t log_id;
    uint64_t retired[WL_TOTALS];
    _Atomic uint64_t totals[WL_TOTALS];
    const char *_Atomic path;
    atomic_bool has_seen_fault;
} drain = {.mutex = PTHREAD_MUTEX_INITIALIZER, .work = PTHREAD_COND_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER};

static size_t index_of(const struct wl_ring *ring)
{
    size_t index = 0;

    while (index < drain.rounds.count && drain.rounds.rings[index] != ring)
        index++;
    return index;
}

static void publish(void)
{
    for (int which = 0; which < WL_TOTALS; which++) {
        uint64_t total = drain.retired[which];
        for (size_t i = 0; i < drain.rounds.count; i++)
            total += wl_ring_total(drain.rounds.rings[i], which);
        drain.totals[which] = total;
    }
    drain.path = wl_output_path(drain.rounds.output);
}

/* With the mutex. The rounds' list is always the start of the drain's. */
static void adopt_rings(void)
{
    for (; drain.rounds.count < drain.count; drain.rounds.count++) {
        drain.rounds.rings[drain.rounds.count] = drain.rings[drain.rounds.count];
        wl_ring_set_log_path(drain.rings[drain.rounds.count], wl_output_path(drain.rounds.output));
    }
}

/* Its records are out. */
static void forget(struct wl_ring *ring)
{
    size_t index = index_of(ring);

    for (int which = 0; which < WL_TOTALS; which++)
        drain.retired[which] += wl_ring_total(ring, which);
    pthread_mutex_lock(&drain.mutex);
    wl_ring_unlink(ring);
    adopt_rings();
    drain.rings[index] = drain.rounds.rings[index] = drain.rings[drain.count - 1];
    drain.rounds.count = --drain.count;
    pthread_mutex_unlock(&drain.mutex);
}

/* With the mutex, which it lets go meanwhile. */
static void run_job(void)
{
    struct job *job = drain.jobs;

    drain.jobs = job->next;
    if (drain.running && (!job->ring || index_of(job->ring) < drain.rounds.count)) {
        pthread_mutex_unlock(&drain.mutex);
        job->run(job);
        publish();
        pthread_mutex_lock(&drain.mutex);
    }
    job->done = true;
    pthread_cond_broadcast(&drain.finished);
}

/* How long to sleep after a pass: not at all in a flood, and ever longer in a quiet spell. */
struct pace {
    int64_t spin_until_ns, idle_from_ns, sleep_ns;
};

static int64_t next_sleep(struct pace *pace, size_t bytes)
{
    int64_t now = wl_monotonic_ns();

    if (bytes >= BUSY_BYTES)
        pace->spin_until_ns = now + SPIN_NS;
    if (bytes > 0)
        pace->idle_from_ns = now + IDLE_AFTER_NS;

    int64_t longest_ns = now < pace->idle_from_ns ? QUIET_SLEEP_NS : IDLE_SLEEP_NS;
    if (bytes > 0 || now < pace->spin_until_ns)
        pace->sleep_ns = SHORTEST_SLEEP_NS;
    else
        pace->sleep_ns = pace->sleep_ns * 3 / 2 < longest_ns ? pace->sleep_ns * 3 / 2 : longest_ns;
    return now < pace->spin_until_ns ? 0 : pace->sleep_ns;
}

static void *run(void *unused)
{
    struct pace pace = {.sleep_ns = SHORTEST_SLEEP_NS};

    pthread_mutex_lock(&drain.mutex);
    while (drain.running || drain.jobs) {
        adopt_rings();
        if (drain.jobs)
            run_job();
        if (!drain.running)
            continue;
        drain.woken = false;
        pthread_mutex_unlock(&drain.mutex);
        int64_t sleep_ns = next_sleep(&pace, wl_rounds_pass(&drain.rounds));
        publish();
        pthread_mutex_lock(&drain.mutex);
        if (sleep_ns && !drain.jobs && !drain.woken)
            wl_wait_ns(&drain.work, &drain.mutex, sleep_ns);
    }
    pthread_mutex_unlock(&drain.mutex);
    return unused;
}

/* Returns whether there was a drain. */
static bool call(struct job *job)
{
    int cancel = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel); /* the job is on this stack */
    pthread_mutex_lock(&drain.mutex);
    bool running = drain.running;
    if (running) {
        struct job **end = &drain.jobs;
        while (*end)
            end = &(*end)->next;
        *end = job;
        pthread_cond_signal(&drain.work);
        while (!job->done)
            pthread_cond_wait(&drain.finished, &drain.mutex);
    }
    pthread_mutex_unlock(&drain.mutex);
    pthread_setcancelstate(cancel, NULL);
    return running;
}

int wl_drain_start(struct wl_logfile *file, struct wl_console *console, uint64_t log_id)
{
    drain.rounds = (struct wl_rounds){.output = wl_output_new(file, console, log_id)};
    if (!drain.rounds.output)
        return -ENOMEM;
    drain.file = file;
    drain.log_id = log_id;
    drain.path = wl_output_path(drain.rounds.output);

    pthread_mutex_lock(&drain.mutex);
    int error = wl_thread_start(&drain.thread, "warplog-drain", run, NULL);
    drain.running = error == 0;
    pthread_mutex_unlock(&drain.mutex);
    if (error)
        wl_output_free(drain.rounds.output);
    return error;
}

static void stop(struct job *job)
{
    struct wl_rounds *rounds = &drain.rounds;
    struct wl_end end = {.reason = *(const enum wl_end_reason *)job->argument};

    for (size_t i = 0; i < rounds->count; i++)
        wl_rounds_empty(rounds, rounds->rings[i]);
    if (end.reason == WL_END_ASSERTED)
        wl_rounds_save_scene(rounds, NULL, NULL);
    wl_rounds_settle(rounds);
    if (drain.file && wl_logfile_exists(drain.file)) {
        end.time_ns = wl_utc_ns();
        wl_block_append(wl_output_batch(rounds->output), (struct wl_block_label){drain.log_id, WL_BLOCK_END, 0, 0},
                        &end, sizeof end);
        wl_rounds_settle(rounds);
    }
    while (rounds->count)
        forget(rounds->rings[0]);

    pthread_mutex_lock(&drain.mutex);
    drain.running = false;
    pthread_mutex_unlock(&drain.mutex);
}

void wl_drain_stop(enum wl_end_reason reason)
{
    if (!call(&(struct job){.run = stop, .argument = &reason}))
        return;
    pthread_join(drain.thread, NULL);
    wl_output_free(drain.rounds.output);
}

int wl_drain_add(struct wl_ring *ring)
{
    pthread_mutex_lock(&drain.mutex);
    int error = !drain.running ? -ESRCH : drain.count == WL_MAX_RINGS ? -EMFILE : 0;
    if (!error)
        drain.rings[drain.count++] = ring;
    pthread_mutex_unlock(&drain.mutex);
    return error;
}

static void retire(struct job *job)
{
    wl_rounds_empty(&drain.rounds, job->ring);
    if (job->argument) {
        drain.has_seen_fault = true;
        wl_rounds_save_scene(&drain.rounds, job->ring, job->argument);
    }
    wl_rounds_settle(&drain.rounds);
    forget(job->ring);
}

void wl_drain_retire(struct wl_ring *ring, const struct wl_fault *fault)
{
    call(&(struct job){.run = retire, .ring = ring, .argument = fault});
}

static void flush(struct job *job)
{
    wl_rounds_flush(&drain.rounds);
    for (size_t i = 0; i < drain.rounds.count; i++)
        job->answer |= wl_ring_is_spoilt(drain.rounds.rings[i]);
}

bool wl_drain_flush(void)
{
    struct job job = {.run = flush};

    return call(&job) && job.answer;
}

static void learn_gates(struct job *job)
{
    for (enum wl_stream stream = 0; stream < WL_STREAMS; stream++)
        wl_stream_learn_gate(job->ring, stream, (const struct wl_gate *)job->argument + stream);
}

void wl_drain_learn_gates(struct wl_ring *ring, const struct wl_gate gates[WL_STREAMS])
{
    call(&(struct job){.run = learn_gates, .ring = ring, .argument = gates});
}

static void set_clock(struct job *job)
{
    wl_ring_set_clock(job->ring, *(const struct wl_clock *)job->argument);
}

void wl_drain_set_clock(struct wl_ring *ring, struct wl_clock clock)
{
    call(&(struct job){.run = set_clock, .ring = ring, .argument = &clock});
}

void wl_drain_wake(void)
{
    /* Not a plain lock: a signal handler may be logging on a thread that holds it. */
    if (pthread_mutex_trylock(&drain.mutex) == 0) {
        drain.woken = true;
        pthread_mutex_unlock(&drain.mutex);
        pthread_cond_signal(&drain.work);
    }
}

uint64_t wl_drain_total(int which)
{
    return drain.totals[which];
}

bool wl_drain_has_seen_fault(void)
{
    return drain.has_seen_fault;
}

const char *wl_drain_path(void)
{
    return drain.path;
}

void wl_drain_before_fork(void)
{
    pthread_mutex_lock(&drain.mutex);
}

void wl_drain_after_fork(bool in_child)
{
    pthread_mutex_unlock(&drain.mutex);
    if (!in_child)
        return;
    for (size_t i = 0; i < drain.count; i++)
        wl_ring_abandon(drain.rings[i]);
    wl_keep(&drain, sizeof drain);
    drain = (struct drain){
        .mutex = PTHREAD_MUTEX_INITIALIZER, .work = PTHREAD_COND_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER};
}
