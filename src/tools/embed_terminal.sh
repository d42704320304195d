#!/bin/sh
# Writes the C source that embedded.h declares: embed_terminal.sh TERMINFO_SOURCE KEYMAP...
set -eu

compiled=$(tic -0 -Q2 -q -I "$1" | tr -d ' \t\n')
case $compiled in
b64:*) ;;
*) echo "embed_terminal.sh: this tic cannot write a description as base64; ncurses 6.1 can" >&2; exit 1 ;;
esac
shift


echo "const char embedded_terminfo[] = \"$compiled\";"
sh "${0%/*}/embed.sh" embedded_keymaps "$@"
