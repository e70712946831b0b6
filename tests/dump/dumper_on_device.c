/* Usage: dumper_on_device DUMP DEVICE READY. Has a ring on that device, and aborts after the dump that is asked of it.
 */
#include <stdlib.h>
#include <unistd.h>

#include <warplog/warplog.h>

#include "dumping.h"
#include "support/mock/gpu.h"

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    alarm(60);
    gpu_set_device((int)strtol(argv[2], NULL, 10));
    gpu_load_unit();
    warplog_start();
    WARPLOG_INFO("started");
    warplog_flush();
    dump_await_request(argv[3]);
    dump_copy(argv[1]);
    abort();
}
