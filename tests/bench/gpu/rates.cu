/* Lines a second, from 262,144 threads. */
#include <sched.h>
#include <utility>

#include "harness.cuh"

enum { BLOCKS = 1024, THREADS = 256, ALL = BLOCKS * THREADS, RUNS = 5 };
enum class by { builtin, log, print };

template <by Way>
__global__ void lines(int each, unsigned lane_step)
{
    int thread = (int)(blockIdx.x * blockDim.x + threadIdx.x);

    for (int i = 0; threadIdx.x % lane_step == 0 && i < each; i++) {
        float x = (float)thread * 0.25F + (float)i;
        if constexpr (Way == by::builtin)
            printf(RECORD "\n", i, thread, x);
        if constexpr (Way == by::log)
            WARPLOG_INFO(RECORD, i, thread, x);
        if constexpr (Way == by::print)
            WARPLOG_PRINTF(RECORD "\n", i, thread, x);
    }
}

struct load {
    int each;
    unsigned lane_step;

    uint64_t count() const
    {
        return (uint64_t)ALL / lane_step * (uint64_t)each;
    }

    template <by Way>
    void launch() const
    {
        lines<Way><<<BLOCKS, THREADS>>>(each, lane_step);
    }
};

/* From the launch until every line is in its file. */
static double whole_seconds(const std::function<void()> &launch)
{
    double start = seconds();

    launch();
    CUDA(cudaDeviceSynchronize());
    warplog_flush();
    fflush(stdout);
    return seconds() - start;
}

static samples builtin_rate(load work, double (*time)(const std::function<void()> &))
{
    return repeat(3, [&] {
        redirection text;
        double rate = (double)work.count() / time([&] { work.launch<by::builtin>(); });
        fflush(stdout);
        text.require_lines(work.count());
        return rate;
    });
}

static samples log_rate(uint64_t count, const char *ring_size, const std::function<void()> &launch,
                        double least_bytes = 0, int runs = 3)
{
    return repeat(runs, [&] {
        logging log(ring_size);
        double rate = (double)count / whole_seconds(launch);
        REQUIRE(log.finish(count) >= least_bytes);
        return rate;
    });
}

static void compare(const char *what, const samples &builtin, const samples &ours)
{
    row("| %s | %s | %s | %.0f times |", what, builtin.show("M/s", 1e-6).c_str(), ours.show("M/s", 1e-6).c_str(),
        ours.median() / builtin.median());
}

static double copy_engine_bytes_a_second()
{
    const size_t size = 256 << 20;
    void *host = nullptr;
    void *device = nullptr;

    CUDA(cudaMallocHost(&host, size));
    CUDA(cudaMalloc(&device, size));
    samples rate = repeat(RUNS, [&] {
        return size / kernel_seconds([&] { cudaMemcpyAsync(host, device, size, cudaMemcpyDeviceToHost); });
    });
    CUDA(cudaFreeHost(host));
    CUDA(cudaFree(device));
    return rate.median();
}

static void measure_burst()
{
    const load work = {48, 1};
    const double bytes_a_record = sizeof(wl_cell) * (WL_HEAD_CELLS + 32) / 32.0;
    samples ours = repeat(RUNS, [&] {
        logging log("256M");
        double rate = (double)work.count() / kernel_seconds([&] { work.launch<by::log>(); });
        log.finish(work.count());
        return rate;
    });
    double engine = copy_engine_bytes_a_second();

    compare("A burst that fits a 256M ring, every lane, kernel time", builtin_rate({4, 1}, kernel_seconds), ours);
    row("| The same in bytes, beside the copy engine | %.1f GB/s | %.1f GB/s | %.0f%% |", engine / 1e9,
        ours.median() * bytes_a_record / 1e9, 100 * ours.median() * bytes_a_record / engine);
}

static const load dense = {300, 1};
static const load sparse = {2100, 32};

void measure_rates()
{
    const load text = {100, 1};
    samples builtin = builtin_rate({4, 1}, whole_seconds);

    row("\n| Lines a second | Built-in | warplog | Ratio |\n|---|---|---|---|");
    compare("Lossless to the file, every lane, 1 GB", builtin,
            log_rate(dense.count(), "", [] { dense.launch<by::log>(); }, 1e9, RUNS));
    compare("The same, one lane in each warp", builtin_rate({32, 32}, whole_seconds),
            log_rate(sparse.count(), "", [] { sparse.launch<by::log>(); }, 1e9, RUNS));
    measure_burst();
    compare("`WARPLOG_PRINTF` as text on stdout, sent to a file", builtin, repeat(RUNS, [&] {
                redirection out;
                logging log("", "info");
                double rate = (double)text.count() / whole_seconds([&] { text.launch<by::print>(); });
                log.finish(text.count());
                out.require_lines(text.count());
                return rate;
            }));
}

template <int Count>
__global__ void integers(int each)
{
    for (int i = 0; i < each; i++) {
        if constexpr (Count == 0)
            WARPLOG_INFO("here");
        if constexpr (Count == 6)
            WARPLOG_INFO("%d %d %d %d %d %d", i, i, i, i, i, i);
        if constexpr (Count == 12)
            WARPLOG_INFO("%d %d %d %d %d %d %d %d %d %d %d %d", i, i, i, i, i, i, i, i, i, i, i, i);
    }
}

static void tuning_row(const std::string &what, const samples &rate)
{
    row("| %s | %s |", what.c_str(), rate.show("M/s", 1e-6).c_str());
}

/* Threads that the library starts inherit the cores of the thread that starts it. */
static samples on_two_cores(const std::function<samples()> &measure)
{
    cpu_set_t all;
    cpu_set_t two;

    REQUIRE(sched_getaffinity(0, sizeof all, &all) == 0);
    CPU_ZERO(&two);
    for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&two) < 2; core++)
        if (CPU_ISSET(core, &all))
            CPU_SET(core, &two);
    REQUIRE(sched_setaffinity(0, sizeof two, &two) == 0);
    samples measured = measure();
    REQUIRE(sched_setaffinity(0, sizeof all, &all) == 0);
    return measured;
}

void measure_tuning()
{
    const load work = {150, 1};
    auto with_ring = [&](const char *size) { return log_rate(work.count(), size, [&] { work.launch<by::log>(); }); };

    row("\n| Lossless to the file, every lane | Lines a second |\n|---|---|");
    for (const char *size : {"64K", "256K", "1M", "4M", "16M", "64M", "256M"})
        tuning_row(std::string("A ring of ") + size, with_ring(size));
    for (const auto &variant : {std::pair{"No", &integers<0>}, {"6", &integers<6>}, {"12", &integers<12>}})
        tuning_row(std::string(variant.first) + " arguments",
                   log_rate(100 * ALL, "", [&] { variant.second<<<BLOCKS, THREADS>>>(100); }));
    tuning_row("Two host cores", on_two_cores([&] { return with_ring(""); }));
}
