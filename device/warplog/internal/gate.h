/* The gate admits a group and places it with one atomic, so a writer that gives up leaves no hole.
 *
 * Its word holds a position and the room left, and one addition moves both. The first writer refused
 * sees room of zero or more, so it knows the true position: it owns the gate, asks the host how much
 * is free, and reopens it. The others see less than zero, own nothing, and wait by loading. Each adds
 * once while the gate is closed, which keeps the room from wrapping. */
#ifndef WARPLOG_INTERNAL_GATE_H
#define WARPLOG_INTERNAL_GATE_H

#include <warplog/internal/primitives.h>

namespace warplog_v1
{

WL_DEVICE wl_u32 tick()
{
    return (wl_u32)(clock_ns() >> WL_TICK_SHIFT);
}

WL_DEVICE int room_of(wl_u64 gate_word)
{
    return (int)((wl_u32)gate_word - WL_GATE_BIAS);
}

/* Tells the host where the gate closed, extended to 64 bits. */
WL_DEVICE void publish_position(const wl_stream_view &stream, wl_gate *gate, wl_u32 position)
{
    wl_u64 whole = load(&gate->closed_at);
    whole += position - (wl_u32)whole;
    store(&gate->closed_at, whole);
    store(&stream.control->closed_at, whole);
}

/* The owner's wait. Ends when `cells` are free, or when the grant has stood still for the host's
 * patience. The gate remembers since when, so later owners do not wait again. Returns the room. */
WL_DEVICE wl_u32 await_room(const wl_stream_view &stream, wl_gate *gate, wl_u32 position, wl_u32 cells)
{
    for (;;) {
        publish_position(stream, gate, position);
        if (stream.overwrites)
            return stream.mask + 1;

        /* [reuse] Pairs with wl_ring_release(): cells are in the log before they are granted again. */
        wl_u64 grant = load(&stream.control->grant);
        wl_u32 room = (wl_u32)grant - position;
        if (room > stream.mask + 1) /* a faulty kernel wrote on the grant; the host will mend it */
            room = 0;
        if (room >= cells)
            return room;

        wl_u64 stall = load(&gate->stall);
        if ((wl_u32)stall != (wl_u32)grant) {
            stall = (wl_u64)tick() << 32 | (wl_u32)grant;
            store(&gate->stall, stall);
        }
        if (tick() - (wl_u32)(stall >> 32) >= (wl_u32)(grant >> 32))
            return room;
        pause();
    }
}

/* The owner takes its own cells, if there are enough, as it reopens. */
WL_DEVICE bool reopen(const wl_stream_view &stream, wl_gate *gate, wl_u32 position, wl_u32 cells)
{
    wl_u32 room = await_room(stream, gate, position, cells);
    bool admitted = room >= cells;

    if (admitted) {
        position += cells;
        room -= cells;
    } else {
        increment(&gate->refusals);
    }
    store(&gate->word, (wl_u64)position << 32 | (room + WL_GATE_BIAS));
    return admitted;
}

/* Ends when the gate opens, or with false when an owner finds the ring really full. */
WL_DEVICE bool await_owner(wl_gate *gate)
{
    wl_u32 refusals = load(&gate->refusals);

    while (room_of(load(&gate->word)) < 0) {
        pause();
        if (load(&gate->refusals) != refusals)
            return false;
    }
    return true;
}

/* One lane calls this for its group. On true the cells from *position are its to fill, every one. */
WL_DEVICE bool claim(wl_u32 stream, wl_u32 cells, wl_u32 *position)
{
    wl_gate *gate = &channel().state->gates[stream];

    for (;;) {
        wl_u64 before = fetch_add(&gate->word, ((wl_u64)cells << 32) - cells);
        *position = (wl_u32)(before >> 32);
        if (__builtin_expect(room_of(before) >= (int)cells, 1))
            return true;
        if (room_of(before) >= 0)
            return reopen(channel().streams[stream], gate, *position, cells);
        if (!await_owner(gate))
            return false;
    }
}

} // namespace warplog_v1

#endif
