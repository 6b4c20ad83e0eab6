#include "support/run.h"

#define TWELVE "r1,r2,r3,r4,r5,r6,r7,r8,r9,r10,r11,r12"

/* Four general counters that rotate every 0.1 s. Each run takes a second, and begins with a burst of r1: its true
 * count is 9,000 in the burst and 900 after it. `grows` executes 10% more instructions in its second run. */
static const char fixture[] =
	"pmulab: 1\nmachine: {nmi_watchdog: %s, cpus: [{cpu: 0}, {cpu: 1}]}\n"
	"pmus:\n"
	"  cpu: {type: 4, general_counters: 4, fixed_counters: [%s], rotation: 0.1, other_rates: [1000, 1000],\n"
	"    generic: {bus-cycles: null}, only_on: {r21: 0-1, r22: 0-1, r23: 0-1, r24: 0-1, r25: 0-1, r26: 0-1}}\n"
	"  uncore_x: {type: 9, cpumask: 0, general_counters: 2, other_rates: [50, 50], format: {event: 'config:0-7'}}\n"
	"workload: [{seconds: 1}, {command: fails, exit: 3}, {command: slow, seconds: 60}]\n"
	"hooks: [{command: wait, seconds: 70}]\n"
	"timeline: [{at: 100, signal: INT}]\n"
	"metrics:\n"
	"  - {name: ab, expr: r2 + r3}\n  - {name: abc, expr: r2 + r3 + r4}\n  - {name: ad, expr: r2 + r5}\n"
	"  - {name: ef, expr: r6 + r7 + r8}\n  - {name: six, expr: r2 + r3 + r4 + r5 + r6 + r7}\n"
	"counters:\n"
	"  - {event: instructions, rate: 5000}\n  - {event: instructions, command: grows, run: 2, rate: 5500}\n"
	"  - {event: r1, rate: 1000}\n  - {event: r1, until: 0.1, rate: 90000}\n"
	"  - {event: r1, after: 1, until: 1.1, rate: 90000}\n  - {event: r1, after: 2, until: 2.1, rate: 90000}\n";

static const char *machine(const char *watchdog, const char *fixed_counters)
{
	return pool_printf(test_pool(), fixture, watchdog, fixed_counters);
}

static const char *intel(void)
{
	return machine("false", "instructions, cycles");
}

static double value_of(const struct result *result, const char *name)
{
	vec_each (row, &result->rows)
		if (text_equal(row->name, name) && row->outcome == RESULT_NUMBER)
			return (double)row->count * row->scale;
	fail_with("%s has no value in:\n%s%s", name, result->output, result->messages);
}

static void assert_exact(const struct result *result, const char *passes)
{
	assert_contains(result->messages, pool_printf(test_pool(), "--exact made %s", passes));
	assert_null(strstr(result->messages, "warning"));
	assert_true(result->rows.n > 0);
	vec_each (row, &result->rows)
		if (row->kind == RESULT_EVENT && row->outcome != RESULT_NOT_SUPPORTED &&
		    (row->outcome != RESULT_NUMBER || row->running != 100))
			fail_with("%s is not exact in:\n%s%s", row->name, result->output, result->messages);
}

static void gives_the_true_count_of_a_rate_with_phases(void **state UNUSED)
{
	struct result multiplexed = test_stat(intel(), "-e " TWELVE " app");
	struct result exact = test_stat(intel(), "--exact -e " TWELVE " app");
	assert_true(value_of(&multiplexed, "r1") > 1.1 * 9900);
	assert_exact(&exact, "3 passes");
	assert_within(value_of(&exact, "r1"), 9900, 0);
	assert_within(value_of(&exact, "r12"), 1000, 0);
	assert_contains(exact.output, "1.000000000 seconds time elapsed");
	assert_null(strstr(exact.output, "instructions"));
}

static const struct packing {
	const char *name, *args, *passes, *watchdog, *fixed_counters;
} packings[] = {
	{ "events that fit", "-e r1,r2,r3,r4,cycles,instructions,task-clock", "1 pass\n" },
	{ "no hardware event", "-e task-clock,duration_time", "1 pass\n" },
	{ "no event", "-e bus-cycles", "1 pass\n" },
	{ "the watchdog takes the cycle counter", "-e r1,r2,r3,r4,cycles", "2 passes", "true" },
	{ "one pass needs no reference", "-e r1,r2,r3,r4", "1 pass\n", "false", "" },
	{ "the reference takes a general counter", "-e " TWELVE, "4 passes", "false", "" },
	{ "and so does the watchdog", "-e " TWELVE, "6 passes", "true", "" },
	{ "a listed event is the reference", "-e r1,r2,r3,r4,r5,r6,instructions", "2 passes", "false", "" },
	{ "also by its vendor's name", "-e r1,r2,r3,r4,r5,r6,cpu/config=0xc0,name=inst_retired/", "2 passes", "false",
	  "" },
	{ "a group with an unsupported member", "-e {r1,bus-cycles,r2},r3,r4,r5", "2 passes" },
	{ "an event that is named twice is counted once", "-e r1,r2,r3,r4,r4,r3,r2,r1", "1 pass\n" },
	{ "but not in another mode", "-e r1,r2,r3,r4,r4:u", "2 passes" },
	{ "an unsupported event takes no counter", "-e r1,r2,bus-cycles,r3,r4", "1 pass\n" },
	{ "events that need certain counters", "-e r1,r2,r3,r4,r5,r6,r21,r22,r23,r24,r25,r26", "3 passes" },
	{ "groups stay together", "-e {r1,r2,r3},{r4,r5,r6},{r7,r8}", "3 passes" },
	{ "and share their events", "-e {r1,r2,r3},{r5,r6,r7},{r1,r2,r4},{r8,r7}", "2 passes" },
	{ "a group that is too large is split", "-e {r1,r2,r3,r4,r5,r6}", "2 passes" },
	{ "metrics", "-M abc,ad,ef", "2 passes" },
	{ "metrics in a group that is split", "-M six,ab", "2 passes" },
	{ "PMUs fill their counters side by side",
	  "-a -e r1,r2,r3,r4,r5,uncore_x/event=1/,uncore_x/event=2/,uncore_x/event=3/", "2 passes" },
	{ "uncore events alone", "-a -e uncore_x/event=1/,uncore_x/event=2/,uncore_x/event=3/", "2 passes" },
	{ "each CPU", "-a -A -e " TWELVE, "3 passes" },
	{ "repeated", "-r 2 -e r2,r3,r4,r5,r6", "2 passes for each run" },
	{ "delayed", "-D 500 -e r2,r3,r4,r5,r6", "2 passes" },
};

static void packs(void **state)
{
	const struct packing *row = *state;
	struct result result =
		test_stat(machine(row->watchdog ?: "false", row->fixed_counters ?: "instructions, cycles"),
			  pool_printf(test_pool(), "--exact %s app", row->args));
	assert_exact(&result, row->passes);
}

/* A pass that counted both r2 and r3 shows them in step, though each pass counts twice as much as the one before. */
static void keeps_the_inputs_of_a_metric_together(void **state UNUSED)
{
	struct result result =
		test_stat("pmulab: 1\npmus: {cpu: {type: 4, general_counters: 2, fixed_counters: [instructions]}}\n"
			  "metrics: [{name: sum, expr: r1 + r2 + r3 + r4}, {name: ratio, expr: r2 / r3}]\n"
			  "counters: [{event: r2, rate: 10}, {event: r3, rate: 10},\n"
			  "  {event: r2, run: 2, rate: 20}, {event: r3, run: 2, rate: 20}]\n",
			  "--exact -M sum,ratio app");
	assert_exact(&result, "2 passes");
	assert_within(value_of(&result, "ratio"), 1, 0);
}

/* Each pass takes twice as long as the one before, so a ratio across passes would be wrong. */
static const struct ratio_row {
	const char *name, *events;
	double value;
} ratio_rows[] = {
	{ "of all branches", "r1,branches,branch-misses,r2", 10 },
	{ "of all branches", "branches:k,r1,r2,branches:u,branch-misses:u,r3", 10 },
	{ "GHz", "task-clock,r1,r2,cycles", 2 },
};

static void keeps_the_inputs_of_a_ratio_together(void **state)
{
	const struct ratio_row *row = *state;
	struct result result =
		test_stat("pmulab: 1\npmus: {cpu: {type: 4, general_counters: 2, fixed_counters: [instructions]}}\n"
			  "workload: [{seconds: 1}, {seconds: 2}, {seconds: 4}]\n"
			  "counters: [{event: branches, rate: 100}, {event: branch-misses, rate: 10},\n"
			  "  {event: cycles, rate: 2e9}]\n",
			  pool_printf(test_pool(), "--exact -e %s app", row->events));
	assert_within(value_of(&result, row->name), row->value, 1e-6);
}

/* The least are worked out from the machines' counters, with the watchdog on. */
static const struct ready_row {
	const char *name, *args, *passes;
} ready_rows[] = {
	/* The watchdog has the cycle counter, so 13 events share four general ones. */
	{ "xeon-gold-6140", "-e cycles," TWELVE, "4 passes" },
	{ "xeon-gold-5415", "-M TopdownL1,TopdownL2", "1 pass\n" },
	{ "core-i5-12400", "-M TopdownL1,TopdownL2", "1 pass\n" },
	{ "core-i7-12700h", "-a -M TopdownL1", "1 pass\n" },
	{ "core-i7-12700h", "-a -e " TWELVE ",cpu_core/topdown-retiring/", "2 passes" },
	/* Six counters, of which the reference takes one. */
	{ "ampere-altra", "-e " TWELVE, "3 passes" },
};

static void packs_on_a_ready_machine(void **state)
{
	const struct ready_row *row = *state;
	struct result result = test_stat(test_read(pool_printf(test_pool(), "fixtures/machines/%s.yaml", row->name)),
					 pool_printf(test_pool(), "--exact %s app", row->args));
	assert_exact(&result, row->passes);
}

/* 80% of a second at 10e9 a second, and 20% at 4.5e9. */
static void scales_no_count_of_a_hybrid(void **state UNUSED)
{
	struct result result = test_stat(test_read("fixtures/machines/core-i7-12700h.yaml"),
					 "--exact --hybrid-merge -e instructions," TWELVE " app");
	assert_contains(result.messages, "made 2 passes");
	assert_within(value_of(&result, "instructions") / 1e6, 8900, 0);
}

static const struct ending {
	const char *name, *args;
	int status;
	const char *output, *message;
} endings[] = {
	{ "passes that differ", "-e " TWELVE " grows", 0, "", "they counted from 5000 to 5500 of instructions" },
	{ "a command that fails", "-e " TWELVE " fails", 3, "", "3 passes" },
	{ "an interruption", "-x, -e " TWELVE " slow", 130, "60000,,r4,60000000000,100.00,,\n<not counted>,,r5",
	  "interrupted in pass 2 of 3" },
	{ "a later run is left out", "-r 2 -e r2,r3,r4,r5 slow", 130, "60000 ", "run 2 was cut short" },
	{ "no command", "-a", 129, "", "needs a command" },
	{ "intervals", "-I 100 app", 129, "", "cannot be used with -I" },
	{ "a running process", "-p 1 app", 129, "", "cannot be used with -p" },
};

static void ends(void **state)
{
	const struct ending *row = *state;
	struct result result = test_stat(intel(), pool_printf(test_pool(), "--exact %s", row->args));
	assert_int_equal(result.status, row->status);
	assert_contains(result.output, row->output);
	assert_contains(result.messages, row->message);
}

static void marks_a_pass_that_is_multiplexed_anyway(void **state UNUSED)
{
	struct result result = test_stat("pmulab: 1\npmus: {cpu: {type: 4, slots: 2}}\n"
					 "counters: [{event: r2, rate: 100, running: 0.5}]\n",
					 "--exact -e r1,r2,r3 app");
	assert_contains(result.output, "(50.00%)");
	assert_within(value_of(&result, "r2"), 100, 0);
}

static void checks_the_cpu_time_where_instructions_cannot_be_counted(void **state UNUSED)
{
	struct result result =
		test_stat("pmulab: 1\npmus: {cpu: {type: 4, general_counters: 2, generic: {instructions: null}}}\n"
			  "workload: [{seconds: 1}, {seconds: 2}]\n",
			  "--exact -e r1,r2,r3,r4 app");
	assert_contains(result.messages, "made 2 passes");
	assert_contains(result.messages, "from 1000000000 to 2000000000 of task-clock");
}

static void refuses_too_many_events(void **state UNUSED)
{
	struct buffer args = { .pool = test_pool() };
	for (int i = 1; i <= 1025; i++)
		buffer_printf(&args, "-e r%x ", 0x10000 + i);
	buffer_put(&args, "--exact app");
	assert_contains(test_shell("pmulab stat --fixture xeon-gold-6140 %s", buffer_text(&args)).err,
			"past the limit of 1024");
}

static const struct script {
	const char *name, *commands;
	int status;
	const char *out;
} scripts[] = {
	/* Only a second hook makes the run last until the signal at 100 s. */
	{ "--pre runs before each pass", "pmulab stat --exact --pre wait -e " TWELVE " app", 130,
	  "interrupted in pass 2" },
	{ "compare", "pmulab compare --exact -j -r 2 -e " TWELVE " a b 2>&1 | grep -v '^{'", 0,
	  "pmulab: --exact made 3 passes\n" },
	{ "compare without it", "pmulab compare -r 2 -e " TWELVE " a b", 0, "or give --exact" },
	{ "a baseline remembers it",
	  "pmulab compare --exact -r 2 -e " TWELVE " --save-baseline b a >out 2>&1; pmulab compare -r 2 --baseline b a",
	  0, "made 3 passes" },
	{ "no capture", "pmulab stat --exact --capture c.yaml app", 129, "cannot be used with --capture" },
	{ "a recording has the rows", "pmulab stat record --exact -e " TWELVE " app 2>out; pmulab stat report -x,", 0,
	  "9900,,r1,1000000000,100.00" },
	{ "--explain shows the readings", "pmulab stat --exact --explain=r12 -e " TWELVE " app", 0, "value 1000," },
};

static void works_with(void **state)
{
	const struct script *row = *state;
	const char *folder = test_folder();
	struct shell_result result = test_shell("cd %s; export PMULAB_FIXTURE=%s; { %s; } 2>&1", folder,
						test_write(folder, "f.yaml", intel()), row->commands);
	assert_status(result, row->status);
	assert_contains(result.out, row->out ?: "");
}

static void counts_on_this_kernel(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result = test_shell("pmulab stat --exact -v -x, -e faults,cycles,duration_time true");
	assert_status(result, 0);
	assert_contains(result.err, "--exact made 1 pass");
	assert_null(strstr(result.err, "<not counted>"));
}

int main(void)
{
	ADD_TEST(gives_the_true_count_of_a_rate_with_phases);
	ADD_TABLE(packs, packings);
	ADD_TEST(keeps_the_inputs_of_a_metric_together);
	ADD_TABLE(keeps_the_inputs_of_a_ratio_together, ratio_rows);
	ADD_TABLE(packs_on_a_ready_machine, ready_rows);
	ADD_TEST(scales_no_count_of_a_hybrid);
	ADD_TABLE(ends, endings);
	ADD_TEST(marks_a_pass_that_is_multiplexed_anyway);
	ADD_TEST(checks_the_cpu_time_where_instructions_cannot_be_counted);
	ADD_TEST(refuses_too_many_events);
	ADD_TABLE(works_with, scripts);
	ADD_TEST(counts_on_this_kernel);
	return run_added_tests("exact counts");
}
