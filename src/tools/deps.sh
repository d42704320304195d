#!/bin/sh
# Installs the packages that building, testing and linting need: deps.sh [MORE_DEBIAN_PACKAGES...]
set -eu

debian="build-essential pkg-config libncurses-dev ncurses-bin libsqlite3-dev libunistring-dev
    libjansson-dev libpcre2-dev libxxhash-dev libzstd-dev libdw-dev libevent-dev nanopb libnanopb-dev protobuf-compiler
    libelf-dev libbz2-dev liblzma-dev zlib1g-dev libyajl-dev
    check libvterm-dev sqlite3 openmpi-bin curl
    clang-format clang-tidy mandoc shellcheck"
for package; do
    case $package in
    # Debian's would conflict with a Node from elsewhere, and Ubuntu's browsers are snaps.
    npm) command -v npm >/dev/null || debian="$debian nodejs npm" ;;
    chromium) command -v chromium >/dev/null || ! grep -qsx ID=debian /etc/os-release || debian="$debian chromium" ;;
    firefox) command -v firefox >/dev/null || ! grep -qsx ID=debian /etc/os-release || debian="$debian firefox-esr" ;;
    *) debian="$debian $package" ;;
    esac
done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    if pkg-config --exists ncursesw sqlite3 jansson libpcre2-8 libxxhash libzstd libdw libevent zlib yajl check vterm 2>/dev/null &&
        echo '#include <unistr.h>' | "${CC:-cc}" -E - >/dev/null 2>&1; then
        exit 0
    fi
    cat >&2 <<'END'
make deps installs packages only on Debian and Ubuntu. Elsewhere, install these and run make:

  Fedora, RHEL, Rocky  gcc make pkgconf ncurses ncurses-devel sqlite-devel libunistring-devel
                       jansson-devel pcre2-devel xxhash-devel libzstd-devel elfutils-devel
                       libevent-devel zlib-devel yajl-devel nanopb-devel nanopb-generator
                       for the tests: check-devel libvterm-devel libasan libubsan libtsan sqlite openmpi
  Arch                 base-devel ncurses sqlite libunistring jansson pcre2 xxhash zstd libelf libevent zlib yajl nanopb
                       for the tests: check libvterm openmpi

make lint also needs clang-format, clang-tidy, mandoc, shellcheck and npm.
make test-web needs npm, chromium and firefox.
END
    exit 1
fi

missing=
for package in $debian; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "Installing needs root, and there is no sudo. Ask for: apt-get install$missing" >&2
        exit 1
    fi
    as_root=sudo
fi
echo "Installing:$missing"
# One unreachable source must not stop the install, which fails by itself if it has to.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086 # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
