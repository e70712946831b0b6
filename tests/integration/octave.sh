#!/usr/bin/env bash
# Usage: octave.sh WARPLOG MEX_FOLDER
# shellcheck source=tests/script.sh
source "$(dirname "$0")/../script.sh"

[[ -e $2/gather_mex.mex ]] || skip "Octave's mkoctfile is not installed (Debian: octave-dev)"

WARPLOG_FILE=octave.wlog expect_status 0 \
    octave-cli --norc --no-history --quiet --path "$2" "$source_dir/tests/integration/clear_and_reload.m"
expect_output '^all rounds passed$'
expect_status 1 "$1" report --format jsonl octave.wlog
expect_output '"ending": ?"clean"' '"count": ?50[,}]'
