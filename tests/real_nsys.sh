#!/bin/sh
# Runs the tests that need NVIDIA's nsys: real_nsys.sh BUILD_FOLDER
# It is $NSYSCOPE_REAL_NSYS, or else the one in conda-forge's nsight-compute, which micromamba installs.
set -eu

build=$(realpath "$1")
nsys=${NSYSCOPE_REAL_NSYS:-}
if [ -z "$nsys" ]; then
    if ! command -v micromamba >/dev/null || [ "$(uname -m)" != x86_64 ]; then
        echo "skipped, as there is neither NSYSCOPE_REAL_NSYS nor micromamba on x86-64: the real nsys"
        exit 0
    fi
    [ -d "$build/nsight" ] ||
        micromamba create -q -y -p "$build/nsight" -c conda-forge --no-deps nsight-compute=2026.1.0
    nsys=$(echo "$build"/nsight/nsight-compute-*/host/target-linux-x64/nsys)
fi

# A capture records the environment of every process that it can see, so it is shown none.
apart="unshare -pf --mount-proc"
$apart true 2>/dev/null || apart="unshare -rpf --mount-proc"
if ! $apart true 2>/dev/null; then
    echo "skipped, as unshare cannot hide the other processes here: the real nsys"
    exit 0
fi
# shellcheck disable=SC2086 # a command and its flags
exec env -i PATH=/usr/bin:/bin NSYSCOPE_REAL_NSYS="$nsys" NSYSCOPE_PROGRAM="$build/asan/nsyscope" \
    $apart "$build/asan/run-tests" the_real_nsys
