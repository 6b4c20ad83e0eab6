#include "support/fake.h"

#define V1 "pmulab: 1\n"
#define CORE V1 "pmus: {cpu: {type: 4, format: {event: 'config:0-7'}, events: {loads: event=1}}}\n"
#define ENTRY(keys) CORE "counters: [{" keys "}]"
#define ROW(keys) V1 "cases: [{name: a, expect: [{" keys "}]}]"

static const struct fault_row {
	const char *name, *text, *complaint;
} fault_rows[] = {
	{ "an empty file", "", "f:1:1: the file is empty" },
	{ "another kind of file", "a,b\n1,2\n", "not a fixture" },
	{ "a newer version, whatever its keys", "novelty: 1\npmulab: 2", "f:2:9: format version 2 is newer" },
	{ "a mistyped key", V1 "machine:\n  socket: 2",
	  "f:3:3: unknown key 'socket' in 'machine'\n  did you mean 'sockets'?" },
	{ "a key like no other", V1 "workload: {zzzzzzzz: 1}", "use one of: seconds, user" },
	{ "an unquoted list", ENTRY("event: cs, cpu: 0,18"), "quote it: cpu: \"0,18\"" },
	{ "unquoted terms", V1 "pmus: {p: {type: 9, events: {a: event=1,umask=2}}}", "a: \"event=1,umask=2\"" },
	{ "a key twice", V1 "about: a\nabout: b", "f:3:1: the key 'about' is given twice" },
	{ "a mapping as a key", V1 "{a: 1}: 2", "a key must be a word" },
	{ "a tab", V1 "machine:\n\tcores: 2", "indent with spaces" },
	{ "a no-break space", V1 "about:\u00a0a\nseed: 1", "no-break spaces" },
	{ "a code fence", "```yaml\n" V1 "```\n", "code fence" },
	{ "an open brace", V1 "machine: {cores: 2", "that begins on line 2" },
	{ "Latin-1", V1 "about: caf\xe9 noir", "f:2:12: this is not text in UTF-8" },
	{ "a NUL", V1 "about: \"a\\0b\"", "NUL" },
	{ "two documents", V1 "---\n" V1, "f:3:1: a second document" },
	{ "an alias inside its anchor", V1 "about: &a [*a]", "no complete anchor" },
	{ "a merge of text", V1 "machine: {<<: [x]}", "<< takes a mapping" },
	{ "a sequence for a mapping", V1 "machine: [1]", "wanted a mapping for 'machine', but found a sequence" },
	{ "a mapping for a sequence", V1 "tasks: {pid: 1}", "wanted a sequence, but found a mapping" },
	{ "text for named values", V1 "pmus: cpu", "wanted a mapping, but found 'cpu'" },
	{ "no value", V1 "about:", "wanted text, but found no value" },
	{ "a word for a flag", V1 "machine: {privileged: maybe}", "true or false" },
	{ "no cores", V1 "machine: {cores: 0}", "from 1 to" },
	{ "half a core", V1 "machine: {cores: 1.5}", "whole number" },
	{ "four billion CPUs", V1 "machine: {sockets: 65536, cores: 65536}", "limit of 65536 CPUs" },
	{ "a huge range", V1 "machine: {offline: 0-4294967295}", "f:2:20: '0-4294967295' passes the limit" },
	{ "a mapping for a list", V1 "machine: {offline: {a: 1}}", "wanted a list" },
	{ "every CPU offline", V1 "machine: {offline: 0}", "must be online" },
	{ "both ways to give CPUs", V1 "machine: {cores: 2, cpus: [{cpu: 0}]}", "cannot stand beside" },
	{ "no CPUs", V1 "machine: {cpus: []}", "at least one CPU" },
	{ "a CPU twice", V1 "machine: {cpus: [{cpu: 1}, {cpu: 1}]}", "CPU 1 is listed twice" },
	{ "not its own sibling", V1 "machine: {cpus: [{cpu: 1, siblings: 2}]}", "must include it" },
	{ "siblings that disagree", V1 "machine: {cpus: [{cpu: 0, siblings: 0-1}, {cpu: 1}]}", "the same siblings" },
	{ "a bad date", V1 "machine: {date: today}", "a date in UTC" },
	{ "wakes out of order", V1 "machine: {wakes: [2, 1]}", "earlier than" },
	{ "a soft limit over the hard", V1 "machine: {descriptors: {soft: 9, hard: 8}}", "limit of 8" },
	{ "a file outside /sys", V1 "machine: {files: {/sys/../etc/passwd: x}}", "below /sys or /proc" },
	{ "a file below a file", V1 "machine: {files: {/sys/a: x, /sys/a/b: y}}", "/sys/a is a file" },
	{ "a file over a folder", V1 "machine: {files: {/sys/a/b: x, /sys/a: y}}", "as a file and as a folder" },
	{ "a PMU with no type", V1 "pmus: {p: {}}", "'type' is missing" },
	{ "a slash in a name", V1 "pmus: {a/b: {type: 9}}", "a name that a file can have" },
	{ "a type twice", V1 "pmus: {a: {type: 9}, b: {type: 9}}", "the PMU a has type 9 too" },
	{ "a reserved type", V1 "pmus: {a: {type: 1}}", "type of 'software'" },
	{ "a cpumask past the machine", V1 "pmus: {a: {type: 9, cpumask: 18}}", "no CPU 18: its CPUs are 0" },
	{ "a domain with no cpumask", V1 "pmus: {a: {type: 9, domain: die}}", "only a PMU with a cpumask" },
	{ "bit 64", V1 "pmus: {a: {type: 9, format: {e: 'config:0-64'}}}", "bits of a config word" },
	{ "no config word", V1 "pmus: {a: {type: 9, format: {e: 0-7}}}", "bits of a config word" },
	{ "a word for a scale", V1 "pmus: {a: {type: 9, events: {e: {terms: x, scale: big}}}}", "wanted a number" },
	{ "an endless scale", V1 "metrics: [{name: a, expr: b, scale: 1e399}]", "below 1e308" },
	{ "a tracepoint with no system", V1 "tracepoints: [switch]", "such as sched:sched_switch" },
	{ "a tracepoint id twice", V1 "tracepoints: {'a:b': 1, 'a:c': 1}", "another tracepoint" },
	{ "a task twice", V1 "tasks: [{pid: 5}, {pid: 5}]", "two tasks have the id 5" },
	{ "an exit before the start", V1 "tasks: [{pid: 5, starts: 2, exits: 1}]", "'exits' comes before 'starts'" },
	{ "an unknown creator", V1 "tasks: [{pid: 5, starts: 2, creator: 4}]", "the creator must be" },
	{ "its own creator", V1 "tasks: [{pid: 5, starts: 2, creator: 5}]", "the creator must be" },
	{ "negative seconds", V1 "workload: {seconds: -1}", "wanted seconds" },
	{ "an unknown signal", V1 "workload: {signal: SIGTREM}", "a signal such as TERM" },
	{ "an unknown reaction", V1 "workload: {on_signal: die}", "'ignore' or" },
	{ "nothing happens", V1 "timeline: [{at: 1}]", "one of the keys" },
	{ "two things happen", V1 "timeline: [{at: 1, signal: INT, offline: 0}]", "cannot stand beside" },
	{ "a signal that is not caught", V1 "timeline: [{at: 1, signal: KILL}]", "INT, TERM or HUP" },
	{ "a negative rate", ENTRY("event: cs, rate: -5"), "f:3:30: wanted a number that is not negative" },
	{ "a decimal comma", ENTRY("event: cs, rate: '1,5'"), "but found '1,5'" },
	{ "a share over 1", ENTRY("event: cs, running: 50"), "a share from 0 to 1" },
	{ "a mistyped event", ENTRY("event: cycels"), "did you mean 'cycles'?" },
	{ "a modifier", ENTRY("event: 'cycles:u'"), "use the key 'mode'" },
	{ "a modifier after a slash", ENTRY("event: cpu/loads/u"), "use the key 'mode'" },
	{ "a mistyped PMU", ENTRY("event: cpuu/loads/"), "did you mean 'cpu'?" },
	{ "a mistyped alias", ENTRY("event: cpu/lods/"), "did you mean 'loads'?" },
	{ "an unknown term", ENTRY("event: cpu/umask=1/"), "no event or term 'umask'" },
	{ "a value too wide", ENTRY("event: cpu/event=256/"), "does not fit in config:0-7" },
	{ "a word for a value", ENTRY("event: cpu/event=x/"), "needs a number" },
	{ "an unknown type", ENTRY("event: {type: 77}"), "no PMU has the type 77" },
	{ "a breakpoint with no registers", ENTRY("event: 'mem:0x10'"), "'breakpoints: 4'" },
	{ "cycles with no core PMU", V1 "counters: [{event: cycles}]", "add 'cpu: {type: 4}'" },
	{ "an unknown task", ENTRY("event: cs, task: 7"), "no task has the id 7" },
	{ "a name for a task", ENTRY("event: cs, task: worker"), "'workload' or thread ids" },
	{ "four million tasks", ENTRY("event: cs, task: 1-4000000"), "limit of 2000000" },
	{ "a mistyped cgroup", ENTRY("event: cs, cgroup: servr") "\ncgroups: [server]", "did you mean 'server'?" },
	{ "an unknown mode", ENTRY("event: cs, mode: usr"), "did you mean 'user'?" },
	{ "a mistyped errno", ENTRY("event: cs, fail: {open: EACCESS}"), "did you mean 'EACCES'?" },
	{ "a failure of nothing", ENTRY("event: cs, fail: {after: 1}"), "which call fails" },
	{ "a failure that ends first", ENTRY("event: cs, fail: {read: EIO, after: 2, until: 1}"), "must come later" },
	{ "readings and a rate", ENTRY("event: cs, rate: 1, readings: []"), "cannot stand beside" },
	{ "a short reading", ENTRY("event: cs, readings: [[1, 2]]"), "four numbers" },
	{ "readings out of order", ENTRY("event: cs, readings: [[2, 0, 0, 0], [1, 0, 0, 0]]"), "earlier than" },
	{ "a reading of 2^64", ENTRY("event: cs, readings: [[1, 18446744073709551616, 0, 0]]"), "whole number" },
	{ "a case that cannot fail", V1 "cases: [{name: a, exit: 1, expect: []}]", "could not fail" },
	{ "a case twice", V1 "cases: [{name: a, message: b}, {name: a, message: b}]", "two cases have the name" },
	{ "a whole command line", V1 "cases: [{name: a, message: b, args: perf stat -a}]",
	  "'args' begins with 'perf stat'" },
	{ "an open quote", V1 "cases: [{name: a, message: b, args: \"-e 'x\"}]", "f:2:37: " },
	{ "a row of nothing", ROW("value: 1"), "'event' and 'metric'" },
	{ "a word for a count", ROW("event: a, value: many"), "'not counted'" },
	{ "a word for the CPUs", ROW("event: a, cpus: all"), "wanted a number" },
};

static const char *complaint_about(const char *text)
{
	struct error err;
	struct buffer words = { .pool = test_pool() };
	assert_null(fixture_parse(test_pool(), "f", text, strlen(text), &err));
	assert_int_equal(error_exit_status(&err), EXIT_TROUBLE);
	error_describe(&err, &words);
	return buffer_text(&words);
}

static void names_the_fault(void **state)
{
	const struct fault_row *row = *state;
	assert_contains(complaint_about(row->text), row->complaint);
}

static void refuses_deep_nesting(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	buffer_fill(&text, '[', 200000);
	assert_contains(complaint_about(buffer_text(&text)), "f:1:65: the nesting passes the limit of 64");
}

static void refuses_aliases_that_multiply(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	buffer_put(&text, "a0: &a0 [x, x]\n");
	for (int i = 1; i < 60; i++)
		buffer_printf(&text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
	assert_contains(complaint_about(buffer_text(&text)), "limit of 4000000 values");
}

static const struct spelling_row {
	const char *name, *text;
} spelling_rows[] = {
	{ "plain", V1 "cases:\n- name: a\n  args: -e 'x y'\n  exit: 10\n  output: |\n    one\n    two\n" },
	{ "CRLF and a byte-order mark", "\xef\xbb\xbfpmulab: 1\r\ncases:\r\n- name: a\r\n  args: -e 'x y'\r\n  exit: "
					"0xa\r\n  output: |\r\n    one\r\n    two\r\n" },
	{ "JSON with tabs", "{\n\t\"pmulab\":1,\n\t\"cases\":[{\"name\":\"a\",\"args\":[\"-e\",\"x "
			    "y\"],\"exit\":1e1,\"output\":\"one\\ntwo\\n\"}]}" },
	{ "merges, where own keys and then earlier ones win",
	  "---\n" V1 "machine:\ntasks: ~\ncases: [{<<: [{exit: 1_0, name: b}, {exit: 3, args: [-e, x y]}], name: a, "
	  "output: \"one\\ntwo\\n\"}]\n---\n" },
	{ "an anchor that is set again", V1
	  "about: &n b\nseed: &n 10.0\ncases: [{name: a, exit: *n, args: [-e, x y], <<: {output: \"one\\ntwo\\n\"}}]" },
};

static void reads_the_same(void **state)
{
	const struct spelling_row *row = *state;
	struct error err;
	const struct fixture *fixture = fixture_load(test_pool(), test_write(test_folder(), "f.yaml", row->text), &err);
	assert_ok(fixture, &err);
	const struct fixture_case *test = fixture->cases.at;
	assert_string_equal(test->name, "a");
	assert_string_equal(text_join(test_pool(), test->args.at, test->args.n, "|"), "-e|x y");
	assert_int_equal(test->exit_status, 10);
	assert_string_equal(test->output, "one\ntwo\n");
}

static const struct precision_row {
	const char *name, *digits;
	int decimals;
} precision_rows[] = {
	{ "10.00", "10.00", 2 },  { "-3", "-3", 0 },
	{ ".5", "0.5", 1 },       { "1.5e3", "1500", 0 },
	{ "25e-4", "0.0025", 4 }, { "-0.0", "0.0", 1 },
	{ "+1_000", "1000", 0 },  { "36893488147419103232", "36893488147419103232", 0 },
};

static void keeps_the_written_precision(void **state)
{
	const struct precision_row *row = *state;
	const struct fixture *fixture = test_fixture(pool_printf(test_pool(), ROW("event: a, value: %s"), row->name));
	assert_string_equal(fixture->cases.at->expect.at->value.digits, row->digits);
	assert_int_equal(fixture->cases.at->expect.at->value.decimals, row->decimals);
}

static void loads_every_key_of_a_case(void **state UNUSED)
{
	const struct fixture *fixture = test_fixture(
		"cases:\n"
		"- name: a\n  only: yes\n  locale: de_DE.UTF-8\n  expect:\n"
		"  - {time: 1.00108084, at: S1, cgroup: web, event: e, value: not counted, cpus: 2, state: starved}\n"
		"  - {time: summary, metric: m, value: <not supported>, running: 50.0, spread: 1.25}\n"
		"  - {event: e, value: absent}\n"
		"- {name: b, message: x, locale: {thousands_separator: _}}\n");
	const struct fixture_case *test = fixture->cases.at;
	const struct expected_row *rows = test->expect.at;
	assert_true(test->only && test->position.line == 3);
	assert_string_equal(test->decimal_point, ",");
	assert_string_equal(test[1].thousands_separator, "_");
	assert_true(rows[0].when == AT_STAMP && rows[0].stamp_ns == 1001080840 &&
		    rows[0].outcome == EXPECT_NOT_COUNTED);
	assert_string_equal(rows[0].state, "starved");
	assert_true(rows[1].when == AT_SUMMARY && rows[1].outcome == EXPECT_NOT_SUPPORTED);
	assert_string_equal(rows[1].spread.digits, "1.25");
	assert_true(rows[2].when == AT_ANY_TIME && rows[2].outcome == EXPECT_ABSENT && !rows[2].cpus.digits);
}

static void loads_a_metric_file(void **state UNUSED)
{
	const char *folder = test_folder();
	fixture_metrics metrics = { 0 };
	struct error err;
	assert_ok(fixture_load_metrics(test_pool(), test_write(folder, "a", "- {name: a, expr: x, scale: 1e2}"),
				       &metrics, &err),
		  &err);
	assert_ok(fixture_load_metrics(test_pool(),
				       test_write(folder, "b", "metrics: [{name: b, expr: y, decimals: 3}]"), &metrics,
				       &err),
		  &err);
	assert_true(metrics.n == 2 && metrics.at[0].scale == 100 && metrics.at[1].decimals == 3);
	assert_false(fixture_load_metrics(test_pool(), test_write(folder, "c", ""), &metrics, &err));
	assert_contains(err.what, "empty");
	assert_false(fixture_load_metrics(test_pool(), "no/such/file", &metrics, &err));
	assert_null(fixture_load(test_pool(), "no/such/file", &err));
	assert_contains(err.what, "no/such/file");
}

int main(void)
{
	ADD_TABLE(names_the_fault, fault_rows);
	ADD_TEST(refuses_deep_nesting);
	ADD_TEST(refuses_aliases_that_multiply);
	ADD_TABLE(reads_the_same, spelling_rows);
	ADD_TABLE(keeps_the_written_precision, precision_rows);
	ADD_TEST(loads_every_key_of_a_case);
	ADD_TEST(loads_a_metric_file);
	return run_added_tests("fixture loader");
}
