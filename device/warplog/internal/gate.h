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

WL_DEVICE wl_gate *gate(wl_u32 stream)
{
    return &channel().state->gates[stream];
}

WL_DEVICE const wl_stream_view &view(wl_u32 stream)
{
    return channel().streams[stream];
}

WL_DEVICE wl_u32 tick()
{
    return (wl_u32)(clock_ns() >> WL_TICK_SHIFT);
}

WL_DEVICE int room_of(wl_u64 gate_word)
{
    return (int)((wl_u32)gate_word - WL_GATE_BIAS);
}

/* Tells the host where the gate closed, extended to 64 bits. */
WL_DEVICE void publish_position(wl_u32 stream, wl_u32 position)
{
    wl_u64 whole = load(&gate(stream)->closed_at);
    whole += position - (wl_u32)whole;
    store(&gate(stream)->closed_at, whole);
    store(&view(stream).control->closed_at, whole);
}

/* The owner's wait. Ends when `cells` are free, or when the grant has stood still for the host's
 * patience. The gate remembers since when, so later owners do not wait again. Returns the room. */
WL_DEVICE wl_u32 await_room(wl_u32 stream, wl_u32 position, wl_u32 cells)
{
    for (;;) {
        publish_position(stream, position);
        if (view(stream).overwrites)
            return view(stream).mask + 1;

        /* [reuse] Pairs with wl_ring_release(): cells are in the log before they are granted again. */
        wl_u64 grant = load(&view(stream).control->grant);
        wl_u32 room = (wl_u32)grant - position;
        if (room > view(stream).mask + 1) /* a faulty kernel wrote on the grant; the host will mend it */
            room = 0;
        if (room >= cells)
            return room;

        if (load(&gate(stream)->stalled_grant) != (wl_u32)grant) {
            store(&gate(stream)->stalled_grant, (wl_u32)grant);
            store(&gate(stream)->stalled_tick, tick());
        }
        wl_u32 since = load(&gate(stream)->stalled_tick);
        if (tick() - since >= (wl_u32)(grant >> 32))
            return room;
        pause();
    }
}

/* Opens the gate with the true room. Returns whether that is enough. */
WL_DEVICE bool reopen(wl_u32 stream, wl_u32 position, wl_u32 cells)
{
    wl_u32 room = await_room(stream, position, cells);

    if (room < cells)
        store(&gate(stream)->refusals, load(&gate(stream)->refusals) + 1);
    store(&gate(stream)->word, (wl_u64)position << 32 | (room + WL_GATE_BIAS));
    return room >= cells;
}

/* Ends when the gate opens, or with false when an owner finds the ring really full. */
WL_DEVICE bool await_owner(wl_u32 stream)
{
    wl_u32 refusals = load(&gate(stream)->refusals);

    while (room_of(load(&gate(stream)->word)) < 0) {
        pause();
        if (load(&gate(stream)->refusals) != refusals)
            return false;
    }
    return true;
}

struct ticket {
    bool admitted;
    wl_u32 position;
    wl_u64 time; /* read just before the claim, so that merging streams by time keeps each thread's order */
};

/* One lane calls this for its group. If it is admitted, the cells are its to fill, every one. */
WL_DEVICE ticket claim(wl_u32 stream, wl_u32 cells)
{
    for (;;) {
        wl_u64 time = clock_ns();
        wl_u64 before = fetch_add(&gate(stream)->word, (wl_u64)(cells - 1) << 32 | (0 - cells));
        wl_u32 position = (wl_u32)(before >> 32);
        if (__builtin_expect(room_of(before) >= (int)cells, 1))
            return {true, position, time};
        if (!(room_of(before) >= 0 ? reopen(stream, position, cells) : await_owner(stream)))
            return {};
    }
}

} // namespace warplog_v1

#endif
