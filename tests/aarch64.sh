#!/bin/sh
# Cross-builds BUILD/aarch64/nsyscope-static, and runs the unit tests under qemu: aarch64.sh BUILD [TEXT...]
# The distribution's arm64 libraries are unpacked there, and not installed.
set -eu

mkdir -p "$1/aarch64"
build=$(realpath "$1/aarch64")
root=$build/root
shift
[ $# -gt 0 ] || set -- tests/base/ tests/trace/ tests/result/ tests/nsys/ tests/cache/ tests/steps/ \
    tests/analysis/ tests/view/ tests/session/format gate_test ncu_test digest_test timeline_test

arm_apt() {
    apt-get -qq -o "Dir::State=$build/apt" -o "Dir::State::status=$build/apt/status" -o "Dir::Cache=$build/apt" \
        -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" "$@"
}

if [ ! -d "$root" ]; then
    mkdir -p "$build/apt/lists/partial"
    : >"$build/apt/status"
    arm_apt update
    wanted="$(sh src/tools/packages.sh debian link static | sed 's/libc6-dev//') check libsubunit-dev libvterm-dev"
    # shellcheck disable=SC2086 # a list of words
    (cd "$build/apt" && arm_apt download $wanted)
    for package in "$build"/apt/*.deb; do dpkg -x "$package" "$root.new"; done
    mv "$root.new" "$root"
fi

export PKG_CONFIG_SYSROOT_DIR="$root" PKG_CONFIG_LIBDIR="$root/usr/lib/aarch64-linux-gnu/pkgconfig"
"${MAKE:-make}" BUILD="$build" CC=aarch64-linux-gnu-gcc LDFLAGS="-static -L$root/usr/lib/aarch64-linux-gnu" \
    CFLAGS="-O2 -isystem $root/usr/include -isystem $root/usr/include/aarch64-linux-gnu" static "$build/run-tests"

printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$(command -v qemu-aarch64)" "$build/nsyscope-static" >"$build/emulated"
chmod +x "$build/emulated"
for only; do
    echo "$only"
    NSYSCOPE_PROGRAM=$build/emulated NSYSCOPE_SOURCE=$PWD qemu-aarch64 "$build/run-tests" "$only"
done
