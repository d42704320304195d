#!/bin/sh
# Makes the PNGs beside this script from the demo, in an xterm under Xvfb: make.sh PROGRAM
# tmux sits between the two, to type the keys and to read the screen's text.
set -eu

[ $# -eq 1 ] || { echo "usage: $0 PROGRAM" >&2; exit 2; }
program=$(realpath "$1")
pictures=$(realpath "$(dirname "$0")")
columns=120
rows=36
background='#15171c'

HOME=$(mktemp -d)
export HOME LC_ALL=C.UTF-8 NSYSCOPE_AUTHOR=demo
unset XDG_CONFIG_HOME XDG_CACHE_HOME XDG_STATE_HOME NO_COLOR TMUX STY
cd "$HOME"

on_tmux() { tmux -u -S "$HOME/tmux.socket" -f "$HOME/tmux.conf" "$@"; }

x_server=
web_server=
clean_up() {
    [ -z "$web_server" ] || kill "$web_server" 2>/dev/null || true
    on_tmux kill-server 2>/dev/null || true
    [ -z "$x_server" ] || kill "$x_server" 2>/dev/null || true
    wait
    rm -rf "$HOME"
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

# await WHAT COMMAND...: runs the command until it succeeds.
await() {
    what=$1
    shift
    tries=0
    until "$@"; do
        tries=$((tries + 1))
        if [ "$tries" -ge 200 ]; then
            echo "$0: gave up waiting for $what" >&2
            on_tmux capture-pane -p >&2 || true
            exit 1
        fi
        sleep 0.1
    done
}

screen_has() { on_tmux capture-pane -p 2>/dev/null | grep -qF -- "$1"; }

# xterm paints some time after tmux has the text. It is done when two frames in a row are the same,
# and are not those of the picture before.
frame=
is_painted() {
    earlier=$frame
    import -silent -window "$(cat window)" frame.png
    frame=$(identify -format '%#' frame.png)
    [ "$frame" = "$earlier" ] && [ "$frame" != "$last_picture" ]
}

# picture NAME TEXT KEY...: types the keys, waits for the text, and writes NAME.png.
last_picture=
picture() {
    name=$1
    text=$2
    shift 2
    on_tmux send-keys -- "$@"
    await "'$text' on the screen" screen_has "$text"
    await "xterm to paint $name" is_painted
    last_picture=$frame
    convert frame.png -bordercolor "$background" -border 8 +dither -colors 255 -strip \
        "PNG8:$pictures/$name.png"
    echo "  shot  screenshots/$name.png"
}

cat >tmux.conf <<'END'
set -g status off
set -g default-terminal tmux-256color
END

Xvfb -nolisten tcp -screen 0 1600x1000x24 -displayfd 4 4>display 2>xvfb.log &
x_server=$!
await "Xvfb" test -s display
DISPLAY=:$(cat display)
export DISPLAY

# shellcheck disable=SC2016 # the shell inside xterm expands these
xterm -geometry "${columns}x$rows" -fa 'DejaVu Sans Mono' -fs 11 -tn xterm-256color \
    -bg "$background" -fg '#d4d7de' -e sh -c \
    'echo "$WINDOWID" >window; exec tmux -u -S "$HOME/tmux.socket" -f tmux.conf new "$0" demo' \
    "$program" 2>xterm.log &
await "the demo to open" screen_has "zoom"

picture first-screen "Compute-bound" C-l
picture contrast "falls behind" x
picture why-idle "why idle ─" q w
picture what-if "new path" q L A 0 Enter
picture flame "flame" q L b
picture report "kernels of step 12" q O r Down Down Down Down Down Down Enter
picture iterations "iterations · 13 of 40" q i
picture kernel-details "details · flash_bwd_kernel" q :1.57s Enter /flash_bwd Enter :filter Enter \
    f - - - - Enter
picture merged-tree "whole run · merged" q O t T v
"$program" demo --tuned -o tuned.sqlite >/dev/null
picture finding "finding 2" T v v t 0 ! Down Enter
picture diff "before · demo.sqlite" c tuned.sqlite Enter
on_tmux respawn-pane -k "$program" demo --ranks 8
await "the job to open" screen_has "r7 GPU"
picture ranks "in step" M Enter M
on_tmux respawn-pane -k "$program" demo --ncu
await "the report to open" screen_has "layer_norm_kernel"
picture ncu "Speed of light" Down Down Enter

"$program" demo -o demo.sqlite >/dev/null
"$program" diagnose demo.sqlite >/dev/null
"$program" serve demo.sqlite >address &
web_server=$!
await "the server" test -s address
node "$pictures/../tests/web/screenshot.js" "$(head -n 1 address)" frame.png
convert frame.png +dither -colors 255 -strip "PNG8:$pictures/browser.png"
echo "  shot  screenshots/browser.png"
