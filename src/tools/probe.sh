#!/bin/sh
# Prints what stands in the way of building, a line each, and then fails: probe.sh [test]
# It takes CC, CPPFLAGS, LDFLAGS, LIBS, PKG_CONFIG and PROTOC from make, and tries each tool for real.
set -eu

packages() { sh "${0%/*}/packages.sh" "$@"; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0
lacks() {
    echo "  $1"
    status=1
}

# builds FLAGS HEADER...: whether a program with those headers compiles and links.
builds() {
    flags=$1
    shift
    { printf '#include <%s>\n' "$@"; echo 'int main(void) { return 0; }'; } >"$scratch/probe.c"
    # shellcheck disable=SC2086 # lists of words
    $CC -DPCRE2_CODE_UNIT_WIDTH=8 $CPPFLAGS -o "$scratch/probe" "$scratch/probe.c" \
        $LDFLAGS $flags >"$scratch/log" 2>&1
}
complaint() { grep -m 1 -e error -e cannot "$scratch/log" || head -n 1 "$scratch/log"; }

cat >"$scratch/glibc.h" <<'END'
#include <features.h>
#if __GLIBC__ == 2 && __GLIBC_MINOR__ < 28
#error glibc is older than 2.28
#endif
END
if ! $CC --version >/dev/null 2>&1; then
    lacks "a C compiler ($CC)"
elif ! builds "" "$scratch/glibc.h"; then
    lacks "a C11 compiler that takes your flags, with glibc 2.28 or later: $(complaint)"
fi

if $PKG_CONFIG --version >/dev/null 2>&1; then
    for row in $(packages versioned link "$@"); do
        if ! found=$($PKG_CONFIG --modversion "${row%=*}" 2>/dev/null); then
            lacks "${row%=*} ${row#*=} or later, with its headers"
        elif [ -n "$found" ] && ! $PKG_CONFIG --atleast-version "${row#*=}" "${row%=*}"; then
            lacks "${row%=*} ${row#*=} or later; this is $found"
        fi
    done
else
    lacks "pkg-config"
fi

# xxHash 0.8.0 and some before it tell pkg-config no version.
cat >"$scratch/hash.h" <<'END'
#include <xxhash.h>
#if XXH_VERSION_NUMBER < 800
#error xxHash is older than 0.8
#endif
END
if [ $status -eq 0 ] && ! builds "$LIBS" \
    curses.h sqlite3.h jansson.h pcre2.h "$scratch/hash.h" zstd.h elfutils/libdw.h event2/http.h zlib.h \
    yajl/yajl_parse.h protobuf-c/protobuf-c.h unistr.h; then
    lacks "libraries that compile and link: $(complaint)"
fi

echo 'syntax = "proto2"; message Probe {}' >"$scratch/probe.proto"
$PROTOC -I "$scratch" --c_out="$scratch" probe.proto >/dev/null 2>&1 || lacks "protoc, with protobuf-c's plug-in"
tic -0 -Q2 -q -I "${0%/*}/../tui/fallback.ti" 2>/dev/null | grep -q b64: || lacks "tic, of ncurses 6.1 or later"

if [ $# -gt 0 ]; then
    for program in curl mpirun; do
        command -v $program >/dev/null || lacks "$program, for the tests"
    done
    [ $status -ne 0 ] || builds "$SANITIZERS" stddef.h || lacks "the sanitizers, for the tests: $(complaint)"
fi
exit $status
