#include "command/run/take_snapshots.h"

#include <stdio.h>
#include <string.h>

#include "command/options.h"
#include "command/run/gpu_turns.h"
#include "dump/dump.h"
#include "os/child.h"
#include "os/clock.h"
#include "os/lineage.h"
#include "os/notice.h"
#include "os/path.h"
#include "os/process.h"
#include "settings/identity.h"

#define POLL_NS (20 * WL_MILLISECOND)
#define SILENCE_NS WL_SECOND               /* before the user is told why nothing happens */
#define ABORT_PATIENCE_NS (2 * WL_SECOND)  /* after a whole dump. The user's flags may turn the abort off */
#define DUMP_PATIENCE_NS (300 * WL_SECOND) /* with no byte written, and for a turn */
#define PEER_PATIENCE_NS (2 * WL_SECOND)   /* for the dump of a rank that faulted along with another */
#define RANKS_PATIENCE_NS (10 * WL_SECOND)
#define RANKS_GRACE_NS WL_SECOND /* for ranks on other hosts, and for each `run` to read its dump */

enum { MOST_ANCESTORS = 64 };

/* A process whose dump is awaited. */
struct dumper {
    int32_t pid;
    uint64_t dump_bytes;
    int64_t grew_ns;
    struct wl_file busy;
    struct wl_gpu_turns turns;
    bool is_queued; /* it is to be asked, once it has its turns */
    bool is_whole;
    bool is_awaited; /* as of the latest look */
};

struct vigil {
    const struct wl_dump_files *files;
    struct wl_roster *roster;
    struct wl_map dumpers;
    struct wl_map paused; /* a set of pids */
    int64_t newest_ns;    /* when the latest dump was asked for or seen */
    bool is_needed;       /* some dump is still being written */
};

static bool is_member(const struct wl_roster *roster, int32_t pid)
{
    for (size_t i = 0; i < roster->members.count; i++)
        if (wl_member_at(roster, i)->pid == pid)
            return true;
    return false;
}

/* A launcher that saw one rank abort would kill the others. */
static void pause_launchers(struct vigil *vigil, int32_t pid)
{
    int32_t ancestors[MOST_ANCESTORS];
    size_t count = 0;

    while (count < MOST_ANCESTORS && (pid = wl_parent_of(pid)) > 0 && pid != wl_process_id())
        ancestors[count++] = pid;
    for (size_t i = 0; pid == wl_process_id() && i < count; i++)
        if (!is_member(vigil->roster, ancestors[i]) && wl_map_put(&vigil->paused, &ancestors[i]))
            wl_process_pause(ancestors[i], true);
}

/* The file that tells the recorder in a process to hold off its end, for as long as it is locked. */
static void set_busy(const struct wl_dump_files *files, struct dumper *dumper, bool is_busy)
{
    char path[WL_PATH_BYTES + 16];

    (void)snprintf(path, sizeof path, "%s%d", files->busy_prefix, dumper->pid);
    if (!is_busy) {
        wl_path_remove(path);
        wl_file_close(&dumper->busy);
    } else if (!wl_file_is_open(dumper->busy) && wl_file_open(path, WL_OPEN_CREATE, &dumper->busy) == 0) {
        wl_file_lock(dumper->busy);
    }
}

static void await(struct vigil *vigil, struct wl_member *member)
{
    struct dumper *dumper = wl_map_put(&vigil->dumpers, &member->pid);

    vigil->newest_ns = wl_monotonic_ns();
    member->was_dumped = true;
    if (dumper) {
        dumper->grew_ns = vigil->newest_ns;
        set_busy(vigil->files, dumper, true);
    }
    pause_launchers(vigil, member->pid);
}

static bool request_dump(const struct wl_dump_files *files, int32_t pid)
{
    static const char request[] = "1\n";
    char path[WL_PATH_BYTES];
    struct wl_file pipe = {0};
    struct wl_file_status status;
    size_t written = 0;

    if (wl_find_dump_pipe(files, pid, path) && wl_file_open(path, WL_OPEN_APPEND, &pipe) == 0 &&
        wl_file_status(pipe, &status) == 0 && status.kind == WL_FILE_STREAM)
        wl_file_write_patiently(pipe, request, strlen(request), POLL_NS, &written);
    wl_file_close(&pipe);
    return written > 0;
}

static void enqueue(struct wl_member *member, const struct wl_listed_ring *ring, void *user)
{
    struct vigil *vigil = user;

    if (!member->was_dumped)
        await(vigil, member);
    struct dumper *dumper = wl_map_get(&vigil->dumpers, &member->pid);
    if (dumper) {
        dumper->is_queued = true;
        wl_gpu_turns_add(&dumper->turns, &ring->source);
    }
}

static bool is_patient_with(const struct dumper *dumper)
{
    return wl_monotonic_ns() - dumper->grew_ns < (dumper->is_whole ? ABORT_PATIENCE_NS : DUMP_PATIENCE_NS);
}

static void ask_in_turn(struct vigil *vigil, struct dumper *dumper)
{
    if (!wl_gpu_turns_take(&dumper->turns) && is_patient_with(dumper))
        return;
    dumper->is_queued = false;
    dumper->grew_ns = vigil->newest_ns = wl_monotonic_ns();
    if (request_dump(vigil->files, dumper->pid))
        return;
    wl_notice("cannot take a snapshot of process %d: its driver does not listen for a request.", dumper->pid);
    dumper->grew_ns -= DUMP_PATIENCE_NS;
}

static void look(struct wl_member *member, const struct wl_listed_ring *ring, void *user)
{
    struct vigil *vigil = user;
    struct wl_file_status status;
    struct wl_file dump = {0};
    char path[WL_PATH_BYTES];

    (void)ring;
    bool exists = wl_find_dump(vigil->files, member->pid, path);
    if (exists && !member->was_dumped)
        await(vigil, member);
    struct dumper *dumper = wl_map_get(&vigil->dumpers, &member->pid);
    if (!dumper) {
        vigil->is_needed |= vigil->paused.count && wl_monotonic_ns() - vigil->newest_ns < PEER_PATIENCE_NS;
        return;
    }
    if (exists && wl_file_open(path, WL_OPEN_READ, &dump) == 0 && wl_file_status(dump, &status) == 0) {
        if (status.size_bytes != dumper->dump_bytes)
            dumper->grew_ns = wl_monotonic_ns();
        dumper->dump_bytes = status.size_bytes;
        dumper->is_whole = wl_dump_is_whole(dump);
        dumper->is_queued = false;
    }
    wl_file_close(&dump);
    dumper->is_awaited = dumper->is_queued || is_patient_with(dumper);
    vigil->is_needed |= dumper->is_awaited;
}

/* Looks at every process, and passes the turns on. Returns whether to go on waiting. */
static bool keep_watch(struct vigil *vigil)
{
    vigil->is_needed = false;
    wl_roster_visit_live(vigil->roster, look, vigil);
    for (size_t i = 0; i < vigil->dumpers.count; i++) {
        struct dumper *dumper = wl_map_at(&vigil->dumpers, i);

        if (!dumper->is_awaited)
            wl_gpu_turns_end(&dumper->turns);
        else if (dumper->is_queued)
            ask_in_turn(vigil, dumper);
        dumper->is_awaited = false;
    }
    return vigil->is_needed;
}

static void keep(const struct wl_dump_files *files, struct wl_roster *roster, bool asks)
{
    struct vigil vigil = {files,
                          roster,
                          wl_map_make(sizeof(int32_t), sizeof(struct dumper)),
                          wl_map_make(sizeof(int32_t), sizeof(int32_t)),
                          0,
                          false};
    int64_t tell_ns = wl_monotonic_ns() + SILENCE_NS;

    if (asks)
        wl_roster_visit_live(roster, enqueue, &vigil);
    while (keep_watch(&vigil)) {
        if (wl_monotonic_ns() > tell_ns) {
            wl_notice("the driver is writing a snapshot. Let it finish: a kill now may leave the GPU unusable.");
            tell_ns = INT64_MAX;
        }
        wl_sleep_ns(POLL_NS);
    }
    for (size_t i = 0; i < vigil.dumpers.count; i++)
        set_busy(files, wl_map_at(&vigil.dumpers, i), false);
    /* So that a script does not go on to its next command when it wakes. */
    if (asks && vigil.paused.count)
        wl_program_ask_to_end();
    for (size_t i = 0; i < vigil.paused.count; i++)
        wl_process_pause(*(int32_t *)wl_map_at(&vigil.paused, i), false);
    wl_map_free(&vigil.dumpers);
    wl_map_free(&vigil.paused);
}

void wl_take_snapshots(const struct wl_dump_files *files, struct wl_roster *roster)
{
    keep(files, roster, true);
}

void wl_wait_for_dumps(const struct wl_dump_files *files, struct wl_roster *roster)
{
    char path[WL_PATH_BYTES];

    wl_roster_update(roster);
    for (size_t i = 0; i < roster->members.count; i++) {
        const struct wl_member *member = wl_member_at(roster, i);

        if (member->was_dumped || member->outcome.exit_status >= 0 || !wl_find_dump(files, member->pid, path))
            continue;
        keep(files, roster, false);
        wl_member_at(roster, i)->was_dumped = true;
    }
}

/* Sets *is_in_line if a dump is being made on the GPU of one, which may be waiting for its turn. */
static bool has_live_peer(const struct wl_process *self, bool *is_in_line)
{
    struct wl_rings rings = {0};
    bool has_one = false;

    *is_in_line = false;
    wl_rings_list(wl_ring_dir(), false, &rings);
    for (size_t i = 0; i < rings.count; i++) {
        const struct wl_listed_ring *ring = &rings.items[i];

        if (!ring->live || ring->process.rank < 0 || strncmp(ring->process.job, self->job, sizeof self->job) != 0)
            continue;
        has_one = true;
        *is_in_line |= wl_gpu_turn_is_taken(&ring->source);
    }
    wl_rings_free(&rings);
    return has_one;
}

void wl_wait_for_other_ranks(void)
{
    int64_t start_ns = wl_monotonic_ns(), since_ns = start_ns;
    struct wl_process self;

    wl_process_describe(&self);
    if (self.rank < 0)
        return;
    for (bool is_in_line; has_live_peer(&self, &is_in_line) && wl_monotonic_ns() - since_ns < RANKS_PATIENCE_NS;) {
        if (is_in_line && since_ns - start_ns < DUMP_PATIENCE_NS)
            since_ns = wl_monotonic_ns();
        wl_sleep_ns(POLL_NS);
    }
    wl_sleep_ns(RANKS_GRACE_NS);
}
