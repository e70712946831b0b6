/* Built for AVX2 on x86-64, where wl_hash() chooses it at run time. */
#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t wl_hash_avx2(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}
