#!/bin/sh
# Fills the current folder with what a target works on, and seeds/ with its first inputs:
# seeds.sh TARGET SOURCE_FOLDER, with nsyscope on PATH.
set -eu
source=$2

words() {
    for word; do printf '%s' "$word" >"seeds/$(printf '%s' "$word" | cksum | tr ' ' -)"; done
}

call() {
    words "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\",\"arguments\":{\"paths\":[\"${3:-small.sqlite}\"]${2:+,$2}}}}"
}

mkdir seeds
sqlite3 small.sqlite <"$source/tests/fuzz/export.sql"
nsyscope demo --ncu -o demo.ncu-rep

case $1 in
keymap) cp "$source"/keymaps/* seeds ;;
duration) words 50us '1.5 ms' '2e-3 S' -1.482003s 1,000ns 7µs 2305843009.213693951s ;;
expression) words '2*n^3/time' 'max(a, -b) + sqrt(abs(1e-3))' 'log2((m))/0' ;;
mcp)
    mkdir root
    cp small.sqlite demo.ncu-rep root
    words '{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2025-06-18"}}' \
        '{"jsonrpc":"2.0","id":2,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}'
    call search '"pattern":"gemm","kind":"kernel,nvtx","limit":2,"offset":1,"min-duration":"1us"'
    call report_kernels '"trim":["1ms","30ms"],"gpu":"0-1","filter":"g.m","regex":true,"nvtx":["step"]'
    call report_gaps '"by":"range","iteration":"1-2","marker":"step"'
    call whatif '"scale":["gemm=1/8","family:copies=50%","gpu:step=2"],"by":"rank"'
    call report_mfu '"flops":"1.2e15","peak-tflops":"989"'
    call tree '"merge":true,"depth":2'
    call lanes '"window":["0ns","5ms"],"columns":40,"rows":"0,2-3"'
    call branches '"node":3,"file":0'
    call event '"id":7'
    call render '"size":"60x12","keys":"Tab + /gemm Enter :trim Space 0 Space 1 Enter"'
    call sql '"query":"SELECT * FROM StringIds"'
    call schema '"table":"NVTX_EVENTS"'
    call bookmark_add '"name":"one","note":"text","trim":["0.01","0.02"]'
    call ask '"question":"why are steps 2 to 3 slow?"'
    call ncu_details '"launch":"1"' demo.ncu-rep
    call ncu_stats '' demo.ncu-rep
    ;;
session)
    cp small.sqlite after.sqlite
    sqlite3 after.sqlite 'UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = end - 50000'
    nsyscope bookmark add one small.sqlite --session session --iteration 2 --filter e --nvtx step --note 'a note'
    nsyscope render session --keys 'Down Down Tab + Space t Down t B two Enter'
    arranged='P Down Down H Down ( } t Down Right t'
    nsyscope render session --keys "$arranged B lanes Enter"
    nsyscope render session --keys "$arranged b Down Right + B flame Enter"
    nsyscope render session --keys 'x Down t Down B contrast Enter'
    nsyscope bookmark add gone session
    nsyscope bookmark remove gone session
    nsyscope filters save gemms session --filter gemm --gpu 0 --min-duration 1us
    nsyscope ncu attach session demo.ncu-rep
    nsyscope ask 'why is step 1 slow?' session
    nsyscope diagnose session
    for decision in reject ''; do
        nsyscope propose 1 session
        nsyscope diff session after.sqlite
        [ -z "$decision" ] || nsyscope decide "$decision" session --reason 'too little'
    done
    cp "$source/tests/session/fixtures/version-1/view.json" session
    echo '{"version": 1, "mouse": "off", "layout": "side by side", "kernel_families": {"^gemm": "layout"}}' >session/config.json
    mv session pristine
    for file in pristine/*.json pristine/*/*.json; do
        words "$(echo "${file#*/}" && cat "$file")"
    done
    # Only a terminal saves view.json, but a bookmark holds the same view.
    for file in pristine/bookmarks/lanes-* pristine/bookmarks/flame-* pristine/bookmarks/contrast-*; do
        words "$(echo view.json && sqlite3 :memory: "SELECT json_set(json_extract(bookmark, '\$.view'),
            '\$.version', 1, '\$.profile_id', json_extract(bookmark, '\$.profile_id'))
            FROM (SELECT CAST(readfile('$file') AS TEXT) AS bookmark)")"
    done
    ;;
payload) sqlite3 small.sqlite "SELECT writefile('seeds/' || rowid, binaryData) FROM NVTX_EVENTS WHERE binaryData NOT NULL" >/dev/null ;;
trace) for use in 1 2 3 4 5 6 7 8 9 10 11 12; do sed "s/H100/H$use/" "$source/tests/fuzz/trace.json" >"seeds/$use"; done ;;
cache) words aaaaaa 'b' ;;
digest)
    nsyscope demo --ranks 3 --steps 4 -o job
    nsyscope digest job/*.sqlite -o digests
    for file in digests/*.digest; do head -c -8 "$file" >"seeds/${file#*/}"; done
    ;;
ncu)
    cp demo.ncu-rep seeds
    printf '%s\n' '.file 1 "/src/k.cu"' '.section .text.k,"ax"' '.type k,%function' k: '.loc 1 3' nop \
        '.balign 32' '.loc 1 2' nop '.size k,.-k' | as --gdwarf-4 -o seeds/cubin
    zstd -q demo.ncu-rep -o seeds/packed
    ;;
pages)
    for setting in 'page_size = 512' 'page_size = 1024' 'page_size = 512; PRAGMA auto_vacuum = 1'; do
        { echo "PRAGMA $setting;" && cat "$source/tests/fuzz/pages.sql"; } | sqlite3 "seeds/${#setting}"
    done
    ;;
export) for use in $(seq 40 91); do words "$(awk "BEGIN { printf \"%c\", $use }")Jab1abcdDab0a~7d"; done ;;
esac
