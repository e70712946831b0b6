# What test scripts share. Sourcing it moves into a temporary folder, which takes the rings and logs too.
# shellcheck shell=bash
set -euo pipefail

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
rings=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$work" "$rings"' EXIT
cd "$work"
unset "${!WARPLOG_@}" RANK
export WARPLOG_RING_DIR=$rings source_dir
ulimit -c 0

skip() {
    echo "skipped: $(basename "$0" .sh): $*"
    exit 77
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect_status STATUS COMMAND... runs the command, and leaves all that it printed in the file `out`.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>&1 || status=$?
    if [[ $status != "$wanted" ]]; then
        tail -n 60 out
        fail "status $status, not $wanted, from: $*"
    fi
}

# expect_output PATTERN... finds each extended regular expression in `out`.
expect_output() {
    local pattern
    for pattern; do
        if ! grep -q -E -- "$pattern" out; then
            tail -n 60 out
            fail "no line above matches: $pattern"
        fi
    done
}

expect_equal() {
    [[ $1 == "$2" ]] || fail "got \"$1\", not \"$2\""
}
