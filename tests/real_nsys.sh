#!/bin/sh
# Runs the tests that need NVIDIA's nsys: real_nsys.sh BUILD_FOLDER
# They are $NSYSCOPE_REAL_NSYS and one of 2023 in $NSYSCOPE_OLD_NSYS; or else those in conda-forge's
# nsight-compute, which micromamba installs.
set -eu

build=$(realpath "$1")
nsys=${NSYSCOPE_REAL_NSYS:-}
old_nsys=${NSYSCOPE_OLD_NSYS:-}

install_nsys() {
    [ -d "$build/nsight-$1" ] ||
        micromamba create -q -y -p "$build/nsight-$1" -c conda-forge --no-deps "nsight-compute=$1" >&2
    echo "$build/nsight-$1"/nsight-compute-*/host/target-linux-x64/nsys
}

if [ -z "$nsys" ]; then
    if ! command -v micromamba >/dev/null || [ "$(uname -m)" != x86_64 ]; then
        echo "skipped, as there is neither NSYSCOPE_REAL_NSYS nor micromamba on x86-64: the real nsys"
        exit 0
    fi
    nsys=$(install_nsys 2026.1.0)
    old_nsys=$(install_nsys 2023.1.1)
fi

# A capture records the environment of every process that it can see, so it is shown none.
apart="unshare -pf --mount-proc"
$apart true 2>/dev/null || apart="unshare -rpf --mount-proc"
if ! $apart true 2>/dev/null; then
    echo "skipped, as unshare cannot hide the other processes here: the real nsys"
    exit 0
fi
# shellcheck disable=SC2086 # a command and its flags
exec env -i PATH=/usr/bin:/bin NSYSCOPE_REAL_NSYS="$nsys" ${old_nsys:+NSYSCOPE_OLD_NSYS="$old_nsys"} \
    NSYSCOPE_PROGRAM="$build/asan/nsyscope" $apart "$build/asan/run-tests" the_real_nsys
