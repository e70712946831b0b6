/* Names, counts and times, the same in every locale. */
#ifndef WL_TEXT_WORDS_H
#define WL_TEXT_WORDS_H

#include "log/record.h"

/* As in JSON: "log", "info", "ring_full". "unknown" for a number out of range. */
const char *wl_kind_name(enum wl_kind kind);
const char *wl_level_name(int level);
const char *wl_cause_name(enum wl_counter cause);

/* What follows the last slash. */
const char *wl_base_name(const char *path);

void wl_add_unsigned(struct wl_buffer *out, uint64_t value);
void wl_add_signed(struct wl_buffer *out, int64_t value);

/* 1,033,600 */
void wl_add_count(struct wl_buffer *out, uint64_t count);

/* 2026-01-31T23:59:59.123456789Z, with 1 to 9 decimals. */
void wl_add_time(struct wl_buffer *out, int64_t time_ns, int decimals);

#endif
