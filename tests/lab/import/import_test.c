#include "backend/fake/fixture/write/draft.h"
#include "base/words.h"
#include "lab/check/check.h"
#include "lab/import/import.h"
#include "lab/replay/replay.h"
#include "support/fake.h"
#include "support/run.h"

#define SAMPLES "tests/data/pasted/"

struct imported {
	bool ok;
	struct import_result result;
	const char *notes, *findings; /* the notes end with the error, if there is one */
	const struct fixture *fixture;
};

static const char *lines_of(const string_vec *lines)
{
	return text_join(test_pool(), lines->at, lines->n, "\n");
}

static void assert_cases_pass(const struct fixture *fixture)
{
	assert_true(fixture->cases.n > 0);
	vec_each (wanted, &fixture->cases) {
		struct verdict verdict = check_case(test_pool(), fixture, wanted, (string_vec){ 0 });
		if (verdict.kind != VERDICT_PASSED)
			fail_with("%s: %s", wanted->name, verdict.details);
	}
}

/* Whatever is imported must load, and pass its own cases with no vendor tables. */
static struct imported import_file(const char *path)
{
	struct notes notes = { .pool = test_pool() };
	struct imported got = { 0 };
	struct error err = { 0 };
	got.ok = import_path(&(struct import_request){ .pool = test_pool(), .notes = &notes }, path, &got.result, &err);
	got.notes = pool_printf(test_pool(), "%s\n%s", lines_of(&notes.lines), got.ok ? "" : err.what);
	if (!got.ok)
		return got;
	got.findings = lines_of(&got.result.findings);
	got.fixture = test_fixture(buffer_text(&got.result.fixture));
	assert_cases_pass(got.fixture);
	return got;
}

static struct imported import_text(const char *text)
{
	return import_file(test_write(test_folder(), "report", text));
}

static void assert_all_replays(const struct imported *got)
{
	if (!got->ok || strstr(got->notes, "left out of the case") || strstr(got->notes, "not understood"))
		fail_with("%s", got->notes);
}

static struct result run_on(const struct fixture *fixture, const char *args)
{
	struct replay_request request = { .fixture = fixture };
	struct result result;
	struct error err;
	assert_ok(words_split(test_pool(), args, &request.args, &err) && replay(test_pool(), &request, &result, &err),
		  &err);
	return result;
}

/* Runs of spaces become one. */
static const char *squeezed(const char *text)
{
	struct buffer out = { .pool = test_pool() };
	for (; *text; text++)
		if (*text != ' ' || text[1] != ' ')
			buffer_put_char(&out, *text);
	return buffer_text(&out);
}

static const struct sample_row {
	const char *name;
	size_t n_findings;
	const char *args; /* as the reporter would have typed them; NULL for those of the case */
	const char *printed, *noted;
} sample_rows[] = {
	{ "all-threads.txt", 0, NULL, "kworker/u8:2-events-77 0.35 msec cpu-clock" },
	{ "broken-json.jsonl", 0, NULL, "0.100200000 S0-D0-C1 2034 cpu/event=0x3c,percore=1/ (50.00%)" },
	{ "cgroups.txt", 0, "-a -e cycles,instructions -G web/frontend true",
	  "4640000000 instructions web/frontend # 1.23" },
	{ "default-5.4.txt", 0, NULL,
	  "2.000166667 seconds time elapsed\n\n 1.880000000 seconds user\n 0.040000000 seconds sys" },
	{ "default-6.19-indian.txt", 0, NULL, "264000000 branches_2", "2 metrics printed without the events" },
	{ "french-spaces.txt", 0, "-a --per-socket -e cycles true",
	  "S0 4 9000000001 cycles (50.00%)\nS1 4 12345 cycles" },
	{ "german.csv", 0, "-x, -e cycles true", "8443750000,,cycles,1608333333,66.67", "the run took 2.5 s" },
	{ "hybrid-per-core.txt", 0, "-a --per-core -e cycles true", "S0-D0-C8 1 3000000000 cpu_atom/cycles/" },
	{ "hybrid-system.csv", 0, "-a -x, -e cycles true", "4240000720,,cpu_atom/cycles/,6000000000,100.00",
	  "8 cores" },
	{ "hybrid-task.txt", 1, NULL, "2000000123 cpu_atom/cycles/u #", "GHz and rates are too large" },
	{ "intervals-jitter.txt", 1, NULL, "43.044000000 S0 8 7 INST_RETIRED.ANY (30.00%)", "intervals before line 2" },
	{ "issue-decimal-comma.txt", 0, "-e cycles,instructions ./solver",
	  "12665625000 instructions # 1.50 insn per cycle (66.67%)" },
	{ "mail-per-socket.txt", 2, "--per-socket -M DRAM_BW_Use -I 1000 --interval-count 1",
	  "1.001102293 S1 1 32.74 MiB uncore_imc/cas_count_read/ # 0.06 DRAM_BW_Use", "guessed: 2 cores per socket" },
	{ "metric-only.csv", 0, NULL, "CPU1 0.61 2.18", "made-up event" },
	{ "per-cache.jsonl", 0, NULL, "S0-D0-L3-ID2 1 6160 l3_lookup_state.all_l3_req_typs" },
	{ "per-socket-intervals.csv", 0, "-a --per-socket -x, -e instructions -I 1000 --interval-count 2",
	  "2.000000000,S1,2,5400000000,,instructions,1200000000,60.00" },
	{ "per-thread.jsonl", 0, "-p 100 --per-thread -e task-clock true",
	  "sleeper-102 <not counted> msec task-clock" },
	{ "repeats.txt", 0, NULL, "2437200000 cycles # 3.000 GHz ( +- 0.29% ) (80.01%)", "spreads of small counts" },
	{ "summary.txt", 0, NULL, "CPU3 22000 cycles" },
	{ "swiss-process.txt", 0, "-p 4242 -e sched:sched_switch true", "12345 sched:sched_switch",
	  "mem:0x1000:w replays through" },
	{ "topdown.txt", 0, "-a --per-socket -M tma_frontend_bound -x, --metric-only true", "S1,16,10.0" },
	{ "two-reports.md", 1, NULL, "4000000 cycles", "holds 2 reports, at lines 5, 13" },
	{ "unmerged.txt", 0, "-a -A -e cas_count_read true", "CPU18 15.74 MiB cas_count_read [uncore_imc_1]" },
	{ "wrapped-mail.txt", 1, "-e mem_load_retired.l3_miss true", "120000000 mem_load_retired.l3_miss (33.33%)" },
};

static void imports_sample(void **state)
{
	const struct sample_row *row = *state;
	struct imported got = import_file(pool_printf(test_pool(), SAMPLES "%s", row->name));
	assert_all_replays(&got);
	assert_int_equal(got.result.findings.n, row->n_findings);
	assert_contains(got.notes, row->noted ?: "");
	assert_contains(squeezed(run_on(got.fixture, row->args ?: got.result.args).output), row->printed);
}

/* %1$zu is the line's number. */
static const struct prefix_row {
	const char *name, *format;
} prefix_rows[] = {
	{ "a time in brackets", "[2031-07-09T23:59:%1$02zu.500Z] " },
	{ "a time of day", "08:15:%1$02zu  " },
	{ "a journal", "Jul 09 23:59:%1$02zu db-7 perf[4711]: " },
	{ "a logger", "2031-07-09 23:59:%1$02zu,250 INFO  runner.py:88 - " },
	{ "the time since boot", "[%1$5zu.000123] " },
	{ "seconds since 1970", "19412345%1$02zu.123456789 " },
	{ "a job and its step", "bench\tRun it\t2031-07-09T23:59:%1$02zu.1234567Z " },
	{ "a container's build", "#14 %1$zu.250 " },
	{ "a host", "node07: " },
	{ "a container", "bench_1  | " },
	{ "a rank", "[1,0]<stderr>:" },
	{ "grep", "logs/run.txt:%1$zu:" },
	{ "line numbers", "%1$6zu\t" },
	{ "added lines", "+" },
	{ "removed lines", "-" },
	{ "a quoted diff", "> +" },
	{ "a shell comment", "# " },
	{ "a C comment", " * " },
	{ "a C++ comment", "// " },
	{ "a Lisp comment", ";; " },
	{ "an arrow", "\u2502 \u2192 " },
};

static const char *with_prefix(const char *text, const char *format)
{
	struct buffer out = { .pool = test_pool() };
	string_vec lines = text_split(test_pool(), text, '\n');
	for (size_t i = 0; i + 1 < lines.n; i++) {
		buffer_printf(&out, format, i + 1);
		buffer_printf(&out, "%s\n", lines.at[i]);
	}
	return buffer_text(&out);
}

static const char *outcome_of(const char *text)
{
	struct notes notes = { .pool = test_pool() };
	struct import_result result;
	struct error err;
	if (!import_bytes(&(struct import_request){ test_pool(), &notes, "in" }, text, strlen(text), &result, &err))
		return pool_strdup(test_pool(), err.what);
	return text_concat(test_pool(), lines_of(&notes.lines), lines_of(&result.findings),
			   buffer_text(&result.fixture));
}

static void a_prefix_changes_nothing(void **state)
{
	const struct prefix_row *prefix = *state;
	for (size_t i = 0; i < ARRAY_LENGTH(sample_rows); i += test_stride()) {
		const char *plain = test_read(pool_printf(test_pool(), SAMPLES "%s", sample_rows[i].name));
		const char *outcome = outcome_of(with_prefix(plain, prefix->format));
		if (!text_equal(outcome, outcome_of(plain)))
			fail_with("%s gives:\n%.300s", sample_rows[i].name, outcome);
	}
}

static const struct text_row {
	const char *name, *text;
	const char *said;    /* by a note or the error */
	const char *written; /* in the fixture; NULL if the text is refused */
} text_rows[] = {
	{ "a summary that is not the sum", "1.000000000,5,,cs,9,100.00\nsummary,6,,cs,9,100.00",
	  "the count of cs replays as 5, not 6", "--summary" },
	{ "a summary of rounded intervals",
	  "1.000000000,0.01,MiB,a/b/,9,100.00\n2.000000000,0.01,MiB,a/b/,9,100.00\nsummary,0.03,MiB,a/b/,18,100.00", "",
	  "--summary" },
	{ "two clocks", "900 ns  duration_time\n1.0 seconds time elapsed", "follows duration_time", "value: 900" },
	{ "a share that no counter can give", "1  cycles  (25.00%)", "the share of cycles replays as 100.00",
	  "value: 1}" },
	{ "spreads with no number of runs", "1000,,cycles,5.00%,9,100.00", "there were 2 runs", "spread: 5.00" },
	{ "unscaled counts", "$ perf stat --no-scale\n1  cycles  (50.00%)", "", "value: 1, running: 50.00" },
	{ "chosen CPUs", " Performance counter stats for 'CPU(s) 2,5':\n7  cycles", "", "args: -C 2,5 " },
	{ "an uncore event's CPUs suggest sockets", "CPU0 1 imc/a/\nCPU18 2 imc/a/", "36 CPUs",
	  "{sockets: 2, cores: 18}" },
	{ "ids of -1", "S-1-D0-C-1  1  5  cycles", "", "{cpu: 0, socket: -1, core: -1}" },
	{ "a CPU in no node", "N-1  1  5  cycles\nN3  1  5  cycles", "", "node: null" },
	{ "two spellings of one event", "5  cycles\n6  cpu-cycles", "cpu-cycles replays through a stand-in",
	  "value: 6" },
	{ "one event twice", "5  cycles\n5  cycles", "", "-e cycles,cycles " },
	{ "modes and cgroups overlap", "1  cycles:u  web\n2  cycles  web\n3  cycles:u\n4  cycles", "", "-G web,web,," },
	{ "cgroups as they were typed", "1  cycles  /web/\n2  cycles  a\\x2db.slice", "", "value: 1" },
	{ "software events with times of their own", "<not counted>  faults\n5  cs\n6  migrations  (50.00%)", "",
	  "{faults},cs,{migrations}" },
	{ "a process's user time", " Performance counter stats for process id '9':\n5 ns  user_time", "", "value: 5" },
	{ "an alias with terms", "5  cpu/pending,cmask=1/\n6  cpu/config=0x12,config1=3/\n7  r1a8", "",
	  "config1: 0x3" },
	{ "MiB that no whole count gives", "0.000001,MiB,imc/a/,9,100.00", "", "scale: 1e-6" },
	{ "time events", "5 ns  user_time\n7 ns  system_time\n900 ns  duration_time", "",
	  "{seconds: 0.0000009, user: 0.000000005, sys: 0.000000007}" },
	{ "names that are YAML", "{\"thread\" : \"a: [b\\n-7\", \"counter-value\" : \"5\", \"event\" : \"x' #y\"}",
	  "stand-in", "comm: \"a: [b\\n\"" },
	{ "a negative metric", "$ perf stat --topdown\n %  tma_a  %  tma_b\n -3.5  4.5", "replays as 0, not -3.5",
	  "value: 4.5" },
	{ "an excerpt that starts and ends within an event",
	  "2.000000000,CPU1,3,,cs,9,100.00\n2.000000000,CPU0,4,,faults,9,100.00", "",
	  "at: CPU0, event: faults, value: 4" },
	{ "a wrapped count, and the one after it",
	  "1.000000000 900 cycles\n2.000000000 18446744073709551516 cycles\n3.000000000 70 cycles", "",
	  "{time: 2, event: cycles, value: not counted}\n      - {time: 3, event: cycles, value: 70}" },
	{ "a wrapped count with nothing before it", "18446744073709551616 cycles\n5 cs", "",
	  "cycles, value: not counted" },
	{ "a wrapped clock", "18446744073709.55 msec task-clock\n5 cs", "", "task-clock, value: not counted" },
	{ "a difference is noted once",
	  "1.000000000 1 cycles (25.00%)\n2.000000000 1 cycles (25.00%)\n3.000000000 1 cycles (25.00%)",
	  "2 more numbers replay otherwise", "value: 1}" },
	{ "a count of over 64 bits", "36893488147419103232  cycles", "no row comes out as it was printed", NULL },
	{ "too many CPUs", "S0 65536 1 cs\nS1 65536 1 cs", "more CPUs than the limit of 65536", NULL },
	{ "too many runs", " Performance counter stats for 'x' (2000000000 runs):\n1  cs", "runs are too many", NULL },
	{ "no report", "Hello\n", "holds no rows", NULL },
};

static void imports_text(void **state)
{
	const struct text_row *row = *state;
	struct imported got = import_text(row->text);
	assert_contains(got.notes, row->said);
	if (got.ok != (row->written != NULL))
		fail_with("%s", got.notes);
	if (!*row->said)
		assert_all_replays(&got);
	if (row->written)
		assert_contains(buffer_text(&got.result.fixture), row->written);
}

static void a_long_report_has_a_short_case(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	for (int second = 1; second <= 5010; second++)
		buffer_printf(&text, "%d.000000000,%d,,cs,1000,100.00\n", second, second);
	struct imported got = import_text(buffer_text(&text));
	assert_int_equal(got.fixture->cases.at->expect.n, 5000);
	assert_contains(squeezed(run_on(got.fixture, got.result.args).output), "5010.000000000 5010 cs");
}

static void an_hour_of_a_large_machine_is_taken(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	if (test_stride() > 1)
		skip();
	for (int second = 1; second <= 3600; second++)
		for (int row = 0; row < 6; row++)
			buffer_printf(&text, "%d.000000000,S%d,192,%d,,r%d,192000000000,100.00,,\n", second, row / 3,
				      second * 1001, 1 + row % 3);
	struct notes notes = { .pool = test_pool() };
	struct import_result result;
	struct error err;
	assert_ok(import_bytes(&(struct import_request){ test_pool(), &notes, "in" }, text.data, text.length, &result,
			       &err),
		  &err);
	assert_contains(lines_of(&notes.lines), "has all 3600 intervals, but its case checks only the first 434");
	assert_contains(result.args, "--interval-count 3600");
	assert_contains(buffer_text(&result.fixture), "- [3600, ");
}

/* The big cores' counter ran for 0.25 s of the task's 0.75 s there, so its 1000 are scaled to 3000. */
static void a_recording_keeps_the_time_on_each_kind(void **state UNUSED)
{
	const char *folder = test_folder();
	test_write(folder, "m.yaml",
		   "pmulab: 1\n"
		   "machine: {cores: 4}\npmus: {cpu_core: {type: 4, cpus: 0-1}, cpu_atom: {type: 10, cpus: 2-3}}\n"
		   "workload: {runs_on: [{cpu: 0, seconds: 0.75}, {cpu: 2, seconds: 0.25}]}\n"
		   "counters: [{event: cycles, readings: [[1, 1000, 1000000000, 250000000]]}]\n");
	test_shell("cd %s && pmulab stat record --fixture m.yaml -e cycles true", folder);
	struct imported got = import_file(text_concat(test_pool(), folder, "/perf.data"));
	assert_contains(buffer_text(&got.result.fixture), "{event: cpu_core/cycles/, value: 3000");
}

static void too_many_events_are_refused(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	for (int event = 0; event <= 4096; event++)
		buffer_printf(&text, "1,,e.%d,9,100.00\n", event);
	assert_contains(import_text(buffer_text(&text)).notes, ":4097: more events than the limit of 4096");
}

static void only_the_chosen_report_has_limits(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	buffer_put(&text, "$ perf stat -x, -e cs true\n1,,cs,9,100.00\n$ perf stat -x, true\n");
	for (int event = 0; event < 10000; event++)
		buffer_printf(&text, "1,,e.%d,9,100.00\n", event);
	assert_true(import_text(buffer_text(&text)).ok);
}

static void cpus_times_events_are_refused(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	for (int event = 1; event <= 30; event++)
		buffer_printf(&text, "S0,65536,5,,r%x,9,100.00\n", event);
	assert_contains(import_text(buffer_text(&text)).notes, ":1: more counters than the limit of 1500000");
}

static void too_many_lines_are_refused(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	for (int line = 0; line <= 500000; line++)
		buffer_put(&text, "a\n");
	assert_contains(import_text(buffer_text(&text)).notes, "more lines than the limit of 500000");
}

/* What a replay must keep of each event's row, in an order of its own. */
static const char *counts_of(const struct result *result)
{
	string_vec lines = { 0 };
	vec_each (row, &result->rows) {
		struct buffer line = { .pool = test_pool() };
		if (row->kind != RESULT_EVENT || row->when == REPORT_SUMMARY)
			continue;
		text_put_printable(&line, row->at);
		buffer_printf(&line, " %.9f %s ", row->when == REPORT_INTERVAL ? (double)row->stamp_ns / 1e9 : 0,
			      row->cgroup ?: "");
		result_put_value(&line, row, row->outcome == RESULT_NUMBER && row->scale != 1 ? 2 : 0);
		if (row->outcome == RESULT_NUMBER)
			buffer_printf(&line, " %.2f%%", row->running);
		vec_add(test_pool(), &lines, buffer_text(&line));
	}
	vec_sort(&lines, text_compare);
	return lines_of(&lines);
}

static size_t round_trips(const struct fixture *fixture, const struct fixture_case *wanted)
{
	static const char *const formats[] = { "", "-x,", "-j" };
	const char *args = words_quote(test_pool(), wanted->args.at, wanted->args.n);
	size_t n_trips = 0;
	array_each (format, formats) {
		bool has_format = strstr(args, "-x") || strstr(args, "-j");
		struct result first = run_on(fixture, pool_printf(test_pool(), "%s %s", *format, args));
		if ((has_format && **format) || !*counts_of(&first) || first.status >= EXIT_USAGE)
			continue;
		struct imported got = import_text(first.output);
		struct result second = got.ok ? run_on(got.fixture, got.result.args) : (struct result){ 0 };
		if (!text_equal(counts_of(&first), counts_of(&second)) || strstr(got.notes, "not understood") ||
		    *got.findings)
			fail_with("%s %s:\n%s\ncomes back as\n%s\n%s%s", *format, args, first.output,
				  second.output ?: "", got.notes, got.findings ?: "");
		n_trips++;
	}
	return n_trips;
}

static void our_own_reports_come_back(void **state)
{
	struct error err;
	const struct fixture *fixture = fixture_load(test_pool(), *state, &err);
	assert_ok(fixture, &err);
	size_t n_trips = 0;
	vec_each (wanted, &fixture->cases)
		n_trips += round_trips(fixture, wanted);
	/* A case that needs vendor tables prints nothing here. */
	assert_true(n_trips > 0 || strstr(*state, "vendor"));
}

static const char *surveyed(const char *fixture_yaml)
{
	struct backend *backend = test_fake(fixture_yaml);
	struct buffer out = { .pool = test_pool() };
	struct yaml_writer yaml = { .out = &out };
	struct machine_draft machine;
	pmu_drafts pmus = { 0 };
	struct error err;
	assert_ok(survey_machine(test_pool(), backend, &machine, &err) &&
			  survey_pmus(test_pool(), backend, &machine, &pmus, &(struct notes){ .pool = test_pool() },
				      &err),
		  &err);
	draft_open_machine(&yaml, &machine, YAML_FLOW);
	yaml_close(&yaml);
	draft_write_pmus(&yaml, &pmus);
	return buffer_text(&out);
}

/* Each is written as a survey writes it, so it must come back as it is. */
static const struct survey_row {
	const char *name, *fixture;
} survey_rows[] = {
	{ "a regular machine", "machine: {sockets: 2, dies: 2, cores: 3, threads: 2, offline: 23, memory_nodes: 2, "
			       "cpuid: GenuineIntel-6-55-4, tsc_hz: 1000}\n" },
	{ "ids that repeat or are unknown",
	  "machine:\n  cpus:\n    - {cpu: 0, socket: -1, core: 1, siblings: \"0,2\", cluster: null, node: null}\n"
	  "    - {cpu: 1, socket: -1, core: 1, siblings: 1, cluster: null, node: null}\n"
	  "    - {cpu: 2, socket: -1, core: 1, siblings: \"0,2\", cluster: null, node: null}\n"
	  "    - {cpu: 3, core: null, node: null}\n  offline: 3\n" },
	{ "shared caches and kinds of core",
	  "machine:\n  cpus:\n    - {cpu: 0, core: 0, l2: 0, l3: 0}\n    - {cpu: 1, core: 1, l2: 0, l3: 0}\n"
	  "    - {cpu: 2, core: 2, l2: 2, l3: 2, node: 5, cpuid: 0x00000000414fd0b0}\n  cpuid: 0x00000000412fd050\n  "
	  "arch: arm64\n" },
	{ "missing caches",
	  "machine:\n  cores: 2\n  files:\n    /sys/devices/system/cpu/cpu0/cache/index2: null\n"
	  "    /sys/devices/system/cpu/cpu0/cache/index3: null\n    /sys/devices/system/cpu/cpu1/cache: null\n" },
	{ "PMUs", "machine: {cores: 2}\npmus:\n  armv8: {type: 8, cpus: 0-1, driver: arm, caps: {slots: 8}}\n"
		  "  box:\n    type: 9\n    cpumask: 1\n    identifier: v2\n    alias: other\n    format: {event: "
		  "\"config:0-7\"}\n"
		  "    events:\n      a.b: event=1\n      c: {terms: event=2, scale: 0.5, unit: J, per-pkg: true, "
		  "snapshot: true}\n"
		  "  cpu:\n    type: 4\n    driver: topdown\n    events:\n      slots: config=0x400\n" },
};

static void surveys(void **state)
{
	const struct survey_row *row = *state;
	assert_string_equal(surveyed(row->fixture), row->fixture);
}

#define CPU_FOLDER "sys/devices/system/cpu/"

static const struct tree_row {
	const char *name;
	const char *files; /* path=text, with spaces between them */
	const char *said, *written;
} tree_rows[] = {
	{ "only the CPUs' folders", CPU_FOLDER "cpu0/topology/core_id=0 " CPU_FOLDER "cpu1/online=0",
	  "offline CPUs (1)", "offline: 1" },
	{ "an x86's cpuinfo",
	  CPU_FOLDER
	  "online=0 proc/cpuinfo=vendor_id\t:GenuineIntel\ncpu_family\t:6\nmodel_name:x\nmodel\t:85\nstepping:4",
	  "", "cpuid: GenuineIntel-6-55-4" },
	{ "an Arm's MIDR", CPU_FOLDER "online=0 " CPU_FOLDER "cpu0/regs/identification/midr_el1=0x00000000413fd0c1", "",
	  "arch: arm64" },
	{ "PMUs with no links to them", CPU_FOLDER "online=0 sys/devices/box/type=9 sys/devices/box/format/x=config5:0",
	  "the term x of the PMU box is left out", "box: {type: 9}" },
	{ "a term in config4", CPU_FOLDER "online=0 sys/devices/box/type=9 sys/devices/box/format/x=config4:0", "",
	  "config4:0" },
	{ "a PMU's link that leads nowhere",
	  CPU_FOLDER "online=0 sys/bus/event_source/devices/box=", "the PMU box is left out", "cpu-clock" },
	{ "two PMUs of one type", CPU_FOLDER "online=0 sys/devices/a/type=9 sys/devices/b/type=9",
	  "describes a machine that cannot be", NULL },
	{ "a word for an id", CPU_FOLDER "online=0 " CPU_FOLDER "cpu0/topology/core_id=x",
	  "cpu0/topology/core_id holds 'x'", NULL },
	{ "a bad list", CPU_FOLDER "online=0-4294967295", "cpu/online: ", NULL },
	{ "no CPU", CPU_FOLDER "online=", "names no online CPU", NULL },
	{ "another folder", "notes=x", "holds no sysfs tree", NULL },
};

static void imports_tree(void **state)
{
	const struct tree_row *row = *state;
	const char *folder = test_folder();
	string_vec files = text_split(test_pool(), row->files, ' ');
	vec_each (file, &files) {
		char *path = pool_strdup(test_pool(), *file), *text = strchr(path, '='),
		     *family = strstr(path, "_family");
		*text++ = '\0';
		if (family)
			*family = ' ';
		test_write(folder, path, text);
	}
	struct imported got = import_file(folder);
	assert_contains(got.notes, row->said);
	assert_int_equal(got.ok, row->written != NULL);
	if (!row->written)
		return;
	assert_contains(buffer_text(&got.result.fixture), row->written);
	struct imported by_sys = import_file(pool_printf(test_pool(), "%s/sys", folder));
	assert_string_equal(buffer_text(&by_sys.result.fixture), buffer_text(&got.result.fixture));
}

static const struct command_row {
	const char *name, *line;
	int status;
	const char *said;
} command_rows[] = {
	{ "this machine", "pmulab import / -o f && pmulab check f", 0, "1 passed" },
	{ "a pipe", "echo '5  cycles' | pmulab import - -o - | grep value", 0, "{event: cycles, value: 5}" },
	{ "a finding beside a pipe", "pmulab import $S/wrapped-mail.txt -o - >f", 0, "it should be 0.50, not 0.55" },
	{ "the cause of a finding",
	  "echo '1.002000000 1002.00 msec cpu-clock # 1.002 CPUs utilized' | pmulab import - -o f", 0,
	  "1.000, not 1.002 (perf divides by the interval asked for" },
	{ "the second report", "pmulab import $S/two-reports.md --report 2 -o -", 0, "value: 3000000" },
	{ "a report too many", "pmulab import $S/two-reports.md --report 3 -o f", 129, "holds only 2" },
	{ "a doubtful number keeps the old file",
	  "echo old >f; echo '1,234 MiB imc/a/' | pmulab import - -o f; echo $? $(cat f)", 0, "255 old" },
	{ "its decimal point", "echo '1,234 MiB imc/a/' | pmulab import - -o - --decimal-point ,", 0, "value: 1.234" },
	{ "another mark", "pmulab import x -o f --decimal-point x", 129, "is '.' or ','" },
	{ "no input", "pmulab import -o f", 129, "takes one input" },
	{ "no output", "pmulab import x", 129, "add -o FILE" },
	{ "the input as output", "echo '5  cs' >f; pmulab import f -o ./f", 129, "-o ./f would overwrite the input f" },
	{ "a missing file", "pmulab import absent -o f", 255, "absent" },
	{ "a closed input", "pmulab import - -o f <.", 255, "cannot read standard input" },
	{ "a missing folder", "echo '5  cs' | pmulab import - -o absent/f", 255, "absent/f" },
	{ "UTF-16", "printf '5\\0 \\0' | pmulab import - -o f", 255, "UTF-16" },
};

static void runs_command(void **state)
{
	const struct command_row *row = *state;
	struct shell_result result = test_shell("S=$PWD/" SAMPLES "; cd %s; %s", test_folder(), row->line);
	assert_status(result, row->status);
	assert_contains(pool_printf(test_pool(), "%s%s", result.out, result.err), row->said);
}

/* In the manual's console blocks, "$ cat FILE" shows a file to make, and any other command what it prints. */
static void the_manual_is_true(void **state UNUSED)
{
	const char *folder = test_folder();
	size_t n_commands = 0;
	for (const char *at = test_read("docs/guide/reproducing.md"); (at = strstr(at, "\n$ ")); n_commands++) {
		const char *command = pool_strndup(test_pool(), at + 3, strcspn(at + 3, "\n"));
		const char *start = at + 3 + strlen(command), *end = strstr(start, "\n```"),
			   *next = strstr(start, "\n$ ");
		at = next && next < end ? next : end;
		const char *shown = pool_strndup(test_pool(), start + 1, (size_t)(at - start));
		if (text_after(command, "cat "))
			test_write(folder, command + 4, shown);
		struct shell_result result = test_shell("cd %s; %s 2>&1 | sed 's/ *$//'", folder, command);
		assert_string_equal(result.out, shown);
	}
	assert_true(n_commands >= 5);
}

static bool add_round_trips(struct pool *pool, void *status, struct error *err)
{
	string_vec paths = { 0 };
	/* Other folders have runs that no report can describe, such as one that is paused within an interval. */
	static const char *const folders[] = { "fixtures/regressions/perf-6.12", "fixtures/regressions/reports",
					       "fixtures/machines" };
	array_each (folder, folders)
		if (!check_find_fixtures(pool, *folder, &paths, err))
			return false;
	for (size_t i = 0; i < paths.n; i += test_stride())
		add_test(paths.at[i], our_own_reports_come_back, paths.at[i]);
	*(int *)status = run_added_tests("import");
	return true;
}

int main(void)
{
	ADD_TABLE(imports_sample, sample_rows);
	ADD_TABLE(a_prefix_changes_nothing, prefix_rows);
	ADD_TABLE(imports_text, text_rows);
	ADD_TEST(a_long_report_has_a_short_case);
	ADD_TEST(an_hour_of_a_large_machine_is_taken);
	ADD_TEST(a_recording_keeps_the_time_on_each_kind);
	ADD_TEST(too_many_events_are_refused);
	ADD_TEST(too_many_lines_are_refused);
	ADD_TEST(only_the_chosen_report_has_limits);
	ADD_TEST(cpus_times_events_are_refused);
	ADD_TABLE(surveys, survey_rows);
	ADD_TABLE(imports_tree, tree_rows);
	ADD_TABLE(runs_command, command_rows);
	ADD_TEST(the_manual_is_true);
	int status = 1;
	struct error err;
	pool_run(add_round_trips, &status, &err);
	return status;
}
