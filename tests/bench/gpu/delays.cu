/* How long one call, one line and one start take. */
#include <algorithm>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "harness.cuh"

enum { CALLS = 101, WAKES = 15 };
enum class by { nothing, builtin, log, mark };

/* One warp, alone on the GPU. */
template <by Way>
__global__ void timed_calls(volatile unsigned *cycles)
{
    __shared__ unsigned each[CALLS];

#pragma unroll 1
    for (int i = 0; i < CALLS; i++) {
        long long start = clock64();
        if constexpr (Way == by::builtin)
            printf(RECORD "\n", i, (int)threadIdx.x, (float)i);
        if constexpr (Way == by::log)
            WARPLOG_INFO(RECORD, i, (int)threadIdx.x, (float)i);
        if constexpr (Way == by::mark)
            WARPLOG_MARK(RECORD, i, (int)threadIdx.x, (float)i);
        each[i] = (unsigned)(clock64() - start);
    }
    for (int i = 0; i < CALLS; i++)
        cycles[i] = each[i];
}

/* Less what it takes to read the clock twice. */
template <by Way>
static samples cycles_of(unsigned lanes)
{
    volatile unsigned *cycles = shared_words();
    double reading = 0;
    int call = 0;

    if constexpr (Way != by::nothing)
        reading = cycles_of<by::nothing>(lanes).median();
    for (int run = 0; run < 2; run++)
        timed_calls<Way><<<1, lanes>>>(cycles);
    CUDA(cudaDeviceSynchronize());
    return repeat(CALLS, [&] { return cycles[call++] - reading; });
}

static void measure_cycles(const char *what, unsigned lanes)
{
    redirection text;
    logging log;
    samples builtin = cycles_of<by::builtin>(lanes);
    samples ours = cycles_of<by::log>(lanes);

    fflush(stdout);
    text.require_lines(2 * CALLS * lanes);
    row("| Cycles in one call, %s | %s | %s | 1/%.0f |", what, builtin.show("cycles").c_str(),
        ours.show("cycles").c_str(), builtin.median() / ours.median());
    if (lanes == 32)
        row("| Cycles in one mark | | %s | |", cycles_of<by::mark>(lanes).show("cycles").c_str());
    log.finish(2 * CALLS * lanes);
}

/* Prints a line whenever the host raises the flag, and runs on until the last has been seen. */
template <by Way>
__global__ void on_cue(volatile unsigned *flag)
{
    long long start = clock64();

    for (int i = 1; i <= WAKES + 1; i++) {
        while (*flag < (unsigned)i && clock64() - start < 60000000000LL) {}
        if (i <= WAKES && Way == by::builtin)
            printf(RECORD "\n", i, 0, 0.5F);
        if (i <= WAKES && Way == by::log)
            WARPLOG_PRINTF(RECORD "\n", i, 0, 0.5F);
    }
}

static long file_size(const char *path)
{
    struct stat status = {};

    return stat(path, &status) == 0 ? status.st_size : 0;
}

static void await_line(int pipe_end, const std::string &line)
{
    std::string seen;

    for (double start = seconds(); seen.find(line) == std::string::npos; fflush(stdout)) {
        pollfd console = {pipe_end, POLLIN, 0};
        char bytes[4096];
        REQUIRE(seconds() - start < 2);
        if (poll(&console, 1, 0) > 0)
            seen.append(bytes, (size_t)std::max<ssize_t>(read(pipe_end, bytes, sizeof bytes), 0));
    }
}

template <by Way>
static samples latency()
{
    volatile unsigned *flag = shared_words();
    int ends[2];

    REQUIRE(pipe(ends) == 0);
    redirection out(ends[1]);
    on_cue<Way><<<1, 1>>>(flag);
    samples measured = repeat(WAKES, [&] {
        std::string line = "i=" + std::to_string(*flag + 1) + " t=0 x=0.500000\n";
        usleep(150000 + *flag * 61803 % 100000);
        long size = file_size(warplog_path());
        double start = seconds();
        *flag = *flag + 1;
        await_line(ends[0], line);
        double delay = seconds() - start;
        REQUIRE(Way == by::builtin || file_size(warplog_path()) > size);
        return delay;
    });
    *flag = *flag + 1;
    CUDA(cudaDeviceSynchronize());
    return measured;
}

void measure_delays()
{
    row("\n| Delay | Built-in | warplog | Ratio |\n|---|---|---|---|");
    measure_cycles("every lane", 32);
    measure_cycles("one lane", 1);

    samples builtin = latency<by::builtin>();
    logging log("", "info");
    samples ours = latency<by::log>();
    log.finish(WAKES);
    row("| From a running kernel to the file and the console, after a quiet spell | %s | %s | 1/%.0f |",
        builtin.show("ms", 1e3).c_str(), ours.show("ms", 1e3).c_str(), builtin.median() / ours.median());
}

/* One thread beats for as long as the kernel lives. */
__global__ void failing_kernel(int limit, bool bare, volatile unsigned *pulse)
{
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;

    for (long long start = clock64(); thread == 0 && clock64() - start < 4000000000LL; __nanosleep(10000))
        *pulse = (unsigned)(clock64() - start) | 1;
    if (bare && thread >= limit)
        __trap();
    WARPLOG_ASSERT_INDEX(thread, limit);
}

/* Prints when the pulse stopped, and when the host had the error. */
static void time_failure(bool bare)
{
    volatile unsigned *pulse = shared_words();
    double start = seconds();
    double last_beat = start;

    failing_kernel<<<1024, 256>>>(16384, bare, pulse);
    for (unsigned beat = 0; seconds() - last_beat < 0.03;)
        if (unsigned now = *pulse; now != beat) {
            beat = now;
            last_beat = seconds();
        }
    REQUIRE(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
    printf("%g %g\n", last_beat - start, seconds() - start);
}

void time_first_start(bool bare)
{
    CUDA(cudaFree(nullptr));
    REQUIRE(warplog_set("file", "off") == 0 && warplog_set("console", "off") == 0);
    double start = seconds();
    REQUIRE(warplog_start() == 0);
    double started = seconds();
    for (int i = 0; i < 100000; i++)
        warplog_start();
    printf("%g %g ", started - start, (seconds() - started) / 100000);
    time_failure(bare);
}

static double share_of_a_core()
{
    auto used = [] {
        timespec time = {};
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
        return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
    };
    double before = used();

    sleep(1);
    return used() - before;
}

/* Each figure that time_first_start() prints, over several processes. */
static std::vector<samples> fresh_processes(const char *option)
{
    std::string command = "/proc/" + std::to_string(getpid()) + "/exe " + option + " 2>/dev/null";
    std::vector<samples> figures(4);

    for (int run = 0; run < 3; run++) {
        FILE *child = popen(command.c_str(), "r"); // NOLINT(bugprone-command-processor): this program again
        for (samples &list : figures)
            REQUIRE(fscanf(child, "%lf", &list.values.emplace_back()) ==
                    1); // NOLINT(bugprone-unchecked-string-to-number-conversion)
        pclose(child);
    }
    for (samples &list : figures)
        std::sort(list.values.begin(), list.values.end());
    return figures;
}

void measure_process()
{
    std::vector<samples> ours = fresh_processes("--assert");
    std::vector<samples> bare = fresh_processes("--trap");

    row("\n| The process | |\n|---|---|");
    row("| `warplog_start`, once the context exists | %s |", ours[0].show("ms", 1e3).c_str());
    row("| `warplog_start` with nothing new to do | %s |", ours[1].show("ns", 1e9).c_str());
    row("| From a launch in which 245,760 threads fail an assert until the kernel stops | %s |",
        ours[2].show("ms", 1e3).c_str());
    row("| The same until the host has the error | %s |", ours[3].show("ms", 1e3).c_str());
    row("| The same with a bare trap | %s |", bare[3].show("ms", 1e3).c_str());
    row("| Idle, with a context and no warplog | %s |", repeat(3, share_of_a_core).show("% of a core", 100).c_str());
    logging log;
    sleep(1);
    row("| Idle, started | %s |", repeat(3, share_of_a_core).show("% of a core", 100).c_str());
}
