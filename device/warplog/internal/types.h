/* What C++ types become in a record. Uses no standard header, because NVRTC has none. */
#ifndef WARPLOG_INTERNAL_TYPES_H
#define WARPLOG_INTERNAL_TYPES_H

#include <warplog/internal/wire.h>

#if defined(__CUDACC__)
#define WL_BOTH __host__ __device__ __forceinline__
#else
#define WL_BOTH inline
#endif

struct __half;        // NOLINT(bugprone-reserved-identifier): CUDA's
struct __nv_bfloat16; // NOLINT(bugprone-reserved-identifier): CUDA's

namespace warplog_v1
{

template <bool Condition, class T = void>
struct only_if {
};
template <class T>
struct only_if<true, T> {
    using type = T;
};

template <bool Condition, class Yes, class No>
struct choose {
    using type = No;
};
template <class Yes, class No>
struct choose<true, Yes, No> {
    using type = Yes;
};

template <class T>
struct bare {
    using type = T;
};
template <class T>
struct bare<const T> : bare<T> {
};
template <class T>
struct bare<volatile T> : bare<T> {
};
template <class T>
struct bare<const volatile T> : bare<T> {
};

template <class T>
WL_BOTH T &value_of();

template <int... I>
struct indices {
};
template <int N, int... I>
struct count_to : count_to<N - 1, N - 1, I...> {
};
template <int... I>
struct count_to<0, I...> {
    using type = indices<I...>;
};

template <class To, class From>
WL_BOTH To same_bits(const From &from)
{
    To to;
#ifdef __CUDACC__
    memcpy(&to, static_cast<const void *>(&from), sizeof to);
#else
    __builtin_memcpy(&to, static_cast<const void *>(&from), sizeof to);
#endif
    return to;
}

enum class family { unknown, integer, real, string, pointer, vector };

using address = const volatile void *;

/* A scalar has a family, a wire type, and plain(), which gives it as the C++ type of that wire type. */
template <class T, class Plain, family Family, char Code>
struct scalar_as {
    using type = Plain;
    static constexpr family kind = Family;
    static constexpr char code = Code;

    static WL_BOTH constexpr Plain plain(T value)
    {
        return (Plain)value;
    }
};

template <class T>
struct no_scalar {
    using type = int;
    static constexpr family kind = family::unknown;
    static constexpr char code = WL_TYPE_I32;

    static WL_BOTH constexpr int plain(const T &)
    {
        return 0;
    }
};

template <class T, class Underlying = T, bool Wide = (sizeof(T) > 4),
          bool Signed = (sizeof(T) < 4 || Underlying(-1) < Underlying(1))>
using integer_as =
    scalar_as<T,
              typename choose<Wide, typename choose<Signed, long long, wl_u64>::type,
                              typename choose<Signed, int, wl_u32>::type>::type,
              family::integer, Wide ? (Signed ? WL_TYPE_I64 : WL_TYPE_U64) : (Signed ? WL_TYPE_I32 : WL_TYPE_U32)>;

template <class T, class = void>
struct class_scalar : no_scalar<T> {
};
template <class T>
struct class_scalar<T, decltype((void)static_cast<float>(value_of<T>()))>
    : scalar_as<T, float, family::real, WL_TYPE_F32> {
};

template <class T, class = void>
struct scalar : no_scalar<T> {
};
template <class T>
struct scalar<T, typename only_if<__is_class(T)>::type> : class_scalar<T> {
};
template <class T>
struct scalar<T, typename only_if<__is_enum(T)>::type> : integer_as<T, __underlying_type(T)> {
};
template <class T>
struct scalar<T *> : scalar_as<T *, address, family::pointer, WL_TYPE_POINTER> {
};
template <>
struct scalar<decltype(nullptr)> : scalar_as<decltype(nullptr), address, family::pointer, WL_TYPE_POINTER> {
};
template <>
struct scalar<bool> : scalar_as<bool, int, family::integer, WL_TYPE_BOOL> {
};
template <>
struct scalar<float> : scalar_as<float, float, family::real, WL_TYPE_F32> {
};
template <>
struct scalar<double> : scalar_as<double, double, family::real, WL_TYPE_F64> {
};

#define WL_INTEGER(T)                  \
    template <>                        \
    struct scalar<T> : integer_as<T> { \
    };
#define WL_STRING(T)                                                                \
    template <>                                                                     \
    struct scalar<T *> : scalar_as<T *, address, family::string, WL_TYPE_POINTER> { \
    };
#define WL_CHARACTER(T) WL_INTEGER(T) WL_STRING(T) WL_STRING(const T)

// clang-format off
WL_CHARACTER(char) WL_CHARACTER(signed char) WL_CHARACTER(unsigned char)
WL_INTEGER(short) WL_INTEGER(unsigned short) WL_INTEGER(int) WL_INTEGER(unsigned)
WL_INTEGER(long) WL_INTEGER(unsigned long) WL_INTEGER(long long) WL_INTEGER(unsigned long long)
WL_INTEGER(wchar_t) WL_INTEGER(char16_t) WL_INTEGER(char32_t)
// clang-format on

#undef WL_CHARACTER
#undef WL_STRING
#undef WL_INTEGER

            WL_BOTH float half_to_float(unsigned short bits)
{
    wl_u32 sign = (bits & 0x8000U) << 16;
    wl_u32 rest = (bits & 0x7fffU) << 13;

    if (rest >= 0x7c00U << 13)
        return same_bits<float>(sign | 0x7f800000U | rest);
    if (rest >= 0x0400U << 13)
        return same_bits<float>(sign | (rest + (112U << 23)));
    return same_bits<float>(sign | same_bits<wl_u32>((float)(bits & 0x3ff) / 16777216.0F));
}

/* These two go by their bits, because PyTorch's build flags take their conversions away. */
template <bool Half>
struct short_float {
    using type = float;
    static constexpr family kind = family::real;
    static constexpr char code = WL_TYPE_F32;

    template <class T>
    static WL_BOTH float plain(const T &value)
    {
        auto bits = same_bits<unsigned short>(value);
        return Half ? half_to_float(bits) : same_bits<float>((wl_u32)bits << 16);
    }
};
template <>
struct scalar<__half> : short_float<true> {
};
template <>
struct scalar<__nv_bfloat16> : short_float<false> {
};

/* How many of the members x, y, z and w a type has. */
template <class T>
WL_BOTH auto count_members(T *v, int, int, int, int)
    -> decltype((void)v->x, (void)v->y, (void)v->z, (void)v->w, indices<0, 1, 2, 3>());
template <class T>
WL_BOTH auto count_members(T *v, int, int, int, long)
    -> decltype((void)v->x, (void)v->y, (void)v->z, indices<0, 1, 2>());
template <class T>
WL_BOTH auto count_members(T *v, int, int, long, long) -> decltype((void)v->x, (void)v->y, indices<0, 1>());
template <class T>
WL_BOTH auto count_members(T *v, int, long, long, long) -> decltype((void)v->x, indices<0>());
template <class T>
WL_BOTH indices<> count_members(T *v, long, long, long, long);

template <class T>
using members_of = decltype(count_members((T *)nullptr, 0, 0, 0, 0));

template <class T>
WL_BOTH auto member(const T &vector, indices<0>)
{
    return vector.x;
}
template <class T>
WL_BOTH auto member(const T &vector, indices<1>)
{
    return vector.y;
}
template <class T>
WL_BOTH auto member(const T &vector, indices<2>)
{
    return vector.z;
}
template <class T>
WL_BOTH auto member(const T &vector, indices<3>)
{
    return vector.w;
}

/* Comparisons by value: a negative number is less than any unsigned one. */
template <class T>
WL_BOTH constexpr bool is_negative(T)
{
    return false;
}
WL_BOTH constexpr bool is_negative(int value)
{
    return value < 0;
}
WL_BOTH constexpr bool is_negative(long long value)
{
    return value < 0;
}

template <class T>
WL_BOTH constexpr bool relates(int form, T a, T b)
{
    return form == WL_FORM_EQ   ? a == b
           : form == WL_FORM_NE ? a != b
           : form == WL_FORM_LE ? a <= b
           : form == WL_FORM_GT ? a > b
           : form == WL_FORM_GE ? a >= b
                                : a < b;
}

template <class A, class B>
WL_BOTH constexpr bool compare(int form, A a, B b)
{
    using common = decltype(a + b);
    constexpr bool is_unsigned = common(-1) > common(0);

    if (form == WL_FORM_INDEX && !relates<A>(WL_FORM_GE, a, 0))
        return false;
    if (is_unsigned && (is_negative(a) || is_negative(b)))
        return relates(form, !is_negative(a), !is_negative(b));
    return relates(form, (common)a, (common)b);
}

WL_BOTH constexpr bool compare(int form, address a, address b)
{
    return relates(form, a, b);
}

template <class B>
WL_BOTH bool compare(int form, address a, B b)
{
    return compare(form, (wl_u64)a, b);
}

template <class A>
WL_BOTH bool compare(int form, A a, address b)
{
    return compare(form, a, (wl_u64)b);
}

template <int Form, class A, class B>
WL_BOTH constexpr bool holds(A a, B b)
{
    static_assert(scalar<A>::kind != family::unknown && scalar<B>::kind != family::unknown,
                  "warplog: a comparison takes numbers, bool, enums and pointers");
    return compare(Form, scalar<A>::plain(a), scalar<B>::plain(b));
}

} // namespace warplog_v1

#endif
