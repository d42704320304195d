#!/bin/sh
# Puts conda-forge's compiler and libraries into a folder, unless they are there: conda.sh MANAGER FOLDER
set -eu

manager=$1
folder=$2
case $folder in
*[!A-Za-z0-9_./@+-]*)
    echo "A toolchain cannot be in '$folder': its path may have only letters, digits and _./@+-" >&2
    echo "Name another, as in: make deps TOOLCHAIN=/scratch/me/nsyscope-toolchain" >&2
    exit 1
    ;;
esac
platform=linux-$(uname -m | sed 's/^x86_64$/64/')
# The sysroot is the glibc that the program is linked against, and so the oldest that it runs on.
wanted="gcc_impl_$platform=14 sysroot_$platform=2.28 $(sh "${0%/*}/packages.sh" conda link build test)"
[ "$(cat "$folder/nsyscope-packages" 2>/dev/null)" != "$wanted" ] || exit 0

echo "Installing a compiler and libraries from conda-forge into $folder (about 1 GB)"
[ -f "$folder/conda-meta/history" ] && verb=install || verb=create
mkdir -p "$(dirname "$folder")"
# shellcheck disable=SC2086 # a list of words
"$manager" $verb --quiet --yes --prefix "$folder" --override-channels --channel conda-forge $wanted
echo "$wanted" >"$folder/nsyscope-packages"
