/* Ends in each way that `warplog run` must tell apart, on the mock driver. */
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>
#include <warplog/warplog.h>

#include "block/run_list.h"
#include "support/mock/launch_driver.h"

static struct CUfunc_st quick = {"quick"}, hang = {"hang"};

static void touch(const char *name)
{
    (void)fclose(fopen(name, "w"));
}

static int stall(void)
{
    mock_launch(&quick, 1, 32, NULL);
    mock_launch(&hang, 1, 32, NULL);
    WARPLOG_MARK("waiting");
    (void)signal(SIGTERM, SIG_IGN);
    touch("ready");
    sleep(30);
    return 0;
}

/* One stream never moves, while another does. */
static int progress(void)
{
    static struct CUstream_st stuck = {.id = 9};
    mock_launch(&hang, 1, 32, &stuck);
    touch("ready");
    for (int i = 0; i < 150; i++) {
        mock_launch(&quick, 1, 32, NULL);
        usleep(10000);
    }
    return 0;
}

static int idle(void)
{
    mock_launch(&quick, 1, 32, NULL);
    usleep(1200000);
    return system("warplog where run.wlog") ? 1 : 3; // NOLINT(cert-env33-c)
}

static int workers(void)
{
    for (int status = 0; status < 2; status++) {
        if (fork() == 0) {
            WARPLOG_INFO("worker %d", status);
            _exit(getenv("WORKER_FAILS") ? status * 3 : 0);
        }
        wait(NULL);
    }
    return 0;
}

static int refusals(void)
{
    mock_launch(&quick, 1, 32, NULL);
    printf("%d\n", __LINE__ + 2);
    for (int i = 0; i < 3; i++)
        mock_launch(&hang, 7, 0, NULL);
    mock_launch(&quick, 2, 32, NULL);
    return 0;
}

__attribute__((format(printf, 1, 2))) static void own_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stdout, format, arguments);
    va_end(arguments);
}

static int printing(void)
{
    mock_launch(&quick, 1, 32, NULL);
    own_print("the host's %s\n", "own");
    mock_print(stdout, "[20:16:40.678][6151][CUDA][E] %s\n", "Returning 1 (CUDA_ERROR_INVALID_VALUE)");
    mock_print(stdout, "i=");
    mock_print(stdout, "%d", 7);
    mock_print(stdout, " 100%%\nsecond\n%5000s\nunended", "long");
    mock_launch(&quick, 1, 32, NULL);
    return 0;
}

static int asserts(void)
{
    cuLaunchKernel(&hang, 4, 2, 1, 8, 2, 1, 0, NULL, NULL, NULL);
    mock_print(stderr, "something else\n");
    for (int x = 3; x < 6; x++) {
        mock_print(stderr, "%s:%u: ", "c:/a:1/loss.cu", 245);
        mock_print(stderr, "%s: ", "void ns::loss(T) [with T = int]");
        mock_print(stderr, "block: [1,1,0], thread: [%d,1,0] ", x);
        mock_print(stderr, "Assertion `%s` failed.\n", "t < n && \"a, `b`\"");
    }
    return raise(SIGKILL);
}

/* As an assert under compat.h: recorded, and then printed by the built-in too. */
static int echoed(void)
{
    int line = __LINE__ + 2;
    mock_launch(&hang, 1, 32, NULL);
    WARPLOG_CHECK(line < 0);
    mock_print(stderr, "%s:%d: k: block: [0,0,0], thread: [0,0,0] Assertion `line < 0` failed.\n", __FILE__, line);
    return 0;
}

static char busy_path[4096];

static void tell_of_dump(void)
{
    puts(access(busy_path, F_OK) == 0 ? "during the dump" : "after the dump");
}

/* Returns from main while the driver's mark of a dump under way is there, with a handler set after the launch. */
static int late_handler(void)
{
    mock_launch(&quick, 1, 32, NULL);
    (void)snprintf(busy_path, sizeof busy_path, "%s%d", getenv(WL_RUN_SNAPSHOT_VARIABLE), getpid());
    int busy = creat(busy_path, 0600);
    flock(busy, LOCK_EX);
    if (fork() == 0) /* it has the lock, as `warplog run` would */
        execlp("sh", "sh", "-c", "sleep .2; rm \"$0\"", busy_path, NULL);
    close(busy);
    return atexit(tell_of_dump);
}

static int reset(void)
{
    mock_launch(&hang, 1, 32, NULL);
    cuDevicePrimaryCtxReset_v2(0);
    mock_launch(&quick, 1, 32, NULL);
    return raise(SIGKILL);
}

/* Prints the kilobytes of shared memory that it then holds. */
static int restarts(void)
{
    for (int i = 0; i < 20; i++) {
        warplog_start();
        mock_launch(&quick, 1, 32, NULL);
        warplog_stop();
    }
    return system(
        "awk '/^Rss(File|Shmem)/ { sum += $2 } END { print sum }' /proc/$PPID/status"); // NOLINT(cert-env33-c)
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } scenarios[] = {{"stall", stall},
                     {"progress", progress},
                     {"idle", idle},
                     {"workers", workers},
                     {"refusals", refusals},
                     {"printing", printing},
                     {"asserts", asserts},
                     {"reset", reset},
                     {"restarts", restarts},
                     {"echoed", echoed},
                     {"late_handler", late_handler}};
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            return scenarios[i].run();
    return 2;
}
