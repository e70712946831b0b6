# What the scripts here share.
# shellcheck shell=bash
# shellcheck source=tests/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../script.sh"

export here=$source_dir/tests/macros
headers=(-I"$source_dir/include" -I"$source_dir/device")

# quiet COMMAND... must succeed, and say nothing.
quiet() {
    expect_status 0 "$@"
    [[ ! -s out ]] || { head -n 40 out; fail "it was not quiet: $*"; }
}

need() {
    command -v "$1" >/dev/null || skip "there is no ${2:-$1}"
}

# strict_nvcc NVCC ARGUMENT...
strict_nvcc() {
    quiet "$1" "${headers[@]}" -Werror all-warnings -Xcompiler -Wall,-Wextra,-Wconversion,-Wshadow "${@:2}"
}
