#include "survey.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "map.h"
#include "os/os.h"

enum { FIRST_TAIL = 256, TAIL_GROWTH = 64 };

/* A killed process's last sign of life is its drain's heartbeat, which is this old at most. */
#define HEARTBEAT_SLACK_NS (20 * WL_MILLISECOND)

struct scan {
    struct wl_findings *findings;
    struct wl_launches *launches;
    uint64_t seen;
};

static void keep_if_newer(struct wl_kept *kept, const struct wl_group *group)
{
    if (!kept->group.site || group->time_ns >= kept->group.time_ns)
        wl_keep(kept, group);
}

static void note_position(struct wl_findings *findings, const struct wl_group *group)
{
    const struct wl_fault *fault = findings->log->summary.fault;

    if (!group->site || group->kind > WL_KIND_MARK)
        return;
    keep_if_newer(&findings->newest, group);
    if (group->source->role == WL_ROLE_GPU &&
        (!fault || (group->time_ns <= fault->time_ns + WL_SECOND &&
                    (fault->device < 0 || fault->device == group->source->device))))
        keep_if_newer(&findings->newest_gpu, group);
}

static int take_trouble(const struct wl_group *group, size_t log, void *user)
{
    struct scan *scan = user;

    (void)log;
    wl_failures_add(&scan->findings->failures, group);
    wl_launches_add(scan->launches, group);
    note_position(scan->findings, group);
    return 0;
}

static int take_last(const struct wl_group *group, size_t log, void *user)
{
    struct scan *scan = user;
    struct wl_findings *findings = scan->findings;

    (void)log;
    scan->seen += (uint64_t)__builtin_popcount(group->lanes);
    if (group->kind > WL_KIND_PRINTF || !group->site)
        return 0;
    note_position(findings, group);
    if (findings->last_count == WL_LAST_RECORDS) {
        struct wl_kept oldest = findings->last[0];

        memmove(findings->last, findings->last + 1, --findings->last_count * sizeof oldest);
        findings->last[findings->last_count] = oldest;
    }
    wl_keep(&findings->last[findings->last_count++], group);
    return 0;
}

static bool has_logs(const struct wl_log *log, enum wl_role role)
{
    const struct wl_source_state *state;

    for (size_t i = 0; (state = wl_decoder_source_at(log->decoder, i)); i++)
        if (state->source.role == role && state->records[WL_STREAM_LOGS])
            return true;
    return false;
}

/* Launches, failures or the host's lines may fill the tail, so it grows until it holds what is wanted. */
static int read_tail(struct wl_reader *reader, struct scan *scan)
{
    struct wl_findings *findings = scan->findings;
    bool wants_gpu = has_logs(findings->log, WL_ROLE_GPU),
         wants_any = wants_gpu || has_logs(findings->log, WL_ROLE_CPU);

    wants_gpu &= findings->log->summary.fault != NULL;
    for (uint64_t tail = FIRST_TAIL; wants_any; tail *= TAIL_GROWTH) {
        scan->seen = findings->last_count = 0;
        int error = wl_input_visit(reader, (struct wl_selection){.log = findings->log, .tail = tail}, take_last, scan);
        if (error || scan->seen < tail || (findings->last_count && (!wants_gpu || findings->newest_gpu.group.site)))
            return error;
    }
    return 0;
}

static void take_total(const struct wl_failure_total *total, void *failures)
{
    wl_failures_set_total(failures, total->source->id, total->site, total->total, false);
}

static void find_flight(struct wl_findings *findings, struct wl_launches *launches)
{
    const struct wl_summary *summary = &findings->log->summary;
    const struct wl_source_state *state;

    findings->under_run = wl_launches_last(launches) != NULL;
    for (size_t i = 0; (state = wl_decoder_source_at(findings->log->decoder, i)); i++)
        if (state->progress)
            wl_launches_set_progress(launches, state->progress, state->progress_count);
    /* A failed assert on the CPU is no kernel's doing. */
    if (summary->fault || (summary->ending != WL_ENDING_CLEAN && summary->ending != WL_ENDING_FAULT))
        wl_launches_in_flight(launches, summary->fault, &findings->flight);
}

static int64_t end_of(const struct wl_summary *summary)
{
    int64_t alive_ns = summary->alive_ns ? summary->alive_ns : summary->process->start_ns;

    if (summary->fault)
        return summary->fault->time_ns;
    if (summary->ending == WL_ENDING_RUNNING)
        return wl_utc_ns();
    /* The end of a killed log was written by a recovery, which may have come days later. */
    return summary->ended && summary->end.reason != WL_END_KILLED ? summary->end.time_ns : alive_ns;
}

static int examine(struct wl_reader *reader, struct wl_findings *findings)
{
    const struct wl_log *log = findings->log;
    struct scan scan = {.findings = findings, .launches = wl_launches_new()};

    if (!scan.launches)
        return -ENOMEM;
    int error = wl_input_visit(reader, (struct wl_selection){.log = log, .without_logs = true}, take_trouble, &scan);
    find_flight(findings, scan.launches);
    wl_launches_free(scan.launches);
    wl_decoder_failures(log->decoder, take_total, &findings->failures);
    if (log->summary.ending != WL_ENDING_CLEAN || log->damaged_bytes)
        wl_failures_cut_short(&findings->failures);
    wl_failures_sort(&findings->failures);
    findings->end_ns = end_of(&log->summary);
    return error ? error : read_tail(reader, &scan);
}

bool wl_has_trouble(const struct wl_findings *findings)
{
    const struct wl_summary *summary = &findings->log->summary;

    return (summary->ending != WL_ENDING_CLEAN && summary->ending != WL_ENDING_RUNNING) || summary->failed ||
           findings->failures.count || findings->log->damaged_bytes;
}

static uint64_t position_hash(const char *file, uint32_t line)
{
    return wl_hash(file, strlen(file)) + wl_hash(&line, sizeof line);
}

static uint64_t signature_of(const struct wl_findings *findings)
{
    const struct wl_summary *summary = &findings->log->summary;
    const struct wl_launch *kernel = wl_flight_culprit(&findings->flight);
    const struct wl_site *last = summary->ending == WL_ENDING_CLEAN ? NULL : findings->newest.group.site;
    uint64_t parts[] = {0,
                        summary->ending,
                        summary->ended ? (uint64_t)summary->end.signal : 0,
                        summary->fault ? (uint64_t)summary->fault->code : 0,
                        findings->log->damaged_bytes > 0,
                        summary->dropped > 0,
                        findings->log->ring_elsewhere,
                        kernel ? position_hash(kernel->site->format, 0) : 0,
                        last ? position_hash(last->file, last->line) : 0};

    for (size_t i = 0; i < findings->failures.count; i++)
        parts[0] += position_hash(findings->failures.sites[i]->file, findings->failures.sites[i]->line);
    return wl_hash(parts, sizeof parts);
}

struct tally {
    uint64_t key;
    size_t count;
    size_t leader; /* the place of the first log that has it, plus one */
};

/* If memory runs out, the map says so. */
static struct tally *count_in(struct wl_map *tallies, uint64_t key, size_t more)
{
    static struct tally none;
    struct tally *tally = wl_map_put(tallies, &key);

    if (!tally)
        return &none;
    tally->count += more;
    return tally;
}

/* A check that fails on every rank does not single one out. */
static int64_t trouble_of(const struct wl_survey *survey, const struct wl_findings *findings, struct wl_map *tallies)
{
    enum wl_ending ending = findings->log->summary.ending;
    int64_t trouble_ns = ending == WL_ENDING_CLEAN || ending == WL_ENDING_RUNNING ? INT64_MAX : findings->end_ns;

    for (size_t i = 0; i < findings->failures.count; i++) {
        const struct wl_failure *failure = findings->failures.sites[i];
        bool everywhere = count_in(tallies, position_hash(failure->file, failure->line), 0)->count >= survey->count;

        if ((!everywhere || failure->kind == WL_KIND_ASSERT) && failure->first_ns < trouble_ns)
            trouble_ns = failure->first_ns;
    }
    return trouble_ns;
}

static bool died_first_thing(const struct wl_findings *findings)
{
    enum wl_ending ending = findings->log->summary.ending;

    return (ending == WL_ENDING_KILLED || ending == WL_ENDING_UNKNOWN) && findings->trouble_ns == findings->end_ns;
}

static void weigh(struct wl_survey *survey, struct wl_map *tallies)
{
    struct wl_findings *end = survey->logs + survey->count;
    int64_t earliest_ns = INT64_MAX;

    for (struct wl_findings *log = survey->logs; log < end; log++) {
        log->signature = signature_of(log);
        count_in(tallies, log->signature, 1);
        for (size_t i = 0; i < log->failures.count; i++)
            count_in(tallies, position_hash(log->failures.sites[i]->file, log->failures.sites[i]->line), 1);
    }
    for (struct wl_findings *log = survey->logs; log < end; log++) {
        log->alike = count_in(tallies, log->signature, 0)->count;
        log->turn_ns = log->trouble_ns = trouble_of(survey, log, tallies);
        earliest_ns = log->trouble_ns < earliest_ns ? log->trouble_ns : earliest_ns;
    }
    /* A death may have come a heartbeat after its last sign of life, and so after what seems to follow it. */
    for (struct wl_findings *log = survey->logs; log < end; log++)
        if ((uint64_t)log->trouble_ns - (uint64_t)earliest_ns <= HEARTBEAT_SLACK_NS &&
            (died_first_thing(log) || log->trouble_ns == earliest_ns))
            log->turn_ns = earliest_ns;
}

/* Launchers end the peers of a dead rank with SIGTERM. */
static bool was_asked_to_stop(const struct wl_findings *findings)
{
    const struct wl_summary *summary = &findings->log->summary;

    return summary->ending == WL_ENDING_KILLED && summary->ended && summary->end.signal == SIGTERM;
}

static int64_t first_failure_ns(const struct wl_findings *findings)
{
    return findings->failures.count ? findings->failures.sites[0]->first_ns : INT64_MAX;
}

static int compare_findings(const void *left, const void *right)
{
    enum { KEYS = 9 };
    int64_t keys[2][KEYS];

    for (int i = 0; i < 2; i++) {
        const struct wl_findings *log = i ? right : left;
        int64_t key[KEYS] = {
            log->turn_ns,        !wl_has_trouble(log), was_asked_to_stop(log), died_first_thing(log),
            (int64_t)log->alike, log->trouble_ns,      first_failure_ns(log),  log->log->summary.process->rank,
            (int64_t)log->index};

        memcpy(keys[i], key, sizeof key);
    }
    for (int i = 0; i < KEYS; i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

static int compare_leaders(const void *left, const void *right, void *tallies)
{
    size_t a = count_in(tallies, ((const struct wl_findings *)left)->signature, 0)->leader;
    size_t b = count_in(tallies, ((const struct wl_findings *)right)->signature, 0)->leader;

    return a == b ? compare_findings(left, right) : (a > b) - (a < b);
}

static int put_in_order(struct wl_survey *survey)
{
    struct wl_map tallies = wl_map_make(sizeof(uint64_t), sizeof(struct tally));

    weigh(survey, &tallies);
    qsort(survey->logs, survey->count, sizeof *survey->logs, compare_findings);
    survey->by_rank = true;
    for (size_t i = survey->count; i-- > 0;) {
        int32_t rank = survey->logs[i].log->summary.process->rank;

        count_in(&tallies, survey->logs[i].signature, 0)->leader = i + 1;
        survey->by_rank &= rank >= 0 && count_in(&tallies, (uint64_t)rank, 1)->count == 1;
    }
    qsort_r(survey->logs, survey->count, sizeof *survey->logs, compare_leaders, &tallies);
    int error = tallies.failed ? -ENOMEM : 0;
    wl_map_free(&tallies);
    return error;
}

int wl_survey_make(struct wl_reader *reader, struct wl_survey *survey)
{
    size_t count = wl_reader_count(reader);

    *survey = (struct wl_survey){.logs = calloc(count + 1, sizeof *survey->logs)};
    if (!survey->logs)
        return -ENOMEM;
    while (survey->count < count) {
        struct wl_findings *findings = &survey->logs[survey->count];

        findings->index = survey->count++;
        findings->log = wl_reader_log(reader, findings->index);
        int error = examine(reader, findings);
        if (error)
            return error;
    }
    return put_in_order(survey);
}

void wl_survey_free(struct wl_survey *survey)
{
    for (struct wl_findings *log = survey->logs; survey->count && log < survey->logs + survey->count; log++) {
        wl_failures_free(&log->failures);
        for (int i = 0; i < WL_LAST_RECORDS; i++)
            wl_buffer_free(&log->last[i].words);
        wl_buffer_free(&log->newest.words);
        wl_buffer_free(&log->newest_gpu.words);
    }
    free(survey->logs);
}
