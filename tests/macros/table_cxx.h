/* Types that only C++ has, and wrong lengths that C would warn of. */
#ifndef WL_TESTS_MACROS_TABLE_CXX_H
#define WL_TESTS_MACROS_TABLE_CXX_H

#include "table.h"

enum class state : unsigned char { idle, busy = 200 };

template <class Number>
struct wrapper {
    Number number;

    BOTH operator Number() const
    {
        return number;
    }
};

struct fixed_point {
    int halves;

    BOTH explicit operator float() const
    {
        return static_cast<float>(halves) / 2;
    }
};

struct point {
    long x, y;
};

static BOTH void cxx_table()
{
    const state states[] = {state::idle, state::busy};
    const wrapper<double> tenth = {0.1};
    const wrapper<int> odd = {16777217};
    const fixed_point fixed = {3};
    const point at = {-1, 1L << 40};

    common_table();
    EXPECT("-1099511627776 10000000000 18446744073709551615"), WARPLOG_INFO("%d %x %d", -at.y, at.y, ~0ULL);
    EXPECT("0.10000000000000001 1.5 16777217 2.0 200 (nil)");
    WARPLOG_INFO("%.17f %g %d %.1f %d %p", tenth, fixed, odd, wrapper<int>{2}, states[1], nullptr);
    EXPECT("at=(-1, 1099511627776) fixed=1.5 states[1]=200"), WARPLOG_VALUES(at, fixed, states[1]);
    EXPECT("states=[0, 200]"), WARPLOG_ARRAY(states, 2);
    EXPECT("check failed: states[0] == state::busy (states[0]=0, state::busy=200)");
    WARPLOG_CHECK_EQ(states[0], state::busy);
    WARPLOG_ASSERT_GT(odd, 16777216); /* equal as floats */
}

#endif
