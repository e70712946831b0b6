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

WL_DEVICE void put_cell_at(bool wanted, wl_u32 stream, wl_u32 position, wl_u32 a, wl_u32 b, wl_u32 c, wl_u32 flip = 0)
{
    wl_u32 tag = wl_tag(channel().seed, position, a, b, c) ^ flip;

    store_if(wanted, fresh(view(stream).cells) + (position & view(stream).mask), a, b, c, tag);
}

/* Where one lane's next cell goes. */
struct cursor {
    wl_u32 stream, position, stride;

    WL_DEVICE void put(wl_u32 a, wl_u32 b, wl_u32 c)
    {
        put_cell_at(true, stream, position, a, b, c);
        position += stride;
    }
};

WL_DEVICE bool leads(wl_u32 lanes)
{
    return (lanes & lanes_below()) == 0;
}

WL_DEVICE wl_u32 rank_among(wl_u32 lanes)
{
    return count_bits(lanes & lanes_below());
}

WL_DEVICE wl_u32 pair(wl_u32 low, wl_u32 high)
{
    return low | high << 16;
}

/* Counts the group against its site's limit. All its lanes arrive. Returns those that are kept, or 0 if this
 * one is not, and whether fewer than `firsts` records came before them. */
WL_DEVICE wl_u32 apply_limit(const wl_site_memory *memory, wl_u32 lanes, const wl_u64 &limit, wl_u32 firsts,
                             bool *first)
{
    wl_u32 kept = 0;

    if (leads(lanes)) {
        wl_u64 before = add_to_tally(tally_index(memory, WL_TALLY_SEEN), count_bits(lanes));
        if (before < limit)
            kept = (limit - before < 32 ? (wl_u32)(limit - before) : 32) | (before < firsts ? 64 : 0);
        mirror_tally(memory, WL_TALLY_SEEN);
    }
    kept = shuffle(lanes, kept, lowest_bit(lanes));
    *first = kept >= 64;
    lanes = ballot(lanes, rank_among(lanes) < (kept & 63));
    return lanes >> lane() & 1 ? lanes : 0;
}

/* What a head holds that is slow to fetch, in as few registers as will hold it while the claim is on its way. */
struct head_start {
    wl_u64 time;
    wl_u32 site_thread;
};

struct head_cell {
    wl_u32 a, b, c, flip;
};

WL_DEVICE head_cell cell_of_head(wl_u32 index, head_start start, group_size size)
{
    head_cell cell = {(wl_u32)start.time, (wl_u32)(start.time >> 32), launch(), 0};

    if (index == 0)
        cell = {pair(start.site_thread & WL_SITE_NUMBER, size.rows), size.lanes, start.site_thread >> 21 << 5, WL_TAG_HEAD};
    if (index == 2)
        cell = {block_x(), pair(block_y(), block_z()), grid_size_x(), 0};
    if (index == 3)
        cell = {pair(grid_size_y(), grid_size_z()), block_size_x(), pair(block_size_y(), block_size_z()), 0};
    return cell;
}

WL_DEVICE void put_head_cell(bool wanted, wl_u32 stream, wl_u32 position, wl_u32 index, head_start start, group_size size)
{
    head_cell cell = cell_of_head(index, start, size);

    put_cell_at(wanted, stream, position + index, cell.a, cell.b, cell.c, cell.flip);
}

/* Each store is a packet on the bus, and packets are what limits a burst: so four lanes send the head as one. A smaller
 * group's leader sends it alone, in the order that lets go of the most values soonest. */
WL_DEVICE void put_head(wl_u32 stream, wl_u32 position, head_start start, group_size size)
{
    wl_u32 rank = rank_among(size.lanes);

    if (count_bits(size.lanes) >= WL_HEAD_CELLS) {
        put_head_cell(rank < WL_HEAD_CELLS, stream, position, rank, start, size);
        return;
    }
    put_head_cell(rank == 0, stream, position, 1, start, size);
    put_head_cell(rank == 0, stream, position, 0, start, size);
    put_head_cell(rank == 0, stream, position, 2, start, size);
    put_head_cell(rank == 0, stream, position, 3, start, size);
}

/* All the group's lanes arrive. Returns whether it found room. A Payload has rows() and put(cursor &). */
template <class Payload>
WL_DEVICE bool put_group(wl_u32 stream, const wl_site_memory *memory, wl_u32 lanes, const Payload &payload)
{
    const group_size size = {payload.rows(), lanes};

    for (;;) {
        /* Read before the claim, so that merging the streams by time keeps each thread's order. */
        wl_u64 time = clock_ns();
        wl_u64 word = claim_if(leads(lanes), stream, size);
        head_start start = {time, pair(site_number(memory), linear_thread())};
        wl_u32 position = shuffle(lanes, (wl_u32)(word >> 32), lowest_bit(lanes));
        int room = room_of(shuffle(lanes, (wl_u32)word, lowest_bit(lanes)));

        if (__builtin_expect(room >= (int)size.cells(), 1)) {
            put_head(stream, position, start, size);
            cursor rows = {stream, position + WL_HEAD_CELLS + rank_among(lanes), count_bits(lanes)};
            payload.put(rows);
            return true;
        }
        if (ballot(lanes, leads(lanes) && !await_gate(stream, position, room, size)))
            return false;
    }
}

/* The same, counting what is dropped, or written where it may be overwritten. */
template <class Payload>
WL_DEVICE void write_group(wl_u32 stream, const wl_site_memory *memory, wl_u32 lanes, const Payload &payload)
{
    bool written = put_group(stream, memory, lanes, payload);
    wl_u32 tally = written ? WL_TALLY_WRITTEN : WL_TALLY_DROPPED;

    if (__builtin_expect(written && (stream != WL_STREAM_LOGS || !view(WL_STREAM_LOGS).overwrites), 1))
        return;
    join(lanes); /* a record is stored before it is counted as written */
    if (leads(lanes)) {
        add_to_tally(tally_index(memory, tally), count_bits(lanes));
        mirror_tally(memory, tally);
    }
}

/* Which of the `active` lanes, all of which arrive, are at this site with a record of this size. */
WL_DEVICE wl_u32 find_group(wl_u32 active, const wl_site_memory *memory, wl_u32 rows)
{
    return match(active, (wl_u32)(wl_u64)memory ^ (rows > WL_MAX_SHARED_ROWS ? WL_MAX_SHARED_ROWS + 1 + lane() : rows)
                                                      << 26);
}

/* For a site that is new, filtered or limited. All the active lanes arrive. Returns this lane's group, less those
 * that are not to write, or 0 if this lane is one of those. */
template <class Text>
WL_DEVICE wl_u32 sift(wl_u32 active, wl_site_memory *memory, const Text &text, wl_u32 rows)
{
    wl_u32 site = resolve<true>(memory, text);
    bool wanted = site <= WL_SITE_NUMBER || (!(site & WL_SITE_HIDDEN) && filter_takes_thread());
    wl_u32 lanes = find_group(active, wanted ? memory : nullptr, rows);
    bool first = false;

    if (wanted && channel().site_limit[0] != ~(wl_u64)0 && site_number(memory) != 0)
        return apply_limit(memory, lanes, channel().site_limit[0], 0, &first);
    return wanted ? lanes : 0;
}

/* For a log whose level is on. */
template <class Text, class Payload>
WL_DEVICE void write_log(wl_site_memory *memory, const Text &text, const Payload &payload)
{
    wl_u64 word = load_cached(&memory->word);
    bool unusual = is_stale<true>(word) || (wl_u32)word > WL_SITE_NUMBER;
    wl_u32 active = active_lanes();
    wl_u32 lanes = find_group(active, memory, payload.rows());

    if (__builtin_expect(ballot(active, unusual) != 0, 0))
        lanes = sift(active, memory, text, payload.rows());
    if (lanes)
        write_group(WL_STREAM_LOGS, memory, lanes, payload);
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
    bool stops = (text.shape() & WL_SHAPE_FATAL) || channel().checks_stop;

    if (attached()) {
        wl_u32 active = active_lanes();
        resolve<false>(memory, text);
        bool first = false;
        wl_u32 lanes = apply_limit(memory, find_group(active, memory, payload.rows()), channel().site_limit[1],
                                   stops ? FIRST_ASSERTS : 1, &first);
        if (lanes)
            write_group(first ? WL_STREAM_FIRSTS : WL_STREAM_FAILURES, memory, lanes, payload);
        join(active); /* [whole] */
        fence();
        if (stops)
            await_other_failures();
    }
    return stops;
}

/* The lowest of the lanes marks for its warp, if that is wanted and the module is bound. Site 0 clears the mark. */
WL_DEVICE void put_mark(bool wanted, wl_u32 active, wl_u32 site, const wl_u32 (&values)[WL_CELL_WORDS])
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
        fresh(channel().marks) + (multiprocessor() * WL_WARPS_PER_SM + warp_slot()) % WL_MARK_SLOTS * WL_MARK_CELLS;

    wanted = wanted && attached() && leads(active);
    store_if(wanted, cells, mark.time_low, mark.time_sizes, mark.site_thread, tag);
    store_if(wanted, cells + 1, mark.launch, mark.block_x, mark.block_yz, tag);
    store_if(wanted, cells + 2, values[0], values[1], values[2], tag);
}

/* Asks whether the site is new only afterwards, so that the usual case has no branch to wait at. Goes round twice at most. */
template <class Text>
WL_DEVICE void write_mark(wl_site_memory *memory, const Text &text, const wl_u32 (&values)[WL_CELL_WORDS])
{
    wl_u32 active = active_lanes();

    for (;;) {
        wl_u64 word = load_cached(&memory->word);
        put_mark(!is_stale<false>(word), active, (wl_u32)word, values);
        if (__builtin_expect(ballot(active, is_stale<false>(word)) == 0, 1))
            return;
        renew<false>(memory, text);
        join(active);
    }
}

} // namespace warplog_v1

#endif
