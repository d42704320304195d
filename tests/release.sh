#!/bin/bash
# What `make dist` packed, tried as a user would, and without sanitizers: release.sh BUILD
set -eu

source=$PWD
build=$(realpath "$1")
name=$("$build/nsyscope-static" --version | tr ' ' -)
corpus=${NSYSCOPE_CORPUS:+$(realpath "$NSYSCOPE_CORPUS")}
HOME=$(mktemp -d)
export HOME LANG=C.UTF-8
unset XDG_CONFIG_HOME XDG_CACHE_HOME XDG_STATE_HOME LC_ALL TMUX MAKEFLAGS MAKELEVEL NSYSCOPE_ASK_URL
on_tmux() { tmux -S "$HOME/tmux.socket" -f /dev/null "$@"; }
# The shells write their histories as they end.
trap 'on_tmux kill-server 2>/dev/null || true; sleep 1; rm -rf "$HOME" || true' EXIT
cd "$HOME"

fail() {
    echo "release.sh: $1" >&2
    [ $# -lt 2 ] || cat "$2" >&2
    exit 1
}

# expect STATUS TEXT COMMAND...: it exits with that, and prints that.
expect() {
    status=$1
    text=$2
    shift 2
    got=0
    "$@" >out 2>&1 || got=$?
    [ "$got" -eq "$status" ] || fail "exit code $got and not $status from: $*" out
    grep -qF -- "$text" out || fail "no '$text' from: $*" out
}

await() {
    for _ in $(seq 300); do
        on_tmux capture-pane -p -J >out
        grep -qF -- "$1" out && return
        sleep 0.1
    done
    fail "no '$1' on the screen" out
}

# on_terminal SCRIPT: runs it in a fresh window, which stays when it ends.
on_terminal() {
    on_tmux new -d -x 120 -y 36 -c "$HOME" sh -c "$1"'; echo "ended with $?"; sleep 60'
}

echo "the archive has one small program, with its manual and licences"
tar -xf "$build/$name-linux-$(uname -m).tar.gz"
mv nsyscope-* packed
PATH=$HOME/packed/bin:$PATH
[ "$(wc -c <packed/bin/nsyscope)" -le 8000000 ] || fail "the static program is larger than 8 MB"
for file in man/man1/nsyscope.1 nsyscope/keymaps/vim doc/nsyscope/licences/libunistring doc/nsyscope/licences/LGPL-3; do
    [ -s "packed/share/$file" ] || fail "the archive lacks $file"
done
nsyscope demo -o demo.sqlite >/dev/null
profile=${corpus:+$corpus/nsys/mnist-baseline.sqlite}
profile=${profile:-$HOME/demo.sqlite}
nsyscope demo -o demo.json.gz >/dev/null

# opens_both PROGRAM: it diagnoses an export and a PyTorch trace.
opens_both() {
    expect 0 "waits for" "$1" diagnose "$profile" --session "$(mktemp -d -p "$HOME")"
    expect 0 "waits for" "$1" diagnose demo.json.gz --no-cache
}
opens_both nsyscope

if unshare -r true 2>/dev/null; then
    echo "it runs in an empty root"
    mkdir root
    cp packed/bin/nsyscope root
    cp "$profile" root/run.sqlite
    alone="unshare -r --root=$HOME/root /nsyscope"
    # shellcheck disable=SC2086 # a command and its flags
    {
        expect 0 "waits for" env -i $alone diagnose run.sqlite
        expect 0 "uid 0" sh -c "env -i $alone bookmark add first run.sqlite && env -i $alone bookmark list run.sqlite"
        on_terminal "env -i TERM=xterm-256color LANG=en_US.UTF-8 $alone demo"
    }
    await "the slowest, step 12,"
    on_tmux send-keys O Down Q
    await "ended with 0"
else
    echo "skipped, as unshare is not allowed here: the empty root"
fi

echo "Tab completes in each shell"
for start in \
    "bash --norc|source packed/share/bash-completion/completions/nsyscope" \
    "zsh -f|fpath+=(packed/share/zsh/site-functions); autoload compinit; compinit -u" \
    "zsh -f|autoload compinit; compinit -u; source <(nsyscope completion zsh)" \
    "fish -N|nsyscope completion fish | source"; do
    on_terminal "PATH='$PATH' ${start%%|*}"
    on_tmux send-keys "${start#*|}; expr 6 '*' 7777" Enter
    await 46662
    on_tmux send-keys "nsyscope repo" Tab "overl" Tab "demo.sq" Tab "--form" Tab "markd" Tab
    await "nsyscope report overlap demo.sqlite --format markdown"
done

echo "input past a limit is refused under ulimit -v"
limited() { (ulimit -v "$1" && shift && exec timeout 60 nsyscope "$@"); }
nsyscope demo --steps 3000 -o large.sqlite >/dev/null
expect 3 "--partial" limited 60000 info large.sqlite
expect 0 "GPU" limited 60000 report summary large.sqlite --partial --trim 1 2
expect 3 "export sqlite" limited 60000 info large.sqlite --partial --trim 1 2
nsyscope demo --ncu -o huge.ncu-rep >/dev/null
truncate -s 17G huge.ncu-rep keymap
expect 3 "limit" limited 200000 ncu summary huge.ncu-rep
expect 3 "limit" limited 200000 render demo.sqlite --keymap ./keymap
truncate -s 1G huge.ncu-rep
expect 3 "memory" limited 200000 ncu summary huge.ncu-rep
nsyscope bookmark add one demo.sqlite >/dev/null
truncate -s 17G demo.sqlite.nsyscope/bookmarks/huge.json
expect 0 "limit" limited 200000 bookmark list demo.sqlite
head -c 1000000 /dev/zero | tr '\0' '[' >demo.sqlite.nsyscope/bookmarks/huge.json
expect 0 "depth" limited 200000 bookmark list demo.sqlite
rm -r demo.sqlite.nsyscope
expect 2 "at most" limited 200000 search "$(head -c 9000 /dev/zero | tr '\0' a)" demo.sqlite
expect 2 "too big" limited 200000 sql demo.sqlite 'SELECT zeroblob(200000000)'
head -c 300000000 /dev/zero | tr '\0' ' ' | expect 0 "limit" limited 200000 mcp

echo "running out of memory restores the terminal"
on_terminal "ulimit -v 100000; $HOME/packed/bin/nsyscope demo.sqlite"
await "the slowest, step 12,"
on_tmux send-keys ":sql SELECT randomblob(90000000), randomblob(90000000)" Enter
await "ended with 3"
grep -qF "out of memory" out || fail "it did not say why it ended" out
[ "$(on_tmux display -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}')" = 010 ] || fail "the terminal is not restored"

echo "make install works from the source archive, and from a clone"
tar -xf "$build/$name.tar.gz"
mv nsyscope-* unpacked
"${MAKE:-make}" -s -C unpacked install CFLAGS=-O0 PREFIX="$HOME/from-archive" >out 2>&1 || fail "it does not build" out
rm -r unpacked
opens_both from-archive/bin/nsyscope
if git -C "$source" rev-parse HEAD >/dev/null 2>&1; then
    git clone -q "file://$(git -C "$source" rev-parse --show-toplevel)" clone
    "${MAKE:-make}" -s -C clone install CFLAGS=-O0 PREFIX="$HOME/from-clone" >out 2>&1 || fail "it does not build" out
    rm -rf clone
    opens_both from-clone/bin/nsyscope
fi
echo "release: all holds"
