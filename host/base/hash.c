#include "base/hash.h"

/* Inlined, so that the library needs only libc at run time. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t wl_hash(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}
