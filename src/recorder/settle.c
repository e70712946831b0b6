#include "recorder/settle.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "block/run_list.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/loader.h"
#include "os/path.h"
#include "os/thread.h"
#include "recorder/tickets.h"

/* A dump's file appears only once the driver has read every warp, which takes about a second for each thousand. Until
 * then a fault looks like a long kernel. */
#define KERNEL_PATIENCE_NS (20 * WL_SECOND)
#define SILENCE_NS (2 * WL_SECOND)

static _Atomic pid_t armed_pid; /* a forked child has no kernels, and no counters */
static char busy_path[WL_PATH_BYTES];
static atomic_int held_signal;
static _Atomic int64_t gave_up_ns; /* one exit may come this way several times, and should wait once */
static sem_t signalled;

/* The lock is that of `warplog run`, so nothing waits for one that was killed. */
static bool is_being_dumped(void)
{
    return wl_path_is_locked(busy_path);
}

static void die_by(int number)
{
    (void)signal(number, SIG_DFL);
    kill(getpid(), number);
}

static void explain_once(void)
{
    static const char text[] =
        "warplog: kernels are still in flight. Waiting up to 20 s, in case one has faulted and the "
        "driver is taking a snapshot.\n";
    static atomic_flag is_said = ATOMIC_FLAG_INIT;

    if (!atomic_flag_test_and_set(&is_said))
        wl_file_write(wl_standard_error(), text, sizeof text - 1);
}

void wl_settle(void)
{
    int64_t start_ns = wl_monotonic_ns();
    uint64_t tickets[WL_STREAM_COUNTERS];

    if (armed_pid != getpid())
        return;
    if (gave_up_ns && start_ns - gave_up_ns < SILENCE_NS)
        start_ns -= KERNEL_PATIENCE_NS;
    wl_tickets_issued(tickets);
    for (;; wl_sleep_ns(WL_MILLISECOND)) {
        int64_t waited_ns = wl_monotonic_ns() - start_ns;

        if (is_being_dumped())
            continue;
        if (!wl_tickets_are_pending(tickets))
            break;
        if (waited_ns >= KERNEL_PATIENCE_NS) {
            gave_up_ns = wl_monotonic_ns();
            break;
        }
        if (waited_ns > SILENCE_NS)
            explain_once();
    }
    if (held_signal)
        die_by(held_signal);
}

/* The handler itself must not wait: its thread may be the one that writes the dump. */
static void *die_when_settled(void *unused)
{
    while (sem_wait(&signalled) != 0) {}
    wl_settle();
    return unused;
}

static void hold_off(int number)
{
    int saved_errno = errno;
    uint64_t tickets[WL_STREAM_COUNTERS];
    bool is_armed = armed_pid == getpid();

    if (is_armed)
        wl_tickets_issued(tickets);
    if (is_armed && (wl_tickets_are_pending(tickets) || is_being_dumped())) {
        held_signal = number;
        sem_post(&signalled);
    } else {
        die_by(number);
    }
    errno = saved_errno;
}

/* Only those that would kill the process outright: a handler of the program's own stays. */
static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    struct wl_thread thread;
    struct sigaction before;

    if (sem_init(&signalled, 0, 0) != 0 || wl_thread_start(&thread, "warplog-settle", die_when_settled, NULL) != 0)
        return;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = hold_off, .sa_flags = SA_RESTART}, NULL);
}

/* glibc's way to a thread_local destructor. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *address_in_library);

static void settle_first(void *unused)
{
    (void)unused;
    wl_settle();
}

/* exit() runs its thread's destructors before any handler. A handler alone would come after those that were set later,
 * and the driver's would take apart what its dump is about to use. Other threads must not wait when they end. */
static void settle_at_exit(void)
{
    (void)atexit(wl_settle);
    if (wl_thread_id() == (uint32_t)getpid())
        __cxa_thread_atexit_impl(settle_first, NULL, &armed_pid);
}

void wl_settle_arm(void)
{
    static atomic_flag is_armed = ATOMIC_FLAG_INIT;
    const char *prefix = getenv(WL_RUN_SNAPSHOT_VARIABLE);

    if (!prefix || atomic_flag_test_and_set(&is_armed))
        return;
    void (*_Atomic * hook)(void) = (void (*_Atomic *)(void))wl_loader_find(NULL, WL_BEFORE_EXIT_HOOK_SYMBOL);
    (void)snprintf(busy_path, sizeof busy_path, "%s%d", prefix, getpid());
    armed_pid = getpid();
    settle_at_exit();
    if (hook)
        *hook = wl_settle;
    catch_signals();
}
