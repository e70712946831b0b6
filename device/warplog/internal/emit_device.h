/* Gives a site its memory and its text on the device, and hands its fields to the writer. */
#ifndef WARPLOG_INTERNAL_EMIT_DEVICE_H
#define WARPLOG_INTERNAL_EMIT_DEVICE_H

#include <warplog/internal/mark.h>
#include <warplog/internal/payload.h>

namespace warplog_v1
{

template <wl_u32 Size>
struct site_storage {
    wl_site_memory memory;
    char text[Size];
};

WL_BOTH constexpr wl_u32 size_with_zero(const char *text)
{
    wl_u32 size = 0;
    while (text[size++]) {}
    return size;
}

WL_BOTH constexpr char *append(char *to, const char *text)
{
    while ((*to++ = *text++)) {}
    return to;
}

/* A site's text, all made at compile time but for the function's name: a lambda cannot see that, so it
 * has a gap. */
template <class Site, wl_u32 FunctionSize, class Types>
struct static_text;

template <class Site, wl_u32 FunctionSize, char... Types>
struct static_text<Site, FunctionSize, codes<Types...>> {
    static constexpr wl_u32 gap =
        size_with_zero(Site::wl_file()) + size_with_zero(Site::wl_format()) + size_with_zero(Site::wl_source());
    static constexpr wl_u32 bytes = gap + FunctionSize + sizeof...(Types) + 1;
    static_assert(bytes <= WL_MAX_TEXT_BYTES,
                  "warplog: the format and the arguments' text are too long: the limit is 16,383 bytes");

    const char *function;

    static WL_BOTH constexpr site_storage<bytes> initial()
    {
        site_storage<bytes> made = {};
        const char types[] = {Types..., '\0'};
        append(append(append(append(made.text, Site::wl_file()), Site::wl_format()), Site::wl_source()) + FunctionSize,
               types);
        return made;
    }

    static WL_DEVICE site_storage<bytes> &storage()
    {
        static site_storage<bytes> site = initial();
        return site;
    }

    WL_DEVICE wl_u32 size() const
    {
        return bytes;
    }

    WL_DEVICE wl_u32 at(wl_u32 i) const
    {
        return (unsigned char)(i - gap < FunctionSize ? function[i - gap] : storage().text[i]);
    }

    WL_DEVICE wl_u32 line() const
    {
        return Site::wl_line;
    }

    WL_DEVICE wl_u32 shape() const
    {
        return Site::wl_shape;
    }
};

template <class Text, class Payload>
WL_DEVICE void emit_as(indices<WL_FORM_LOG>, const Text &text, const Payload &fields)
{
    write_log<Payload::is_small>(&Text::storage().memory, text, fields);
    if ((text.shape() >> 8 & 0xff) >= WARPLOG_LEVEL_ERROR)
        fence();
}

template <class Text, class Payload>
WL_DEVICE void emit_as(indices<WL_FORM_CONDITION>, const Text &text, const Payload &fields)
{
    if (write_failure(&Text::storage().memory, text, fields))
        trap();
}

template <class Text, class Payload>
WL_DEVICE void emit_as(indices<WL_FORM_MARK>, const Text &text, const Payload &fields)
{
    write_mark(&Text::storage().memory, text, fields.words);
}

template <class Site, wl_u32 FunctionSize, class... Fields>
WL_DEVICE void device_emit(const char *function, Fields... fields)
{
    constexpr int form = Site::wl_shape & 0xff;
    constexpr int way = form >= WL_FORM_CONDITION ? WL_FORM_CONDITION
                        : form == WL_FORM_MARK    ? WL_FORM_MARK
                                                  : WL_FORM_LOG;
    using text = static_text<Site, FunctionSize, typename joined<typename Fields::types...>::type>;

    emit_as(indices<way>(), text{function}, payload<Fields...>(fields...));
}

WL_DEVICE void device_clear_mark()
{
    const wl_u32 none[WL_CELL_WORDS] = {};

    put_mark(true, clock_ns(), 0, none);
}

} // namespace warplog_v1

#endif
