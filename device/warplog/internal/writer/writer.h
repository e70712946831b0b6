/* The way of a record from a thread into the ring. A site that is inline pays for every line
 * here in compile time, and for every value kept alive in registers. */
#ifndef WARPLOG_INTERNAL_WRITER_H
#define WARPLOG_INTERNAL_WRITER_H

#include <warplog/internal/writer/group.h>

namespace warplog_v2
{

enum {
    QUIET_TICKS = 10,   /* an assert traps once no other has failed for this long, */
    DEADLINE_TICKS = 50 /* or this long after it was recorded */
};

/* What one lane is to do. */
struct duty {
    wl_u32 lanes; /* its group; 0: it has no record to write */
    bool counted; /* it has added to WL_TALLY_SEEN. Mirroring is left for last, when the fewest values are alive */
    bool first;   /* its record is among its site's first failures */
};

/* Which of the `active` lanes, all of which arrive, are at this site with a record of this size, and as wanted. */
WL_DEVICE wl_u32 find_group(wl_u32 active, bool wanted, const wl_site_memory *memory, wl_u32 rows)
{
    wl_u32 size = rows > WL_MAX_SHARED_ROWS ? WL_MAX_SHARED_ROWS + 1 + lane() : rows;

    return match(active, ((wl_u32)(wl_u64)memory ^ size << 26) | (wl_u32)wanted); /* the address is aligned */
}

/* Counts a group against its site's limit, and leaves out the lanes beyond it. All of them arrive. */
WL_DEVICE duty apply_limit(const wl_site_memory *memory, wl_u32 lanes, const wl_u64 &limit, wl_u32 firsts)
{
    wl_u32 kept = 0;
    bool counts = leads(lanes);

    if (counts) {
        wl_u64 before = add_to_tally(memory, WL_TALLY_SEEN, count_bits(lanes));
        if (before < limit)
            kept = (limit - before < 32 ? (wl_u32)(limit - before) : 32) | (before < firsts ? 64 : 0);
    }
    kept = shuffle(lanes, kept, lowest_bit(lanes));
    lanes = ballot(lanes, rank_among(lanes) < (kept & 63));
    return {lanes >> lane() & 1 ? lanes : 0, counts, kept >= 64};
}

/* Applies the filter and the site limit to a log. All the active lanes arrive. */
template <class Text>
WL_DEVICE duty sift(wl_u32 active, wl_site_memory *memory, const Text &text, wl_u32 rows)
{
    wl_u32 site = resolve<true>(memory, text);
    bool wanted = site <= WL_SITE_NUMBER || (!(site & WL_SITE_HIDDEN) && filter_takes_thread());
    wl_u32 lanes = find_group(active, wanted, memory, rows);

    if (wanted && channel().site_limit[0] != ~(wl_u64)0 && site_number(memory) != 0)
        return apply_limit(memory, lanes, channel().site_limit[0], 0);
    return {wanted ? lanes : 0, false, false};
}

/* Whether a log that is written is also counted. */
WL_DEVICE bool logs_are_counted()
{
    const wl_channel &from = channel();

    return (~from.site_limit[0] | from.streams[WL_STREAM_LOGS].overwrites) != 0;
}

/* Counts a group that was dropped, or written where it may be overwritten. All its lanes arrive. Returns a bit for each
 * tally that this lane is to mirror. */
WL_DEVICE wl_u32 count_group(wl_u32 tally, wl_u32 stream, const wl_site_memory *memory, wl_u32 lanes)
{
    join(lanes); /* a record is stored before it is counted as written */
    if (!leads(lanes))
        return 0;
    wl_u32 owed = stream != WL_STREAM_LOGS || channel().site_limit[0] != ~(wl_u64)0 ? 1U << WL_TALLY_SEEN : 0;
    if (tally == WL_TALLY_WRITTEN && !(stream == WL_STREAM_LOGS && view(WL_STREAM_LOGS).overwrites))
        return owed;
    add_to_tally(memory, tally, count_bits(lanes));
    return owed | 1U << tally;
}

/* Puts a group, if this lane has one, and sees to its counts. */
template <class Payload>
WL_DEVICE void carry_out(group us, bool counted, wl_u32 stream, const wl_site_memory *memory, const Payload &payload)
{
    wl_u32 owed = (wl_u32)counted << WL_TALLY_SEEN;

    if (us.lanes) {
        wl_u32 tally = WL_TALLY_DROPPED;
        if (put_group(stream, memory, us, payload)) {
            if (stream == WL_STREAM_LOGS && WL_EXPECT(!logs_are_counted(), 1))
                return;
            tally = WL_TALLY_WRITTEN;
        }
        owed = count_group(tally, stream, memory, us.lanes);
    }
    mirror_tallies(memory, owed);
}

/* For a log whose level is on. One that is Quick has a small record of fixed size, and so needs no sifting in the usual
 * case: a known site, one group, and no filter or limit. */
template <bool Quick = false, class Text, class Payload>
WL_DEVICE void write_log(wl_site_memory *memory, const Text &text, const Payload &payload)
{
    wl_u64 word = Quick ? load_cached(&memory->word) : 0;
    wl_u32 epoch = Quick ? leased_epoch() : 0;
    bool is_narrow = launch_is_narrow();
    wl_u32 active = active_lanes();
    bool usual = Quick && (wl_u32)(word >> 32) >= epoch && (wl_u32)word - 1 < WL_SITE_NUMBER;
    group us = {active, (wl_u32)word, is_narrow};
    bool counted = false;

    if (WL_EXPECT(!all_agree(active, usual ? (wl_u32)word : 0) || !usual, 0)) {
        duty mine = sift(active, memory, text, payload.rows());
        us = {mine.lanes, site_number(memory), is_narrow};
        counted = mine.counted;
    }
    carry_out(us, counted, WL_STREAM_LOGS, memory, payload);
    /* [whole] No lane returns, and perhaps faults, before its group is whole. And the hardware does not bring lanes
     * together again once some have spun, so without this the kernel would go on in pieces. */
    join(active);
}

/* Gives other threads time to record their failures. Ends within DEADLINE_TICKS. */
WL_DEVICE void await_other_failures()
{
    wl_u32 *latest = &state()->failure_tick;
    wl_u32 start = tick();

    store(latest, start);
    for (wl_u32 now = start; now - start < DEADLINE_TICKS && (int)(now - load(latest)) < QUIET_TICKS; now = tick())
        pause();
}

/* Returns whether the kernel must stop now. */
template <class Text, class Payload>
WL_DEVICE bool write_failure(wl_site_memory *memory, const Text &text, const Payload &payload)
{
    seldom();
    bool stops = (text.shape() & WL_SHAPE_FATAL) || channel().checks_stop;

    if (!attached())
        return stops;
    wl_u32 active = active_lanes();
    resolve<false>(memory, text);
    duty mine = apply_limit(memory, find_group(active, true, memory, payload.rows()), channel().site_limit[1],
                            stops ? WL_FIRST_ASSERTS : 1);
    if (text.shape() & WL_SHAPE_FATAL) { /* it counts even if the trap finds it waiting for room */
        mirror_tallies(memory, (wl_u32)mine.counted << WL_TALLY_SEEN);
        mine.counted = false;
    }
    carry_out({mine.lanes, site_number(memory), launch_is_narrow()}, mine.counted,
              mine.first ? WL_STREAM_FIRSTS : WL_STREAM_FAILURES, memory, payload);
    join(active); /* [whole] As in write_log(). */
    fence();      /* the record reaches the host before a trap can stop the kernel */
    if (stops)
        await_other_failures();
    return stops;
}

} // namespace warplog_v2

#endif
