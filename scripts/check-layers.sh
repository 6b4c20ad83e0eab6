#!/bin/sh
# Usage: check-layers.sh BUILD_FOLDER
# Holds the direction of dependencies, in the includes and in the objects' undefined symbols, and holds that a
# position in a CPU set does not compile as a CPU.
set -eu
build=$1

# Each line is a layer, and the layers that it may use. `seam` is backend/backend.h.
pure='base count report metric'
engine="$pure output tables seam machine event select plan run"
rules="
base
count base
report base count
metric base count report
output $pure
tables $pure
seam base
real base seam
fake base seam
machine base seam
event $pure tables seam machine
select $pure tables seam machine event
list $pure tables seam machine event select
plan $pure seam machine event
run $pure seam machine event plan
stat $engine
perfdata $engine stat
lab $engine list stat perfdata fake real
cli $engine list stat perfdata lab fake real
"

# Only a backend, lab and cli may ask the kernel about the machine; only cli may print or exit.
kernel_calls='syscall|opendir|clock_gettime|sysconf|ioctl|fork|vfork|kill|poll|nanosleep|sched_getaffinity'
cli_calls='printf|__printf_chk|puts|putchar|perror|stdout|stderr|exit|setlocale'

facts() {
	grep -rHo '^#include "[^"]*"' src backend | sed 's/:#include "\(.*\)"/ include \1/'
	find src backend -name '*.c' ! -path '*/preload/*' | sed "s|\(.*\)\.c|$build/\1.o|" | xargs nm -Ag --format=posix |
		sed "s|^$build/\([^:]*\): |\1 symbol |"
}

facts | RULES=$rules awk -v kernel_calls="^($kernel_calls)$" -v cli_calls="^($cli_calls)$" '
	function layer(path, parts) {
		sub(/^src\//, "", path)
		if (path == "backend/backend.h") return "seam"
		sub(/^backend\//, "", path)
		split(path, parts, "/")
		return parts[1]
	}
	function complain(text) { print "layers: " text; failed = 1 }
	function hold(file, other, what) {
		if (layer(file) != other && !((layer(file), other) in allowed))
			complain(file " " what ", but " layer(file) " may not use " other)
	}
	BEGIN {
		n = split(ENVIRON["RULES"], lines, "\n")
		for (i = 1; i <= n; i++)
			for (j = split(lines[i], words, " "); j > 1; j--) allowed[words[1], words[j]]
	}
	$2 == "include" { hold($1, layer($3), "includes " $3) }
	$2 == "symbol" && $4 != "U" { defined[$3] = layer($1) }
	$2 == "symbol" && $4 == "U" { needs[$1, $3] }
	END {
		for (pair in needs) {
			split(pair, need, SUBSEP)
			own = layer(need[1])
			if (need[2] in defined) hold(need[1], defined[need[2]], "needs " need[2])
			if (need[2] ~ cli_calls && own != "cli") complain(need[1] " calls " need[2] ": only cli prints or exits")
			if (need[2] ~ kernel_calls && own !~ /^(real|lab|cli)$/ && need[1] != "src/base/file.o")
				complain(need[1] " calls " need[2] ", which a fixture cannot decide")
		}
		exit failed
	}
'

compiles() {
	printf '#include "base/cpuset.h"\nbool f(cpuset *set, struct cpu_pos pos) { return cpuset_has(set, %s); }\n' "$1" |
		${CC:-cc} -std=gnu11 -Isrc -fsyntax-only -x c - 2>/dev/null
}

if ! compiles 'cpuset_at(set, pos)' || compiles pos || compiles pos.pos; then
	echo 'layers: a position must not compile as a CPU, and the CPU at that position must' >&2
	exit 1
fi
echo 'layers: dependencies point one way, and a position is not a CPU'
