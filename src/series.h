/* Moments and a histogram of a run of numbers, in one pass and fixed memory. */
#ifndef WL_SERIES_H
#define WL_SERIES_H

#include <stdbool.h>
#include <stdint.h>

enum { WL_SERIES_BATCH = 64, WL_SERIES_BINS = 16 };

/* All zeros is an empty one. Long doubles hold 64-bit integers exactly, and the square of any double. */
struct wl_series {
    bool whole; /* only integers are added; the caller keeps this */
    uint32_t waiting;
    long double batch[WL_SERIES_BATCH];

    /* The rest is up to date after wl_series_settle(), and but for the counts covers finite values. */
    uint64_t finite, nan, infinite;
    long double lowest, highest;
    long double sum, sum_error;
    long double origin;  /* the first value */
    long double center;  /* the mean, less the origin */
    long double squares; /* of the distances from the mean */
    double bin_width;    /* a power of two */
    int64_t first_bin;   /* bins[i] starts at (first_bin + i) * bin_width */
    uint64_t bins[WL_SERIES_BINS];
};

void wl_series_settle(struct wl_series *series);

static inline void wl_series_add_finite(struct wl_series *series, long double value)
{
    series->batch[series->waiting++] = value;
    if (series->waiting == WL_SERIES_BATCH)
        wl_series_settle(series);
}

/* These need a finite value. The deviation is the population's. */
double wl_series_mean(const struct wl_series *series);
double wl_series_deviation(const struct wl_series *series);

#endif
