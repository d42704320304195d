#!/bin/sh
# Writes C source for an array of base/embedded.h's files: embed.sh ARRAY FILE...
set -eu

echo '#include "base/embedded.h"'
echo "const struct embedded_file $1[] = {"
shift
for file; do
    echo "{\"${file##*/}\", (const char[]){"
    od -An -v -tx1 <"$file" | sed "s/ \([0-9a-f][0-9a-f]\)/'\\\\x\1',/g"
    echo '0}},'
done
echo '{0}};'
