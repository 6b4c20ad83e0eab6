/* stat record, stat report, script and report -D, as a user types them. Each line runs in an empty folder. */
#include "support/run.h"

#define RECORD "pmulab stat record --fixture $S/machine.yaml "
#define QUIETLY RECORD "--quiet "
#define SAME(options, shown) RECORD options " " shown " true 2>a; pmulab stat " shown " report 2>b; cmp a b && wc -l <a"
/* A stand-in for perf, which shows its words and how much it was given to read. */
#define PERF                                                                                        \
	"mkdir bin; printf '#!/bin/sh\\necho perf \"$@\"; wc -c\\n' >bin/perf; chmod +x bin/perf; " \
	"PATH=$PWD/bin:$PATH; "
/* A pipe that begins with a record of a feature, as those of `perf record` may. */
#define SAMPLES "{ printf 'PERFILE2\\20\\0\\0\\0\\0\\0\\0\\0P\\0\\0\\0\\0\\0\\10\\0'; head -c 1000000 /dev/zero; }"

static const struct cli_row {
	const char *name, *line;
	const char *out, *err; /* all of the one, and part of the other */
	int status;
} rows[] = {
	{ "text is as it was live", SAME("-e cycles,branches", ""), "13\n" },
	{ "so is CSV", SAME("-a -A -I 1000 -e cycles", "-x,"), "12\n" },
	{ "so is JSON", SAME("-a --per-core -e cycles", "-j"), "4\n" },
	{ "so are columns of metrics", SAME("-a --metric-only -M per_second", "-x,"), "2\n" },
	{ "version 1 still opens", "pmulab stat report -i $S/version-1.data -x, 2>&1 | cmp - $S/version-1.csv", "" },
	{ "and so does its pipe", "pmulab stat rep -i $S/version-1.pipe --per-thread -x, 2>&1 | cut -d, -f1,2",
	  "server-100,2500\nworker-101,7500\n" },
	{ "another aggregation", QUIETLY "-a -e cycles true; pmulab stat report --per-socket -x, 2>&1 | cut -d, -f1-3",
	  "S0,2,5000\nS1,2,12500\n" },
	{ "back to the whole, and unscaled",
	  QUIETLY "-a -A -e cycles true; pmulab stat report --aggr --no-scale -x, 2>&1 | cut -d, -f1", "12500\n" },
	{ "a summary that was not recorded",
	  QUIETLY "-a -I 1000 -e cycles true; pmulab stat report --summary -x, 2>&1 | tail -1 | cut -d, -f2",
	  "17500\n" },
	{ "options before the word", "pmulab stat --fixture $S/machine.yaml -e cycles -o x --quiet rec true; ls",
	  "x\n" },
	{ "a command named record", "pmulab stat --fixture $S/machine.yaml --quiet -- record; ls", "" },
	{ "the earlier file is kept", QUIETLY "-e cs true; cp perf.data a; " QUIETLY "true; cmp a perf.data.old", "" },
	{ "a usage error keeps it in place", QUIETLY "true; " RECORD "-e nonesuch true; ls", "perf.data\n",
	  "nonesuch" },
	{ "a pipe", RECORD "-e cycles -o - true | pmulab stat report -i -", "", "stats for 'pipe':" },
	{ "a file through a pipe", "cat $S/version-1.data | pmulab stat report -x, 2>&1 | cmp - $S/version-1.csv", "" },
	{ "a FIFO gets a pipe's format", "mkfifo f; " QUIETLY "-e cycles -o f true & pmulab stat report -i f -x,", "",
	  "2500,,cycles" },
	{ "a long pipe", RECORD "-a -I 1 -e cycles -o - true | pmulab stat report -A -x, 2>&1 | wc -l", "10000\n" },
	{ "what perf will miss is noted", RECORD "-a -I 1000 -e cycles --for-each-cgroup 'web.*' true", "",
	  "perf will not read" },
	{ "a cut is told even in CSV", "head -c -900 $S/version-1.data | pmulab stat report -x,", "", "cut short" },
	{ "--strict refuses it", QUIETLY "-e cycles true; head -c -1 perf.data | pmulab stat report --strict", "",
	  "--strict", 255 },
	{ "script", QUIETLY "-C 3 -I 2000 -e cycles true; pmulab script",
	  "CPU   THREAD             VAL             ENA             RUN            TIME EVENT\n"
	  "  3       -1            8000      2000000000      1000000000      2000000000 cycles\n"
	  "  3       -1            2000       500000000       250000000      2500000000 cycles\n" },
	{ "script names the cgroup", QUIETLY "-C 0 -e cycles -G web true; pmulab script | grep -o 'cycles.*'",
	  "cycles web\n" },
	{ "report -D", QUIETLY "-C 3 -e cycles true; pmulab report -D -i perf.data | sed 's/.*PERF_RECORD_//; /^$/d'",
	  "THREAD_MAP nr: 1 thread: -1\nCPU_MAP: 3\nSTAT_CONFIG\n... aggr_mode 1\n... scale     1\n... interval  0\n"
	  "STAT\n... id 1, cpu 3, thread 0\n... value 5000, enabled 2500000000, running 1250000000\n"
	  "STAT_ROUND\n... time 2500000000, type FINAL\n" },
	{ "report without -D", "pmulab report -i $S/version-1.data", "", "holds counts, not samples", 129 },
	{ "samples go to perf", PERF SAMPLES " >s; pmulab report -i s", "perf report -i s\n0\n" },
	{ "with every byte of a pipe", PERF SAMPLES " | pmulab script -i -", "perf script -i -\n1000024\n" },
	{ "and so do options that are not ours", PERF "pmulab script -F comm", "perf script -F comm\n0\n" },
	{ "stat report takes no samples", SAMPLES " >s; pmulab stat report -i s", "", "holds samples", 255 },
	{ "import", "pmulab import $S/version-1.data -o f.yaml >/dev/null; pmulab check f.yaml | tail -1",
	  "# 1 passed, 0 failed, 0 skipped\n" },
	{ "import keeps a fixture short", QUIETLY "-I 10 -e cycles true; pmulab import perf.data -o f >/dev/null", "",
	  "first 100 of 250 intervals" },
	{ "help", "for c in 'stat record' 'stat report' script; do pmulab $c -h; done | grep -c perf.data.*standard",
	  "3\n" },
	{ "-r", RECORD "-r 2 true", "", "-r cannot be used with `stat record`", 129 },
	{ "--iostat", RECORD "--iostat true", "", "--iostat cannot be used", 129 },
	{ "--append", RECORD "--append true", "", "--append cannot be used", 129 },
	{ "a full disk", RECORD "-e cycles -o /dev/full true", "", "cannot write the recording to /dev/full", 255 },
	{ "a folder that is not there", RECORD "-o no/x true", "", "cannot write no/x", 255 },
	{ "events are not a report's to choose", "pmulab stat -e cs report", "", "--event cannot be used", 129 },
	{ "a file needs -i", "pmulab stat report x", "", "with -i FILE", 129 },
	{ "a report spares its input", QUIETLY "true; pmulab stat report -o perf.data", "",
	  "would overwrite the recording", 129 },
	{ "no file", "pmulab stat report", "", "cannot open perf.data", 255 },
	{ "an empty file", ": >perf.data; pmulab script", "", "perf.data is empty", 255 },
	{ "another kind of file", "pmulab stat report -i $S/machine.yaml", "", "is not a perf.data file", 255 },
	{ "the other byte order", "echo 2ELIFREP | pmulab stat report", "", "the other byte order", 255 },
};

static struct shell_result run_line(const char *line)
{
	return test_shell("S=$PWD/tests/data/perfdata; cd %s; %s", test_folder(), line);
}

static void runs_as_listed(void **state)
{
	const struct cli_row *row = *state;
	struct shell_result result = run_line(row->line);
	assert_status(result, row->status);
	assert_string_equal(result.out, row->out);
	assert_contains(result.err, row->err ?: "");
}

static void the_command_cannot_spoil_a_pipe(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result =
		run_line("pmulab stat record -e task-clock -o - echo hello | pmulab stat report -x,");
	assert_status(result, 0);
	assert_contains(result.err, "hello\n");
	assert_contains(result.err, ",msec,task-clock");
}

static void after_kill_9_all_that_was_printed_is_there(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result =
		run_line(": >live; pmulab stat record -p $$ -e cs -I 10 -x, 2>>live & "
			 "until [ $(wc -l <live) -ge 3 ]; do sleep 0.01; done; kill -9 $!; wait; "
			 "pmulab stat report -x, --log-fd 1 | head -n $(wc -l <live) | cmp - live");
	assert_status(result, 0);
	assert_contains(result.err, "perf.data is cut short");
}

int main(void)
{
	ADD_TABLE(runs_as_listed, rows);
	ADD_TEST(the_command_cannot_spoil_a_pipe);
	ADD_TEST(after_kill_9_all_that_was_printed_is_there);
	return run_added_tests("perfdata_cli");
}
