/* A capture under other options. The fake, which counts at any time and on any CPU, says what must come out. */
#include "support/run.h"

static const char machine[] =
	"pmulab: 1\n"
	"machine: {sockets: 2, cores: 2, threads: 2, wake_late_ns: 50, date: 2024-02-29 12:00:00,\n"
	"          cpuid: GenuineIntel-6-55-4, files: {/sys/devices/system/cpu/cpu1/cache/index0/level: 4}}\n"
	"pmus:\n"
	"  cpu: {type: 4, slots: 3, format: {event: 'config:0-7', umask: 'config:8-15'}}\n"
	"  uncore_imc_0: {type: 14, cpumask: '0,2', format: {event: 'config:0-7', umask: 'config:8-15'},\n"
	"                 events: {read: 'event=4,umask=3'}}\n"
	"tracepoints: [sched:sched_switch]\n"
	"tasks: [{pid: 100, comm: secret-main, user: 0.5}, {pid: 100, tid: 101, comm: 'secret \"w\"\\', sys: 0.25},\n"
	"        {pid: 100, tid: 102, comm: secret-late, starts: 0.25, exits: 0.55}, {pid: 200, comm: other},\n"
	"        {pid: workload, tid: 300, comm: secret-child, starts: 0.1}]\n"
	"cgroups: [secret/db, secret/web, {path: secret/job, created: 0.25, removed: 0.65}, rest]\n"
	"workload: [{seconds: 0.95, user: 0.5, sys: 0.25}, {command: fail, seconds: 0.3, exit: 3}]\n"
	"counters:\n"
	"  - {event: cycles, rate: 3e9, running: 0.5, noise: 0.1}\n"
	"  - {event: instructions, rate: 1e9, running: 0.25, noise: 0.1}\n"
	"  - {event: branches, rate: 2e8, running: 0.75, noise: 0.1}\n"
	"  - {event: cs, rate: 1000, noise: 0.2}\n"
	"  - {event: faults, rate: 7000, noise: 0.2}\n"
	"  - {event: bus-cycles, fail: {open: ENOENT}}\n"
	"  - {event: sched:sched_switch, rate: 500}\n"
	"  - {event: sched:sched_switch, filter: prev_pid == 1, rate: 5}\n"
	"  - {event: uncore_imc_0/read/, cpu: 0, rate: 1e6}\n"
	"  - {event: uncore_imc_0/read/, cpu: 2, rate: 2e6}\n"
	"  - {event: r20d1, rate: 4e5}\n";

#define HOTPLUG "timeline: [{at: 0.25, offline: 3}, {at: 0.55, online: 3}]"
#define CONTROL "timeline: [{at: 0.15, control: \"enable\\n\"}, {at: 0.45, control: \"disable cs\\n\"}]"
#define SIGNAL "timeline: [{at: 0.45, signal: INT}]"
#define TABLES "PMULAB_TABLES=$TOP/tests/data/tables"

static const char *prepare(const char *extra)
{
	const char *folder = test_folder();
	test_write(folder, "m.yaml", pool_printf(test_pool(), "%s%s\n", machine, extra ?: ""));
	test_write(folder, "own.yaml", "- {name: mine, expr: cs / faults, scale: 0.1, unit: x, decimals: 4}\n");
	return pool_printf(test_pool(), "TOP=$PWD; cd %s", folder);
}

static const struct variant {
	const char *name, *captured, *replayed, *extra;
} variants[] = {
	{ "by socket", "-a -e cycles,cs true", "-a --per-socket -e cycles,cs true" },
	{ "by core, as JSON", "-a -e cycles,cs true", "-a --per-core -j -e cycles,cs true" },
	{ "by node, as CSV", "-a -e cycles true", "-a --per-node -x, -e cycles true" },
	{ "by a cache that no fixture's key describes", "-a -e cs true", "-a --per-cache=L4 -e cs true" },
	{ "unscaled", "-e cycles true", "--no-scale -e cycles true" },
	{ "explained", "-a -e cycles,cs,faults true", "-a --explain -e cycles,cs,faults true" },
	{ "one of the software events", "-a -e cpu-clock,cs,faults true", "-a -e faults true" },
	{ "software events in another order", "-e task-clock,cs,faults true", "-e faults,task-clock true" },
	{ "software events from two groups", "-e '{cs,faults},task-clock' true", "-e task-clock,cs true" },
	{ "the second of two groups with one leader's event", "-e '{cycles,instructions},{branches,instructions}' true",
	  "-e '{branches,instructions}' true" },
	{ "a weak group that fell apart", "-e '{cycles,instructions,branches,branch-misses}:W' true",
	  "-e instructions true" },
	{ "some CPUs", "-a -e cycles,bus-cycles true", "-C 1,6 -A -e cycles,bus-cycles true" },
	{ "an uncore counter on another CPU", "-a -e uncore_imc/read/ true",
	  "-C 7 --per-socket -e uncore_imc/read/ true" },
	{ "and the other way", "-C 1,7 -e uncore_imc/read/ true", "-a --per-socket -e uncore_imc/read/ true" },
	{ "the total of intervals", "-a -I 100 -e cycles true", "-a -e cycles true" },
	{ "a command's total, with its times", "-I 100 -e cycles,user_time true", "-e cycles,user_time true" },
	{ "a summary", "-a -I 100 -e cycles true", "-a -I 100 --summary -e cycles true" },
	{ "longer intervals", "-a -I 100 -e cycles,system_time true", "-a -I 300 -e cycles,system_time true" },
	{ "fewer intervals", "-a -I 100 -e cycles fail", "-a -I 100 --interval-count 2 -e cycles fail" },
	{ "a timeout at a reading", "-a -I 100 -e cycles true", "-a --timeout 400 -e cycles true" },
	{ "fewer runs", "-r 5 -e cycles true", "-r 3 --table -e cycles true" },
	{ "a delay", "-D 200 -I 100 -e cycles true", "-D 200 -e cycles true" },
	{ "threads by name", "-p 100 -e cs,user_time true", "-p 100 --per-thread -e cs,user_time true" },
	{ "threads as a process", "-p 100 --per-thread -e cs,user_time true", "-p 100 -e cs,user_time true" },
	{ "one thread", "-p 100,200 -e cs true", "-t 101 -e cs true" },
	{ "one process of all", "-a --per-thread -e cs true", "-p 200 -e cs true" },
	{ "followed threads, unfollowed", "--follow-threads -e cs true", "-e cs true" },
	{ "followed threads' total", "--follow-threads -I 200 -p 100 -e cs true",
	  "--follow-threads -p 100 -e cs true" },
	{ "one cgroup of a pattern", "-a --for-each-cgroup 'secret/.*' -e cs true", "-a -A -e cs -G secret/db true" },
	{ "a narrower pattern", "-a -I 200 --for-each-cgroup 'secret/.*' -e cs true",
	  "-a -I 200 --for-each-cgroup 'secret/[jw].*' -e cs true" },
	{ "one filter of two", "-a -e sched:sched_switch -e sched:sched_switch --filter 'prev_pid == 1' true",
	  "-a -e sched:sched_switch --filter 'prev_pid == 1' true" },
	{ "no filter of two", "-a -e sched:sched_switch --filter 'prev_pid == 1' -e sched:sched_switch true",
	  "-a -e sched:sched_switch true" },
	{ "hotplug, by core", "-a -I 100 -e cs,cycles true", "-a -I 200 --per-core -e cs true", HOTPLUG },
	{ "hotplug, in total", "-a -I 100 -e cs,cycles true", "-a --per-socket -e cs,cycles true", HOTPLUG },
	{ "control commands", "-a -D -1 -I 100 -e cs,faults true", "-a -D -1 -A -e cs,faults true", CONTROL },
	{ "a signal", "-a -I 100 -e cs", "-a --per-die -e cs", SIGNAL },
	{ "a signal to the command", "-I 100 -e cs true", "-e cs true", SIGNAL },
	{ "a vendor's events", "-a -e mem_load_retired.l3_miss,UNC_M_BYTES.RD true", "-a -A -e unc_m_bytes.rd true" },
	{ "a vendor's group", "-a -M Memory true", "-a --per-socket -M Memory true" },
	{ "one metric of a group", "-a -M Summary true", "-a -M thread_ipc true" },
};

static void prints_what_that_run_would_have(void **state)
{
	const struct variant *row = *state;
	const char *enter = prepare(row->extra);
	struct shell_result live =
		test_shell("%s; " TABLES " pmulab stat --fixture m.yaml -o r %s; echo $?; cat r", enter, row->replayed);
	assert_true(strlen(live.out) > 100);
	struct shell_result again =
		test_shell("%s; " TABLES " pmulab stat --fixture m.yaml --capture c.yaml --quiet %s; rm m.yaml r;"
			   "pmulab check c.yaml >&2 && pmulab stat --fixture c.yaml -o r %s; echo $?; cat r",
			   enter, row->captured, row->replayed);
	if (!text_equal(live.out, again.out) || text_after(live.out, "255") || text_after(live.out, "129"))
		fail_with("wanted:\n%s%s\nbut got:\n%s%s", live.out, live.err, again.out, again.err);
}

static const struct refusal {
	const char *name, *captured, *replayed, *message;
	int status;
} refusals[] = {
	{ "an event", "-a -e cs true", "-a -e cs,faults true", "faults was not captured on CPU 0" },
	{ "an event of the default set", "-e task-clock true", "true", "was not captured for a command" },
	{ "a mode", "-e cycles true", "-e cycles:u true", "cycles:u was not captured for a command" },
	{ "a CPU", "-C 0-2 -e cs true", "-a -e cs true", "cs was not captured on CPU 3" },
	{ "a CPU of an unsupported event", "-C 0 -e bus-cycles true", "-C 1 -e bus-cycles true", "on CPU 1" },
	{ "another socket's uncore", "-C 0 -e uncore_imc/read/ true", "-C 2 -e uncore_imc/read/ true", "on CPU 2" },
	{ "CPUs of a command", "-e cs true", "-a -e cs true", "on CPU 0" },
	{ "another command", "-e cs true", "-e cs make", "the command 'make' was not captured" },
	{ "a process", "-p 100 -e cs true", "-p 200 -e cs true", "process 200 was not captured" },
	{ "a thread", "-t 100 -e cs true", "-t 101 -e cs true", "thread 101 was not captured" },
	{ "every thread", "-p 100 -e cs true", "-a --per-thread -e cs true", "list of all processes" },
	{ "threads born later", "-p 100 -e cs true", "-p 100 --follow-threads -e cs true", "for task 100" },
	{ "a cgroup", "-a -e cs -G rest true", "-a -e cs -G secret true", "on CPU 0 cgroup /secret" },
	{ "a pattern", "-a -e cs -G rest true", "-a -e cs --for-each-cgroup 'r.*' true", "a pattern needs them" },
	{ "a time event", "-a -e cs true", "-a -e user_time true", "user_time and system_time were not captured" },
	{ "a filter", "-a -e sched:sched_switch true", "-a -e sched:sched_switch --filter 'x > 1' true", "'x > 1'" },
	{ "no filter", "-a -e sched:sched_switch --filter 'x > 1' true", "-a -e sched:sched_switch true",
	  "only with a filter" },
	{ "a member of a group that never counted", "-e '{cycles,bus-cycles}' true", "-e cycles true",
	  "never counted" },
	{ "the member that was too many", "-e '{cycles,instructions,branches,branch-misses}' true",
	  "-e branch-misses true", "branch-misses was not captured" },
	{ "a vendor's event", "-e cs true", "-e inst_retired.any true", "inst_retired.any", EXIT_USAGE },
	{ "intervals of a total", "-e cs true", "-I 100 -e cs true", "the capture has no intervals" },
	{ "intervals between readings", "-I 100 -e cs true", "-I 150 -e cs true", "a multiple of the captured 100" },
	{ "a timeout between readings", "-I 100 -e cs true", "--timeout 250 -e cs true", "no reading at that time" },
	{ "another delay", "-e cs true", "-D 100 -e cs true", "-D must be as it was" },
	{ "runs that end elsewhere", "-r 2 --timeout 100 -e cs true", "-r 2 -e cs true", "must end each run" },
};

static void is_refused_by_name(void **state)
{
	const struct refusal *row = *state;
	struct shell_result got = test_shell("%s; pmulab stat --fixture m.yaml --capture c.yaml --quiet %s;" TABLES
					     " pmulab stat --fixture c.yaml --log-fd 1 %s",
					     prepare(NULL), row->captured, row->replayed);
	assert_status(got, row->status ?: EXIT_TROUBLE);
	assert_string_equal(got.out, "");
	assert_contains(got.err, row->message);
	assert_contains(got.err, "and that was: pmulab stat -");
}

/* $C captures into c.yaml, and $R replays that. */
static const struct scene {
	const char *name, *line, *out, *err, *extra;
} scenes[] = {
	{ "the date of the capture", "$C -e cs true; TZ=UTC $R -o r -e cs true; head -1 r",
	  "# started on Thu Feb 29 12:00:00 2024\n" },
	{ "an edited value fails", "$C -e duration_time true; sed -i 's/value: 950000000/value: 1/' c.yaml; checked",
	  "1\n" },
	{ "the command's status", "$C -I 100 -e cs fail; grep exit: c.yaml; checked", "    exit: 3  \n0\n" },
	{ "the case has no files or hooks",
	  "$C -o r --pre secret --metric-file own.yaml -M mine true; grep args: c.yaml; checked",
	  "    args: -M mine -- true\n0\n" },
	{ "own metrics replay without their file",
	  "$C -o a --metric-file own.yaml -M mine true; $R -o b -M mine true; cmp a b && grep -c mine b", "1\n" },
	{ "a hook that fails", "$C --post x -e cs true; checked", "0\n", NULL, "hooks: [{exit: 1}]" },
	{ "a run that is refused", "$C -e '{bus-cycles,cs}' true; grep -c 'message: bus-cycles' c.yaml; checked",
	  "1\n0\n" },
	{ "no events", "$C -n true; checked", "0\n" },
	{ "runs without end", "$C -r 0 -e cs fail; grep -c repeat=1 c.yaml; checked", "1\n0\n", NULL, SIGNAL },
	{ "more runs than were captured", "$C -r 2 -e cs true; $R -r 4 -e cs true", "", "holds only 2 runs" },
	{ "the end of the intervals is the end",
	  "$C -I 100 --interval-count 3 -e cs true; $R -x, --log-fd 1 -e duration_time true | cut -d, -f1",
	  "300000050\n" },
	{ "a command that is stopped sooner has no times",
	  "$C -I 100 -e cs true; $R --timeout 200 -e cs true 2>&1 | grep seconds",
	  "       0.200000050 seconds time elapsed\n" },
	{ "anonymous threads",
	  "$C --anonymize --follow-threads -e cs /secret/run --secret; grep -c secret c.yaml; checked;"
	  "grep -c 'at: thread2-300' c.yaml",
	  "0\n0\n1\n" },
	{ "anonymous threads without rows", "$C --anonymize -p 100 -e cs secret; grep -c secret c.yaml; checked",
	  "0\n0\n" },
	{ "an anonymous pattern that matches only the root",
	  "$C --anonymize -a -e cs --for-each-cgroup '^$' true; checked", "0\n" },
	{ "anonymous cgroups",
	  "$C --anonymize -a -e cs,faults -G secret/db,/ true; grep -c secret c.yaml; checked;"
	  "grep args: c.yaml",
	  "0\n0\n    args: -a -e cs,faults -G cgroup1/cgroup2,/ -- command\n" },
	{ "an anonymous pattern",
	  "$C --anonymize -a -e cs --for-each-cgroup 'secret/.*,^$' true; grep -c 'secret\\|rest' c.yaml; checked;"
	  "grep -c 'event: cs' c.yaml",
	  "0\n0\n4\n" },
	{ "an anonymous failure", "$C --anonymize -a -e cs -G secret/none true; grep -c secret c.yaml; checked",
	  "0\n0\n" },
	{ "with no options, the captured command line",
	  "$C -a --per-socket -x, -I 200 -e cs true 2>a; $R 2>b; $R --log-fd 1 | cmp a && cmp a b && grep -c ,cs, b",
	  "10\n" },
	{ "a captured command line cannot name a file",
	  "$C -e cs true; sed -i 's/^ given args/& -o x/' c.yaml; $R; echo $?; ls", "255\nc.yaml\nm.yaml\nown.yaml\n",
	  "may not have --output" },
	{ "a terminal is told that the command is not run",
	  "script -qc 'pmulab stat --fixture m.yaml -e cs sleep 2' /dev/null | grep -c \"'sleep 2' is not run\"",
	  "1\n" },
	{ "odd bytes in the command", "$C -e cs true $'\\xff\\n\"' '#' ''; checked", "0\n" },
	{ "a capture of a replay",
	  "$C -a -I 100 --interval-count 4 -e cs,faults; $R --capture d.yaml -a -o a -e cs; pmulab check d.yaml >&2 &&"
	  "pmulab stat --fixture d.yaml -a -o b -e cs; cmp a b && echo same",
	  "same\n" },
	{ "into a pipe and out of one",
	  "pmulab stat --fixture m.yaml --capture /dev/stdout -o a -e cs true | cat >p;"
	  "pmulab stat --fixture <(cat p) -o b -e cs true; cmp a b && echo same",
	  "same\n", "no ready case" },
	{ "through a link, with its mode",
	  "touch f; chmod 600 f; ln -s f c.yaml; $C -e cs true; stat -c %a f; checked; ls",
	  "600\n0\nc.yaml\nf\nm.yaml\nown.yaml\n" },
	{ "not over the fixture", "cp m.yaml c.yaml; $R --capture ./c.yaml true; echo $?; cmp m.yaml c.yaml", "129\n",
	  "would overwrite" },
	{ "a bad command line leaves the old file", "echo old >c.yaml; $C -e nonsense true; cat c.yaml", "old\n" },
	{ "no such folder", "$C --capture none/c.yaml true; echo $?", "255\n",
	  "cannot create the capture none/c.yaml" },
	{ "a full disk", "$C --capture /dev/full true; echo $?", "255\n", "No space left" },
	{ "a disk that fills",
	  "(export GCOV_PREFIX=/dev/null GCOV_ERROR_FILE=/dev/null;"
	  "trap '' XFSZ; ulimit -f 8; $C -a -I 1 -e cs -o /dev/null true; echo $?); checked",
	  "255\n0\n", "File too large" },
	{ "a machine that no fixture describes",
	  "sed -i 's,cache/index0/level: 4,topology/core_id: x,' m.yaml;"
	  "$C -a -o a -e cs true; $R -a -o b -e cs true; cmp a b && grep -c sockets c.yaml",
	  "0\n" },
	{ "--anonymize alone", "pmulab stat --anonymize true; echo $?", "129\n", "needs --capture" },
	{ "exec", "$C -e cs true; pmulab exec c.yaml -- true; echo $?", "255\n", "cannot use the capture c.yaml" },
};

static void plays(void **state)
{
	const struct scene *row = *state;
	const char *enter = prepare(row->extra);
	struct shell_result got = test_shell("%s; C='pmulab stat --fixture m.yaml --capture c.yaml';"
					     "R='pmulab stat --fixture c.yaml';"
					     "checked() { pmulab check c.yaml >&2; echo $?; }; %s",
					     enter, row->line);
	if (!text_equal(got.out, row->out))
		fail_with("wanted:\n%sbut got:\n%s%s", row->out, got.out, got.err);
	assert_contains(got.err, row->err ?: "");
}

int main(void)
{
	ADD_TABLE(prints_what_that_run_would_have, variants);
	ADD_TABLE(is_refused_by_name, refusals);
	ADD_TABLE(plays, scenes);
	return run_added_tests("captures under other options");
}
