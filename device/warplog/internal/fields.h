/* A field is one captured argument: what it adds to the site's types, and how many words it takes in
 * a record's fixed part. */
#ifndef WARPLOG_INTERNAL_FIELDS_H
#define WARPLOG_INTERNAL_FIELDS_H

#include <warplog/internal/format.h>

namespace warplog_v1
{

template <char... Codes>
struct codes {
};

template <char Code, class Plain>
struct scalar_field {
    using types = codes<Code>;
    static constexpr int words = sizeof(Plain) / 4;
    Plain value;
};

/* Its first `limit` bytes at most are read. */
struct string_field {
    using types = codes<WL_TYPE_STRING>;
    static constexpr int words = 1;
    const char *text;
    wl_u32 limit;
};

template <char Code, class Plain, class Members>
struct vector_field;

template <char Code, class Plain, int... I>
struct vector_field<Code, Plain, indices<I...>> {
    using types = codes<WL_TYPE_OPEN, (char)(Code + 0 * I)..., WL_TYPE_CLOSE>;
    static constexpr int words = sizeof...(I) * sizeof(Plain) / 4;
    scalar_field<Code, Plain> components[sizeof...(I)];
};

/* Narrow integers stay narrow in an array; everything else is stored as its scalar is. */
template <class T, bool Narrow = (scalar<T>::kind == family::integer && sizeof(T) < 4)>
struct element {
    using type = typename scalar<T>::type;
    static constexpr char code = scalar<T>::code;
};

template <class T>
struct element<T, true> {
    using type = typename choose<sizeof(T) == 1, unsigned char, unsigned short>::type;
    static constexpr bool is_signed = scalar<T>::plain(T(-1)) < 0;
    static constexpr char code = scalar<T>::code == WL_TYPE_BOOL ? WL_TYPE_BOOL
                                 : sizeof(T) == 1                ? (is_signed ? WL_TYPE_I8 : WL_TYPE_U8)
                                                                 : (is_signed ? WL_TYPE_I16 : WL_TYPE_U16);
};

template <class T>
struct array_field {
    using item = typename bare<T>::type;
    using stored = typename element<item>::type;
    using types = codes<WL_TYPE_ARRAY, element<item>::code>;
    static constexpr int words = 2;
    static constexpr wl_u32 most = WL_MAX_ARRAY_BYTES / sizeof(T) * sizeof(stored) > WL_MAX_RECORD_BYTES
                                       ? WL_MAX_RECORD_BYTES / sizeof(stored)
                                       : WL_MAX_ARRAY_BYTES / sizeof(T);
    const T *items;
    wl_u32 asked;

    WL_BOTH wl_u32 kept() const
    {
        return !items ? 0 : asked < most ? asked : most;
    }

    WL_BOTH stored at(wl_u32 index) const
    {
        return (stored)scalar<item>::plain(items[index]);
    }
};

template <class T>
using scalar_field_of = scalar_field<scalar<T>::code, typename scalar<T>::type>;

template <class T>
WL_BOTH scalar_field_of<T> capture_scalar(T value)
{
    return {scalar<T>::plain(value)};
}

/* A negative precision is none, as in printf. One byte past the longest string shows that it was cut. */
WL_BOTH string_field capture_string(address text, int precision)
{
    return {(const char *)const_cast<const void *>(text),
            precision < 0 || precision > WL_MAX_STRING_BYTES ? WL_MAX_STRING_BYTES + 1U : (wl_u32)precision};
}

template <family Kind>
struct as {
};

/* The format decides: a char * under %p is never read. */
template <family Wanted, class T>
WL_BOTH scalar_field_of<T> capture(as<Wanted>, T value, int /* precision */)
{
    return capture_scalar(value);
}

template <class T, class = typename only_if<scalar<T>::kind == family::string>::type>
WL_BOTH string_field capture(as<family::string>, T value, int precision)
{
    return capture_string(value, precision);
}

template <class T>
WL_BOTH auto capture_members(const T &value, indices<>)
{
    static_assert(scalar<T>::kind != family::unknown,
                  "warplog: WARPLOG_VALUES takes numbers, bool, enums, pointers, strings, dim3 and vector types");
    return capture(as<scalar<T>::kind>(), value, NO_PRECISION);
}

template <class T>
WL_BOTH auto capture_members(const T &vector, indices<0>)
{
    return capture_members(vector.x, indices<>());
}

template <class T, int... I>
WL_BOTH auto capture_members(const T &vector, indices<0, 1, I...>)
{
    using component = scalar<decltype(member(vector, indices<0>()))>;
    static_assert(component::kind == family::integer || component::kind == family::real,
                  "warplog: WARPLOG_VALUES takes vectors of numbers only");
    return vector_field<component::code, typename component::type, indices<0, 1, I...>>{
        {{component::plain(vector.x)},
         {component::plain(vector.y)},
         {component::plain(member(vector, indices<I>()))}...}};
}

template <class T>
WL_BOTH auto capture_value(T value)
{
    return capture_members(value,
                           typename choose<scalar<T>::kind == family::unknown, members_of<T>, indices<>>::type());
}

template <class T, class Count>
WL_BOTH array_field<T> capture_array(const T *items, Count count)
{
    static_assert(scalar<typename bare<T>::type>::kind != family::unknown,
                  "warplog: WARPLOG_ARRAY takes a pointer to numbers, bool, enums or pointers");
    static_assert(scalar<Count>::kind == family::integer, "warplog: WARPLOG_ARRAY's count must be an integer");
    auto asked = scalar<Count>::plain(count);
    return {items, is_negative(asked) ? 0 : (wl_u64)asked > ~0U ? ~0U : (wl_u32)asked};
}

/* An argument as the precision of the string after it. */
template <class T>
WL_BOTH typename only_if<scalar<T>::kind == family::integer, int>::type as_precision(T value)
{
    return (int)scalar<T>::plain(value);
}

template <class T>
WL_BOTH typename only_if<scalar<T>::kind != family::integer, int>::type as_precision(T)
{
    return NO_PRECISION;
}

template <class... Lists>
struct joined {
    using type = codes<>;
};

template <char... A>
struct joined<codes<A...>> {
    using type = codes<A...>;
};

template <char... A, char... B, class... Rest>
struct joined<codes<A...>, codes<B...>, Rest...> : joined<codes<A..., B...>, Rest...> {
};

template <class... Fields>
WL_BOTH constexpr int fixed_words()
{
    const int each[] = {0, Fields::words...};
    int sum = 0;
    for (int words : each)
        sum += words;
    return sum;
}

/* Evaluates a pack from left to right. */
struct in_order {
    template <class... T>
    WL_BOTH constexpr in_order(T...)
    {
    } // NOLINT(google-explicit-constructor)
};

} // namespace warplog_v1

#endif
