#include "text/digits.h"

const uint64_t wl_powers_of_ten[20] = {1U,
                                       10U,
                                       100U,
                                       1000U,
                                       10000U,
                                       100000U,
                                       1000000U,
                                       10000000U,
                                       100000000U,
                                       1000000000U,
                                       10000000000U,
                                       100000000000U,
                                       1000000000000U,
                                       10000000000000U,
                                       100000000000000U,
                                       1000000000000000U,
                                       10000000000000000U,
                                       100000000000000000U,
                                       1000000000000000000U,
                                       10000000000000000000U};

char *wl_put_large(char *at, uint64_t value)
{
    unsigned low_digits = value < wl_powers_of_ten[16] ? 8 : 16;
    uint64_t high = low_digits == 8 ? value / wl_powers_of_ten[8] : value / wl_powers_of_ten[16];

    return wl_put_digits(wl_put_small(at, (uint32_t)high), value - high * wl_powers_of_ten[low_digits], low_digits);
}

char *wl_put_radix(char *at, uint64_t value, char letter)
{
    const char *digits = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    int step = letter == 'o' ? 3 : 4;

    for (int shift = (63 - __builtin_clzll(value | 1)) / step * step; shift >= 0; shift -= step)
        *at++ = digits[value >> shift & ((1U << step) - 1)];
    return at;
}
