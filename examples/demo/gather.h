/* The kernel's body, the same for the GPU and the CPU. */
#ifndef GATHER_H
#define GATHER_H

#include <warplog/warplog.h>

enum { ROWS = 100, COUNT = 250, THREADS = 64, BLOCKS = (COUNT + THREADS - 1) / THREADS };

#ifdef __CUDACC__
__device__
#endif
    static inline void gather_one(float *out, const float *table, const int *indices, int i)
{
    /* The bug: nothing here returns when i >= COUNT. */
    int row = indices[i];

    WARPLOG_INFO("i=%d reads row %d", i, row);
    WARPLOG_CHECK_INDEX(row, ROWS, "i=%d", i);
    out[i] = table[row];
}

#ifdef __cplusplus
extern "C"
#endif
    int gather_on_gpu(const int *indices);

#endif
