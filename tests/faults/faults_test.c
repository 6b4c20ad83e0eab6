/* Runs that cover each subcommand, swept with each kind of fault. An argument picks tests by a pattern. */
#include "faults/sweep.h"
#include "support/test.h"

#include <stdio.h>

#define SERVER "--fixture tests/faults/server.yaml "
#define ROWS_ON(fixture) "stat --fixture tests/faults/" fixture ".yaml -j --log-fd 1 "
#define ROWS ROWS_ON("server")
#define RECORD "stat record " SERVER "-a -I 1000 -e cycles,instructions "
#define RECORDED RECORD "-o %/run.data true"

static const struct scenario scenarios[] = {
	{ "a command", ROWS "-e task-clock,page-faults,cycles,instructions,user_time true", JSON_ROWS },
	{ "the default events as text", "stat " SERVER "true", ON_STDERR },
	{ "intervals", ROWS "-a -I 1000 --summary -e '{cycles,instructions},cpu-clock,page-faults' true", JSON_ROWS },
	{ "uncore per socket", ROWS "-a --per-socket -e uncore_imc/cas_count_read/,cycles true", JSON_ROWS },
	{ "uncore on chosen CPUs", ROWS "-C 1 -e uncore_imc/cas_count_read/,duration_time true", JSON_ROWS },
	{ "per core", ROWS "-a --per-core -e cycles true", JSON_ROWS },
	{ "per node", ROWS "-a --per-node -e cycles true", JSON_ROWS },
	{ "per cache", ROWS "-a --per-cache -e cycles true", JSON_ROWS },
	{ "repeats with hooks", ROWS "-r 3 --pre a --post b -e cycles,instructions true", JSON_ROWS },
	{ "a delay and a timeout", ROWS "-D 100 --timeout 500 -e sched:sched_switch --filter 'pid > 1' true",
	  JSON_ROWS },
	{ "cgroups", ROWS "-a -e cycles --for-each-cgroup web,db true", JSON_ROWS },
	{ "threads", ROWS "-p 100 --per-thread -e cycles,user_time", JSON_ROWS },
	{ "every thread", ROWS "-a --per-thread -e cycles --timeout 100", JSON_ROWS },
	{ "a fixture's metric", ROWS "-a -A -M per_second true", JSON_ROWS },
	{ "vendor tables", ROWS "-a -M thread_ipc -e UNC_M_CAS_COUNT.RD true", JSON_ROWS },
	{ "a task on a hybrid", ROWS_ON("changing") "-p 100 -e cycles", JSON_ROWS },
	{ "a task on chosen CPUs",
	  "stat --fixture fixtures/regressions/events/cpu-term.yaml -j --log-fd 1 -e cpu_core/cycles,cpu=0-1/ true",
	  JSON_ROWS },
	{ "sensors", "stat --fixture fixtures/regressions/events/sensors.yaml -j --log-fd 1 -e temp1,num_cores true",
	  JSON_ROWS },
	{ "a forbidden metric",
	  "stat --fixture fixtures/regressions/metrics/forbidden-input.yaml -j --log-fd 1 -M overview true",
	  JSON_ROWS },
	{ "new threads", ROWS_ON("changing") "-p 100 --follow-threads -e page-faults", JSON_ROWS },
	{ "new cgroups", ROWS_ON("changing") "-C 0 -e page-faults --for-each-cgroup ^web true", JSON_ROWS },
	{ "hotplug", ROWS_ON("changing") "-a -A -e page-faults,cycles true", JSON_ROWS },
	{ "CSV in a file", "stat " SERVER "-a -x, -o @/report.csv -e cycles true", WITH_FIXTURE },
	{ "--explain", "stat " SERVER "--log-fd 1 -a --explain -e cycles,instructions true" },
	/* The page shows the intervals before the failure. */
	{ "--html", "stat " SERVER "--log-fd 1 -a -I 1000 --html @/page.html -e cycles true",
	  .may_leave = "page.html" },
	{ "--dialect", "stat --fixture fixtures/regressions/output/dialect-7.3.yaml --log-fd 1 -a --dialect 7.3 true" },
	{ "--prometheus", "stat " SERVER "--log-fd 1 -a --prometheus @/counts.prom -e cycles true" },
	{ "--capture", ROWS "-a -I 1000 --capture @/run.yaml -e cycles,uncore_imc/cas_count_read/ true", JSON_ROWS,
	  .may_leave = "run.yaml", .proof = "check @/run.yaml" },
	{ "replaying a capture", "check %/run.yaml", SAYS_ON_STDOUT | WITH_FIXTURE,
	  "stat " SERVER "-p 100 --per-thread --capture %/run.yaml --anonymize -e cycles" },
	{ "stat record", RECORD "-o @/run.data true", ON_STDERR, .may_leave = "run.data" },
	{ "stat report", "stat report -i %/run.data --per-socket", ON_STDERR | NO_BACKEND, RECORDED },
	{ "stat report --html", "stat report -i %/run.data --html @/page.html", ON_STDERR | NO_BACKEND, RECORDED,
	  .may_leave = "page.html" },
	{ "script", "script -i %/run.data", NO_BACKEND, RECORDED },
	{ "report -D", "report -D -i %/run.data", NO_BACKEND, RECORDED },
	/* User mode, so that no privilege is needed: a refusal would be named in place of a fault in its retry. */
	{ "the real kernel", "stat --all-user -e task-clock,page-faults --timeout 10 sleep 100",
	  REAL_KERNEL | ON_STDERR | SLOW },
	{ "the real kernel, held", "stat --all-user -i -e task-clock --pre true true", REAL_KERNEL | ON_STDERR | SLOW },
	{ "--exact",
	  "stat --fixture tests/faults/few-counters.yaml --log-fd 1 --exact -e {r1,r2,r3},r4,cycles,task-clock true" },
	{ "compare", "compare " SERVER "-r 2 -e cycles ./old ./new" },
	{ "compare --html", "compare " SERVER "-r 2 -e cycles --html @/page.html ./old ./new",
	  .may_leave = "page.html" },
	{ "compare with a baseline",
	  "compare " SERVER "-r 2 --baseline %/base.json --fail-above cycles=1 --save-baseline @/new.json ./old", 0,
	  "compare " SERVER "-r 2 -e cycles --save-baseline %/base.json ./old" },
	{ "list", "list " SERVER "--details" },
	{ "doctor", "doctor " SERVER, SAYS_ON_STDOUT },
	{ "doctor --verify", "doctor --verify " SERVER "--capture @/verified.yaml", SAYS_ON_STDOUT | SLOW,
	  .may_leave = "verified.yaml", .proof = "doctor --verify --fixture @/verified.yaml" },
	{ "check", "check --junit @/junit.xml tests/faults/server.yaml", SAYS_ON_STDOUT | WITH_FIXTURE },
	{ "import text", "import tests/data/pasted/mail-per-socket.txt -o @/bug.yaml", NO_BACKEND },
	{ "import JSON", "import tests/data/pasted/per-thread.jsonl -o -", NO_BACKEND },
	/* Removing the work folder needs memory too. The next import does it. */
	{ "tables import", "tables import tests/data/tables", WITH_FIXTURE | SLOW, .may_leave = ".import/" },
	{ "exec", "exec tests/faults/server.yaml -- absent", NO_BACKEND | SUPERVISES, .status = EXIT_TROUBLE },
	{ "diff", "diff --with tests/faults/peer.sh tests/faults/server.yaml -- -a -e cycles true",
	  SLOW | NO_BACKEND | SUPERVISES, .status = 1 },
	{ "fuzz", "fuzz --runs 1 -o @/findings", NO_BACKEND | SLOW },
	{ "reduce", "reduce tests/faults/failing.yaml -o @/small.yaml", NO_BACKEND | SLOW | WITH_FIXTURE },
	{ "help", "stat --help", NO_BACKEND },
};

static void backend_calls(void **state)
{
	sweep(*state, FAULT_BACKEND);
}

static void allocations(void **state)
{
	sweep(*state, FAULT_ALLOCATION);
}

static void writes(void **state)
{
	sweep(*state, FAULT_WRITE);
}

static void add_sweep(const struct scenario *scenario, const char *calls, CMUnitTestFunction function)
{
	static char names[ARRAY_LENGTH(scenarios) * N_FAULT_KINDS][80];
	static size_t n_names;
	snprintf(names[n_names], sizeof *names, "%s: %s", scenario->name, calls);
	add_test(names[n_names++], function, scenario);
}

/* Valgrind translates code when it first runs. What has run here, the forked workers need not translate again. */
static void warm_up(void)
{
	struct pool *pool = pool_new(test_pool());
	run_with_fault(pool, "stat " SERVER "true", (struct fault){ 0 });
	run_with_fault(pool, ROWS "-a --per-socket -I 1000 -M thread_ipc -e UNC_M_CAS_COUNT.RD true",
		       (struct fault){ 0 });
	pool_free(pool);
}

int __wrap_main(int argc, char **argv) /* NOLINT(bugprone-reserved-identifier): `main` is pmulab's own */
{
	setenv("LC_ALL", "C", true);
	setenv("PERF_CONFIG", "/dev/null", true);
	setenv("PMULAB_TABLES", "tests/data/tables", true);
	setenv("PMULAB_CASE_SECONDS", "0", true); /* calls are counted only in this process */
	unsetenv("PMULAB_FIXTURE");
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	warm_up();
	array_each (scenario, scenarios) {
		if (!(scenario->traits & NO_BACKEND))
			add_sweep(scenario, "backend calls", backend_calls);
		add_sweep(scenario, "allocations", allocations);
		add_sweep(scenario, "writes", writes);
	}
	return run_added_tests("faults");
}
