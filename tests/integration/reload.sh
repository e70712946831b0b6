#!/usr/bin/env bash
# Usage: reload.sh WARPLOG RELOAD MODULE
# shellcheck source=tests/script.sh
source "$(dirname "$0")/../script.sh"

WARPLOG_FILE=reload.wlog expect_status 0 "$2" "$3" 50
expect_status 0 "$1" cat --format message reload.wlog
expect_equal "$(grep -c '^i=' out)" $((2 * (5 + 2 * 50)))
