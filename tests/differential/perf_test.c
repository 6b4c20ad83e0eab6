/* The distribution's own perf on fixtures: under `exec`, and judged by `check --with` and `diff`.
 * Its version is not ours to choose, so only what every perf since 6.1 gets right is asked of it. */
#include "support/run.h"

#define MACHINE "tests/differential/machine.yaml"
#define SOCKETS "-a --per-socket -x, -e uncore_box/ticks/"

static void need_perf(void)
{
	if (text_after(test_shell("perf version").out, "perf version"))
		return;
	if (text_same(getenv("CI"), "true"))
		fail_with("there is no working perf: install linux-perf");
	print_message("skipped: there is no working perf on PATH\n");
	skip();
}

static const struct perf_row {
	const char *name, *line, *out;
	int status;
} rows[] = {
	{ "an uncore event by socket", "pmulab exec " MACHINE " -- perf stat " SOCKETS " true 2>&1 | cut -d, -f1-3",
	  "S0,1,250\nS1,1,500\n" },
	{ "intervals, with a short one at the workload's end",
	  "pmulab exec " MACHINE " -- perf stat -a -x, -e cycles -I 1000 true 2>&1 | cut -d, -f1,2 | tr -d ' '",
	  "1.000000000,11000\n2.000000000,11000\n2.500000000,5500\n" },
	{ "the workload is the fixture's, and is not run",
	  "pmulab exec " MACHINE " -- perf stat --pre 'echo ran' -e cycles echo ran 2>/dev/null", "", 3 },
	{ "a made-up process", "pmulab exec " MACHINE " -- perf stat -x, -e cycles -p 4000001 true 2>&1 | cut -d, -f1",
	  "12500000000\n" },
	{ "a cgroup", "pmulab exec " MACHINE " -- perf stat -C 0 -x, -e cycles -G web true 2>&1 | cut -d, -f1,4",
	  "17500000000,web\n" },
	{ "a wrapper script keeps its real clock and children",
	  "pmulab exec " MACHINE " -- sh -c 'cd / && sleep 0.01 && env -i PATH=\"$PATH\" perf stat " SOCKETS
	  " true 2>&1 | cut -d, -f3 | paste -sd+'",
	  "250+500\n" },
	{ "a run that nothing ends",
	  "pmulab exec " MACHINE " -- perf stat -a -e cycles 2>&1 | grep -c 'would ever end'", "1\n" },
	{ "perf record is refused",
	  "pmulab exec " MACHINE " -- perf record -e cycles -o - true 2>&1 >/dev/null | grep -c 'sampling is refused'",
	  "1\n" },
};

static void runs_as_listed(void **state)
{
	const struct perf_row *row = *state;
	need_perf();
	struct shell_result got = test_shell("%s", row->line);
	assert_status(got, row->status);
	assert_string_equal(got.out, row->out);
}

static struct shell_result check_with(const char *perf, const char *cases)
{
	need_perf();
	const char *text = pool_printf(test_pool(),
				       "pmulab: 1\npmus: {cpu: {type: 4}}\nmetrics: [{name: mine, expr: cycles}]\n"
				       "counters: [{event: cycles, rate: 3000}, {event: instructions, rate: 1000}]\n"
				       "cases:\n%s",
				       cases);
	return test_shell("pmulab check --with %s %s", perf, test_write(test_folder(), "f.yaml", text));
}

#define CASE(rest) "  - {name: c, " rest "}\n"
#define CYCLES(n) "expect: [{event: cycles, value: " #n "}]"
#define RATIO \
	"expect: [{metric: insn per cycle, value: 0.333333}, {event: cycles, cpus: 1, running: 100, state: exact}]"

static const struct check_row {
	const char *name, *cases, *shown;
	int status;
} check_rows[] = {
	{ "a case that holds", CASE("args: -e cycles true, " CYCLES(3000)), "# 1 passed, 0 failed, 0 skipped\n" },
	{ "in CSV", CASE("args: \"-x ';' -e cycles true\", " CYCLES(3000)), "# 1 passed" },
	{ "in JSON", CASE("args: -j -e cycles true, " CYCLES(3000)), "# 1 passed" },
	{ "only as precisely as perf prints", CASE("args: '-a -e cycles,instructions true', " RATIO), "# 1 passed" },
	{ "a case that fails", CASE("args: -e cycles true, " CYCLES(3001)), "actual: {event: cycles, value: 3000", 1 },
	{ "a known fault", CASE("args: -e cycles true, perf: one short, " CYCLES(3001)),
	  "c # TODO known fault of perf\n#   one short\n#   wanted:" },
	{ "a known fault that is mended", CASE("args: -e cycles true, perf: one short, " CYCLES(3000)), "# 1 passed" },
	{ "a known fault of this version", CASE("args: -e cycles true, perf: {2.6: old, 3.0+: new}, " CYCLES(3001)),
	  "# TODO known fault of perf\n#   new\n" },
	{ "a known fault of other versions",
	  CASE("args: -e cycles true, perf: {2.6-3.10: old, 99.0: later}, " CYCLES(3001)), "# 0 passed, 1 failed", 1 },
	{ "versions that are none", CASE("args: -e cycles true, perf: {6.12-6.2: x}, " CYCLES(3001)),
	  "versions of perf, such as", 255 },
	{ "a refusal is judged by its status", CASE("args: -e nonsense true, exit: 129, message: our words"),
	  "# 1 passed" },
	{ "a locale", CASE("args: -e cycles true, locale: de_DE, " CYCLES(1)), "# SKIP perf cannot be given" },
	{ "a note alone", CASE("args: -e cycles true, message: our words"), "# SKIP it checks only the wording" },
	{ "an option of ours", CASE("args: --strict -e cycles true, " CYCLES(1)), "# SKIP perf has no --strict" },
	{ "a metric of the fixture's", CASE("args: -M MINE true, " CYCLES(1)), "# SKIP the metric MINE is" },
	{ "a metric that is built in", CASE("args: -a -M DRAM_BW_Use true, " CYCLES(1)), "# SKIP this perf lacks" },
	{ "a ratio beside its event",
	  CASE("args: '-e cycles,instructions true', expect: [{metric: insn per cycle, beside: cycles}]"), "1 failed",
	  1 },
	{ "a command that cannot start",
	  CASE("args: missing, exit: 255, message: ours") "workload: [{}, {command: missing, exec: ENOENT}]\n",
	  "# SKIP perf learns" },
	{ "stat record", CASE("args: -e cycles rec true, " CYCLES(1)), "# SKIP perf would take 'rec'" },
	{ "an output file", CASE("args: -e cycles --outp x true, " CYCLES(1)), "not ok 1", 255 },
};

static void checks_as_listed(void **state)
{
	const struct check_row *row = *state;
	struct shell_result got = check_with("perf", row->cases);
	assert_status(got, row->status);
	assert_contains(got.out, row->shown);
}

static void a_script_may_stand_for_perf(void **state UNUSED)
{
	const char *script =
		test_write(test_folder(), "perf", "#!/bin/bash\nexec -a other \"$(command -v perf)\" \"$@\"\n");
	test_shell("chmod +x %s", script);
	assert_contains(check_with(script, CASE("args: -e cycles sleep 9, " CYCLES(3000))).out, "# 1 passed");
}

static void what_is_no_perf_is_refused_once(void **state UNUSED)
{
	struct shell_result got = test_shell("pmulab check --with true " MACHINE);
	assert_status(got, 255);
	assert_contains(got.err, "true does not work as perf");
	got = test_shell("pmulab check --with cat " MACHINE);
	assert_contains(got.err, "it said: cat: ");
}

#define DIFF "pmulab diff --with perf " MACHINE " -- "

static void diff_finds_nothing_where_they_agree(void **state UNUSED)
{
	need_perf();
	struct shell_result got = test_shell(DIFF SOCKETS " true");
	assert_string_equal(got.out, "rows that differ: 0 of 2\n");
	assert_status(got, 0);
}

/* Prints its lines as the report of any run. */
static const char *stand_in(const char *lines)
{
	const char *path =
		test_write(test_folder(), "stand-in", pool_printf(test_pool(), "#!/bin/sh\nprintf '%s' >&3", lines));
	test_shell("chmod +x %s", path);
	return path;
}

static void diff_explains_each_row_that_differs(void **state UNUSED)
{
	const char *perf =
		stand_in("S0,1,750,,uncore_box/ticks/,1,100.00,,\\nS1,1,500,,uncore_box/ticks/,1,100.00,,\\n");
	struct shell_result got = test_shell("pmulab diff --with %s " MACHINE " -- " SOCKETS " true", perf);
	assert_status(got, 1);
	assert_contains(got.out,
			"uncore_box/ticks/ on S0\n  perf:   750\n  pmulab: 250\n    S0 uncore_box/ticks/ = 250");
	assert_contains(got.out, "uncore_box on CPU 0\n");
	assert_null(strstr(got.out, "CPU 6"));
	assert_contains(got.out, "exit status\n  perf:   0\n  pmulab: 3\n\nrows that differ: 1 of 2\n");
}

static void diff_explains_a_ratio_and_notes_what_it_cannot_read(void **state UNUSED)
{
	const char *perf =
		stand_in("7500000000,,cycles,1,100.00,,\\n15000000000,,instructions,1,100.00,9.00,insn per cycle\\n"
			 "5 5 5 cycles\\n");
	struct shell_result got =
		test_shell("pmulab diff --with %s " MACHINE " -- -x, -e cycles,instructions true", perf);
	assert_contains(got.out, "insn per cycle beside instructions\n  perf:   9.00\n  pmulab: 2.00\n");
	assert_contains(got.out, "= 15000000000 / 7500000000\n");
	assert_contains(got.err, "from perf, the report:3:");
}

#define NEWER_ROWS \
	"S0,1,3000,,cycles,1,100.00,,\\nS0,1,1000,,instructions,1,100.00,,\\nS0,6,5,,imc_0/reads/,1,100.00,,\\n"

static const struct check_row newer_rows[] = {
	{ "7.3 is not asked for ratios", CASE("args: '-e cycles,instructions true', " RATIO), "# 1 passed" },
	{ "nor for a ratio alone", CASE("args: -e cycles true, expect: [{metric: GHz, value: 1}]"),
	  "# SKIP this perf has no built-in" },
	{ "nor for the default events", CASE("args: 'true', " CYCLES(3000)), "# SKIP this perf has other default" },
	{ "its names and counters", CASE("args: -e reads true, expect: [{event: 'reads [imc_0]', value: 5, cpus: 1}]"),
	  "# 1 passed" },
	{ "the rows of an output",
	  CASE("args: -e reads true, output: \"S0 1 3000 cycles # 3.0 GHz\\nS0 1 1000 instructions\\nS0 1 5 reads "
	       "[imc_0]\""),
	  "# 1 passed" },
	{ "a wrong row of an output", CASE("args: -e cycles true, output: S0 1 3001 cycles"), "perf:   3000", 1 },
	{ "its own dialect is judged as written", CASE("args: --dialect 7.3 -e cs true, exit: 255, message: ours"),
	  "1 failed", 1 },
	{ "another dialect", CASE("args: --dialect 6.12 -e cycles true, " CYCLES(1)),
	  "# SKIP the case is about another" },
	{ "a fault of 6.12 alone", CASE("args: -e cycles true, perf: {6.1-6.12: x}, " CYCLES(1)), "1 failed", 1 },
	{ "a refusal with another status", CASE("args: -e cs true, exit: 255, message: ours"), "# 1 passed" },
	{ "no supported event", CASE("args: -e cs true, expect: [{event: cs, value: not supported}]"),
	  "# SKIP this perf prints no report" },
	{ "an event that should be supported", CASE("args: -e cs true, expect: [{event: cs, value: 1}]"), "1 failed",
	  1 },
};

static void checks_a_newer_perf(void **state)
{
	const struct check_row *row = *state;
	const char *perf = test_write(test_folder(), "newer",
				      "#!/bin/sh\ncase $* in\nversion) echo perf version 7.3.8 ;;\n"
				      "*[\\ =]cs\\ *) echo No supported events found.; exit 1 ;;\n"
				      "*) printf '" NEWER_ROWS "' >&3 ;;\nesac\n");
	test_shell("chmod +x %s", perf);
	struct shell_result got = check_with(perf, row->cases);
	assert_contains(got.out, row->shown);
	assert_status(got, row->status);
}

static void diff_fails_on_a_row_that_it_cannot_read(void **state UNUSED)
{
	const char *perf = stand_in("0,,cs,1,100.00,,\\n5 5 5 cycles\\n");
	const char *fixture = test_write(test_folder(), "empty.yaml", "pmulab: 1\n");
	struct shell_result got = test_shell("pmulab diff --with %s %s -- -x, -e cs true", perf, fixture);
	assert_contains(got.err, "some rows could not be read");
	assert_status(got, 255);
}

static const struct perf_row diff_refusals[] = {
	{ "both refuse the event", DIFF "-e nonsense true", "  pmulab: 129\n    unknown event 'nonsense'", 129 },
	{ "no row to compare", "pmulab diff --with perf vm-no-pmu -- -n true 2>&1", "nothing was compared", 255 },
	{ "an option of ours", DIFF "--strict true 2>&1", "perf has no --strict", 129 },
	{ "a hook", DIFF "--pre true true 2>&1", "--pre is refused", 129 },
	{ "a name that matches nothing", "pmulab diff --with perf --virtual other " MACHINE " -- -e cycles true 2>&1",
	  "--virtual other matched no program" },
	{ "no --with", "pmulab diff " MACHINE " -- true 2>&1", "diff needs --with PERF", 129 },
	{ "no --", "pmulab diff --with perf " MACHINE " true 2>&1", "then -- and", 129 },
	{ "no such fixture", "pmulab diff --with perf none -- true 2>&1", "cannot read the fixture none", 255 },
};

static void diff_refuses(void **state)
{
	const struct perf_row *row = *state;
	need_perf();
	struct shell_result got = test_shell("%s", row->line);
	assert_status(got, row->status);
	assert_contains(got.out, row->out);
}

int main(void)
{
	ADD_TABLE(runs_as_listed, rows);
	ADD_TABLE(checks_as_listed, check_rows);
	ADD_TEST(a_script_may_stand_for_perf);
	ADD_TEST(what_is_no_perf_is_refused_once);
	ADD_TEST(diff_finds_nothing_where_they_agree);
	ADD_TEST(diff_explains_each_row_that_differs);
	ADD_TEST(diff_explains_a_ratio_and_notes_what_it_cannot_read);
	ADD_TEST(diff_fails_on_a_row_that_it_cannot_read);
	ADD_TABLE(checks_a_newer_perf, newer_rows);
	ADD_TABLE(diff_refuses, diff_refusals);
	return run_added_tests("perf");
}
