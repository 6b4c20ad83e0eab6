#include "support/fake.h"
#include "support/run.h"
#include "tool/compare/compare.h"

#include <glob.h>

/* Each run takes 0.1 s. `new` has 10% more instructions, `stalls` 25% more cycles, and `noisy` alternates. */
static const char fixture[] =
	"pmulab: 1\npmus: {cpu: {type: 4}}\n"
	"workload: [{seconds: 0.1}, {command: noisy, seconds: 0.08}, {command: noisy, seconds: 0.18}]\n"
	"hooks: [{command: slow, seconds: 1}, {command: broken, exit: 4}]\n"
	"counters: [{event: cycles, rate: 1000}, {event: cycles, command: stalls, rate: 1250},\n"
	"  {event: instructions, rate: 2000}, {event: instructions, command: new, rate: 2200},\n"
	"  {event: faults, rate: 1000}, {event: faults, command: new, rate: 1500}]\n";

static const struct scene {
	const char *name, *args;
	int status;
	const char *out, *err;
} scenes[] = {
	{ "a drop past the limit", "-r 2 -M IPC --fail-below IPC=19% old stalls", 1, "lower                failed",
	  "IPC is more than 19% lower in B than in A" },
	{ "a drop of exactly the limit", "-r 2 -M IPC --fail-below IPC=20% old stalls", 0, "passed" },
	{ "a rise passes --fail-below", "-r 2 -M IPC --fail-below IPC=0% old new", 0, "passed" },
	{ "a rise of exactly the limit", "-r 2 -e instructions --fail-above instructions=10% old new", 0, "passed" },
	{ "IPC names the built-in ratio", "-r 2 -e cycles,instructions --fail-below ipc=3% old stalls", 1, "",
	  "instructions: insn per cycle is more than 3% lower" },
	{ "an amount that is passed", "-r 2 -e faults --fail-above faults=49 old new", 1, "", "more than 49 higher" },
	{ "an amount that is met", "-r 2 -e faults --fail-above faults=50 old new", 0, "passed" },
	{ "an amount of a drop", "-r 2 -M IPC --fail-below IPC=0.3 old stalls", 1 },
	{ "an alias", "-r 2 -e page-faults --fail-above faults=3% old new", 1, "", "page-faults is more" },
	{ "the other alias", "-r 2 -e faults --fail-above ' Page-Faults = 3 % ' old new", 1 },
	{ "an event that is counted in user mode", "-r 2 -e faults:u --fail-above faults=3% old new", 1 },
	{ "but not in kernel mode", "-r 2 -e faults:k --fail-above faults=3% old new", 129, "", "not being compared" },
	{ "an amount with a suffix", "--fail-above faults=10k old new", 129, "", "has no suffix or comma" },
	{ "a drop with a sign", "--fail-below IPC=-3% old new", 129, "", "no minus sign" },
	{ "nothing to compare with", "--export-github /dev/null --fail-above faults=1% old", 129, "",
	  "needs a second command" },

	/* B's mean is 130 ms, its error 28.9 ms and t 3.182: 30% with a reach of 91.87%. */
	{ "an interval that spans the limit", "-r 4 -e faults --fail-above wall-time=2% old noisy", 0, "inconclusive\n",
	  "inconclusive: wall-time may be more than 2% higher in B than in A; the 95% interval is -61.87% to "
	  "+121.87%" },
	{ "and with an amount", "-r 4 -e faults --fail-above wall-time=2 old noisy", 0, "",
	  "more than 2 msec higher in B than in A; the 95% interval is -61.8" },
	{ "and in JSON", "-j -r 4 -e faults --fail-above wall-time=2% old noisy", 0, "\"gate\" : \"inconclusive\"}" },
	{ "and with --strict", "--strict -r 4 -e faults --fail-above wall-time=2% old noisy", 255, "inconclusive",
	  "--strict: a gate is inconclusive" },
	{ "a failure outweighs it",
	  "--strict -r 4 -e faults --fail-above wall-time=2% --fail-above faults=1% old noisy new", 1 },
	/* At 32 rounds the reach is 3.3 * 8.98%, and at 64 it is 3.3 * 6.3%. */
	{ "--max-time adds rounds", "-r 4 --max-time 60 -e faults --fail-above wall-time=2% old noisy", 1,
	  "B: noisy (64 runs)" },
	{ "until the time is up", "-r 4 --max-time 2.2 -e faults --fail-above wall-time=2% old noisy", 0,
	  "B: noisy (10 runs)", "inconclusive" },
	{ "and none if the gates are decided", "-r 4 --max-time 60 -e faults --fail-above faults=2% old new", 1,
	  "(4 runs)" },
	{ "--max-time without a gate", "-r 2 --max-time 1 -e faults old new", 0, "", "adds no rounds" },
	{ "--max-time with a unit", "--max-time 1m old new", 129, "", "a number of seconds" },

	{ "--prepare is not counted", "-r 2 --prepare slow -e faults old new", 0, "wall-time    A  100.000 msec" },
	/* A round takes 2.2 s, so the least number of rounds is made in place of 15. */
	{ "--prepare runs each time", "--prepare slow -e faults old new", 0, "(5 runs)" },
	{ "--setup runs once", "--setup slow -e faults old new", 0, "(15 runs)" },
	{ "--setup fails", "--setup broken old new", 255, "", "the --setup command 'broken' exited with status 4" },
	{ "each command's own --prepare", "--prepare slow --prepare broken old new", 255, "", "command 'broken'" },
	{ "too few of --prepare", "--prepare a --prepare b old new old", 129, "", "once for each" },
};

static void judges(void **state)
{
	const struct scene *scene = *state;
	struct shell_result result =
		test_shell("pmulab compare --fixture %s %s", test_write(test_folder(), "f.yaml", fixture), scene->args);
	assert_status(result, scene->status);
	assert_contains(result.out, scene->out ?: "");
	assert_contains(result.err, scene->err ?: "");
}

/* Both commands count the same, so a gate that asks for a fall of 1% must trip. */
static void works_on_every_ready_machine(void **state UNUSED)
{
	glob_t machines;
	assert_int_equal(glob("fixtures/machines/*.yaml", 0, NULL, &machines), 0);
	for (size_t i = 0; i < machines.gl_pathc; i++) {
		const char *event = strstr(machines.gl_pathv[i], "no-pmu") ? "page-faults" : "instructions";
		for (int limit = -1; limit <= 3; limit += 4) {
			struct shell_result result =
				test_shell("pmulab compare --fixture %s -r 2 -e %s --fail-above %s=%d%% a b",
					   machines.gl_pathv[i], event, event, limit);
			assert_status(result, limit < 0);
			assert_contains(result.out, limit < 0 ? "failed" : "passed");
		}
	}
	globfree(&machines);
}

/* `moved` does the same work as `old`, but more of it on the small cores. `more` does 5% more. */
static void judges_a_hybrid_by_its_sum(void **state UNUSED)
{
	const char *path = test_write(test_folder(), "f.yaml",
				      "pmulab: 1\nmachine: {cpus: [{cpu: 0}, {cpu: 1}]}\npmus: {cpu_core: {type: 4, "
				      "cpus: 0}, cpu_atom: {type: 8, cpus: 1}}\n"
				      "counters: [{event: cpu_core/instructions/, rate: 1000, running: 0.75},\n"
				      "  {event: cpu_atom/instructions/, rate: 1000, running: 0.25},\n"
				      "  {event: cpu_core/instructions/, command: moved, rate: 1000, running: 0.5},\n"
				      "  {event: cpu_atom/instructions/, command: moved, rate: 1000, running: 0.5},\n"
				      "  {event: cpu_atom/instructions/, command: more, rate: 1200, running: 0.25}]\n");
	const char *compare = pool_printf(test_pool(), "pmulab compare --fixture %s -r 2 -e instructions", path);
	struct shell_result result = test_shell("%s --fail-above instructions=3%% old moved", compare);
	assert_status(result, 0);
	result = test_shell("%s --fail-above instructions=3%% old more", compare);
	assert_status(result, 1);
	result = test_shell("%s --fail-above cpu_atom/instructions/=99%% old moved", compare);
	assert_status(result, 1);
}

static void names_each_kind_of_core(void **state UNUSED)
{
	struct shell_result result = test_shell("pmulab compare --fixture alder-lake -r 2 -M IPC a b");
	assert_contains(result.out, "\ncpu_core/IPC/ ");
	assert_contains(result.out, "\ncpu_atom/IPC/ ");
	assert_contains(result.out, "\nIPC ");
}

/* The sample tables have an IPC for each kind of core, and none for both. */
static void passes_over_a_kind_of_core_that_was_not_used(void **state UNUSED)
{
	const char *path =
		test_write(test_folder(), "f.yaml", "pmulab: 1\nextends: core-i7-12700h\nworkload: {runs_on: 0}\n");
	struct shell_result result =
		test_shell("PMULAB_TABLES=tests/data/tables pmulab compare --fixture %s -r 2 -M thread_ipc "
			   "--fail-below thread_ipc=3%% a b",
			   path);
	assert_status(result, 0);
	assert_contains(result.out, "passed");
}

/* With noise of 3%, `new` counts exactly 10% more. There is time for 80 rounds, and so for five looks. */
static enum gate_result noisy_gate(int seed, const char *limit)
{
	struct pool *pool = pool_new(test_pool());
	struct notes notes = { .pool = pool };
	struct error err;
	const char *text = pool_printf(pool,
				       "pmulab: 1\nseed: %d\ncounters: [{event: faults, rate: 1e6, noise: 0.03},"
				       "{event: faults, command: new, rate: 1.1e6, noise: 0.03}]",
				       seed);
	const struct fixture *noisy = fixture_parse(pool, "noisy", text, strlen(text), &err);
	assert_ok(noisy, &err);
	struct stat_context context = { fake_backend_new(pool, noisy->model), &notes };
	struct compare_request request = { text_split(pool, "old,new", ','),
					   .choice.events = text_split(pool, "faults", ','), .runs = 5,
					   .max_seconds = 160 };
	struct comparison comparison;
	enum gate_result worst;
	assert_ok(gate_parse(pool, HIGHER, limit, &request.gates, &err) &&
			  compare_run(pool, &request, &context, &comparison, &err) &&
			  gates_judge(pool, &request.gates, &comparison, &worst, &err),
		  &err);
	pool_free(pool);
	return worst;
}

/* A change of exactly the limit is the worst case. Five looks at 95% each would decide about 17% of these. */
static void repeated_looks_keep_false_alarms_rare(void **state UNUSED)
{
	int results[GATE_FAILED + 1] = { 0 };
	for (int seed = 0; seed < 400; seed += (int)test_stride())
		results[noisy_gate(seed, "faults=10%")]++;
	print_message("of 400 gates at the true change, %d failed and %d passed\n", results[GATE_FAILED],
		      results[GATE_PASSED]);
	assert_in_range(results[GATE_FAILED] + results[GATE_PASSED], 0, 20);
}

static void added_rounds_find_a_small_excess(void **state UNUSED)
{
	for (int seed = 0; seed < 100; seed += (int)test_stride())
		assert_int_equal(noisy_gate(seed, "faults=6%"), GATE_FAILED);
}

static void shows_progress_only_on_a_terminal(void **state UNUSED)
{
	const char *compare = "pmulab compare --fixture vm-no-pmu -r 2 -e faults a b";
	assert_string_equal(test_shell("%s", compare).err, "");
	assert_contains(test_shell("script -qec '%s' /dev/null", compare).out,
			"\rwarm-up 1 of 1\033[K\rround 1 of 2\033[K\rround 2 of 2\033[K\r\033[KA: a");
}

/* Time on the other kind of core is not multiplexing. */
static void warns_of_multiplexing_on_one_kind_of_core(void **state UNUSED)
{
	struct shell_result fits = test_shell("pmulab compare --fixture core-i7-12700h -r 2 -e r1,r2,cycles a b");
	struct shell_result too_many =
		test_shell("pmulab compare --fixture core-i7-12700h -r 2 -e r1,r2,r3,r4,r5,r6,r7,r8,r9 a b");
	assert_status(fits, 0);
	assert_null(strstr(fits.err, "multiplexed"));
	assert_contains(too_many.err, "multiplexed");
}

int main(void)
{
	ADD_TABLE(judges, scenes);
	ADD_TEST(works_on_every_ready_machine);
	ADD_TEST(judges_a_hybrid_by_its_sum);
	ADD_TEST(warns_of_multiplexing_on_one_kind_of_core);
	ADD_TEST(names_each_kind_of_core);
	ADD_TEST(passes_over_a_kind_of_core_that_was_not_used);
	ADD_TEST(repeated_looks_keep_false_alarms_rare);
	ADD_TEST(added_rounds_find_a_small_excess);
	ADD_TEST(shows_progress_only_on_a_terminal);
	return run_added_tests("gates");
}
