/* warplog/internal/writer/primitives.h for emulated lanes. */
#ifndef WL_TESTS_PRIMITIVES_H
#define WL_TESTS_PRIMITIVES_H

#include "support/mock/lane.h"

#define WL_DEVICE inline
#define WL_CALLED
#define WL_ROLLED

namespace warplog_v2
{

inline const wl_channel &channel()
{
    return *lane_registers()->channel;
}

#define WL_REGISTER(name, value)        \
    inline wl_u32 name()                \
    {                                   \
        return lane_registers()->value; \
    }
#define WL_REGISTERS(name) WL_REGISTER(name##_x, name[0]) WL_REGISTER(name##_y, name[1]) WL_REGISTER(name##_z, name[2])

WL_REGISTERS(thread)
WL_REGISTERS(block)
WL_REGISTERS(block_size)
WL_REGISTERS(grid_size)
WL_REGISTER(lane, lane)
WL_REGISTER(multiprocessor, multiprocessor)
WL_REGISTER(warp_slot, warp_slot)
WL_REGISTER(launch, launch)

inline wl_u32 lanes_below()
{
    return (1U << lane()) - 1;
}

inline wl_u64 clock_ns()
{
    return lane_clock_ns();
}

enum { MOST_PAUSES = 1 << 14 }; /* each is a sleep of the system's */

inline void pause()
{
    gpu_pause();
}

inline wl_u32 count_bits(wl_u32 bits)
{
    return (wl_u32)__builtin_popcount(bits);
}

inline wl_u32 lowest_bit(wl_u32 bits)
{
    return (wl_u32)__builtin_ffs((int)bits) - 1;
}

inline wl_u32 active_lanes(int line = __builtin_LINE())
{
    return lane_active(line);
}

inline wl_u32 match(wl_u32 lanes, wl_u32 key)
{
    return lane_collective(LANE_MATCH, lanes, key, 0);
}

inline bool all_agree(wl_u32 lanes, wl_u32 key)
{
    return match(lanes, key) == lanes;
}

inline wl_u32 shuffle(wl_u32 lanes, wl_u32 value, wl_u32 from)
{
    return lane_collective(LANE_SHUFFLE, lanes, value, from);
}

inline wl_u32 ballot(wl_u32 lanes, bool vote)
{
    return lane_collective(LANE_BALLOT, lanes, vote, 0);
}

inline void join(wl_u32 lanes)
{
    ballot(lanes, true);
}

template <class T>
inline T load(const T *from)
{
    return __atomic_load_n((const T *)lane_source(from), __ATOMIC_ACQUIRE);
}

template <class T>
inline T load_cached(const T *from)
{
    return load(from);
}

template <class T, class Value>
inline void store(T *to, Value value)
{
    __atomic_store_n((T *)lane_target(to), (T)value, __ATOMIC_RELEASE);
}

inline void store(wl_cell *to, wl_u32 a, wl_u32 b, wl_u32 c, wl_u32 tag)
{
    lane_store_cell(to, (wl_u64)b << 32 | a, (wl_u64)tag << 32 | c);
}

#define WL_ATOMIC(name)                                                               \
    template <class T, class Value>                                                   \
    inline T name(T *word, Value operand)                                             \
    {                                                                                 \
        return __atomic_##name((T *)lane_source(word), (T)operand, __ATOMIC_SEQ_CST); \
    }

WL_ATOMIC(fetch_add)
WL_ATOMIC(fetch_or)
WL_ATOMIC(fetch_and)

inline wl_u64 compare_and_swap(wl_u64 *word, wl_u64 expected, wl_u64 desired)
{
    __atomic_compare_exchange_n((wl_u64 *)lane_source(word), &expected, desired, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
    return expected;
}

inline wl_u64 load_acquire(const wl_u64 *from)
{
    return load(from);
}

inline void store_if(bool wanted, wl_cell *to, wl_u32 a, wl_u32 b, wl_u32 c, wl_u32 tag)
{
    if (wanted)
        store(to, a, b, c, tag);
}

template <class Word>
inline void store_if(bool wanted, Word *to, wl_u32 value)
{
    if (wanted)
        store(to, value);
}

inline wl_u64 load_cached_if(bool wanted, const wl_u64 *from, wl_u64 otherwise)
{
    return wanted ? load(from) : otherwise;
}

inline wl_u64 fetch_add_if(bool wanted, wl_u64 *word, wl_u64 operand)
{
    return wanted ? fetch_add(word, operand) : operand;
}

/* An unbound writer works out addresses that it then does not use. UBSan forbids that for null, so it gets another
 * address at which nothing is mapped. */
template <class Target>
inline Target *maybe_unbound(Target *member)
{
    return member ? member : reinterpret_cast<Target *>(uintptr_t{1} << 62);
}

inline wl_u32 settled(wl_u32 value)
{
    return value;
}

inline void seldom()
{
}

inline void fence()
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

inline void trap()
{
    gpu_fault(GPU_LAUNCH_FAILED);
}

} // namespace warplog_v2

#endif
