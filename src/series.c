#include "series.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Keeps bin numbers, and so bins' edges, exact in a double. */
#define MAX_BIN_NUMBER 0x1p52

static int64_t round_down(double value)
{
    int64_t whole = (int64_t)value;

    return whole - ((double)whole > value);
}

static unsigned bin_index(int64_t bin, int64_t first_bin)
{
    int64_t index = bin < first_bin ? 0 : bin - first_bin;

    return index < WL_SERIES_BINS ? (unsigned)index : WL_SERIES_BINS - 1;
}

static bool fits(double lowest, double highest, double width)
{
    return fabs(lowest / width) < MAX_BIN_NUMBER && fabs(highest / width) < MAX_BIN_NUMBER &&
           round_down(highest / width) - round_down(lowest / width) < WL_SERIES_BINS;
}

/* Widths only double and edges are multiples of them, so each old bin falls wholly in a new one. */
static void fit_bins(struct wl_series *series)
{
    uint64_t old[WL_SERIES_BINS];
    int64_t old_first = series->first_bin;
    unsigned doublings = 0;

    if (series->bin_width == 0)
        series->bin_width = series->whole ? 1 : DBL_MIN;
    for (; !fits((double)series->lowest, (double)series->highest, series->bin_width); doublings++)
        series->bin_width *= 2;
    series->first_bin = round_down((double)series->lowest / series->bin_width);
    if (!doublings && series->first_bin == old_first)
        return;
    memcpy(old, series->bins, sizeof old);
    memset(series->bins, 0, sizeof old);
    for (int i = 0; i < WL_SERIES_BINS; i++)
        series->bins[bin_index((old_first + i) >> (doublings < 63 ? doublings : 63), series->first_bin)] += old[i];
}

static void add_to_bins(struct wl_series *series)
{
    long double lowest = series->lowest, highest = series->highest;

    for (uint32_t i = 0; i < series->waiting; i++) {
        if (series->batch[i] < lowest)
            lowest = series->batch[i];
        if (series->batch[i] > highest)
            highest = series->batch[i];
    }
    series->lowest = lowest;
    series->highest = highest;
    fit_bins(series);

    double scale = 1 / series->bin_width;
    for (uint32_t i = 0; i < series->waiting; i++)
        series->bins[bin_index(round_down((double)series->batch[i] * scale), series->first_bin)]++;
}

/* Keeps what each addition rounds away, so that large values which cancel leave the small ones. */
static void add_to_sum(struct wl_series *series)
{
    long double sum = series->sum, error = series->sum_error;

    for (uint32_t i = 0; i < series->waiting; i++) {
        long double value = series->batch[i], next = sum + value, taken = next - sum;

        error += (sum - (next - taken)) + (value - taken);
        sum = next;
    }
    series->sum = sum;
    series->sum_error = error;
}

/* Takes the batch's moments about its own first value, where little cancels, and pools them with the rest. */
static void add_to_moments(struct wl_series *series)
{
    long double first = series->batch[0], sum = 0, squares = 0;
    long double added = series->waiting, before = (long double)series->finite;

    for (uint32_t i = 1; i < series->waiting; i++) {
        long double distance = series->batch[i] - first;

        sum += distance;
        squares += distance * distance;
    }
    long double gap = (first - series->origin) + sum / added - series->center;
    series->squares += (squares - sum * sum / added) + gap * gap * before * added / (before + added);
    series->center += gap * added / (before + added);
}

void wl_series_settle(struct wl_series *series)
{
    if (!series->waiting)
        return;
    if (!series->finite)
        series->origin = series->lowest = series->highest = series->batch[0];
    add_to_bins(series);
    add_to_sum(series);
    add_to_moments(series);
    series->finite += series->waiting;
    series->waiting = 0;
}

double wl_series_mean(const struct wl_series *series)
{
    return (double)((series->sum + series->sum_error) / (long double)series->finite);
}

double wl_series_deviation(const struct wl_series *series)
{
    return series->squares > 0 ? (double)sqrtl(series->squares / (long double)series->finite) : 0;
}
