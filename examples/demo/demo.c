/* Gathers rows of a table by index, with a real bug: the last block's threads run past the end of the
 * indices, read what lies there, and use it. Runs on the GPU if it can, and otherwise on CPU threads. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "gather.h"

static float table[ROWS];
static float out[BLOCKS * THREADS];
static int indices[BLOCKS * THREADS];

static void *run_block(void *block)
{
    for (unsigned thread = 0; thread < THREADS; thread++) {
        warplog_set_thread((unsigned)(size_t)block, 0, 0, thread, 0, 0);
        gather_one(out, table, indices, (int)((size_t)block * THREADS + thread));
    }
    return NULL;
}

static void gather_on_cpu(void)
{
    pthread_t threads[BLOCKS];

    for (size_t block = 0; block < BLOCKS; block++)
        pthread_create(&threads[block], NULL, run_block, (void *)block);
    for (size_t block = 0; block < BLOCKS; block++)
        pthread_join(threads[block], NULL);
}

int main(void)
{
    for (int i = 0; i < BLOCKS * THREADS; i++)
        indices[i] = i < COUNT ? i * 7 % ROWS : INT_MIN; /* beyond COUNT: whatever came next */

    warplog_set("console", "warn");
    int error = warplog_start();
#ifdef DEMO_HAS_KERNEL
    if (!error)
        return gather_on_gpu(indices);
    puts("There is no usable GPU, so the kernel's body runs on CPU threads.");
#else
    if (error)
        return EXIT_FAILURE;
    puts("This was built without nvcc, so the kernel's body runs on CPU threads.");
#endif
    fflush(stdout);
    gather_on_cpu();
    return EXIT_SUCCESS;
}
