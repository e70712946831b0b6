/* What the macros expand to in C++. A site is a local type, which carries its text to compile-time
 * checks and gives it memory of its own on the device. */
#ifndef WARPLOG_INTERNAL_MACROS_CXX_H
#define WARPLOG_INTERNAL_MACROS_CXX_H

#if defined(__CUDACC__) || defined(WL_PRIMITIVES)
#include <warplog/internal/emit_device.h>
#endif
#ifndef __CUDACC_RTC__
#include <warplog/internal/emit_host.h>
#endif
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
#include <warplog/internal/unit.h>
#endif

#if defined(__CUDA_ARCH__) || defined(WL_PRIMITIVES)
#define WL_ON_DEVICE 1
#else
#define WL_ON_DEVICE 0
#endif

#if defined(__CUDACC_RTC__) || defined(__clang__) || __GNUC__ >= 9
#define WL_CONSTANT_EVALUATED() __builtin_is_constant_evaluated()
#else
#define WL_CONSTANT_EVALUATED() false
#endif

namespace warplog_v1
{

WL_BOTH bool level_is_on_now(int level)
{
#if WL_ON_DEVICE
    return device_level_is_on((wl_u32)level);
#else
    return warplog_v1_level_is_on(level) != 0;
#endif
}

WL_BOTH constexpr bool is_constant_evaluated()
{
    return WL_CONSTANT_EVALUATED();
}

WL_BOTH constexpr bool level_is_on(int level)
{
    return !is_constant_evaluated() && level_is_on_now(level);
}

template <class Site, wl_u32 FunctionSize, class... Fields>
WL_BOTH void emit(const char *function, Fields... fields)
{
#if WL_ON_DEVICE
    device_emit<Site, FunctionSize>(function, fields...);
#else
    host_emit<Site>(function, fields...);
#endif
}

WL_BOTH void clear_mark()
{
#if WL_ON_DEVICE
    device_clear_mark();
#else
    warplog_v1_write(nullptr, nullptr, 0);
#endif
}

template <class T>
struct is_literal {
    static constexpr bool value = false;
};

template <decltype(sizeof 0) Size>
struct is_literal<const char (&)[Size]> {
    static constexpr bool value = true;
};

template <class Site>
struct plan_of {
    static constexpr format_plan value = plan_format(Site::format());
};

template <class Site, int Index, class T>
struct use_of : argument_check<plan_of<Site>::value[Index].kind, scalar<T>::kind> {
    static constexpr int precision = plan_of<Site>::value[Index].precision;
    static constexpr bool fits_a_mark = plan_of<Site>::value[Index].kind != family::string;
};

template <bool... Each>
struct all_of {
    static constexpr bool value = true;
};

template <bool First, bool... Rest>
struct all_of<First, Rest...> {
    static constexpr bool value = First && all_of<Rest...>::value;
};

/* Takes a format and its arguments, and emits them after the operands. */
template <class Site, wl_u32 FunctionSize, class... Operands>
struct message;

template <class Site, class... Arguments, int... I, class Sink>
WL_BOTH void capture_all(const Sink &sink, indices<I...>, Arguments... arguments)
{
    static_assert(format_check<plan_of<Site>::value.error, plan_of<Site>::value.count, sizeof...(I)>::passed, "");
    static_assert((Site::shape & 0xff) != WL_FORM_MARK ||
                      (all_of<use_of<Site, I, Arguments>::fits_a_mark...>::value &&
                       fixed_words<scalar_field_of<Arguments>...>() <= WL_CELL_WORDS),
                  "warplog: a mark holds at most 12 bytes of values, and no string");
    const int before[] = {NO_PRECISION, as_precision(arguments)...};

    sink.finish(capture(as<use_of<Site, I, Arguments>::wanted>(), arguments,
                        use_of<Site, I, Arguments>::precision == STAR_PRECISION
                            ? before[I]
                            : use_of<Site, I, Arguments>::precision)...);
    (void)before;
}

template <class Site, wl_u32 FunctionSize>
struct message<Site, FunctionSize> {
    const char *function;

    template <class... Fields>
    WL_BOTH void finish(Fields... fields) const
    {
        emit<Site, FunctionSize>(function, fields...);
    }

    template <class... Arguments>
    WL_BOTH void operator()(const char * /* format */, Arguments... arguments) const
    {
        capture_all<Site>(*this, typename count_to<sizeof...(Arguments)>::type(), arguments...);
    }

    template <class... Values>
    WL_BOTH void values(Values... each) const
    {
        static_assert(sizeof...(Values) <= WL_MAX_VALUES,
                      "warplog: too many arguments: WARPLOG_VALUES takes at most 16");
        finish(capture_value(each)...);
    }

    template <class T, class Count>
    WL_BOTH void array(const T *items, Count count) const
    {
        finish(capture_array(items, count));
    }
};

template <class Site, wl_u32 FunctionSize, class A, class B>
struct message<Site, FunctionSize, A, B> {
    const char *function;
    A a;
    B b;

    template <class... Fields>
    WL_BOTH void finish(Fields... fields) const
    {
        emit<Site, FunctionSize>(function, capture_scalar(a), capture_scalar(b), fields...);
    }

    template <class... Arguments>
    WL_BOTH void operator()(const char * /* format */, Arguments... arguments) const
    {
        capture_all<Site>(*this, typename count_to<sizeof...(Arguments)>::type(), arguments...);
    }
};

template <class Site, decltype(sizeof 0) FunctionSize>
WL_BOTH message<Site, FunctionSize> at(Site, const char (&function)[FunctionSize])
{
    return {function};
}

/* `say` holds the trailing arguments, so that they are evaluated only on failure. It runs where
 * its caller does, which nvcc cannot see. */
#if defined(__CUDACC__) && !defined(__clang__)
#pragma nv_exec_check_disable
#endif
template <class Site, decltype(sizeof 0) FunctionSize, class A, class B, class Say>
WL_BOTH constexpr bool check(Site, const char (&function)[FunctionSize], A a, B b, const Say &say)
{
    if (__builtin_expect(holds<Site::shape & 0xff>(a, b), 1))
        return true;
    say(message<Site, FunctionSize, A, B>{function, a, b});
    return false;
}

} // namespace warplog_v1

#ifdef __CUDACC__
#define WL_SITE_CALL __host__ __device__ static constexpr
#else
#define WL_SITE_CALL static constexpr
#endif

#define WL_SITE(site_shape, site_format, site_source)                         \
    [] {                                                                      \
        static_assert(::warplog_v1::is_literal<decltype(site_format)>::value, \
                      "warplog: the format must be a string literal");        \
        struct wl_site_here {                                                 \
            enum : wl_u32 { line = __LINE__, shape = (wl_u32)(site_shape) };  \
            WL_SITE_CALL const char *file()                                   \
            {                                                                 \
                return __FILE__;                                              \
            }                                                                 \
            WL_SITE_CALL const char *format()                                 \
            {                                                                 \
                return site_format;                                           \
            }                                                                 \
            WL_SITE_CALL const char *source()                                 \
            {                                                                 \
                return site_source;                                           \
            }                                                                 \
        };                                                                    \
        return wl_site_here();                                                \
    }()

#define WL_AT(shape, format, source) ::warplog_v1::at(WL_SITE(shape, format, source), __func__)
#define WL_IF_ON(level, call) (__builtin_expect(::warplog_v1::level_is_on(level), 0) ? call : void())

#define WL_LOG(form, level, source, ...) \
    WL_IF_ON(level, WL_AT(WL_SHAPE(form, level), WL_FIRST(__VA_ARGS__), source)(__VA_ARGS__))
#define WL_VALUES(source, ...) \
    WL_IF_ON(WARPLOG_LEVEL_INFO, WL_AT(WL_SHAPE(WL_FORM_VALUES, WARPLOG_LEVEL_INFO), "", source).values(__VA_ARGS__))
#define WL_ARRAY(source, pointer, count) \
    WL_IF_ON(WARPLOG_LEVEL_INFO, WL_AT(WL_SHAPE(WL_FORM_ARRAY, WARPLOG_LEVEL_INFO), "", source).array(pointer, count))

#define WL_MARK(source, ...)               \
    (::warplog_v1::is_constant_evaluated() \
         ? void()                          \
         : WL_AT(WL_SHAPE(WL_FORM_MARK, WARPLOG_LEVEL_INFO), WL_FIRST(__VA_ARGS__), source)(__VA_ARGS__))
#define WL_MARK_CLEAR() (::warplog_v1::is_constant_evaluated() ? void() : ::warplog_v1::clear_mark())

#define WL_CONDITION(shape, source, condition, ...)                           \
    ::warplog_v1::result(__builtin_expect(static_cast<bool>(condition), 1) || \
                         (WL_AT(shape, WL_FIRST(__VA_ARGS__), source)(__VA_ARGS__), false))

#define WL_CHECK_CALL(shape, source, a, b, ...)                                        \
    ::warplog_v1::check(WL_SITE(shape, WL_FIRST(__VA_ARGS__), source), __func__, a, b, \
                        [&](const auto &wl_message) { wl_message(__VA_ARGS__); })

#if __cplusplus >= 201703L
#define WL_COMPARISON(shape, source, a, b, ...) WL_CHECK_CALL(shape, source, a, b, __VA_ARGS__)
#else /* C++14 cannot evaluate a lambda at compile time, so a comparison that holds there stops short of it */
#define WL_COMPARISON(shape, source, a, b, ...)                                                                  \
    ::warplog_v1::result((::warplog_v1::is_constant_evaluated() && ::warplog_v1::holds<(shape) & 0xff>(a, b)) || \
                         WL_CHECK_CALL(shape, source, a, b, __VA_ARGS__))
#endif

#endif
