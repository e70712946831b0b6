#include "live/call.h"

#include <pthread.h>

static _Thread_local volatile int depth;
static _Thread_local int cancel_state;

void wl_call_begin(void)
{
    if (++depth == 1)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
}

int wl_call_end(int result)
{
    int before = cancel_state;

    if (--depth == 0)
        pthread_setcancelstate(before, NULL);
    return result;
}

bool wl_call_is_running(void)
{
    return depth > 0;
}
