/* Several reports of one counter set: changes of aggregation, repeats, and events that were switched off. */
#include "scene.h"

static const struct scene two_kinds = {
	"", TWO_KINDS, "cycles", { { "big/cycles/", "CPU1", EXACT(1) }, { "little/cycles/", "CPU0", EXACT(2) } }
};

static const struct change {
	const char *name;
	struct aggregation from, to;
	const char *rows;
} changes[] = {
	{ "the rows follow a change of mode",
	  { AGGR_GLOBAL },
	  { AGGR_CPU },
	  "CPU1 big/cycles/ 1 exact | CPU0 little/cycles/ 2 exact" },
	{ "the rows follow a change of cache level",
	  { AGGR_CACHE, 2 },
	  { AGGR_CACHE, 3 },
	  "S0-D0-L3-ID0 big/cycles/ 1 exact | S0-D0-L3-ID0 little/cycles/ 2 exact" },
	{ "the rows follow the merging of kinds", { AGGR_GLOBAL }, { .hybrid_merge = true }, "cycles 3 exact" },
};

static void follows_the_change(void **state)
{
	const struct change *change = *state;
	struct stage *stage = stage_of(&two_kinds);
	stage->aggregation = change->from;
	make_report(stage)->aggregation = change->to;
	assert_string_equal(describe_rows(make_report(stage), put_count), change->rows);
	assert_int_equal(stage->report.runs, 1);
	assert_int_equal(stage->machine->notes->lines.n, 0);
}

static void the_other_threads_owe_nothing_to_a_plan_that_had_none(void **state UNUSED)
{
	static const struct scene scene = {
		"", PLAIN, "faults", { { "faults", "family", EXACT(70) }, { "faults", "main", EXACT(5) } }
	};
	struct stage *stage = make_report(stage_of(&scene));
	stage->aggregation.kind = AGGR_THREAD;
	assert_string_equal(describe_rows(make_report(stage), put_count),
			    "main-1 faults 5 exact | (other)-0 faults 65 exact");
}

static void a_cpus_row_can_say_where_the_cpu_is(void **state UNUSED)
{
	static const struct scene scene = { "",
					    "machine: {cpus: [{cpu: 0, socket: 1, die: 2, core: 3}]}",
					    "faults",
					    { { "faults", "CPU0" } },
					    .aggregation = { AGGR_CPU, .with_geometry = true } };
	const struct aggr_id *aggr = make_report(stage_of(&scene))->report.rows->aggr;
	assert_int_equal(aggr->socket, 1);
	assert_int_equal(aggr->die, 2);
	assert_int_equal(aggr->core, 3);
}

static void no_report_is_made_if_a_cpu_cannot_be_located(void **state UNUSED)
{
	static const struct scene scene = { "",
					    "machine: {files: {/sys/devices/system/cpu/cpu0/topology/core_id: x}}",
					    "faults",
					    { { "faults", "CPU0" } },
					    .aggregation = { AGGR_CPU, .with_geometry = true } };
	struct stage *stage = stage_of(&scene);
	struct error adding = { 0 }, reporting = { 0 };
	assert_false(reporter_add_run(&stage->reporter, &stage->to, &adding));
	assert_contains(adding.what, "core_id");
	assert_false(reporter_mean_rows(&stage->reporter, &stage->report, &reporting));
	assert_contains(reporting.what, "core_id");
}

static void report_one_run(struct stage *stage)
{
	struct error err;
	assert_ok(reporter_add_run(&stage->reporter, &stage->to, &err) &&
			  reporter_mean_rows(&stage->reporter, &stage->report, &err),
		  &err);
}

static void a_single_run_keeps_the_reason_why_it_is_partial(void **state UNUSED)
{
	static const struct scene scene = {
		"", PLAIN, "cycles", { { "cycles", "CPU0", EXACT(1) }, { "cycles", "CPU1", STARVED } }
	};
	struct stage *stage = stage_of(&scene);
	report_one_run(stage);
	assert_int_equal(stage->reporter.gaps.events->partial_states,
			 STATE_BIT(COUNT_EXACT) | STATE_BIT(COUNT_STARVED));
}

/* Of three events, only the second has missed some time. */
static void set_times(struct snapshot *snapshot, uint64_t counted_ns, uint64_t missed_ns)
{
	snapshot->counted_ns = counted_ns;
	vec_add(test_pool(), &snapshot->on_ns, counted_ns);
	vec_add(test_pool(), &snapshot->on_ns, counted_ns - missed_ns);
	vec_add(test_pool(), &snapshot->on_ns, counted_ns);
}

static const struct pause {
	const char *name;
	uint64_t start_ns, missed_before_ns,
		missed_ns;        /* the interval lasts until 100 ms; `cycles` misses these times */
	bool in_interval, in_run; /* whether it is out of step there */
} pauses[] = {
	{ "an event may miss a thousandth of the time", 0, 0, MS(100) / 1000, false, false },
	{ "an event that misses more is left out of ratios", 0, 0, MS(100) / 1000 + 1, true, true },
	{ "a pause can spoil its interval and not the run", MS(99), 0, MS(1) / 100, true, false },
	{ "a pause before an interval spoils only the run", MS(50), MS(10), 0, false, true },
	{ "an event that is off all the time is idle and not out of step", 0, 0, MS(100), false, false },
};

static void is_out_of_step_as_listed(void **state)
{
	static const struct scene scene = { "",
					    PLAIN,
					    "duration_time,cycles,instructions",
					    { { "cycles", "", EXACT(100) }, { "instructions", "", EXACT(200) } } };
	const struct pause *pause = *state;
	struct stage *stage = stage_of(&scene);
	set_times(&stage->from, pause->start_ns, pause->missed_before_ns);
	set_times(&stage->to, MS(100), pause->missed_before_ns + pause->missed_ns);
	assert_int_equal(make_report(stage)->report.rows[1].metrics->status,
			 pause->in_interval ? METRIC_INPUT_MISSING : METRIC_HAS_VALUE);
	assert_int_equal(stage->reporter.gaps.events[1].out_of_step, pause->in_interval || pause->in_run);
	report_one_run(stage);
	assert_int_equal(stage->report.rows[1].metrics->status,
			 pause->in_run ? METRIC_INPUT_MISSING : METRIC_HAS_VALUE);
}

int main(void)
{
	ADD_TABLE(follows_the_change, changes);
	ADD_TEST(the_other_threads_owe_nothing_to_a_plan_that_had_none);
	ADD_TEST(a_cpus_row_can_say_where_the_cpu_is);
	ADD_TEST(no_report_is_made_if_a_cpu_cannot_be_located);
	ADD_TEST(a_single_run_keeps_the_reason_why_it_is_partial);
	ADD_TABLE(is_out_of_step_as_listed, pauses);
	return run_added_tests("reporter");
}
