#include <warplog/warplog.h>

int main()
{
    int error = warplog_start();

    WARPLOG_INFO("%s says %d", "CXX", 42);
    return error != 0;
}
