/* A site's life on the device: whether it is on, its number in the table, and its tallies. */
#ifndef WARPLOG_INTERNAL_SITES_H
#define WARPLOG_INTERNAL_SITES_H

#include <warplog/internal/primitives.h>

namespace warplog_v1
{

WL_DEVICE bool attached()
{
    return channel().state != nullptr;
}

/* A load that is sure to see the host's latest level would cost a trip to L2 at every site, on or off.
 * So the level is read through L1 from a copy that carries its time, and is renewed once it is old.
 * [lease] Pairs with wl_device_await_lease(): the host waits out the copies before it returns. */
WL_DEVICE bool device_level_is_on(wl_u32 level)
{
    if (!attached())
        return false;

    wl_state *state = channel().state;
    wl_u64 lease = load_cached(&state->lease);
    wl_u32 now = (wl_u32)(clock_ns() >> WL_LEASE_SHIFT);
    wl_u32 setting = (wl_u32)lease;
    if (__builtin_expect((wl_u32)(lease >> 32) != now, 0)) {
        setting = load(&state->setting);
        store(&state->lease, (wl_u64)now << 32 | setting);
    }
    return (setting & 15) <= level;
}

/* The epoch that device_level_is_on() has just seen. */
WL_DEVICE wl_u32 leased_epoch()
{
    return (wl_u32)load_cached(&channel().state->lease) >> 4;
}

WL_DEVICE void put_cell(wl_cell *to, wl_u32 position, wl_u32 a, wl_u32 b, wl_u32 c, wl_u32 flip = 0)
{
    store(to, a, b, c, wl_tag(channel().seed, position, a, b, c) ^ flip);
}

/* Copies a site to the table and returns its number, or 0 if the table is full. Under a new filter
 * the same bytes go to the same place. A Text has size(), at(i), line() and shape(). */
template <class Text>
WL_DEVICE wl_u32 describe(wl_site_memory *memory, bool has_place, const Text &text)
{
    wl_state *state = channel().state;

    if (!has_place)
        store(&memory->place, fetch_add(&state->table_end, (wl_u64)1 << 32 | text.size()));
    wl_u64 place = load(&memory->place);
    if ((wl_u32)(place >> 32) >= WL_MAX_SITES || (wl_u32)place + text.size() > WL_SITE_TEXT_BYTES)
        return 0;

    wl_u32 hash = 0;
    WL_ROLLED
    for (wl_u32 i = 0; i < text.size(); i++) {
        wl_u32 byte = text.at(i);
        store(channel().text + ((wl_u32)place + i), byte);
        hash = wl_text_hash(hash, byte);
    }
    wl_u32 site = (wl_u32)(place >> 32);
    put_cell(channel().slots + site * WL_SLOT_CELLS, site * WL_SLOT_CELLS ^ hash, (wl_u32)place, text.line(),
             text.shape() | text.size() << WL_SHAPE_BITS);
    return site;
}

template <class Text>
WL_DEVICE wl_u32 filter_verdict(const Text &text)
{
    wl_state *state = channel().state;
    wl_u32 at = load(&state->filter.file_start);

    WL_ROLLED
    for (wl_u32 i = 0; at > WL_FILTER_REJECT && i < text.size(); i++)
        at = load(&state->filter.file_next[0][0] + (at * 256 + text.at(i)));
    return at == WL_FILTER_REJECT ? (wl_u32)WL_SITE_HIDDEN : load(&state->narrowed);
}

/* Returns the low half of the site's word, describing the site first if that is older than `epoch`.
 * One thread describes. The others wait for it, and it waits for nothing. */
template <bool Filtered, class Text>
WL_DEVICE wl_u32 resolve(wl_site_memory *memory, wl_u32 epoch, const Text &text)
{
    wl_u64 word = load_cached(&memory->word);

    while (__builtin_expect((wl_u32)(word >> 32) < epoch, 0)) {
        word = load(&memory->word);
        if ((wl_u32)(word >> 32) < epoch && (wl_u32)word != WL_SITE_BUSY &&
            compare_and_swap(&memory->word, word, WL_SITE_BUSY) == word) {
            wl_u32 site = describe(memory, (wl_u32)(word >> 32) >= channel().first_epoch, text);
            if (Filtered)
                site |= filter_verdict(text);
            /* [described] Pairs with wl_site_table_update(): the text is there before any record. */
            fence();
            word = (wl_u64)epoch << 32 | site;
            store(&memory->word, word);
        }
        pause();
    }
    return (wl_u32)word;
}

WL_DEVICE wl_u32 linear_thread()
{
    return (thread_z() * block_size_y() + thread_y()) * block_size_x() + thread_x();
}

WL_DEVICE bool filter_takes_thread()
{
    const wl_filter_tables *filter = &channel().state->filter;
    wl_u32 thread = linear_thread();

    if (load(&filter->threads_hidden[thread / 32]) >> (thread % 32) & 1)
        return false;
    wl_u32 left = load(&filter->block_count);
    if (left == 0)
        return true;
    wl_u64 block = (wl_u64)(block_z() * grid_size_y() + block_y()) * grid_size_x() + block_x();
    WL_ROLLED
    while (left--)
        if (block >= load(&filter->blocks[left].first) && block <= load(&filter->blocks[left].last))
            return true;
    return false;
}

WL_DEVICE wl_u32 tally_index(wl_u32 site, wl_u32 tally)
{
    return site * WL_SLOT_CELLS + 1 + tally;
}

/* Returns the count before. Follow it with mirror_tally(). */
WL_DEVICE wl_u64 add_to_tally(wl_u32 index, wl_u32 records)
{
    return fetch_add(&channel().state->tallies[index], 2 * records) >> 1;
}

/* Copies a tally to the host, where it outlives a fault. One thread at a time does, so the copy never
 * goes backwards. Nobody waits: if the tally grew meanwhile, that thread goes round again, and the
 * loop ends when it has not grown or another thread has taken the turn. */
WL_DEVICE void mirror_tally(wl_u32 index)
{
    wl_u64 *tally = &channel().state->tallies[index];

    for (;;) {
        wl_u64 twice = fetch_or(tally, 1);
        if (twice & 1)
            return;
        put_cell(channel().slots + index, index, (wl_u32)twice, (wl_u32)(twice >> 32), 0);
        fence();
        if ((wl_u32)fetch_and(tally, ~(wl_u64)1) == (wl_u32)twice + 1)
            return;
    }
}

} // namespace warplog_v1

#endif
