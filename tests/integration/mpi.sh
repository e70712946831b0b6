#!/usr/bin/env bash
# Usage: mpi.sh WARPLOG [RANKS_PROGRAM]
# mpirun kills the other ranks too, so the report has to tell which one went first.
# shellcheck source=tests/script.sh
source "$(dirname "$0")/../script.sh"

if [[ $# != 2 ]] || ! mpirun --version 2>&1 | grep -q -E 'Open MPI|OpenRTE'; then
    skip "Open MPI is not installed (Debian: openmpi-bin, libopenmpi-dev)"
fi

WARPLOG_FILE=logs/run.wlog WARPLOG_BUFFER_SIZE=64K expect_status 137 timeout 60 \
    mpirun -n 4 --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo \
    --mca mpi_yield_when_idle 1 "$2"

check_logs() {
    expect_status 1 "$1" report logs
    cat out
    expect_equal "$(grep -o -i -E -m 1 'rank [0-9]+' out | head -n 1 | tr R r)" "rank 2"
    expect_equal "$("$1" report --format jsonl logs | head -n 1 | jq -c '[.rank, .ending]')" '[2,"killed"]'
    "$1" cat --format jsonl logs | jq -s 'map(select(.kind == "log"))' >records.json
    expect_equal "$(jq -c 'group_by(.rank) | map(length)' records.json)" '[6,6,5,6]'
    expect_equal "$(jq 'map(.args[0]) | . == sort' records.json)" true
    expect_equal "$("$1" where --format jsonl logs | head -n 1 | jq -c '[.message, .warps[].rank]')" '["barrier 5",2]'
}

check_logs "$1"
expect_status 0 "$1" recover logs
check_logs "$1"
expect_equal "$(echo logs/*)" "logs/run.0.wlog logs/run.1.wlog logs/run.2.wlog logs/run.3.wlog"
expect_equal "$(ls -A "$WARPLOG_RING_DIR")" ""
