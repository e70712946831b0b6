#!/usr/bin/env bash
# Usage: libraries.sh NVCC
# Forced into a file, compat.h gets on with the headers that follow it, and with what host code does.
# shellcheck source=tests/macros/compilers.sh
source "$(dirname "$0")/compilers.sh"
nvcc=$1

cat >libraries.cu <<'END'
#include <cub/block/block_reduce.cuh>
#include <cuda/std/array>
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
#include <cassert>
#include <cstdio>
#include <string>

struct show {
    __host__ __device__ void operator()(int i) const { assert(i); std::printf("%d\n", i); }
};
void on_device(thrust::device_vector<int> &all) { thrust::for_each(all.begin(), all.end(), show()); }

struct name {
    std::string text;
    operator const char *() const { return text.c_str(); }
};
__attribute__((format(printf, 1, 2))) void report(const char *format, ...);
int (*const print)(const char *, ...) = printf;
int on_host(const name &format) { using std::printf; return printf(format, 1.0L, L"wide", print, (__int128)1); }
END
strict_nvcc "$nvcc" -arch=sm_90 -include warplog/compat.h -ptx libraries.cu
for routed in route_printf route_assert; do
    grep -q "$routed" libraries.ptx || fail "the kernel does not call $routed"
done

cat >small.cu <<'END'
#include <cassert>
__global__ void kernel(int i) { assert(i); printf("%q %s", i); }
#ifdef AGAIN
#undef NDEBUG
#include <cassert>
__global__ void again(int i) { assert(i); }
#endif
END
calls_with() {
    expect_status 0 "$nvcc" "${headers[@]}" -arch=sm_90 -include warplog/compat.h -G -ptx small.cu "$@"
    grep -oE 'route_(printf|assert)' small.ptx | sort -u | xargs
}
expect_equal "$(calls_with -DNDEBUG)" "route_printf"
expect_equal "$(calls_with -DNDEBUG -DAGAIN)" "route_assert route_printf"
expect_equal "$(calls_with -DWARPLOG_DISABLE || true)" ""

echo 'int main() { assert(getchar()); printf("%s", 1); }' >host.cu
expect_status 0 "$nvcc" "${headers[@]}" -arch=sm_90 -include warplog/compat.h -Xcompiler -Wall -c host.cu
expect_output 'warning: .*-Wformat'
nm -u host.o >out
expect_output ' (__)?printf(_chk)?$' ' __assert_fail$'
