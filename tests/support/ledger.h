/* Records that check themselves, and an account of those in a log. */
#ifndef WL_TESTS_LEDGER_H
#define WL_TESTS_LEDGER_H

#include <stdint.h>

/* The format and arguments of thread `who`'s record number n: WARPLOG_INFO(ENTRY_FORMAT, ENTRY(who, n)). A format may
 * go on with one %s, of entry_text(). */
#define ENTRY_FORMAT "who=%u n=%u proof=%u"
#define ENTRY(who, n) (who), (n), entry_proof(who, n)

enum { LEDGER_THREADS = 4096, ENTRY_TEXT_BYTES = 1024 };

static inline uint32_t entry_proof(uint32_t who, uint32_t n)
{
    return (who * 0x9e3779b1U ^ n) * 0x85ebca77U + 1;
}

static inline const char *entry_text(uint32_t who, uint32_t n, uint32_t size, char *text)
{
    for (uint32_t i = 0; i < size; i++)
        text[i] = (char)('a' + (who + n + i) % 26);
    text[size] = '\0';
    return text;
}

#ifndef __cplusplus
#include "log/decoder.h"

struct ledger {
    uint64_t entries, others; /* records that check themselves, and that do not */
    uint64_t failures, marks;
    uint64_t gaps;              /* numbers missing before some thread's last */
    uint64_t dropped, failed;   /* the log's totals */
    uint64_t lost[WL_COUNTERS]; /* from its loss records */
    enum wl_ending ending;
    int fault, status;
    uint32_t devices; /* bit n: device n has entries */
    uint32_t count[LEDGER_THREADS], next[LEDGER_THREADS];
};

/* Reads a log with its rings. Fails the test at a false entry, and at one that is repeated or out of its thread's
 * order. The result lasts until the next call. */
const struct ledger *ledger_read(const char *path);
#endif

#endif
