#!/usr/bin/env bash
# Usage: make_ptx.sh [FOLDER]
# Compiles the writer's two users that are kept in the repository as PTX, so that a build needs no nvcc: capture's
# stand_ins.cu, and the kernel of `warplog doctor`. Run this after a change to the writer: the test capture_stand_ins
# says when. With a FOLDER, the results go there.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
probe=$here/../command/probe

# Usage: compile FOLDER FILE [OPTION...]. Writes a heading, and the PTX without its own heading or comments, and
# without a hint that is unknown before CUDA 13.
compile() {
    local ptx
    ptx=$(cd "$1" && "${CUDACXX:-nvcc}" -ptx -arch=compute_75 -Werror=all-warnings -I"$here/../../include" \
        -I"$here/../../device" "${@:2}" -o /dev/stdout)
    echo "// Made by make_ptx.sh from $2, with nvcc $(grep -o -m1 'V[0-9.]*$' <<<"$ptx"). Do not edit."
    sed -E -e '1,/^\.address_size/d' -e '/^\s*(\/\/.*)?$/d' -e '/^\s*\.pragma "frequency/d' <<<"$ptx"
}

compile "$here" stand_ins.cu -rdc=true |
    sed -E -e 's/wl_built_in_//g' -e 's/^\.(visible|weak) //' -e 's/[$]str/warplog_string/g' \
        >"${1:-$here/warplog_capture}/stand_ins.ptx"

# A driver refuses PTX of a later version than its own, so this claims one that every driver for CUDA 12 knows.
compile "$probe" probe_kernel.cu | sed '1a .version 8.0\n.target sm_75\n.address_size 64' >"${1:-$probe}/probe_kernel.ptx"
