#!/bin/sh
# Usage: check-layers.sh BUILD_FOLDER
# Holds the direction of dependencies, in the includes and in the objects' undefined symbols, and holds that a
# position in a CPU set does not compile as a CPU.
set -eu
build=$1

# Each folder is a node, and so is each header of the seam. A node may use only those before it.
order='base
backend/backend.h backend/files.h backend/counters.h backend/processes.h backend/loops.h
engine/count engine/metric engine/event/tables engine/machine engine/event engine/event/select engine/rows engine/session engine/passes
output output/page
backend/real backend/capture backend/fake backend/fake/fixture backend/fake/fixture/write backend/fake/preload
api/setup api/ledger api
tool/options tool/list tool/stat tool/record tool/doctor tool/tables tool/compare tool/watch
lab/import/pasted lab/replay lab/capture lab/check lab/exec/supervisor lab/exec lab/peer lab/import/replica lab/import lab/reduce lab/fuzz
cli'

# Of those, the nodes that match the first pattern may not use the ones that match the second.
bans='
^backend ^(engine|output)
^engine ^backend/processes.h
^(engine/(count|metric|event/tables)|output) ^(backend|engine/(machine|event$|event/select|rows|session|passes))
^tool ^backend/(real|capture|fake$)
^(tool|lab|cli) ^api$
'

# Only the real backend, lab, cli and the import of tables may ask the kernel about the machine; only cli may print or exit.
kernel_calls='syscall|opendir|clock_gettime|sysconf|ioctl|fork|vfork|kill|poll|nanosleep|sched_getaffinity'
cli_calls='printf|__printf_chk|puts|putchar|perror|stdout|stderr|exit|setlocale'

facts() {
	grep -rHo '^#include "[^"]*"' src backend | sed 's/:#include "\(.*\)"/ include \1/'
	find src backend -name '*.c' ! -path '*/preload/*' | sed "s|\(.*\)\.c|$build/\1.o|" | xargs nm -Ag --format=posix |
		sed "s|^$build/\([^:]*\): |\1 symbol |"
}

facts | ORDER=$order BANS=$bans awk -v kernel_calls="^($kernel_calls)$" -v cli_calls="^($cli_calls)$" '
	function layer(path) {
		sub(/^src\//, "", path)
		if (path !~ /^backend\/[^\/]*$/) sub(/\/[^\/]*$/, "", path)
		return path
	}
	function complain(text) { print "layers: " text; failed = 1 }
	function may_use(own, other, i) {
		for (i = 1; i < n_bans; i += 2)
			if (own ~ bans[i] && other ~ bans[i + 1]) return 0
		return rank[other] && rank[other] < rank[own]
	}
	function hold(file, other, what) {
		if (layer(file) != other && !may_use(layer(file), other))
			complain(file " " what ", but " layer(file) " may not use " other)
	}
	BEGIN {
		for (i = split(ENVIRON["ORDER"], nodes); i; i--) rank[nodes[i]] = i
		n_bans = split(ENVIRON["BANS"], bans)
	}
	$2 == "include" && $3 != "pmulab.h" { hold($1, layer($3), "includes " $3) }
	$2 == "symbol" && $4 != "U" { defined[$3] = layer($1) }
	$2 == "symbol" && $4 == "U" { needs[$1, $3] }
	END {
		for (pair in needs) {
			split(pair, need, SUBSEP)
			own = layer(need[1])
			if (need[2] in defined) hold(need[1], defined[need[2]], "needs " need[2])
			if (need[2] ~ cli_calls && own != "cli") complain(need[1] " calls " need[2] ": only cli prints or exits")
			if (need[2] ~ kernel_calls && own !~ /^(backend\/real|tool\/tables|lab|cli)/ && need[1] !~ /^src\/base\/(file|folder|child).o$/)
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
