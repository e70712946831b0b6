/* The operating system's clocks, threads and chance. Files and shared memory are in file.h and shared.h. */
#ifndef WL_OS_OS_H
#define WL_OS_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define WL_MILLISECOND 1000000LL
#define WL_SECOND 1000000000LL

int64_t wl_utc_ns(void);
int64_t wl_monotonic_ns(void);
void wl_sleep_ns(int64_t duration_ns);
uint64_t wl_random(void);
uint32_t wl_thread_id(void);

/* How many processors this process may run on. */
unsigned wl_processors(void);

/* Starts a thread with every signal blocked: the program's handlers never run on it, and a closed
 * pipe or a file size limit is an errno there rather than a death. Returns 0 or a negative errno. */
int wl_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* Waits on a condition for at most timeout_ns of the monotonic clock. False if the time ran out. */
bool wl_wait_ns(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t timeout_ns);

#endif
