/* The few things that the writer asks of a GPU. Tests define WL_PRIMITIVES to name a header that does
 * the same on a CPU. Every pointer here is to global or mapped memory.
 *
 * They are volatile asm so that the compiler neither moves them out of the cold paths nor keeps
 * their results in registers that the kernel needs. */
#ifndef WARPLOG_INTERNAL_PRIMITIVES_H
#define WARPLOG_INTERNAL_PRIMITIVES_H

#include <warplog/internal/wire/channel.h>

#ifdef WL_PRIMITIVES
#include WL_PRIMITIVES
#else

#define WL_DEVICE __device__ __forceinline__
#define WL_CALLED __device__ WL_NOINLINE
#define WL_ROLLED WL_PRAGMA(unroll 1)

/* A template has one findable name with and without -rdc, and under NVRTC. Without -rdc, nvcc 12 makes
 * the host's copy static, and gcc then has no use for the attribute. */
#ifdef __CUDACC_RTC__
template <int Version>
__constant__ wl_channel warplog_channel;
#else
WL_QUIET("-Wattributes", 5030)
template <int Version>
WL_HIDDEN __constant__ wl_channel warplog_channel;
WL_END_QUIET
#endif

namespace warplog_v2
{

/* Each call hides the address from the optimiser. It then neither hoists what is made from the channel out of the
 * kernel's loops, nor spends time relating each site's reads to all the others'. */
WL_DEVICE const wl_channel &channel()
{
    wl_u64 address = __cvta_generic_to_constant(&warplog_channel<WL_WIRE_VERSION>);

    asm volatile("" : "+l"(address));
    return *(const wl_channel *)__cvta_constant_to_generic(address);
}

/* One of the channel's pointers, from which addresses are worked out even if the module is not bound. */
template <class Target>
WL_DEVICE Target *maybe_unbound(Target *pointer)
{
    return pointer;
}

/* Has a value worked out here, and not where it is used, so that what it is made from need not be kept. */
WL_DEVICE wl_u32 settled(wl_u32 value)
{
    asm volatile("" : "+r"(value));
    return value;
}

/* Tells ptxas that the code from here on seldom runs, or it slows the kernel's own loop to spare registers for it.
 * Before CUDA 13 there is no such hint. */
WL_DEVICE void seldom()
{
#if __CUDACC_VER_MAJOR__ >= 13
    asm volatile(".pragma \"frequency 1\";");
#endif
}

#define WL_REGISTER(name, special)                                \
    WL_DEVICE wl_u32 name()                                       \
    {                                                             \
        wl_u32 value;                                             \
        asm volatile("mov.u32 %0, %%" special ";" : "=r"(value)); \
        return value;                                             \
    }
#define WL_REGISTERS(name, special) \
    WL_REGISTER(name##_x, special ".x") WL_REGISTER(name##_y, special ".y") WL_REGISTER(name##_z, special ".z")

WL_REGISTERS(thread, "tid")
WL_REGISTERS(block, "ctaid")
WL_REGISTERS(block_size, "ntid")
WL_REGISTERS(grid_size, "nctaid")
WL_REGISTER(lane, "laneid")
WL_REGISTER(lanes_below, "lanemask_lt")
WL_REGISTER(multiprocessor, "smid")
WL_REGISTER(warp_slot, "warpid")

#undef WL_REGISTERS
#undef WL_REGISTER

WL_DEVICE wl_u32 launch()
{
    wl_u64 value;
    asm volatile("mov.u64 %0, %%gridid;" : "=l"(value));
    return (wl_u32)value;
}

WL_DEVICE wl_u64 clock_ns()
{
    wl_u64 value;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(value));
    return value;
}

/* A wait for another thread that takes this many pauses has found device memory spoilt. They are counted, not timed,
 * since the clock runs on while a kernel is preempted. */
enum { MOST_PAUSES = 1 << 19 };

WL_DEVICE void pause()
{
    asm volatile("nanosleep.u32 400;");
}

WL_DEVICE wl_u32 count_bits(wl_u32 bits)
{
    wl_u32 count;
    asm volatile("popc.b32 %0, %1;" : "=r"(count) : "r"(bits));
    return count;
}

WL_DEVICE wl_u32 lowest_bit(wl_u32 bits)
{
    return (wl_u32)__ffs((int)bits) - 1;
}

/* The lanes that are here now. They need not be at the same site. */
WL_DEVICE wl_u32 active_lanes()
{
    return __activemask();
}

/* Every lane of `lanes` arrives at each of these five. */
WL_DEVICE void join(wl_u32 lanes)
{
    __syncwarp(lanes);
}

WL_DEVICE wl_u32 match(wl_u32 lanes, wl_u32 key)
{
    return __match_any_sync(lanes, key);
}

WL_DEVICE bool all_agree(wl_u32 lanes, wl_u32 key)
{
    int agree;
    __match_all_sync(lanes, key, &agree);
    return agree;
}

WL_DEVICE wl_u32 shuffle(wl_u32 lanes, wl_u32 value, wl_u32 from)
{
    return __shfl_sync(lanes, value, (int)from);
}

WL_DEVICE wl_u32 ballot(wl_u32 lanes, bool vote)
{
    return __ballot_sync(lanes, vote);
}

/* May be served by this multiprocessor's cache, and so be as old as the launch. */
WL_DEVICE wl_u64 load_cached(const wl_u64 *from)
{
    wl_u64 value;
    asm volatile("ld.global.ca.u64 %0, [%1];" : "=l"(value) : "l"(from));
    return value;
}

WL_DEVICE wl_u32 load_cached(const wl_u32 *from)
{
    wl_u32 value;
    asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(value) : "l"(from));
    return value;
}

/* Later loads, cached ones too, see all that the storing thread had done before its fence. */
WL_DEVICE wl_u64 load_acquire(const wl_u64 *from)
{
    wl_u64 value;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(from));
    return value;
}

/* Each load() sees what the host or any other thread has stored. */
WL_DEVICE wl_u64 load(const wl_u64 *from)
{
    wl_u64 value;
    asm volatile("ld.relaxed.sys.global.u64 %0, [%1];" : "=l"(value) : "l"(from));
    return value;
}

WL_DEVICE wl_u32 load(const wl_u32 *from)
{
    wl_u32 value;
    asm volatile("ld.relaxed.sys.global.u32 %0, [%1];" : "=r"(value) : "l"(from));
    return value;
}

WL_DEVICE wl_u32 load(const unsigned char *from)
{
    wl_u32 value;
    asm volatile("ld.relaxed.sys.global.u8 %0, [%1];" : "=r"(value) : "l"(from));
    return value;
}

WL_DEVICE void store(wl_u64 *to, wl_u64 value)
{
    asm volatile("st.relaxed.sys.global.u64 [%0], %1;" : : "l"(to), "l"(value));
}

WL_DEVICE void store(wl_u32 *to, wl_u32 value)
{
    asm volatile("st.relaxed.sys.global.u32 [%0], %1;" : : "l"(to), "r"(value));
}

WL_DEVICE void store(unsigned char *to, wl_u32 value)
{
    asm volatile("st.relaxed.sys.global.u8 [%0], %1;" : : "l"(to), "r"(value));
}

WL_DEVICE void store(wl_cell *to, wl_u32 a, wl_u32 b, wl_u32 c, wl_u32 tag)
{
    asm volatile("st.volatile.global.v4.u32 [%0], {%1, %2, %3, %4};" : : "l"(to), "r"(a), "r"(b), "r"(c), "r"(tag));
}

/* The functions that end in _if do nothing where they are not wanted, without a branch. */
WL_DEVICE wl_u64 load_cached_if(bool wanted, const wl_u64 *from, wl_u64 otherwise)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.ca.u64 %0, [%1]; }"
                 : "+l"(otherwise)
                 : "l"(from), "r"((wl_u32)wanted));
    return otherwise;
}

WL_DEVICE void store_if(bool wanted, wl_cell *to, wl_u32 a, wl_u32 b, wl_u32 c, wl_u32 tag)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %5, 0; @p st.volatile.global.v4.u32 [%0], {%1, %2, %3, %4}; }"
                 :
                 : "l"(to), "r"(a), "r"(b), "r"(c), "r"(tag), "r"((wl_u32)wanted));
}

WL_DEVICE void store_if(bool wanted, wl_u32 *to, wl_u32 value)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.volatile.global.u32 [%0], %1; }"
                 :
                 : "l"(to), "r"(value), "r"((wl_u32)wanted));
}

WL_DEVICE void store_if(bool wanted, unsigned char *to, wl_u32 value)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.volatile.global.u8 [%0], %1; }"
                 :
                 : "l"(to), "r"(value), "r"((wl_u32)wanted));
}

WL_DEVICE wl_u64 fetch_add_if(bool wanted, wl_u64 *word, wl_u64 operand)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p atom.global.add.u64 %0, [%1], %0; }"
                 : "+l"(operand)
                 : "l"(word), "r"((wl_u32)wanted));
    return operand;
}

#define WL_ATOMIC(name, operation)                                                                        \
    WL_DEVICE wl_u64 name(wl_u64 *word, wl_u64 operand)                                                   \
    {                                                                                                     \
        wl_u64 before;                                                                                    \
        asm volatile("atom.global." operation " %0, [%1], %2;" : "=l"(before) : "l"(word), "l"(operand)); \
        return before;                                                                                    \
    }

WL_ATOMIC(fetch_add, "add.u64")
WL_ATOMIC(fetch_or, "or.b64")
WL_ATOMIC(fetch_and, "and.b64")

#undef WL_ATOMIC

WL_DEVICE wl_u64 compare_and_swap(wl_u64 *word, wl_u64 expected, wl_u64 desired)
{
    wl_u64 before;
    asm volatile("atom.global.cas.b64 %0, [%1], %2, %3;" : "=l"(before) : "l"(word), "l"(expected), "l"(desired));
    return before;
}

/* This thread's earlier stores reach the host before its later ones reach anyone. */
WL_DEVICE void fence()
{
    asm volatile("fence.acq_rel.sys;");
}

WL_DEVICE void trap()
{
    __trap();
}

} // namespace warplog_v2

#endif
#endif
