/* Eight threads wait for ever, one of them in the wrong phase. Makes the file named by its argument once they all do.
 */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include <warplog/warplog.h>

enum { THREADS = 8 };

static pthread_barrier_t marked;

static void *wait_in_phase(void *phase)
{
    WARPLOG_MARK("passed by");
    WARPLOG_MARK("phase %d", *(const int *)phase);
    pthread_barrier_wait(&marked);
    pause();
    return NULL;
}

int main(int argc, char **argv)
{
    static int phases[THREADS] = {[5] = 1};
    pthread_t thread;

    warplog_start();
    WARPLOG_INFO("starting");
    WARPLOG_MARK("spawning");
    pthread_barrier_init(&marked, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread, NULL, wait_in_phase, &phases[i]);
    pthread_barrier_wait(&marked);
    WARPLOG_MARK_CLEAR();
    FILE *ready = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!ready || fclose(ready) != 0)
        return 2;
    pause();
    return 0;
}
