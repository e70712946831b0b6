/* The way of a record from a thread into the ring. All of it is inline, so every line here is paid
 * for at every site in compile time, and every value kept alive is paid for in registers. */
#ifndef WARPLOG_INTERNAL_WRITER_H
#define WARPLOG_INTERNAL_WRITER_H

#include <warplog/internal/gate.h>
#include <warplog/internal/sites.h>

namespace warplog_v1
{

enum {
    FIRST_ASSERTS = 1024, /* how many of a site's go to WL_STREAM_FIRSTS; of a check's, one group */
    QUIET_TICKS = 10,     /* an assert traps once no other has failed for this long, */
    DEADLINE_TICKS = 50   /* or this long after it was recorded */
};

/* Where one lane's next cell goes. */
struct cursor {
    wl_u32 stream, position, stride;

    WL_DEVICE void put(wl_u32 a, wl_u32 b, wl_u32 c, wl_u32 flip = 0)
    {
        put_cell(view(stream).cells + (position & view(stream).mask), position, a, b, c, flip);
        position += stride;
    }
};

WL_DEVICE wl_u32 rank_among(wl_u32 lanes)
{
    return count_bits(lanes & lanes_below());
}

WL_DEVICE wl_u32 pair(wl_u32 low, wl_u32 high)
{
    return low | high << 16;
}

/* The lanes share the head's cells, so that a full warp sends them as one store. The first turn is the
 * time's cell, since only the first lane has the time, and it need then be kept no longer. */
WL_DEVICE void put_head(wl_u32 stream, wl_u32 position, wl_u32 site_rows, wl_u32 lanes, wl_u64 time)
{
    wl_u32 a = (wl_u32)time;
    wl_u32 b = (wl_u32)(time >> 32);

    WL_ROLLED
    for (wl_u32 turn = rank_among(lanes); turn < WL_HEAD_CELLS; turn += count_bits(lanes)) {
        wl_u32 c = launch();
        if (turn == 1) {
            c = linear_thread() & ~31U;
            a = site_rows;
            b = lanes;
        }
        if (turn == 3) {
            a = block_x();
            b = pair(block_y(), block_z());
            c = grid_size_x();
        }
        if (turn == 2) {
            a = pair(grid_size_y(), grid_size_z());
            b = block_size_x();
            c = pair(block_size_y(), block_size_z());
        }
        cursor{stream, position + (turn ^ 1), 0}.put(a, b, c, turn == 1 ? WL_TAG_HEAD : 0);
    }
}

/* Counts the group against its site's limit. All its lanes arrive. Returns those that are kept, and
 * whether fewer than `firsts` records came before them. */
WL_DEVICE wl_u32 apply_limit(wl_u32 site, wl_u32 lanes, wl_u64 limit, wl_u32 firsts, bool *first)
{
    wl_u32 verdict = 0;

    if (rank_among(lanes) == 0) {
        wl_u64 before = add_to_tally(tally_index(site, WL_TALLY_SEEN), count_bits(lanes));
        if (before < limit)
            verdict = (limit - before < 32 ? (wl_u32)(limit - before) : 32) | (before < firsts ? 64 : 0);
        mirror_tally(tally_index(site, WL_TALLY_SEEN));
    }
    verdict = shuffle(lanes, verdict, lowest_bit(lanes));
    *first = verdict >= 64;
    return ballot(lanes, rank_among(lanes) < (verdict & 63));
}

/* Writes this lane's record, in a group with the lanes that are here with the same site and size.
 * `firsts` is 0 for a log. A Payload has rows() and put(cursor &). */
template <bool Failure, class Payload>
WL_DEVICE void write_record(wl_u32 site, wl_u32 firsts, const Payload &payload)
{
    wl_u32 site_rows = pair(site, payload.rows());
    wl_u32 lanes = payload.rows() > WL_MAX_SHARED_ROWS ? 1U << lane() : match(active_lanes(), site_rows);
    wl_u32 stream = WL_STREAM_LOGS;

    if (Failure || __builtin_expect(channel().site_limit[0] != ~(wl_u64)0 && site != 0, 0)) {
        bool first = false;
        lanes = apply_limit(site, lanes, channel().site_limit[Failure], firsts, &first);
        if (!(lanes >> lane() & 1))
            return;
        if (Failure)
            stream = first ? WL_STREAM_FIRSTS : WL_STREAM_FAILURES;
    }

    ticket claimed = {};
    if (rank_among(lanes) == 0 && site != 0)
        claimed = claim(stream, WL_HEAD_CELLS + payload.rows() * count_bits(lanes));
    wl_u32 position = shuffle(lanes, claimed.position, lowest_bit(lanes));
    bool admitted = ballot(lanes, claimed.admitted) != 0;

    if (admitted) {
        put_head(stream, position, site_rows, lanes, claimed.time);
        cursor rows = {stream, position + WL_HEAD_CELLS + rank_among(lanes), count_bits(lanes)};
        payload.put(rows);
        join(lanes); /* no lane returns, and perhaps faults, before the group is whole */
    }
    if (__builtin_expect(!admitted || (!Failure && view(WL_STREAM_LOGS).overwrites), 0) &&
        rank_among(lanes) == 0) {
        wl_u32 index = tally_index(site, admitted ? WL_TALLY_WRITTEN : WL_TALLY_DROPPED);
        add_to_tally(index, count_bits(lanes));
        mirror_tally(index);
    }
}

/* For a log whose level is on. */
template <class Text, class Payload>
WL_DEVICE void write_log(wl_site_memory *memory, const Text &text, const Payload &payload)
{
    wl_u32 site = resolve<true>(memory, leased_epoch(), text);

    if (__builtin_expect(site > WL_SITE_NUMBER, 0) && ((site & WL_SITE_HIDDEN) || !filter_takes_thread()))
        return;
    write_record<false>(site & WL_SITE_NUMBER, 0, payload);
}

/* Gives other threads time to record their failures. Ends within DEADLINE_TICKS. */
WL_DEVICE void await_other_failures()
{
    wl_u32 *latest = &channel().state->failure_tick;
    wl_u32 start = tick();

    store(latest, start);
    for (wl_u32 now = start; now - start < DEADLINE_TICKS && (int)(now - load(latest)) < QUIET_TICKS; now = tick())
        pause();
}

/* Returns whether the kernel must stop now. */
template <class Text, class Payload>
WL_DEVICE bool write_failure(wl_site_memory *memory, const Text &text, const Payload &payload)
{
    bool stops = (text.shape() & WL_SHAPE_FATAL) || channel().checks_stop;

    if (attached()) {
        wl_u32 site = resolve<false>(memory, channel().first_epoch, text);
        write_record<true>(site, stops ? FIRST_ASSERTS : 1, payload);
        fence();
        if (stops)
            await_other_failures();
    }
    return stops;
}

/* The lowest lane that is here marks for its warp. Site 0 clears the mark. */
WL_DEVICE void write_mark(wl_u32 site, const wl_u32 (&values)[WL_CELL_WORDS])
{
    wl_u64 time = clock_ns() >> WL_MARK_TIME_SHIFT;
    const wl_mark mark = {
        (wl_u32)time,
        ((wl_u32)(time >> 32) & 0xfff) | (block_size_x() - 1) << 12 | (block_size_y() - 1) << 22,
        pair(site, linear_thread()),
        launch(),
        block_x(),
        pair(block_y(), block_z()),
        {values[0], values[1], values[2]},
    };
    wl_u32 tag = wl_mark_tag(channel().seed, &mark);
    wl_cell *cells =
        channel().marks + (multiprocessor() * WL_WARPS_PER_SM + warp_slot()) % WL_MARK_SLOTS * WL_MARK_CELLS;

    if ((active_lanes() & lanes_below()) == 0) {
        store(cells, mark.time_low, mark.time_sizes, mark.site_thread, tag);
        store(cells + 1, mark.launch, mark.block_x, mark.block_yz, tag);
        store(cells + 2, values[0], values[1], values[2], tag);
    }
}

} // namespace warplog_v1

#endif
