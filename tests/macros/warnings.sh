#!/usr/bin/env bash
# Usage: warnings.sh C_COMPILER CXX_COMPILER
# The macros draw no warning in any standard, compiled in or out. compat.h leaves host code as it was.
# shellcheck source=tests/macros/compilers.sh
source "$(dirname "$0")/compilers.sh"
need "$1"
need "$2"

strict=("${headers[@]}" -Wall -Wextra -pedantic -Wconversion -Wshadow -Wundef -o /dev/null)

c_strict=("$1" "${strict[@]}" -std=c11 -c)
quiet "${c_strict[@]}" -O2 "$here/messages.c"
quiet "$2" "${strict[@]}" -std=c++14 -O2 -c "$here/messages.cpp"
for standard in 17 20; do
    quiet "$2" "${strict[@]}" -std=c++$standard -fsyntax-only "$here/messages.cpp"
done
for switch in -DWARPLOG_DISABLE -DWARPLOG_MIN_LEVEL=WARPLOG_LEVEL_OFF; do
    quiet "${c_strict[@]}" $switch "$here/messages.c"
    quiet "$2" "${strict[@]}" -std=c++14 -fsyntax-only $switch "$here/messages.cpp"
done

cat >host.c <<'END'
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <string.h>
int main(void) { return printf("%d", strchrnul("", 'x')); }
END
for compiler in "$1 -xc -std=c11" "$2 -xc++ -std=c++11" "$2 -xc++ -std=c++17"; do
    # shellcheck disable=SC2086
    expect_status 0 $compiler "${strict[@]}" -include warplog/compat.h -c host.c
    expect_equal "$(grep -c 'warning: ' out) $(grep -c 'warning: .*-Wformat' out)" "1 1"
done
