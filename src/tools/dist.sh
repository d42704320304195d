#!/bin/sh
# Packs the static program, and the source, into the build folder: dist.sh BUILD TARGET_TRIPLE
set -eu

build=$1
name=nsyscope-$(sed -n 's/.*NSYSCOPE_VERSION "\(.*\)"/\1/p' include/base/version.h)
binary=$name-linux-${2%%-*}
linked=$(sh src/tools/packages.sh debian link static)

stage=$(realpath "$build")/dist/$binary
licences=$stage/share/doc/nsyscope/licences
rm -rf "$stage"
mkdir -p "$licences"
install -D -m 755 "$build/nsyscope-static" "$stage/bin/nsyscope"
MAKEFLAGS='' "${MAKE:-make}" -s install-data DESTDIR="$stage" PREFIX=
cp README.md LICENSE "$licences/.."

if ! command -v dpkg-query >/dev/null; then
    echo "make dist takes the licences from Debian's or Ubuntu's packages, and this system has none" >&2
    exit 1
fi
for package in $linked; do
    cp "/usr/share/doc/$package/copyright" "$licences/${package%-dev}"
done
for licence in GPL-2 GPL-3 LGPL-2.1 LGPL-3; do
    cp "/usr/share/common-licenses/$licence" "$licences"
done
# shellcheck disable=SC2016,SC2086 # the format is dpkg's; a list of words
cat >"$licences/README" <<END
bin/nsyscope holds the libraries below, as $(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release) builds them.
This folder has their licences, and "apt-get source NAME=VERSION" there fetches their source.

$(dpkg-query -W -f '    ${source:Package}=${source:Version}\n' $linked | sort -u)

libunistring, elfutils and glibc are used under the GNU LGPL. You may replace them, and debug
the result. To link with a version of your own, unpack $name.tar.gz, which comes with this
archive and has all of the program's source, and run there:

    make deps static LDFLAGS=-L/folder/with/your/archives CPPFLAGS=-I/folder/with/their/headers
END

pack() { tar --owner=0 --group=0 --numeric-owner --sort=name -cz "$@"; }
pack -f "$build/$binary.tar.gz" -C "$build/dist" "$binary"
pack -f "$build/$name.tar.gz" --exclude=node_modules --transform "s,^,$name/," \
    Makefile README.md LICENSE .ci .clang-format .clang-tidy .gitignore include keymaps man screenshots src tests
echo "  pack  $build/$binary.tar.gz"
echo "  pack  $build/$name.tar.gz"
