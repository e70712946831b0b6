#include "harness.cuh"

#include <algorithm>
#include <chrono>
#include <cstdarg>
#include <fcntl.h>
#include <unistd.h>

static const char log_name[] = "bench-gpu.wlog";
static const char text_name[] = "bench-gpu.txt";
static const int table = dup(STDOUT_FILENO);

double samples::median() const
{
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::string samples::show(const char *unit, double scale) const
{
    double middle = median() * scale;
    int decimals = middle >= 100 ? 0 : middle >= 10 ? 1 : middle >= 1 ? 2 : 3;
    char text[128];

    snprintf(text, sizeof text, "%.*f %s (%.*f to %.*f)", decimals, middle, unit, decimals, values.front() * scale,
             decimals, values.back() * scale);
    return text;
}

samples repeat(int times, const std::function<double()> &measure, double most_seconds)
{
    samples made;
    double start = seconds();

    for (int i = 0; i < times && (i == 0 || (seconds() - start) * (i + 1) / i <= most_seconds); i++)
        made.values.push_back(measure());
    std::sort(made.values.begin(), made.values.end());
    return made;
}

void row(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vdprintf(table, format, arguments);
    va_end(arguments);
    dprintf(table, "\n");
}

double seconds()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double kernel_seconds(const std::function<void()> &launch)
{
    cudaEvent_t events[2];
    float milliseconds = 0;

    for (cudaEvent_t &event : events)
        CUDA(cudaEventCreate(&event));
    CUDA(cudaEventRecord(events[0]));
    launch();
    CUDA(cudaEventRecord(events[1]));
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
    for (cudaEvent_t event : events)
        CUDA(cudaEventDestroy(event));
    return milliseconds / 1e3;
}

volatile unsigned *shared_words()
{
    unsigned *words = nullptr;

    CUDA(cudaHostAlloc(&words, 4096, cudaHostAllocMapped));
    std::fill_n(words, 1024, 0);
    return words;
}

logging::logging(const char *ring_size, const char *console)
{
    static int runs;

    /* A new name each time, since a start under the same one would append. */
    REQUIRE(warplog_set("file", (std::to_string(++runs) + "-" + log_name).c_str()) == 0);
    REQUIRE(warplog_set("buffer_size", ring_size) == 0 && warplog_set("console", console) == 0);
    REQUIRE(warplog_start() == 0);
}

logging::~logging()
{
    warplog_stop();
    unlink(warplog_path());
}

void logging::finish(uint64_t records) const
{
    REQUIRE(warplog_stop() == 0);
    require_record_count(warplog_path(), records);
}

redirection::redirection(int descriptor)
{
    int to = descriptor >= 0 ? dup(descriptor) : open(text_name, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    REQUIRE(to >= 0 && dup2(to, STDOUT_FILENO) >= 0);
    close(to);
}

redirection::~redirection()
{
    fflush(stdout);
    dup2(table, STDOUT_FILENO);
    unlink(text_name);
}

void redirection::require_lines(uint64_t lines) const
{
    std::vector<char> bytes(1 << 20);
    int file = open(text_name, O_RDONLY);
    uint64_t found = 0;

    for (ssize_t size; (size = read(file, bytes.data(), bytes.size())) > 0;)
        found += (uint64_t)std::count(bytes.begin(), bytes.begin() + size, '\n');
    close(file);
    REQUIRE(found == lines);
}

double redirection::require_rate_lines(uint64_t lines, bool is_random) const
{
    return require_every_line(text_name, lines, is_random);
}
