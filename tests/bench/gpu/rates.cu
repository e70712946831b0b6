/* Lines a second, from 262,144 threads. */
#include <optional>
#include <sched.h>
#include <unistd.h>

#include "harness.cuh"

enum { BLOCKS = RATE_BLOCKS, THREADS = RATE_BLOCK_THREADS, ALL = RATE_THREADS, RUNS = 5 };
enum class by { builtin, log, print };

template <by Way, bool Random>
__global__ void lines(int each, unsigned lane_step)
{
    int thread = (int)(blockIdx.x * blockDim.x + threadIdx.x);

    for (int i = 0; threadIdx.x % lane_step == 0 && i < each; i++) {
        float x = rate_value((uint32_t)i, (uint32_t)thread, Random);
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
    bool is_random = false;

    uint64_t count() const
    {
        return (uint64_t)ALL / lane_step * (uint64_t)each;
    }

    template <by Way>
    void launch() const
    {
        (is_random ? lines<Way, true> : lines<Way, false>)<<<BLOCKS, THREADS>>>(each, lane_step);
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
    auto once = [&] {
        redirection text;
        double rate = (double)work.count() / time([&] { work.launch<by::builtin>(); });
        fflush(stdout);
        text.require_rate_lines(work.count(), work.is_random);
        return rate;
    };

    return repeat(3, once, 4);
}

/* Stops logging and checks the log. Returns its bytes for each record. */
static double finish(load work)
{
    REQUIRE(warplog_stop() == 0);
    return require_every_record(warplog_path(), work.count(), work.is_random) / (double)work.count();
}

/* Threads that the library starts inherit the cores of the thread that starts it. */
static double on_cores(int count, const std::function<double()> &measure)
{
    cpu_set_t all;
    cpu_set_t some;

    REQUIRE(sched_getaffinity(0, sizeof all, &all) == 0);
    CPU_ZERO(&some);
    for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&some) < count; core++)
        if (CPU_ISSET(core, &all))
            CPU_SET(core, &some);
    REQUIRE(sched_setaffinity(0, sizeof some, &some) == 0);
    double measured = measure();
    REQUIRE(sched_setaffinity(0, sizeof all, &all) == 0);
    return measured;
}

struct lossless {
    samples rate;
    double bytes_a_record = 0;
};

/* The check has every core, whatever the logging had. */
static lossless lossless_rate(load work, double most_seconds, int cores = CPU_SETSIZE, const char *ring_size = "")
{
    lossless found;
    auto once = [&] {
        std::optional<logging> log;
        double taken = on_cores(cores, [&] {
            log.emplace(ring_size);
            return whole_seconds([&] { work.launch<by::log>(); });
        });
        found.bytes_a_record = finish(work);
        return (double)work.count() / taken;
    };

    found.rate = repeat(RUNS, once, most_seconds);
    return found;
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
        finish(work);
        return rate;
    });
    double engine = copy_engine_bytes_a_second();

    compare("A burst that fits a 256M ring, every lane, kernel time", builtin_rate({4, 1}, kernel_seconds), ours);
    row("| The same in bytes, beside the copy engine | %.1f GB/s | %.1f GB/s | %.0f%% |", engine / 1e9,
        ours.median() * bytes_a_record / 1e9, 100 * ours.median() * bytes_a_record / engine);
}

/* The pieces are as large as the console's. */
static double plain_write_bytes_a_second(double bytes)
{
    const std::vector<char> piece(512 << 10, 'x');
    redirection out;
    double start = seconds();
    size_t done = 0;

    for (; done < (size_t)bytes; done += piece.size())
        REQUIRE(write(STDOUT_FILENO, piece.data(), piece.size()) == (ssize_t)piece.size());
    return (double)done / (seconds() - start);
}

static void measure_text(const samples &builtin)
{
    const load work = {200, 1};
    double bytes = 0;
    auto once = [&] {
        redirection out;
        logging log("", "info");
        double rate = (double)work.count() / whole_seconds([&] { work.launch<by::print>(); });

        finish(work);
        bytes = out.require_rate_lines(work.count());
        return rate;
    };
    samples ours = repeat(RUNS, once, 4);
    double plain = repeat(3, [&] { return plain_write_bytes_a_second(bytes); }).median();
    double our_bytes = ours.median() * bytes / (double)work.count();

    compare("`WARPLOG_PRINTF` as text on stdout, sent to a file", builtin, ours);
    row("| The same in bytes, beside a plain `write` loop | %.1f GB/s | %.1f GB/s | %.0f%% |", plain / 1e9,
        our_bytes / 1e9, 100 * our_bytes / plain);
}

/* Each row has its share of a minute. */
void measure_rates()
{
    const int each = 2048; /* 537 million records */
    samples builtin = builtin_rate({4, 1}, whole_seconds);

    row("\n| Lines a second | Built-in | warplog | Ratio |\n|---|---|---|---|");
    lossless regular = lossless_rate({each, 1}, 5);
    compare("Lossless to the file, every lane, 537 million records", builtin, regular.rate);
    lossless random = lossless_rate({each, 1, true}, 6);
    compare("The same, with a random float", builtin_rate({4, 1, true}, whole_seconds), random.rate);
    lossless lone = lossless_rate({32 * each, 32}, 13);
    compare("The same, one lane in each warp", builtin_rate({32, 32}, whole_seconds), lone.rate);
    compare("The same, every lane, with two host cores", builtin, lossless_rate({each, 1}, 7, 2).rate);
    measure_burst();
    measure_text(builtin);
    row("\n| Bytes a record in the log | |\n|---|---|");
    row("| Every lane | %.2f |", regular.bytes_a_record);
    row("| With a random float | %.2f |", random.bytes_a_record);
    row("| One lane in each warp | %.2f |", lone.bytes_a_record);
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

template <int Count>
static double integers_rate()
{
    const int each = 600;
    logging log;
    double taken = whole_seconds([&] { integers<Count><<<BLOCKS, THREADS>>>(each); });

    log.finish((uint64_t)each * ALL);
    return (double)each * ALL / taken;
}

void measure_tuning()
{
    row("\n| Lossless to the file, every lane | Lines a second |\n|---|---|");
    for (const char *size : {"64K", "256K", "1M", "4M", "16M", "64M", "256M"})
        tuning_row(std::string("A ring of ") + size, lossless_rate({600, 1}, 3, CPU_SETSIZE, size).rate);
    tuning_row("No arguments", repeat(3, integers_rate<0>));
    tuning_row("6 arguments", repeat(3, integers_rate<6>));
    tuning_row("12 arguments", repeat(3, integers_rate<12>));
}
