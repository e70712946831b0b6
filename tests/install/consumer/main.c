#include <warplog/warplog.h>

int main(void)
{
    int error = warplog_start();

    WARPLOG_INFO("C says %d", 42);
    return error != 0;
}
