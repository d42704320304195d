#!/bin/sh
# Runs one target for a while: run.sh BUILD TARGET SECONDS [INPUT...]
# Inputs that reach new code stay in BUILD/fuzz/corpus, and those that fail in BUILD/fuzz/found.
# With 0 seconds it tries no new input. With an INPUT it runs only that, and shows what the program printed.
set -eu
source=$PWD
build=$(realpath "$1")
target=$2
seconds=$3
shift 3
for input; do
    set -- "$@" "$(realpath "$input")"
    shift
done

# In memory, if it can be: the program syncs what it writes.
folder=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$folder"' EXIT
corpus=$build/fuzz/corpus/$target
log=$build/fuzz/$target.log
mkdir -p "$corpus" "$build/fuzz/found"
cd "$folder"

alone() {
    env -i PATH="$build:$PATH" HOME="$folder" LANG=C.UTF-8 NSYSCOPE_FUZZ="$target" \
        NSYSCOPE_NSYS=/nonexistent UBSAN_OPTIONS="print_stacktrace=1:halt_on_error=1:${UBSAN_OPTIONS:-}" "$@"
}

alone sh "$source/tests/fuzz/seeds.sh" "$target" "$source" >seeds.log 2>&1 || { cat seeds.log; exit 1; }
if [ $# -gt 0 ]; then
    alone "$build/fuzz/run-fuzz" -timeout=20 "$@"
    exit
fi
longest=16384
[ "$target" != export ] || longest=49
until=-max_total_time=$seconds
[ "$seconds" -gt 0 ] || until=-runs=0
if alone "$build/fuzz/run-fuzz" "$until" -timeout=20 -max_len=$longest -close_fd_mask=3 -print_funcs=0 -entropic=0 \
    -artifact_prefix="$build/fuzz/found/$target-" "$corpus" seeds >"$log" 2>&1; then
    echo "$target: $(tail -n 1 "$log")"
else
    grep -v '^#[0-9]\|^INFO\|fuzzer::\|libc' "$log"
    exit 1
fi
