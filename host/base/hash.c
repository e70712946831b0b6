#include "base/hash.h"

/* Inlined, so that the library needs only libc at run time. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t wl_hash(const void *bytes, size_t size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return wl_hash_avx2(bytes, size);
#endif
    return XXH3_64bits(bytes, size);
}
