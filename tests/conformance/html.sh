#!/bin/sh
# Headless Chromium draws the page with no error. With SCREENSHOTS=FOLDER it also saves it there, light and dark.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
	echo "not ok - $page: $1" >&2
	exit 1
}

browse() {
	# Chromium refuses to use its sandbox as root.
	if [ "$(id -u)" = 0 ]; then set -- --no-sandbox "$@"; fi
	timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
		--disable-component-update --disable-sync --user-data-dir="$(mktemp -d -p "$work")" \
		--enable-logging=stderr --hide-scrollbars --window-size=1200,1300 "$@" "file://$work/$page.html" \
		2>"$work/log" || fail "Chromium failed: $(tail -n 3 "$work/log")"
}

read_page() {
	browse --dump-dom >"$work/whole"
	if grep CONSOLE "$work/log"; then fail "the browser complains"; fi
	# What is drawn lies between the style and the scripts.
	sed -n '/^<body>/,/^<template/p' "$work/whole" >"$work/dom"
}

# Usage: after SCRIPT. Does what a reader would, and copies the tip to where `has` looks.
after() {
	echo "<script>{ $1; document.querySelector('header').append(tip.textContent); }</script>" >>"$work/$page.html"
	read_page
}

# Usage: draw NAME FIXTURE ARGS...
draw() {
	page=$1 fixture=fixtures/regressions/$2.yaml
	shift 2
	"$PMULAB" stat --fixture "$fixture" --quiet --html "$work/$page.html" "$@" 2>"$work/log" || fail "$(cat "$work/log")"
	read_page
	if [ -n "${SCREENSHOTS:-}" ]; then
		browse --blink-settings=preferredColorScheme=1 --screenshot="$SCREENSHOTS/$page-light.png"
		browse --blink-settings=preferredColorScheme=0 --screenshot="$SCREENSHOTS/$page-dark.png"
	fi
}

# Usage: has COUNT TEXT
has() {
	got=$(grep -o -F -- "$2" "$work/dom" | wc -l)
	[ "$got" -eq "$1" ] || fail "$2 is there $got times, not $1"
	echo "ok - $page: $1 of $2"
}

draw machine output/reports -a -e uncore_imc/cas_count_read/,instructions,cycles,cache-misses -I 1000 --interval-count 8
has 2 'class="box socket"'
has 4 'class="box die"'
has 16 'class="core"'
has 1 'aria-label="CPU8 (socket 1, die 0, core 0), 43,200,000,000"'
has 2 'ran 50% of the time, scaled'
has 1 'aria-label="CPU22 (socket 0, die 1, core 6), no value, missing: enabled, but never got a counter"'
has 1 '<td class="value">640,000,000,000</td>'
has 4 'over time">'
after 'const select = document.querySelector("select");
	select.value = "cycles";
	select.dispatchEvent(new Event("change"))'
has 16 '<b>24G</b>'

draw sockets output/reports -a --per-socket -e uncore_imc/cas_count_read/ -I 1000 --interval-count 8
has 1 'aria-label="S1, 20,000.00 MiB"'
has 2 'class="line"'
after 'const svg = document.querySelector(".charts svg"), box = svg.getBoundingClientRect();
	svg.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + box.width / 2 }))'
has 1 '3 to 4 s'
has 1 'S0: 7k MiB per second'

draw names output/names -p 100 --per-thread -e faults -I 1000 --interval-count 2
has 4 'class="core"'
has 1 '>&lt;/script&gt;&lt;b&gt;-103<b>10</b>'

draw command perf-6.12/ratios true
has 1 'These counts have no places.'
has 1 'These counts have no intervals.'

draw many perf-6.12/ratios -ddd -I 500 true
after 'const filter = document.querySelector("#time input");
	filter.value = "L1-DCACHE-load";
	filter.dispatchEvent(new Event("input"))'
has 3 'over time">'

draw large perf-6.12/many-cpus -a -A -e cycles,cpu-clock -I 10 --interval-count 10000
has 256 ' (socket '
[ "$(wc -c <"$work/large.html")" -lt 200000 ] || fail "the page has grown past 200 kB"
