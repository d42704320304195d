#!/bin/sh
# Holds the sources to the layers in src/README.md: a module includes only those on lower lines.
set -eu

layers='main | tui cli mcp web | ask | command | request | view export page | diagnose | graph | job | analysis | steps'
layers="$layers | input demo | nsys kineto ncu | cache session | trace result | base"

# All other code works on any format of profile.
knows_nsys='/(nsys|input|demo)/|/command/(profile|doctor|sql|schema)[a-z_]*[.][ch]$'

# shellcheck disable=SC2016 # the $ is awk's
find src include -name '*.[ch]' | sort | xargs awk -v layers="$layers" -v knows_nsys="$knows_nsys" '
function fail(reason) { printf "%s:%d: %s\n", FILENAME, FNR, reason; failed = 1 }
BEGIN {
    count = split(layers, words, " ")
    for (i = 1; i <= count; i++)
        if (words[i] == "|") line++; else layer[words[i]] = line + 1
}
FNR == 1 {
    module = split(FILENAME, parts, "/") > 2 ? parts[2] : "main"
    if (!(module in layer)) fail("the module " module " is on no layer")
}
/^#include "/ {
    split($0, quoted, "\"")
    if (split(quoted[2], path, "/") > 1 && path[1] != module &&
        !((path[1] in layer) && layer[path[1]] > layer[module]))
        fail(module " may not include " quoted[2])
    if (path[1] == "kineto" && module != "kineto" && module != "input")
        fail("get this from input/: " quoted[2])
    if (path[1] == "nsys" && FILENAME !~ knows_nsys)
        fail("get this from input/: " quoted[2] " is only for the commands about nsys itself")
}
/^#include <.*curses\.h>/ && FILENAME != "src/tui/terminal.c" { fail("only terminal.c knows curses") }
/^#include <sqlite3\.h>/ && module != "nsys" { fail("only nsys knows SQLite") }
END { exit failed }'
