/* gpu_scenario NAME WORD... runs one scenario, after starting warplog. */
#include <map>
#include <string>

#include "scenario.cuh"

static std::map<std::string, void (*)(char **)> &scenarios()
{
    static std::map<std::string, void (*)(char **)> all;
    return all;
}

scenario::scenario(const char *name, void (*run)(char **))
{
    scenarios()[name] = run;
}

volatile unsigned *shared_words(size_t count)
{
    unsigned *words = nullptr;

    CUDA(cudaHostAlloc(&words, count * sizeof *words, cudaHostAllocMapped));
    memset(words, 0, count * sizeof *words);
    return words;
}

SCENARIO(nothing)
{
}

int main(int argc, char **argv)
{
    int devices = 0;

    REQUIRE(argc > 1 && scenarios().count(argv[1]));
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0)
        return NO_GPU;
    alarm(100);
    REQUIRE(warplog_start() == 0);
    scenarios()[argv[1]](argv + 2);
    return 0;
}
