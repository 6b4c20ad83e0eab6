/* Recordings pass both ways between pmulab and the distribution's perf, or under `make conformance` perf 6.12.
 * perf 6.1 adds multiplexed readings before it scales them, so it is given none; and lists running totals. */
#include "support/run.h"

#define OURS "pmulab stat record --quiet --fixture $M "

static const struct exchange {
	const char *name, *line, *out;
} rows[] = {
	{ "perf reads our file",
	  OURS "-e cycles true; $P stat report -i perf.data 2>&1 | awk '/^ *[0-9]/ { print $1, $2 }'",
	  "2500 cycles\n2.500000000 seconds\n" },
	{ "and our pipe",
	  OURS "-a -e instructions -o - true | $P stat report -i - 2>&1 | awk '/ instructions/ { print $1 }'",
	  "20000\n" },
	{ "and finds the sockets",
	  OURS
	  "-a -e uncore_box/ticks/ true; $P stat report -i perf.data --per-socket 2>&1 | awk '/^S/ { print $1, $3 }'",
	  "S0 125.00\nS0 0.00\nS1 125.00\nS1 50.00\n" },
	{ "and lists the readings as we do",
	  OURS "-a ${PERF_6_12:+-I 1000} -e instructions,uncore_box/ticks/ true; pmulab script >a; "
	       "$P script -i perf.data | cmp - a && head -9 a | wc -l",
	  "9\n" },
	{ "we read perf's file",
	  "$ON_FAKE stat record -a --per-socket -e cycles -o perf.data true 2>/dev/null; pmulab stat "
	  "report -x, 2>&1 | cut -d, -f1-3",
	  "S0,2,5000\nS1,2,12500\n" },
	{ "and its intervals, as differences",
	  "$ON_FAKE stat record -a -I 1000 -e cycles -o perf.data true 2>/dev/null; pmulab stat report -x, "
	  "2>&1 | cut -d, -f2",
	  "7000\n7000\n3500\n" },
	{ "and its pipe", "$ON_FAKE stat record -a -e cycles -o - true | pmulab stat report -x, 2>&1 | cut -d, -f1",
	  "17500\n" },
	{ "and its uncore events",
	  "$ON_FAKE stat record -a -e uncore_box/ticks/ -o perf.data true 2>/dev/null; pmulab stat report "
	  "--per-socket -x, 2>&1 | cut -d, -f1,3",
	  "S0,125.00\nS1,175.00\n" },
	{ "and import it",
	  "$ON_FAKE stat record -a -A -I 1000 -e cycles,uncore_box/ticks/ -o perf.data true 2>/dev/null; "
	  "pmulab import perf.data -o f.yaml >/dev/null; grep -c value: f.yaml; pmulab check f.yaml | tail -1",
	  "24\n# 1 passed, 0 failed, 0 skipped\n" },
};

static void passes_as_listed(void **state)
{
	const struct exchange *row = *state;
	const char *perf = getenv("PERF_6_12") ?: "perf";
	if (!text_after(test_shell("%s version", perf).out, "perf version")) {
		if (text_same(getenv("CI"), "true"))
			fail_with("there is no working perf: install linux-perf");
		print_message("skipped: there is no working perf on PATH\n");
		skip();
	}
	struct shell_result result = test_shell("P='%s' M=$PWD/tests/data/perfdata/machine.yaml; "
						"ON_FAKE=\"pmulab exec --virtual ${P##*/} $M -- $P\"; cd %s; %s",
						perf, test_folder(), row->line);
	assert_status(result, 0);
	assert_string_equal(result.out, row->out);
}

int main(void)
{
	ADD_TABLE(passes_as_listed, rows);
	return run_added_tests("perfdata with perf");
}
