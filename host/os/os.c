#include "os/os.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * WL_SECOND + now.tv_nsec;
}

static struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / WL_SECOND, .tv_nsec = ns % WL_SECOND};
}

int64_t wl_utc_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t wl_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void wl_sleep_ns(int64_t duration_ns)
{
    struct timespec left = to_timespec(duration_ns);

    while (nanosleep(&left, &left) != 0 && errno == EINTR) {}
}

uint64_t wl_random(void)
{
    uint64_t value;

    if (getrandom(&value, sizeof value, GRND_NONBLOCK) == sizeof value)
        return value;
    return ((uint64_t)wl_utc_ns() ^ (uint64_t)getpid() << 40) * 0x9e3779b97f4a7c15U;
}

uint32_t wl_thread_id(void)
{
    return (uint32_t)gettid();
}

unsigned wl_processors(void)
{
    cpu_set_t set;

    return sched_getaffinity(0, sizeof set, &set) == 0 ? (unsigned)CPU_COUNT(&set) : 1;
}

int wl_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_setname_np(*thread, name);
    return -error;
}

bool wl_wait_ns(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t timeout_ns)
{
    struct timespec deadline = to_timespec(wl_monotonic_ns() + timeout_ns);

    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT;
}
