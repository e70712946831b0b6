/* Stands in for a CUDA program and its driver's dumps. Usage: dumper DUMP WAY [READY]
 * It copies DUMP to where the driver's variables say. With READY it first makes that file, and waits for a request.
 *   abort    It then aborts.
 *   survive  It then exits with 0.
 *   idle     The same, after a kernel that has ended.
 *   launch   As abort, with two kernels in flight. One is that of the dump of a bad load.
 *   exit, _exit, reset  As launch, but it leaves in that way at once, and the dump comes 2.5 s later. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <warplog/warplog.h>

#include "dumping.h"
#include "support/mock/launch_driver.h"

static void launch_two(void)
{
    static struct CUfunc_st innocent = {"innocent"}, guilty = {"_Z8bad_loadPfPKfPKlif"};
    static struct CUstream_st first = {10, true}, second = {11, true};

    mock_launch(&innocent, 2, 128, &first);
    mock_launch(&guilty, 2, 128, &second); // [launch]
}

static void *dump_late(void *source)
{
    usleep(2500 * 1000);
    dump_copy(source);
    abort();
}

static _Noreturn void leave_early(char *source, const char *way)
{
    pthread_t driver;

    pthread_create(&driver, NULL, dump_late, source);
    if (strcmp(way, "exit") == 0)
        exit(0);
    if (strcmp(way, "reset") == 0)
        cuDevicePrimaryCtxReset_v2(0);
    _exit(0);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    const char *way = argv[2];

    alarm(60);
    warplog_start();
    WARPLOG_INFO("started");
    warplog_flush();
    if (strcmp(way, "idle") == 0)
        mock_launch(&(struct CUfunc_st){"brief"}, 2, 128, NULL);
    if (!strstr("abort survive idle", way))
        launch_two();
    if (!strstr("abort survive idle launch", way))
        leave_early(argv[1], way);
    if (argc > 3)
        dump_await_request(argv[3]);
    dump_copy(argv[1]);
    if (!strstr("survive idle", way))
        abort();
    return 0;
}
