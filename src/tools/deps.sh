#!/bin/sh
# `make deps`: gets what building and testing need, and notes from where: deps.sh RECORD
# FROM is system, conda or empty; TOOLCHAIN is the folder for conda; RECORD is a file for make.
set -eu

record=$1
tools=${0%/*}
packages() { sh "$tools/packages.sh" "$@"; }
manager=$(command -v micromamba || command -v mamba || command -v conda || echo "${MAMBA_EXE:-${CONDA_EXE-}}")
is_debian() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# Objects depend on the record, so it is written only to change it.
use() {
    lines=$(printf 'FROM := %s\nTOOLCHAIN := %s\n' "${FROM-}" "$1")
    [ "$(cat "$record" 2>/dev/null || printf 'FROM := \nTOOLCHAIN := ')" != "$lines" ] || return 0
    mkdir -p "$(dirname "$record")"
    echo "$lines" >"$record"
}

# probe FOLDER [test]: what is lacking with that toolchain, or with "" the system's.
probe() { MAKEFLAGS='' "${MAKE:-make}" -s probe TOOLCHAIN="$1" FOR="${2-}" 2>/dev/null; }

from_conda() {
    folder=${TOOLCHAIN:-${XDG_DATA_HOME:-$HOME/.local/share}/nsyscope-toolchain}
    case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
    if [ -z "$manager" ] && [ ! -f "$folder/nsyscope-packages" ]; then
        echo "There is no micromamba, mamba or conda on PATH to install from conda-forge with." >&2
        return 1
    fi
    if ! sh "$tools/conda.sh" "$manager" "$folder"; then
        echo "Installing from conda-forge failed." >&2
        return 1
    fi
    if ! lacking=$(probe "$folder" test); then
        printf '%s\n' "The toolchain in $folder lacks:" "$lacking" "Remove that folder, and run make deps again." >&2
        return 1
    fi
    use "$folder"
}

advise() {
    cat >&2 <<END
Without root, put micromamba or conda on PATH. make deps then takes all of it from conda-forge.
With root, install these, and for the tests those in brackets:
  Debian, Ubuntu  $(packages debian link build) [$(packages debian test)]
  RHEL, Fedora    $(packages rhel link build) [$(packages rhel test)]
                  RHEL and its kin have some of these in the repositories PowerTools or CRB, and EPEL.
  Arch            $(packages arch link build) [$(packages arch test)]
END
}

case ${FROM-} in
conda) from_conda; exit ;;
'') [ -z "${TOOLCHAIN-}" ] || { from_conda; exit; } ;;
system) manager= ;;
*) echo "FROM is system or conda, and not '$FROM'" >&2; exit 2 ;;
esac

# Trying sudo is reported to the administrators of a cluster, so conda comes before it.
if is_debian && { [ "$(id -u)" -eq 0 ] || { [ -z "$manager" ] && ! probe "" test >/dev/null; }; }; then
    # shellcheck disable=SC2046 # a list of words
    sh "$tools/apt.sh" $(packages debian link static build test) || true
fi
if ! for_tests=$(probe "" test); then
    if [ -n "$manager" ] && from_conda; then
        exit 0
    fi
    if ! lacking=$(probe ""); then
        printf '%s\n' "nsyscope cannot be built here. It lacks:" "$lacking" >&2
        advise
        exit 1
    fi
    printf '%s\n' "nsyscope can be built here, but make test lacks:" "$for_tests" >&2
    advise
fi
use ""
