#!/bin/bash
# The README's two commands by way of conda-forge, as a user without root and with an empty home.
set -eu

if ! manager=$(command -v micromamba); then
    echo "skipped, as there is no micromamba: the build from conda-forge"
    exit 0
fi
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir "$home/nsyscope" "$home/bin"
tar -c --exclude=node_modules Makefile README.md include keymaps man src tests | tar -x -C "$home/nsyscope"
cp "$manager" "$home/bin"
# The system's own tools must play no part.
for tool in cc gcc as ld pkg-config protoc; do
    printf '#!/bin/sh\necho "this %s must not be used" >&2; exit 1\n' $tool >"$home/bin/$tool"
    chmod +x "$home/bin/$tool"
done

as_user=()
if [ "$(id -u)" -eq 0 ]; then
    chown -R nobody "$home"
    as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
run() {
    "${as_user[@]}" env -u MAKEFLAGS -u MAKELEVEL -u TOOLCHAIN_RECORD -u NSYSCOPE_CORPUS -u XDG_DATA_HOME \
        -u XDG_CACHE_HOME -u MAMBA_ROOT_PREFIX HOME="$home" PATH="$home/bin:/usr/bin:/bin" LANG=C.UTF-8 "$@"
}
fail() {
    grep -v ^skipped "$home/log" | tail -n 40 >&2
    echo "conda.sh: $1" >&2
    exit 1
}
cd "$home/nsyscope"

echo "a build without the libraries says how to get them"
! run make >"$home/log" 2>&1 || fail "it built with no compiler"
grep -q "micromamba or conda" "$home/log" || fail "it does not offer conda-forge"

echo "make deps demo"
run env CFLAGS=-xHost LDFLAGS=-lno-such make deps demo >"$home/log" 2>&1 || fail "make deps demo failed"
grep -q "Simulated GPU" "$home/log" || fail "the demo did not open"

echo "the installed program runs on glibc 2.28, without the checkout"
run make install PREFIX="$home/.local" >"$home/log" 2>&1 || fail "make install failed"
toolchain=$home/.local/share/nsyscope-toolchain
glibc=$(echo "$toolchain"/*-conda-linux-gnu/sysroot/lib64)
[ -e "$glibc/libc-2.28.so" ] || fail "the sysroot's glibc is not 2.28"
on_old_glibc() { (cd "$home" && run "$glibc"/ld-2.28.so --library-path "$glibc" .local/bin/nsyscope "$@"); }
for file in run.sqlite trace.json.gz; do
    { on_old_glibc demo -o $file && on_old_glibc diagnose $file; } >"$home/log" 2>&1 || fail "$file does not open"
    grep -q "waits for" "$home/log" || fail "$file has no findings"
done

echo "make deps test"
run make deps test >"$home/log" 2>&1 || fail "make deps test failed"
tail -n 1 "$home/log"

# conda-forge lacks the oldest jansson and protobuf-c that will do.
if [ "$(uname -m)" = x86_64 ]; then
    echo "the source compiles against the headers of RHEL 8's time"
    run micromamba create -q -y -p "$home/old" -c conda-forge --no-deps sqlite=3.26 pcre2=10.31 ncurses=6.1 \
        xxhash=0.8.0 zstd=1.4.0 elfutils=0.176 libevent=2.1.8 zlib=1.2.11 libunistring=0.9.9 >"$home/log" 2>&1 ||
        fail "the old libraries cannot be installed"
    find src -name '*.c' -print0 | run xargs -0 -n 40 -P "$(nproc)" "$toolchain"/bin/*-conda-linux-gnu-gcc -fsyntax-only \
        -std=c11 -D_GNU_SOURCE -Iinclude -Ibuild/proto -I"$home/old/include" -I"$home/old/include/ncursesw" \
        -isystem "$toolchain/include" >"$home/log" 2>&1 || fail "it does not compile against them"
fi
echo "conda: all holds"
