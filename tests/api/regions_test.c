/* The region calls, in a program of their own: under `stat --regions`, and with the variables alone. */
#include "support/run.h"

#include <unistd.h>

#define SCRIPT " " BUILD_FOLDER "/tests/api/script "
#define MACHINE "PMULAB_FIXTURE=tests/api/machine.yaml "
#define STAT MACHINE "pmulab stat --regions -x, -v "
#define ALONE MACHINE "PMULAB_FORMAT=csv PMULAB_EVENTS="
#define ONE_MS "+a advance:1e6 -a"
#define MOVING "PMULAB_FIXTURE=tests/api/hybrid.yaml pmulab stat --regions -x, -v "

/* `report` is all of standard error, or with a leading * a part of it. */
static const struct script {
	const char *name, *line, *report, *failures;
	int status;
} scripts[] = {
	{ "with nothing chosen nothing happens", SCRIPT "+a -b +", "" },
	{ "a real machine has no clock to move", SCRIPT "advance:1", "", "EOPNOTSUPP\n" },
	{ "a ready machine", "PMULAB_FIXTURE=skylake-x PMULAB_FORMAT=CSV PMULAB_EVENTS=cycles" SCRIPT ONE_MS,
	  "a,1,2400000,,cycles,1000000,100.00,,,0\n" },
	{ "regions nest, with inclusive counts",
	  STAT "-e cycles" SCRIPT "+a advance:1e6 repeat:2 [ +b advance:2e6 -b ] -a advance:9e6 +b -b",
	  "*a,1,15000000,,cycles,5000000,100.00,,,0\na/b,2,12000000,,cycles,4000000,100.00,,,0\nb,1,<not counted>" },
	{ "children stand below their parents", STAT "-e cycles" SCRIPT ONE_MS " +c advance:1 -c +a +b advance:1 -b -a",
	  "*\na/b,1,3,,cycles,1,100.00,,,0\nc,1,3," },
	{ "recursion", ALONE "cycles" SCRIPT "+f advance:1e6 +f advance:1e6 -f -f",
	  "f,1,6000000,,cycles,2000000,100.00,,,0\nf/f,1,3000000,,cycles,1000000,100.00,,,0\n" },
	{ "ratios", STAT "-e '{cycles,instructions}'" SCRIPT ONE_MS,
	  "*a,1,6000000,,instructions,1000000,100.00,2.00,insn per cycle,0\n" },
	{ "metrics", MACHINE "PMULAB_FORMAT=csv PMULAB_METRICS=per_fault" SCRIPT ONE_MS, "*3000.00,per_fault" },
	{ "only metrics", STAT "--metric-only -e cycles,instructions" SCRIPT ONE_MS " +b advance:1e6 -b",
	  "region,calls,GHz,insn per cycle,\na,1,,2.00,\nb,1,,2.00,\n" },
	{ "the times", STAT "-e duration_time,user_time,system_time" SCRIPT "advance:5e6 " ONE_MS,
	  "*a,1,1000000,ns,duration_time,1000000,100.00,,,0\na,1,750000,ns,user_time,750000,100.00,,,0\na,1,250000,ns,"
	  "system_time" },
	{ "JSON", MACHINE "pmulab stat --regions -j -e cycles" SCRIPT "'+\"' advance:1e6 '-\"'",
	  "*{\"region\" : \"\\\"\", \"calls\" : 1, \"counter-value\" : \"3000000.000000\", \"unit\" : \"\", \"event\" "
	  ": \"cycles\"" },
	{ "a name is no formula", ALONE "cycles" SCRIPT "+=1,2 advance:1 -=1,2",
	  "\"'=1,2\",1,3,,cycles,1,100.00,,,0\n" },
	{ "text is a tree", MACHINE "PMULAB_EVENTS=cycles" SCRIPT "+a repeat:2 [ +b advance:1 -b ] -a | cat",
	  "*\n   b  (2 calls)\n                 6      cycles" },
	{ "the program's locale changes nothing", "LC_ALL=de_DE.UTF-8 " ALONE "task-clock" SCRIPT "locale " ONE_MS,
	  "*a,1,1.00,msec,task-clock,1000000,100.00,1.000,CPUs utilized" },

	/* Eight events share four counters, and 32 ms are one whole rotation. */
	{ "multiplexed counts are scaled", STAT "-e r1,r2,r3,r4,r5,r6,r7,r8" SCRIPT "repeat:32 [ " ONE_MS " ]",
	  "*a,32,256000000,,r8,16000000,50.00" },
	{ "a counter that never ran", STAT "-e r1,r2,r3,r4,r8" SCRIPT ONE_MS,
	  "*r8: not counted: a counter was enabled but never got a turn" },
	{ "the time stamp counter wraps", ALONE "cycles" SCRIPT "repeat:100 [ +a advance:33333 -a ]",
	  "a,100,9999900,,cycles,3333300,100.00,,,0\n" },
	{ "a count past the register's width", ALONE "cycles" SCRIPT "+a advance:1e15 -a", "*a,1,3000000000000000," },
	{ "each kind of core", MOVING "-e task-clock,cycles" SCRIPT "repeat:40 [ " ONE_MS " ]",
	  "*a,40,20000000,,cpu_atom/cycles/,10000000,25.00,2.000,GHz" },
	{ "one kind alone", MOVING "-e cpu_atom/cycles/" SCRIPT "repeat:40 [ " ONE_MS " ]",
	  "a,40,20000000,,cpu_atom/cycles/,10000000,25.00,,,0\n" },
	{ "an event with cpu= that multiplexes",
	  "PMULAB_FIXTURE=fixtures/regressions/events/cpu-term.yaml pmulab stat --regions -x';' "
	  "-e cycles/cpu=0/,instructions/cpu=0/" SCRIPT "+a advance:1e9 -a",
	  "*a;1;2400;;cpu_core/cycles,cpu=0/;300000000;50.00" },
	{ "a kind that multiplexes",
	  MOVING "-e branches,branch-misses,cache-references,cache-misses" SCRIPT "repeat:960 [ " ONE_MS " ]",
	  "*a,960,96000000,,cpu_atom/branches/,120000000,12.50" },

	{ "an event that is not supported", ALONE "bus-cycles" SCRIPT ONE_MS,
	  "a,1,<not supported>,,bus-cycles,0,100.00,,,\n# bus-cycles: not supported: this CPU or kernel has no such "
	  "event\n" },
	{ "a failed read loses one call", ALONE "r20" SCRIPT "repeat:2 [ " ONE_MS " ]",
	  "a,2,1000000,,r20,1000000,100.00,,,0\n# r20: partial: a read failed (Input/output error)\n" },
	{ "a counter that goes backwards", STAT "--strict -e r21" SCRIPT "+z advance:1e6 -z " ONE_MS,
	  "*a,1,<not counted>", .status = 255 },
	{ "counters that cannot be opened", ALONE "r22" SCRIPT ONE_MS,
	  "*a,1,<not counted>,,r22,0,100.00,,,\n# the regions of a thread are not counted: cannot open r22: Device or "
	  "resource busy",
	  "EBUSY\nEBUSY\n" },
	{ "an unknown event", ALONE "cycels" SCRIPT "+a -a", "*did you mean 'cycles'", "EINVAL\nEINVAL\n" },
	{ "an unknown format", MACHINE "PMULAB_EVENTS=cycles PMULAB_FORMAT=xml" SCRIPT "+a",
	  "pmulab: PMULAB_FORMAT must be text, csv or json, not 'xml'\n", "EINVAL\n" },
	{ "an unknown fixture", "PMULAB_FIXTURE=none PMULAB_EVENTS=cycles" SCRIPT "+a",
	  "*or a ready machine: ", "ENOENT\n" },
	{ "an output that cannot be written", "PMULAB_OUTPUT=/none/x " ALONE "cycles" SCRIPT ONE_MS,
	  "*/none/x: No such file or directory\na,1,3000000" },
	{ "an output that is the fixture", "PMULAB_OUTPUT=tests/api/../api/machine.yaml " ALONE "cycles" SCRIPT "+a",
	  "*is the same file as PMULAB_FIXTURE", "EINVAL\n" },
	{ "an unmatched end is noted once", ALONE "cycles" SCRIPT "-x +a -y advance:1 -a",
	  "a,1,3,,cycles,1,100.00,,,0\n# the end of the region 'x' is unmatched: that was not the innermost open "
	  "region of its thread\n",
	  "EINVAL\nEINVAL\n" },
	{ "an empty name", ALONE "cycles" SCRIPT "+ -", "*must have from 1 to this many bytes: 255\n",
	  "EINVAL\nEINVAL\n" },
	{ "too deep a recursion ends in step",
	  ALONE "cycles" SCRIPT "repeat:257 [ +f ] -f repeat:255 [ -f ] advance:1 -f", "*f,1,3,,cycles",
	  "EOVERFLOW\nEOVERFLOW\n" },
	{ "a call that was too deep need not be ended", ALONE "cycles" SCRIPT "repeat:256 [ +f ] +g repeat:256 [ -f ]",
	  "*'g' is not counted on its own: it is nested too deep, past the limit of 256", "EOVERFLOW\n" },
	{ "too many names", ALONE "cycles" SCRIPT "names:10001 2>&1 | grep -v '^name'", "",
	  "ENOSPC\n# the region 'name10000' is not counted on its own: its thread has too many names, past the limit "
	  "of 10000\n# cycles: not counted: the task was idle: it did not run while it was counted\n" },
	{ "a recursion that finds no room does not end its caller",
	  ALONE "cycles" SCRIPT "+f names:9999 +f -f advance:1 -f 2>&1 | grep -v '^f/\\|^#'", "",
	  "ENOSPC\nENOSPC\nf,1,3,,cycles,1,100.00,,,0\n" },

	{ "threads are summed", STAT "-e cycles" SCRIPT "repeat:3 [ threads:1 [ " ONE_MS " ] ]",
	  "a,3,9000000,,cycles,3000000,100.00,,,0\n" },
	{ "or split",
	  STAT "--per-thread -e cycles" SCRIPT "threads:1 [ name:one " ONE_MS
	       " ] threads:1 [ +a name:two advance:1 -a ] 2>&1 | sed 's/-[0-9]*,/,/'",
	  "", "a,1,one,3000000,,cycles,1000000,100.00,,,0\na,1,two,3,,cycles,1,100.00,,,0\n" },
	{ "a child counts its own work in the open regions",
	  STAT "-e cycles" SCRIPT "+a advance:1e6 fork [ +b advance:1 -b -a ] fork [ ] -a",
	  "a,2,3000003,,cycles,1000001,100.00,,,0\na/b,1,3,,cycles,1,100.00,,,0\n" },
	{ "and without the tool has its own report", ALONE "cycles" SCRIPT ONE_MS " fork [ +b advance:1 -b ] fork [ ]",
	  "b,1,3,,cycles,1,100.00,,,0\na,1,3000000,,cycles,1000000,100.00,,,0\n" },
	{ "programs that a shell starts", STAT "-e cycles sh -c '" SCRIPT ONE_MS ";" SCRIPT ONE_MS "'",
	  "*a,2,6000000," },
	{ "the hooks are not counted",
	  STAT "-e cycles --pre '" SCRIPT ONE_MS "' --post '" SCRIPT ONE_MS "'" SCRIPT ONE_MS, "*a,1,3000000," },
	{ "_exit", STAT "-e cycles" SCRIPT ONE_MS " _exit", "*a,1,3000000," },
	{ "a crash", "ulimit -c 0; " STAT "-e cycles" SCRIPT ONE_MS " abort", "*a,1,3000000,", .status = 134 },
	{ "SIGKILL within a region", STAT "-e cycles" SCRIPT "+o " ONE_MS " kill",
	  "*o,0,<not counted>,,cycles,0,100.00,,,\no/a,1,3000000,", .status = 137 },
	{ "a region that is not ended is noted", ALONE "cycles" SCRIPT ONE_MS " +a", "*# the region a was not ended" },
	{ "a command with no regions", STAT "--strict true", "*no region was counted", .status = 255 },
	{ "a stale ledger", "PMULAB_LEDGER=1:/dev/null" SCRIPT "+a -b", "" },
	{ "--fixture runs no command", "pmulab stat --regions --fixture skylake-x true", "*set PMULAB_FIXTURE",
	  .status = 129 },
	{ "rows by core", "pmulab stat --regions --per-core true", "*only available in system-wide mode",
	  .status = 129 },
};

static void gives_the_report(void **state)
{
	const struct script *script = *state;
	struct shell_result result = test_shell("set -f; %s", script->line);
	assert_status(result, script->status);
	assert_string_equal(result.out, script->failures ?: "");
	if (*script->report != '*')
		assert_string_equal(result.err, script->report);
	else if (!strstr(result.err, script->report + 1))
		fail_with("'%s' is not in:\n%s", script->report + 1, result.err);
}

static void each_process_gets_its_file(void **state UNUSED)
{
	struct shell_result result =
		test_shell("set -f; d=$(mktemp -d); echo old >$d/all; for f in all %%p; do PMULAB_OUTPUT=$d/$f " ALONE
			   "cycles" SCRIPT ONE_MS
			   " fork [ +b advance:1 -b ]; done; ls $d | grep -c '^[0-9]*$'; cut -d, -f1 $d/all; rm -r $d");
	assert_string_equal(result.out, "2\nb\na\n");
}

static double count_of(const char *report, const char *start)
{
	const char *line = strstr(report, start);
	if (!line)
		fail_with("'%s' is not in:\n%s", start, report);
	return strtod(line + strlen(start), NULL);
}

static void known_page_faults_in_threads_and_a_child(void **state UNUSED)
{
	test_need_own_counters();
	test_need_plain_library(); /* a sanitizer adds faults */
#define WORK " +outer pages:4000 repeat:4 [ +inner pages:2000 -inner ] -outer "
	struct shell_result result = test_shell("set -f; pmulab stat --regions -x, -e page-faults,task-clock" SCRIPT
						"+main threads:4 [" WORK "] -main fork [" WORK "]");
	assert_status(result, 0);
	assert_in_range(count_of(result.err, "\nouter,5,"), 60000, 60300);
	assert_in_range(count_of(result.err, "\nouter/inner,20,"), 40000, 40200);
	assert_true(count_of(result.err, "main,1,") < 2000);
}

static void a_thread_gives_back_its_descriptors(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result = test_shell(
		"set -f; PMULAB_FORMAT=csv PMULAB_EVENTS=page-faults,cs" SCRIPT
		"descriptors repeat:50 [ threads:8 [ +a -a ] ] descriptors +b -b fork [ descriptors ] | uniq | wc -l");
	assert_string_equal(result.out, "1\n");
	assert_non_null(strstr(result.err, "a,400,"));
}

static void an_empty_region_is_mostly_overhead(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result =
		test_shell("set -f; PMULAB_FORMAT=json PMULAB_EVENTS=task-clock" SCRIPT "repeat:1000 [ +a -a ]");
	assert_true(count_of(result.err, "\"overhead\" : ") > 0);
	assert_non_null(strstr(test_shell("PMULAB_EVENTS=task-clock" SCRIPT "+a -a").err, "% overhead]"));
}

/* An inner call puts both its reads into the outer region, and one read's worth into its own. */
static void overhead_includes_the_regions_within(void **state UNUSED)
{
	test_need_own_counters();
	const char *report = test_shell("set -f; PMULAB_FORMAT=json PMULAB_EVENTS=duration_time" SCRIPT
					"+a +b repeat:100 [ +c -c ] -b -a")
				     .err;
	double one = count_of(strstr(report, "\"a/b/c\""), "\"overhead\" : ") / 100;
	assert_true(one > 0);
	assert_true(count_of(strstr(report, "\"a/b\""), "\"overhead\" : ") == 201 * one);
	assert_true(count_of(report, "\"overhead\" : ") == 203 * one);
}

static void a_call_is_no_cancellation_point(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result =
		test_shell("set -f; PMULAB_FORMAT=csv PMULAB_EVENTS=cs" SCRIPT "threads:1 [ cancel +a -a +a -a ]");
	assert_contains(result.err, "a,2,");
}

static void a_failed_read_leaves_errno(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result = test_shell("set -f; PMULAB_EVENTS=cs" SCRIPT "+a -a close +a -a");
	assert_string_equal(result.out, "");
	assert_contains(result.err, ": partial: a read failed (Bad file descriptor)");
}

static void a_report_that_no_one_reads_is_no_signal(void **state UNUSED)
{
	assert_status(test_shell(ALONE "cycles" SCRIPT ONE_MS " break-pipe"), 0);
}

/* The threads that come later find no descriptors. */
static void a_thread_with_no_counters_makes_the_count_partial(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result =
		test_shell("set -f; pmulab stat --regions --strict -x, -v -e cs,faults sh -c 'ulimit -n 6; exec 3<&- "
			   "4<&- 5<&-;" SCRIPT "+a threads:1 [ +a -a ] -a'");
	assert_status(result, 255);
	assert_contains(result.err, "the regions of a thread are not counted: cannot open");
}

static void a_setuid_program_ignores_the_variables(void **state UNUSED)
{
	const char *folder = test_folder();
	test_need_plain_library();
	/* The copy of `id` shows whether the group's bit works here. The loader would ignore the script's run path. */
	if (test_shell("cc -D_GNU_SOURCE -Iinclude tests/api/script.c " BUILD_FOLDER "/libpmulab.a -lyaml -ljson-c -lm "
		       "-o %s/script && cd %s && cp /usr/bin/id . && chgrp 65534 id script && chmod g+s id script && "
		       "test $(./id -g) = 65534",
		       folder, folder)
		    .status) {
		print_message("skipped: a setgid program cannot be made here\n");
		skip();
	}
	struct shell_result result = test_shell(ALONE "cycles %s/script " ONE_MS, folder);
	assert_string_equal(result.out, "EOPNOTSUPP\n");
	assert_string_equal(result.err, "");
}

/* For ThreadSanitizer, and for valgrind, which does not follow the tests into their commands. */
static void many_threads_and_children_at_once(void **state)
{
	if (!*(const char *)*state)
		test_need_own_counters();
	struct shell_result result = test_shell(
		"set -f; PMULAB_FIXTURE=%s PMULAB_FORMAT=csv PMULAB_EVENTS=cycles,cs ${TEST_WRAPPER:-}" SCRIPT
		"repeat:2 [ threads:8 [ +a repeat:20 [ +b advance:1000 -b ] names:3 -x -a ] ] +c fork [ +d -d -c ] -c "
		">/dev/null",
		(const char *)*state);
	assert_status(result, 0);
	assert_contains(result.err, "\na/b,320,");
	assert_contains(result.err, "\nc/d,1,");
}

int main(void)
{
	ADD_TABLE(gives_the_report, scripts);
	ADD_TEST(each_process_gets_its_file);
	ADD_TEST(known_page_faults_in_threads_and_a_child);
	ADD_TEST(a_thread_gives_back_its_descriptors);
	ADD_TEST(an_empty_region_is_mostly_overhead);
	ADD_TEST(overhead_includes_the_regions_within);
	ADD_TEST(a_call_is_no_cancellation_point);
	ADD_TEST(a_failed_read_leaves_errno);
	ADD_TEST(a_report_that_no_one_reads_is_no_signal);
	ADD_TEST(a_thread_with_no_counters_makes_the_count_partial);
	ADD_TEST(a_setuid_program_ignores_the_variables);
	add_test("many threads on a fixture", many_threads_and_children_at_once, "tests/api/machine.yaml");
	add_test("many threads on the real kernel", many_threads_and_children_at_once, "");
	return run_added_tests("regions");
}
