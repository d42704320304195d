#!/bin/sh
# Prints a column of packages.txt, for some uses: packages.sh COLUMN USE...
# COLUMN is module, versioned (each module with its oldest version), debian, rhel, arch or conda.
set -eu

column=$1
shift
while read -r use module oldest debian rhel arch conda; do
    case " $* " in *" $use "*) ;; *) continue ;; esac
    case $column in
    module) words=$module ;;
    versioned) [ "$module" = - ] && words=- || words=$module=$oldest ;;
    debian) words=$debian ;;
    rhel) words=$rhel ;;
    arch) words=$arch ;;
    conda) words=$conda ;;
    esac
    [ "$words" = - ] || printf '%s,' "$words"
done <"${0%/*}/packages.txt" | sed 's/,$//; s/,/ /g'
echo
