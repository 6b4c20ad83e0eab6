/* reduce, as a user runs it. A wrong expectation stands in for a fault of pmulab's; perf 6.1 brings its own. */
#include "support/run.h"

#define SERVER                                                                                                        \
	"machine: {sockets: 2, cores: 18, threads: 2}\n"                                                              \
	"pmus:\n"                                                                                                     \
	"  cpu: {type: 4, format: {event: 'config:0-7'}, events: {spare: event=9}}\n"                                 \
	"  uncore_imc_0: &imc {type: 14, cpumask: '0,18', format: {event: 'config:0-7'}, events: {reads: event=4}}\n" \
	"  uncore_imc_1: {<<: *imc, type: 15}\n"                                                                      \
	"  uncore_cha_0: {<<: *imc, type: 16}\n"
#define SERVER_COUNTERS                                                \
	SERVER "counters:\n"                                           \
	       "  - {event: cycles, rate: 1000}\n"                     \
	       "  - {event: instructions, cpu: [3, 40], rate: 3000}\n" \
	       "  - {event: uncore_imc_0/reads/, rate: 10}\n"          \
	       "  - {event: uncore_cha_0/reads/, rate: 7}\n"
#define CASE(args, rest)                                                                                        \
	"cases:\n  - {name: passes, args: -e cs true, expect: [{event: cs}]}\n  - name: fails\n    args: " args \
	"\n    " rest "\n"
#define EXPECT(args, rows) CASE(args, "expect: [" rows "]")
#define READINGS                                                                                                       \
	"counters:\n  - {event: cs, readings: [[1, 10, 1e9, 1e9], [2, 30, 2e9, 2e9], [3, 70, 3e9, 3e9], [4, 60, 4e9, " \
	"4e9], [5, 310, 5e9, 5e9]]}\n"
#define THREADS                                                                                     \
	"tasks: [{pid: 100}, {pid: 100, tid: 101, exits: 2.5}, {pid: 100, tid: 102}, {pid: 200}]\n" \
	"counters: [{event: cs, task: '100-101,workload', rate: 10}, {event: cs, task: 200, rate: 4}]\n"

static const struct fixture_row {
	const char *name, *fixture;
	const char *size;
	const char *has[3], *lacks[2];
	const char *perf; /* or NULL */
} rows[] = {
	{ "an uncore row keeps its CPU and every PMU of its kind",
	  SERVER_COUNTERS EXPECT(
		  "-a --per-socket -e cycles,uncore_imc/reads/,uncore_cha/reads/ true",
		  "{at: S0, event: cycles, value: 36000}, {at: S1, event: uncore_imc/reads/, value: 20}"),
	  "CPUs: 1, events: 2,",
	  { "{cpu: 18, socket: 1", "uncore_imc_1", "{at: S1, event: uncore_imc/reads/, value: 20}" },
	  { "uncore_cha", "cycles" } },
	{ "a socket's row keeps the socket",
	  SERVER_COUNTERS EXPECT("-a --per-socket -e '{instructions,cycles}' true", "{event: cycles, value: 1}"),
	  "CPUs: 36, events: 1,",
	  { "-e '{cycles}'", "{at: S0, event: cycles, value: 1}" },
	  { "socket: 1", "spare" } },
	{ "CPUs that count nothing go",
	  SERVER_COUNTERS EXPECT("-C 0-50 -e instructions true", "{event: instructions, value: 1}"),
	  "CPUs: 2,",
	  { "-C 3,40 " } },
	{ "but not where their number is expected",
	  SERVER_COUNTERS EXPECT("-C 0-5 -e instructions true", "{event: instructions, cpus: 5}"), "CPUs: 6," },
	{ "a missing row keeps its place",
	  SERVER_COUNTERS EXPECT("-a --per-core -e uncore_imc/reads/ true",
				 "{at: S1-D0-C3, event: uncore_imc/reads/, value: 10}"),
	  "CPUs: 3,",
	  { "{cpu: 21,", "{cpu: 57," } },
	{ "an uncore counter keeps its stand-in",
	  SERVER_COUNTERS EXPECT("-C 5,20 -A -e uncore_cha_0/reads/ true",
				 "{at: CPU20, event: uncore_cha_0/reads/, value: 1}"),
	  "CPUs: 3,",
	  { "-C 20 " } },
	{ "a cluster keeps its id",
	  SERVER_COUNTERS EXPECT("-a --per-cluster -e cycles true", "{at: S1-D0-CLS20, event: cycles, value: 1}"),
	  "CPUs: 2,",
	  { "cluster: 20" } },
	{ "a cache",
	  SERVER_COUNTERS EXPECT("-a --per-cache=L2 -e cycles true", "{at: S0-D0-L2-ID4, event: cycles, value: 1}"),
	  "CPUs: 2,",
	  { "{cpu: 40," } },
	{ "a node, with offline CPUs, hotplug and files",
	  "machine: {sockets: 3, cores: 2, offline: '1,5', files: {/sys/devices/system/cpu/cpu0/cache: "
	  "null}}\ntimeline: [{at: 9, offline: 2}]\n" EXPECT("-a --per-node -e cpu-clock true",
							     "{at: N2, event: cpu-clock, value: 1}"),
	  "CPUs: 1,",
	  { "{cpu: 4," },
	  { "offline", "files" } },
	{ "an event that is not there keeps all",
	  SERVER_COUNTERS EXPECT("-a -e cycles,cs true", "{event: cycle, value: 1}"), "CPUs: 72, events: 2," },
	{ "a ratio keeps its partner",
	  SERVER_COUNTERS EXPECT("-a -A -e cs,cycles,instructions true",
				 "{at: CPU3, metric: insn per cycle, value: 2.00}"),
	  "CPUs: 1, events: 2,",
	  { "-e cycles,instructions" } },
	{ "a metric",
	  SERVER_COUNTERS "metrics: [{name: a, expr: 2 * cycles}, {name: b, expr: instructions}]\n" EXPECT(
		  "-a -A -M a,b true", "{at: CPU1, metric: a, value: 1}"),
	  "CPUs: 1, events: 1,",
	  { "-M a " },
	  { "name: b" } },
	{ "a row too many",
	  SERVER_COUNTERS CASE("-C 1-2 -A -e cycles true", "only: true\n    expect: [{at: CPU1, event: cycles}]"),
	  "CPUs: 1,",
	  { "{at: CPU2, event: cycles, value: absent}" } },
	{ "a row of the output",
	  SERVER_COUNTERS CASE(
		  "-C 1-2 -A -x, -e cycles true",
		  "output: \"CPU1,1000,,cycles,1000000000,100.00,,\\nCPU2,999,,cycles,1000000000,100.00,,\\n\""),
	  "CPUs: 1,",
	  { "{at: CPU2, event: cycles, value: 999}" },
	  { "output" } },
	{ "a layout stays whole",
	  SERVER_COUNTERS CASE("-C 1 -x, -e cycles true", "output: \"1000,,cycles,1000000000,100.00\\n\""),
	  "CPUs: 72,",
	  { "output: |" } },
	{ "so does a message",
	  SERVER_COUNTERS CASE("-a -e cycles,cs true", "message: partial"),
	  "CPUs: 72, events: 2,",
	  { "message: partial" } },
	{ "an exit status",
	  "machine: {cores: 4}\nworkload: [{}, {command: 'false', exit: 3}]\n" CASE(
		  "-x, -e cs,faults false",
		  "exit: 2\n    output: \"0,,cs,1000000000,100.00,,\\n0,,faults,1000000000,100.00,,\\n\""),
	  "CPUs: 1, events: 1,",
	  { "exit: 2", "exit: 3" } },
	{ "one interval of many",
	  READINGS EXPECT("-a -e cs -I 1000 --interval-count 5 --summary", "{time: 3, event: cs, value: 41}"),
	  "intervals: 1",
	  { "readings: [[1, 40, 1000000000, 1000000000]]", "{time: 1, event: cs, value: 41}" },
	  { "summary" } },
	{ "a count that goes back needs two",
	  READINGS "workload: [{seconds: 5}]\n" EXPECT("-a -e cs -I 1000 true", "{time: 4, event: cs, value: 0}"),
	  "intervals: 2",
	  { "{time: 2, event: cs, value: 0}" } },
	{ "a summary",
	  READINGS EXPECT("-a -e cs -I 1000 --interval-count 5 --summary", "{time: summary, event: cs, value: 1}"),
	  "intervals: 1",
	  { "-I 5000", "readings: [[5, 310," } },
	{ "late wake-ups and a failed read",
	  "machine: {wakes: [0.2, 0.41, 0.62]}\ncounters: [{event: cs, rate: 100, fail: {read: EIO, after: "
	  "0.6}}]\n" EXPECT("-a -e cs -I 200 true", "{time: 0.62, event: cs, value: 21}"),
	  "intervals: 1",
	  { "wakes: [0.22]", "after: 0.2}", "{time: 0.22," } },
	{ "a thread",
	  THREADS "workload: {seconds: 4}\n" EXPECT("-p 100,200 --per-thread -e cs -I 1000 true",
						    "{time: 3, at: task-101, event: cs, value: 10}"),
	  "intervals: 1",
	  { "exits: 0.5", "-p 100 " },
	  { "tid: 102", "200" } },
	{ "the threads of a sum",
	  THREADS EXPECT("-t 100,101,102 -e cs true", "{event: cs, value: 1}"),
	  "events: 1,",
	  { "-t 100,101 " } },
	{ "a cgroup",
	  "cgroups: [web, {path: db}, web/job]\ncounters: [{event: cs, cgroup: db, rate: 3}, {event: cs, cgroup: web, "
	  "rate: 5}]\n" EXPECT("-a -e cs --for-each-cgroup web,db,web/job true", "{cgroup: db, event: cs, value: 4}"),
	  "CPUs: 1,",
	  { "--for-each-cgroup db " },
	  { "web" } },
	{ "with perf, twice too much is as wrong as 18 times",
	  SERVER_COUNTERS EXPECT("-C 0-17 --no-scale -e cycles,uncore_cha_0/reads/ true",
				 "{event: uncore_cha_0/reads/, value: 7}") "    perf: 126\n",
	  "CPUs: 2, events: 1,",
	  { "value: 7}" },
	  { "perf:", "no-scale" },
	  "perf" },
	{ "with perf, a count that is right holds no CPU",
	  "machine: {cores: 8, paranoid: 1}\npmus: {cpu: {type: 4}}\ncounters: [{event: cycles, rate: 1000, running: "
	  "0.335}]\n" EXPECT("-a -x, -e cycles true", "{event: cycles, value: 8000, running: 33.50}"),
	  "CPUs: 1,",
	  { "{event: cycles, value: 1000, running: 33.50}" },
	  { "paranoid" },
	  "perf" },
};

static const char *reduced(const char *path, const char *perf, const char *size)
{
	const char *small = pool_printf(test_pool(), "%s.small", path),
		   *with = perf ? pool_printf(test_pool(), "--with %s", perf) : "";
	struct shell_result result = test_shell("pmulab reduce %s %s -o %s", path, with, small);
	assert_status(result, 0);
	if (!strstr(result.err, size))
		fail_with("wanted %s, but: %s%s", size, result.err, test_read(small));
	assert_status(test_shell("pmulab check %s %s", with, small), 1);
	if (perf)
		assert_status(test_shell("pmulab check %s", small), 0);
	return test_read(small);
}

static void is_reduced(void **state)
{
	const struct fixture_row *row = *state;
	const char *text = reduced(
		test_write(test_folder(), "large.yaml", pool_printf(test_pool(), "pmulab: 1\n%s", row->fixture)),
		row->perf, row->size);
	array_each (part, row->has)
		assert_contains(text, *part ?: "");
	array_each (part, row->lacks)
		if (*part && strstr(text, *part))
			fail_with("'%s' is left in:\n%s", *part, text);
}

/* Each captures a run on a fixture, and puts one row at the top of the case. */
static const struct capture_row {
	const char *name, *fixture, *args, *expectation;
	const char *size, *has;
	const char *perf;
} captures[] = {
	{ "a late interval of a large capture", SERVER_COUNTERS,
	  "-a -A -e cycles,instructions,uncore_imc/reads/ -I 100 --interval-count 300",
	  "{time: 25, at: CPU40, event: instructions, value: 301}", "CPUs: 1, events: 1, intervals: 1",
	  "cpu: 40, readings: [[0.1, 300, 100000000, 100000000]]" },
	{ "a capture's count that goes back", READINGS, "-a -e cs -I 1000 --interval-count 5",
	  "{time: 4, event: cs, value: 0}", "intervals: 2", "[[1, 70, " },
	{ "a capture's summary", READINGS, "-a -e cs -I 1000 --interval-count 3 --summary",
	  "{time: summary, event: cs, value: 0}", "intervals: 1", "[[3, 70, " },
	{ "a captured command", "workload: {exit: 3, user: 0.5}\ncounters: [{event: cs, mode: user, rate: 10}]\n",
	  "-D 500 -e cs:u,faults,cycles true", "{event: 'cs:u', value: 0}", "events: 1,", "mode: user" },
	{ "captured threads", THREADS, "-p 100,200 --per-thread -e cs --timeout 2000",
	  "{at: task-200, event: cs, value: 0}", "events: 1,", "-p 200 " },
	{ "captured cgroups", "cgroups: [web, db]\ncounters: [{event: cs, rate: 3}]\n",
	  "-a -e cs --for-each-cgroup web,db true", "{cgroup: db, event: cs, value: 0}", "events: 1,",
	  "cgroup: db, readings" },
	{ "a captured read that failed",
	  "counters: [{event: cs, rate: 3, fail: {read: EIO, after: 2.5, until: 3.5}}]\n",
	  "-a -e cs -I 1000 --interval-count 5", "{time: 4, event: cs, value: 3}", "intervals: ", "read: EIO" },
	{ "a captured refusal", "counters: [{event: cs, fail: {open: ENOENT}}]\n", "-a -e cs,faults true",
	  "{event: cs, value: 3}", "events: 1,", "open: ENOENT" },
	{ "a captured name with a dot",
	  "pmus: {unc: {type: 20, cpumask: 0, format: {event: 'config:0-7'}, events: {cas.rd: {terms: event=1, scale: "
	  "0.5, unit: B, per-pkg: true}}}}\n",
	  "-e cas.rd -I 100 --interval-count 2", "{time: 0.1, event: cas.rd, value: 3}", "intervals: 1", "-a true" },
	{ "a multiplexed task on a hybrid",
	  "machine: {cores: 4}\npmus: {cpu_core: {type: 4, cpus: 0-1}, cpu_atom: {type: 10, cpus: 2-3}}\n"
	  "workload: {runs_on: [{cpu: 0, seconds: 0.75}, {cpu: 2, seconds: 0.25}]}\n"
	  "counters: [{event: cycles, readings: [[1, 1000, 1000000000, 250000000]]}]\n",
	  "-e cycles true", "{event: cpu_core/cycles/, value: 1}", "intervals: 0", "event: dummy" },
	{ "perf on a capture",
	  "machine: {cores: 4}\npmus: {cpu: {type: 4}}\ncounters: [{event: cycles, rate: 1000, running: 0.335}]\n",
	  "-a -A -x, -e cycles,cs -I 1000 --interval-count 3", "{time: 2, at: CPU2, event: cycles, running: 33.50}",
	  "CPUs: 1, events: 1, intervals: 1", "running: 33.50", "perf" },
};

static const char *captured(const char *fixture, const char *args, const char *expectation)
{
	const char *folder = test_folder();
	test_write(folder, "machine.yaml", pool_printf(test_pool(), "pmulab: 1\n%s", fixture));
	test_shell("cd %s && pmulab stat --fixture machine.yaml --capture capture.yaml %s", folder, args);
	const char *text = test_read(pool_printf(test_pool(), "%s/capture.yaml", folder));
	const char *rest = strchr(strstr(text, "    expect:"), '\n');
	return test_write(folder, "capture.yaml",
			  pool_printf(test_pool(), "%.*s\n      - %s%s", (int)(rest - text), text, expectation, rest));
}

static void capture_is_reduced(void **state)
{
	const struct capture_row *row = *state;
	assert_contains(reduced(captured(row->fixture, row->args, row->expectation), row->perf, row->size), row->has);
}

static void some_captures_are_refused(UNUSED void **state)
{
	const char *varying = "counters: [{event: cs, rate: 10}, {event: cs, run: 2, rate: 30}]\n";
	struct shell_result result = test_shell("pmulab reduce %s -o /dev/null",
						captured(varying, "-r 2 -e cs true", "{event: cs, value: 1}"));
	assert_status(result, 255);
	assert_contains(result.err, "comes out differently on the readings of its one report alone");
	result = test_shell("pmulab reduce %s -o /dev/null",
			    captured(READINGS, "-a -e cs -I 1000 --interval-count 2", "{time: 1.5, event: cs}"));
	assert_status(result, 255);
	assert_contains(result.err, "names none that it has");
}

static const struct refusal {
	const char *name, *fixture, *args;
	int status;
	const char *message;
} refusals[] = {
	{ "no output", "", "in.yaml", 129, "reduce needs one fixture, and -o FILE" },
	{ "no fixture", "", "-o out.yaml", 129, "reduce needs one fixture" },
	{ "no such file", "", "none.yaml -o out.yaml", 255, "cannot read none.yaml" },
	{ "not YAML", "[", "in.yaml -o out.yaml", 255, "in.yaml:" },
	{ "a wrong key", "machin: {}", "in.yaml -o out.yaml", 255, "in.yaml:2:1" },
	{ "nothing fails", EXPECT("-e cs true", "{event: cs}"), "in.yaml -o out.yaml", 255,
	  "no case of in.yaml fails, so" },
	{ "nothing fails with perf", EXPECT("-e cs true", "{event: cs}"), "in.yaml --with perf -o out.yaml", 255,
	  "fails with this perf" },
	{ "a case that reaches out", EXPECT("-o file true", "{event: cs}"), "in.yaml -o out.yaml", 255,
	  "--output is refused" },
	{ "a case past a limit, with its hint", EXPECT("-a -I 1 --interval-count 99999999 -e cs", "{event: cs}"),
	  "in.yaml -o out.yaml", 255, "and intervals\n  use fewer" },
	{ "nowhere to write", EXPECT("-e cs true", "{event: cs, value: 1}"), "in.yaml -o none/out.yaml", 255,
	  "none/out.yaml" },
};

static void is_refused(void **state)
{
	const struct refusal *row = *state;
	const char *folder = test_folder();
	test_write(folder, "in.yaml", pool_printf(test_pool(), "pmulab: 1\n%s", row->fixture));
	struct shell_result result = test_shell("cd %s && pmulab reduce %s", folder, row->args);
	assert_status(result, row->status);
	assert_contains(result.err, row->message);
	assert_string_equal(test_shell("ls %s", folder).out, "in.yaml\n");
}

int main(void)
{
	ADD_TABLE(is_reduced, rows);
	ADD_TABLE(capture_is_reduced, captures);
	ADD_TEST(some_captures_are_refused);
	ADD_TABLE(is_refused, refusals);
	return run_added_tests("reduce");
}
