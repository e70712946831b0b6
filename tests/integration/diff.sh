#!/usr/bin/env bash
# Usage: diff.sh WARPLOG HORNER fused|gpu
# The example's fused run, on the CPU or the GPU, differs from its plain CPU run in rounding alone.
# shellcheck source=tests/script.sh
source "$(dirname "$0")/../script.sh"

WARPLOG_FILE=first.wlog expect_status 0 "$2" "$3"
WARPLOG_FILE=cpu.wlog expect_status 0 "$2" cpu
WARPLOG_FILE=fused.wlog expect_status 0 "$2" fused
expect_equal "$("$1" cat --format message first.wlog | grep -c '^term=')" 2048

expect_status 1 "$1" diff first.wlog cpu.wlog
expect_output 'horner\.cu' sum
head -n 12 out
expect_status 0 "$1" diff --rtol 1e-5 first.wlog cpu.wlog
expect_status 0 "$1" diff first.wlog fused.wlog
