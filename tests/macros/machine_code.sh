#!/usr/bin/env bash
# Usage: machine_code.sh NVCC
# With WARPLOG_DISABLE, a kernel's machine code is the same as with the lines deleted.
# shellcheck source=tests/macros/compilers.sh
source "$(dirname "$0")/compilers.sh"
need cuobjdump
need nvdisasm

cat >with.cu <<'END'
#include <warplog/warplog.h>
__global__ void gather(float *out, const float *in, volatile int *index, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    WARPLOG_MARK("at %d", i);
    WARPLOG_INFO("i=%d reads %d", i, index[i]);
    WARPLOG_ASSERT(atomicAdd(out, 1) > 0, "%d", n);
    WARPLOG_ASSERT_INDEX(index[i], n);
    WARPLOG_CHECK_LT(in[i], 1, "%d", index[0]);
    for (int k = 0; k < n; k++) {
        WARPLOG_VALUES(k, threadIdx, index[k]);
        out[i] += in[index[k]];
        WARPLOG_ARRAY(out, index[1]);
    }
    WARPLOG_MARK_CLEAR();
}
END
grep -iv warplog with.cu >without.cu
for source in with without; do
    strict_nvcc "$1" -arch=sm_90 -DWARPLOG_DISABLE -cubin $source.cu
    cuobjdump -sass $source.cubin >$source.sass
done
grep -q FADD with.sass || fail "there is no machine code to compare"
diff with.sass without.sass
