/* What the GPU benchmark's measurements share. Each section prints rows of a Markdown table. */
#ifndef WL_BENCH_HARNESS_CUH
#define WL_BENCH_HARNESS_CUH

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <warplog/warplog.h>

#include "../../support/require.h"
#include "../every_line.h"

#define CUDA(call) REQUIRE((call) == cudaSuccess)

struct samples {
    std::vector<double> values; /* sorted */

    double median() const;

    /* "median unit (least to most)" */
    std::string show(const char *unit, double scale = 1) const;
};

/* Stops early rather than pass the seconds. */
samples repeat(int times, const std::function<double()> &measure, double most_seconds = 1e9);

/* The table goes to the original stdout, wherever descriptor 1 points meanwhile. */
__attribute__((format(printf, 1, 2))) void row(const char *format, ...);

double seconds();

/* By events around whatever `launch` queues. */
double kernel_seconds(const std::function<void()> &launch);

/* Zeros that the host and a running kernel both see. */
volatile unsigned *shared_words();

/* warplog runs with a fresh log for as long as this lasts. */
struct logging {
    explicit logging(const char *ring_size = "", const char *console = "off");
    ~logging();

    /* Stops, reads the log back, and requires that many records and no loss. */
    void finish(uint64_t records) const;
};

/* Descriptor 1 goes to a fresh file, or to `descriptor`, for as long as this lasts. */
struct redirection {
    explicit redirection(int descriptor = -1);
    ~redirection();

    void require_lines(uint64_t lines) const;

    /* The same for those of every_line.h, with all that they say. Returns their bytes. */
    double require_rate_lines(uint64_t lines, bool is_random = false) const;
};

void measure_rates();
void measure_tuning();
void measure_delays();
void measure_process();
void measure_overheads();
void measure_finite();

/* In a process of its own: prints how long the first start takes, a later one, and a failed assert or a bare trap. */
void time_first_start(bool bare);

#endif
