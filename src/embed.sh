#!/bin/sh
# Writes the initialiser of an array of names and texts, with a zeroed end: embed.sh FILE...
set -eu

echo '{'
for file; do
    echo "{\"${file##*/}\", (const char[]){"
    od -An -v -tx1 <"$file" | sed "s/ \([0-9a-f][0-9a-f]\)/'\\\\x\1',/g"
    echo '0}},'
done
echo '{0}};'
