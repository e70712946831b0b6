/* A site's life on the device: whether it is on, its number in the table, and its tallies. */
#ifndef WARPLOG_INTERNAL_SITES_H
#define WARPLOG_INTERNAL_SITES_H

#include <warplog/internal/writer/gate.h>
#include <warplog/levels.h>

namespace warplog_v2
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
    const wl_u32 too_high = (level + 1) << WL_EPOCH_BITS;
    wl_state *bound = state();
    wl_u64 lease =
        load_cached_if(bound != nullptr, &maybe_unbound(bound)->lease, (wl_u32)WARPLOG_LEVEL_OFF << WL_EPOCH_BITS);
    wl_u32 now = (wl_u32)(clock_ns() >> WL_LEASE_SHIFT);
    bool is_old = (bound != nullptr) & ((wl_u32)(lease >> 32) != now);

    if (WL_EXPECT(!(is_old | ((wl_u32)lease < too_high)), 1))
        return false;
    if (!settled(is_old))
        return true;
    wl_u32 setting = load(&state()->setting);
    store(&state()->lease, (wl_u64)now << 32 | setting);
    if (setting < too_high)
        return true;
    settled(0); /* nvcc would merge these returns into one value, and a site that is off would branch twice */
    return false;
}

/* The epoch that device_level_is_on() has just seen. */
WL_DEVICE wl_u32 leased_epoch()
{
    return (wl_u32)load_cached(&state()->lease) & ((1U << WL_EPOCH_BITS) - 1);
}

WL_DEVICE void put_cell(wl_cell *to, wl_u32 position, wl_u32 a, wl_u32 b, wl_u32 c, wl_u32 flip = 0)
{
    store(to, a, b, c, wl_tag(channel().seed, position, a, b, c) ^ flip);
}

/* Valid once resolve() has returned. It is read again wherever it is needed, since a register costs more. */
WL_DEVICE wl_u32 site_number(const wl_site_memory *memory)
{
    return load_cached(&memory->number);
}

/* Gives a site its place in the table, or the number 0 if that is full, and copies it there.
 * A Text has size(), at(i), line() and shape(). */
template <class Text>
WL_DEVICE void describe(wl_site_memory *memory, const Text &text)
{
    wl_u64 place = fetch_add(&state()->table_end, (wl_u64)1 << 32 | text.size());
    bool fits = (wl_u32)(place >> 32) < WL_MAX_SITES && (wl_u32)place <= WL_SITE_TEXT_BYTES - text.size();
    wl_u32 hash = 0;

    store(&memory->number, fits ? (wl_u32)(place >> 32) : 0);
    if (!fits)
        return;
    WL_ROLLED
    for (wl_u32 i = 0; i < text.size(); i++) {
        wl_u32 byte = text.at(i);
        store(channel().text + ((wl_u32)place + i), byte);
        hash = wl_text_hash(hash, byte);
    }
    wl_u32 index = load(&memory->number) * WL_SLOT_CELLS;
    put_cell(channel().slots + index, index ^ hash, (wl_u32)place, text.line(),
             text.shape() | text.size() << WL_SHAPE_BITS);
}

template <class Text>
WL_DEVICE wl_u32 filter_verdict(const Text &text)
{
    wl_u32 at = load(&state()->filter.file_start) % WL_FILTER_STATES;

    WL_ROLLED
    for (wl_u32 i = 0; at > WL_FILTER_REJECT && i < text.size(); i++)
        at = load(&state()->filter.file_next[0][0] + (at * 256 + text.at(i)));
    return at == WL_FILTER_REJECT ? (wl_u32)WL_SITE_HIDDEN : load(&state()->narrowed);
}

/* A filtered site's word holds until the filter changes, and any other's for as long as the ring. */
template <bool Filtered>
WL_DEVICE wl_u32 current_epoch()
{
    return Filtered ? leased_epoch() : channel().first_epoch;
}

template <bool Filtered>
WL_DEVICE bool is_stale(wl_u64 word)
{
    return (wl_u32)(word >> 32) < current_epoch<Filtered>();
}

/* Brings a site's word up to date, and returns it. One thread does the work. The others wait for it, and it waits
 * for nothing. A word that stays busy for MOST_PAUSES is spoilt, and is made new. */
template <bool Filtered, class Text>
WL_DEVICE wl_u64 renew(wl_site_memory *memory, const Text &text)
{
    for (;;) {
        /* [renewed] Pairs with the fence at the end of this loop, and makes this multiprocessor's cached loads see the
         * site too. */
        wl_u64 word = load_acquire(&memory->word);
        if (!is_stale<Filtered>(word))
            return word;
        if (word == WL_SITE_BUSY || compare_and_swap(&memory->word, word, WL_SITE_BUSY) != word) {
            /* A count that lives through the outer loop makes ptxas slow the caller's own loops, to spare registers. */
            wl_u32 pauses = 0;
            WL_ROLLED
            for (; pauses < MOST_PAUSES && load(&memory->word) == WL_SITE_BUSY; pauses += channel().wait_step)
                pause();
            if (pauses == MOST_PAUSES)
                compare_and_swap(&memory->word, WL_SITE_BUSY, 0);
            continue;
        }
        if (is_stale<false>(word))
            describe(memory, text);
        wl_u32 epoch = current_epoch<Filtered>();
        wl_u32 verdict = Filtered ? filter_verdict(text) : 0;
        /* [described] Pairs with wl_site_table_update(): the text is there before any record.
         * [renewed] And the number is there before the word. */
        fence();
        store(&memory->word, (wl_u64)epoch << 32 | verdict | load(&memory->number));
    }
}

/* Returns the site's number and flags. */
template <bool Filtered, class Text>
WL_DEVICE wl_u32 resolve(wl_site_memory *memory, const Text &text)
{
    wl_u64 word = load_cached(&memory->word);

    return (wl_u32)(WL_EXPECT(is_stale<Filtered>(word), 0) ? renew<Filtered>(memory, text) : word);
}

WL_DEVICE wl_u32 linear_thread()
{
    return (thread_z() * block_size_y() + thread_y()) * block_size_x() + thread_x();
}

WL_DEVICE bool filter_takes_thread()
{
    const wl_filter_tables *filter = &state()->filter;
    wl_u32 thread = linear_thread();

    if (load(&filter->threads_hidden[thread / 32]) >> (thread % 32) & 1)
        return false;
    wl_u32 left = load(&filter->block_count);
    if (left == 0 || left > WL_FILTER_RANGES)
        return true;
    wl_u64 block = (wl_u64)(block_z() * grid_size_y() + block_y()) * grid_size_x() + block_x();
    WL_ROLLED
    while (left--) {
        const wl_range *range = &filter->blocks[left];
        if ((block >= load(&range->first)) & (block <= load(&range->last)))
            return true;
    }
    return false;
}

WL_DEVICE wl_u32 tally_index(const wl_site_memory *memory, wl_u32 tally)
{
    return site_number(memory) * WL_SLOT_CELLS + 1 + tally;
}

/* Returns the count before. The thread then owes the host a copy of the tally. */
WL_DEVICE wl_u64 add_to_tally(const wl_site_memory *memory, wl_u32 tally, wl_u32 records)
{
    return fetch_add(&state()->tallies[tally_index(memory, tally)], 2 * records) >> 1;
}

/* Copies a tally to the host, where it outlives a fault. One thread at a time does, so the copy never goes backwards,
 * and nobody waits. Returns false if the tally grew meanwhile, and so is still owed. */
WL_DEVICE bool mirror_tally(wl_u32 index)
{
    wl_u64 twice = fetch_or(&state()->tallies[index], 1);

    if ((wl_u32)twice & 1)
        return true;
    put_cell(channel().slots + index, index, (wl_u32)twice, (wl_u32)(twice >> 32), 0);
    fence();
    return (wl_u32)fetch_and(&state()->tallies[index], ~(wl_u64)1) == (wl_u32)twice + 1;
}

/* `owed` has a bit for each tally. Ends when each has stood still, or another thread has taken the turn. */
WL_DEVICE void mirror_tallies(const wl_site_memory *memory, wl_u32 owed)
{
    WL_ROLLED
    while (owed)
        if (mirror_tally(tally_index(memory, lowest_bit(owed))))
            owed &= owed - 1;
}

} // namespace warplog_v2

#endif
