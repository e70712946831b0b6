/* warplog run: a program under the recorder, then the recovery and the report of every process that it started. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "block/run_list.h"
#include "command/options.h"
#include "command/own_files.h"
#include "command/run/hang_watch.h"
#include "command/run/save_snapshot.h"
#include "command/run/stop.h"
#include "command/run/take_snapshots.h"
#include "command/verbs/cat.h"
#include "command/verbs/report.h"
#include "command/verbs/verbs.h"
#include "lines/held_objects.h"
#include "lines/naming.h"
#include "logfile/claim.h"
#include "os/child.h"
#include "os/clock.h"
#include "os/notice.h"
#include "os/path.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/terminal.h"
#include "reader/recovery.h"
#include "settings/parse.h"

enum {
    EXIT_HUNG = 124,   /* as timeout(1) */
    EXIT_FAULTED = 134 /* as after the abort that follows a dump */
};

#define DUMP_LOOK_NS (50 * WL_MILLISECOND)

struct run {
    struct wl_operands program;
    uint64_t error_status; /* UINT64_MAX: none */
    int64_t hang_timeout_ns;
    bool all_launches;
    bool capture;
    bool snapshot;

    struct wl_roster roster;
    struct wl_dump_files dumps;
    struct wl_child child;
    bool is_hung;
    bool has_findings;
    bool has_fault; /* known only with --snapshot */
    const struct wl_member *recovering;
    bool has_log;          /* whether that member has one that took its outcome */
    struct wl_buffer logs; /* of char *, each allocated */
};

static const char *parse_status(const struct wl_option *option, const char *text)
{
    return wl_option_count(option, text) || *(uint64_t *)option->target > 255 ? "a status from 0 to 255" : NULL;
}

static const char *parse_timeout(const struct wl_option *option, const char *text)
{
    int64_t *timeout_ns = option->target;

    return wl_parse_duration(text, timeout_ns) != 0 || *timeout_ns <= 0 ? "a time above zero, such as 30s or 5min"
                                                                        : NULL;
}

static void read_options(struct run *run, int argc, char **argv)
{
    const struct wl_option options[] = {
        {"error-exitcode", 0, "N", "exit with N after a fault, a failure or an unclean end", parse_status,
         &run->error_status},
        {"snapshot", 0, NULL, "at a fault, a hang or SIGQUIT, end the program and find its warps' lines", NULL,
         &run->snapshot},
        {"hang-timeout", 0, "TIME", "end the program, and exit with 124, if its kernels stall for this long",
         parse_timeout, &run->hang_timeout_ns},
        {"all-launches", 0, NULL, "keep every launch in the log, not only the newest", NULL, &run->all_launches},
        {"capture", 0, NULL, "compile Triton's device_print and device_assert to warplog's writer", NULL,
         &run->capture},
        {0},
    };
    const struct wl_usage usage = {
        .operands = "[--] PROGRAM [ARGUMENT...]",
        .about = "Runs a program with no warplog_start() needed, and records its kernel launches. If it ends badly,\n"
                 "recovers the log and reports. Exits with the program's status, or 128+N after signal N.\n",
        .options = options,
        .min_operands = 1,
        .max_operands = SIZE_MAX,
        .options_first = true,
    };
    run->program = wl_parse_options(&usage, argc, argv);
}

static void start(struct run *run)
{
    wl_roster_open(&run->roster);
    wl_hold_objects(run->roster.folder);
    if (run->all_launches)
        wl_environment_set(WL_RUN_LAUNCHES_VARIABLE, "all");
    if (run->snapshot && *run->roster.folder)
        wl_dumps_arm(&run->dumps, run->roster.folder);
    if (run->capture)
        wl_inject_capture();
    wl_inject_recorder();
    wl_program_start(run->program.items, run->snapshot);
}

/* For a hang, and for SIGQUIT under --snapshot. */
static void interrupt(struct run *run)
{
    wl_note_stop(&run->roster);
    if (run->snapshot)
        wl_take_snapshots(&run->dumps, &run->roster);
    wl_stop_program(&run->roster);
}

static void supervise(struct run *run)
{
    struct wl_hang_watch watch = wl_hang_watch_make(run->hang_timeout_ns);
    enum wl_program_event event = WL_PROGRAM_RUNS;

    while (!run->is_hung &&
           (event = wl_program_wait(run->snapshot ? DUMP_LOOK_NS : watch.period_ns)) == WL_PROGRAM_RUNS) {
        if (run->snapshot)
            wl_wait_for_dumps(&run->dumps, &run->roster);
        run->is_hung = run->hang_timeout_ns && wl_hang_watch_look(&watch, &run->roster);
    }
    wl_hang_watch_free(&watch);
    if (event != WL_PROGRAM_ENDED)
        interrupt(run);
    run->child = wl_program_outcome();
    if (run->child.error)
        wl_notice("cannot %s %s: %s", run->child.pid ? "run" : "start", run->program.items[0],
                  strerror(-run->child.error));
}

static void report(struct run *run, char *const *paths, size_t count)
{
    struct wl_buffer text = {0};
    if (count > 0 && wl_report_write(paths, count, false, &text) == WL_EXIT_FINDINGS) {
        run->has_findings = true;
        wl_file_write(wl_standard_error(), text.data, text.size);
    }
    wl_buffer_free(&text);
}

static void complete_outcome(const struct run *run, struct wl_member *member)
{
    struct wl_run_outcome *outcome = &member->outcome;
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");

    if (member->pid == run->child.pid) {
        outcome->exit_status = run->child.status;
        outcome->flags = (outcome->flags & ~(uint32_t)WL_RUN_EXITED) | (run->child.signal ? 0 : WL_RUN_EXITED);
    }
    if (run->is_hung && (outcome->flags & WL_RUN_STOPPED))
        outcome->exit_status = EXIT_HUNG;
    outcome->flags |= run->snapshot ? WL_RUN_SNAPSHOT : 0;
    outcome->flags |= blocking && strtol(blocking, NULL, 10) != 0 ? WL_RUN_BLOCKING : 0;
    outcome->hang_timeout_ns = run->hang_timeout_ns;
}

static void append_outcome(struct run *run, struct wl_file log, const struct wl_member *member)
{
    struct wl_buffer block = {0};

    run->has_log = true;
    run->has_fault |= run->snapshot && wl_save_snapshot(&run->dumps, &run->roster, member, log);
    wl_block_append(&block, (struct wl_block_label){.log_id = member->log_id, .type = WL_BLOCK_RUN}, &member->outcome,
                    sizeof member->outcome);
    wl_file_seek(log, WL_FROM_END, 0);
    wl_file_append_whole(log, block.data, block.size);
    wl_buffer_free(&block);
}

/* With WARPLOG_FILE off, what a dead process left in its rings goes where its console went. */
static int show_unsaved(struct wl_file log, void *user)
{
    struct run *run = user;
    char path[WL_PATH_BYTES], *paths[] = {path};

    append_outcome(run, log, run->recovering);
    wl_file_seek(log, WL_FROM_START, 0);
    wl_path_of_open_file(log, path);
    bool shown = wl_send_stdout_to_stderr() && wl_cat_file(log) == 0;
    report(run, paths, 1);
    return shown ? 0 : -EIO;
}

/* A log that is still being written, or whose recovery failed and may have left it torn, gets no outcome. */
static void recover_member(struct run *run, const struct wl_member *member)
{
    char path[WL_PATH_BYTES];
    struct wl_claim claim = {0};

    run->recovering = member;
    run->has_log = false;
    run->has_findings |= member->has_findings;
    int error = wl_recover(&(struct wl_recovery){.ring_dir = member->ring_dir,
                                                 .pid = member->pid,
                                                 .signal = member->pid == run->child.pid ? run->child.signal : 0,
                                                 .print = show_unsaved,
                                                 .problem = wl_problem_notice,
                                                 .user = run});
    if (!*member->log_path || !wl_find_log(member->log_path, member->pid, member->log_id, path))
        return;
    if (!error && wl_claim_existing(path, member->log_id, &claim) == 0) {
        wl_save_callers(claim.file, member->log_id);
        append_outcome(run, claim.file, member);
    }
    wl_claim_release(&claim);

    char *copy = wl_buffer_reserve(&run->logs, sizeof copy) ? strdup(path) : NULL;
    if (copy)
        wl_buffer_add(&run->logs, (const void *)&copy, sizeof copy);
}

static void report_bare_dump(struct run *run, const struct wl_member *member)
{
    char path[WL_PATH_BYTES], *paths[] = {path};

    if (!wl_find_dump(&run->dumps, member->pid, path))
        return;
    report(run, paths, 1);
    run->has_fault |= !(member->outcome.flags & WL_RUN_STOPPED);
}

static void recover_and_report(struct run *run)
{
    wl_roster_update(&run->roster);
    for (size_t i = 0; i < run->roster.members.count; i++) {
        complete_outcome(run, wl_member_at(&run->roster, i));
        recover_member(run, wl_member_at(&run->roster, i));
        if (!run->has_log)
            report_bare_dump(run, wl_member_at(&run->roster, i));
    }
    wl_roster_close(&run->roster);

    char **paths = WL_ITEMS(char *, &run->logs);
    size_t count = WL_ITEM_COUNT(char *, &run->logs);
    report(run, paths, count);
    for (size_t i = 0; i < count; i++)
        free(paths[i]);
    wl_buffer_free(&run->logs);
}

static int finish(const struct run *run)
{
    int signal = run->child.signal;

    if (run->is_hung && !run->has_findings)
        wl_notice("%s hung, and was ended by --hang-timeout.", run->program.items[0]);
    else if (signal && !wl_signal_is_users_stop(signal) && !run->has_findings)
        wl_notice("%s was killed by signal %d (%s).", run->program.items[0], signal, wl_signal_text(signal));
    if (run->is_hung)
        return EXIT_HUNG;
    wl_program_share_interrupt();
    if (run->has_findings && run->error_status != UINT64_MAX)
        return (int)run->error_status;
    return run->has_fault && run->child.status == 0 ? EXIT_FAULTED : run->child.status;
}

int wl_run_main(int argc, char **argv)
{
    struct run run = {.error_status = UINT64_MAX};

    read_options(&run, argc, argv);
    start(&run);
    supervise(&run);
    recover_and_report(&run);
    if (run.snapshot && (run.is_hung || run.has_fault))
        wl_wait_for_other_ranks();
    return finish(&run);
}
