#!/usr/bin/env bash
# Usage: verify.sh passes|fails MACRO...
# Searches every state of gate.pml with the macros defined, and expects no error or one.
set -euo pipefail

expected=$1
shift
if ! command -v spin >/dev/null; then
    echo "skipped: model $*: spin is not installed"
    exit 77
fi

model=$(realpath "$(dirname "$0")/gate.pml")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

spin "${@/#/-D}" -a "$model"
optimise=-O0
[[ $expected == fails ]] || optimise=-O1
gcc "$optimise" -w -DSAFETY -DNOFAIR -DMEMLIM=4096 -o pan pan.c
./pan -n -w22 | tee result

if [[ $expected == passes ]]; then
    grep -q 'errors: 0$' result && ! grep -q -E 'Search not completed|depth too small' result
else
    grep -q 'assertion violated' result && ! grep -q 'invalid array index' result
fi
