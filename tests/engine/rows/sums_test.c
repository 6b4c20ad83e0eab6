/* Which row a counter goes into, what it adds there, and which rows are shown. */
#include "scene.h"

#define SENSOR                                                                \
	"machine: {cores: 2}\npmus: {box: {type: 20, " FORMAT ", events: {\n" \
	"  level: {terms: event=1, snapshot: true}, shared: {terms: event=2, per-pkg: true}}}}"

static const struct scene counts[] = {
	{ "a multiplexed level is out of date once its CPU has gone",
	  SENSOR,
	  "box/level/",
	  { { "box/level/", "CPU0", READ(40, 100, 50), READ(40, 100, 50), .closed = true } },
	  "box/level/ idle" },
	{ "a sensor without a level is noted though a later one has one",
	  SENSOR,
	  "box/level/",
	  { { "box/level/", "CPU0", EXACT(UINT64_MAX) }, { "box/level/", "CPU1", EXACT(40) } },
	  "box/level/ 40 exact partial (no level)" },
	{ "only the counter that fell is said to have gone backwards",
	  PLAIN,
	  "cycles,faults",
	  { { "cycles", "", READ(1, 200, 200), EXACT(2) }, { "faults", "", READ(3, 200, 200), EXACT(2) } },
	  "cycles invalid (went backwards) | faults 1 exact" },
	{ "a cgroup without enabled time counts what its value grew by",
	  PLAIN,
	  "faults",
	  { { "faults", "/web", { 30 }, { 10 } } },
	  "faults 20 exact" },
	{ "a package stays with its CPU through an interval without a turn",
	  SENSOR,
	  "box/shared/",
	  { { "box/shared/", "CPU0", READ(5, 200, 100), EXACT(5) },
	    { "box/shared/", "CPU1", READ(9, 200, 200), EXACT(5) } },
	  "box/shared/ starved" },
	{ "the threads of a family are not added to it again",
	  PLAIN,
	  "faults,duration_time",
	  { { "faults", "family", EXACT(70) }, { "faults", "main", EXACT(5) }, { "duration_time", "", EXACT(100) } },
	  "faults 70 exact | duration_time 100 exact" },
	{ "the other threads are what is left of each event",
	  PLAIN,
	  "duration_time,faults",
	  { { "duration_time", "", EXACT(100) }, { "faults", "main", EXACT(5) }, { "faults", "family", EXACT(70) } },
	  "main-1 duration_time 100 exact | main-1 faults 5 exact | (other)-0 faults 65 exact",
	  .aggregation.kind = AGGR_THREAD },
	{ "a row of no cgroup comes with the first cgroup's",
	  PLAIN,
	  "duration_time,faults",
	  { { "faults", "/web", EXACT(1) }, { "faults", "/db", EXACT(2) }, { "duration_time", "", EXACT(100) } },
	  "duration_time 100 exact | faults 1 exact | faults 2 exact" },
};

static void rescale_second(struct counter_set *set)
{
	set->events->events.at[1].scale = 2;
}

static void give_second_a_unit(struct counter_set *set)
{
	set->events->events.at[1].unit = "MiB";
}

static void rename_second(struct counter_set *set)
{
	set->events->events.at[1].name = "box/reads/u";
}

#define BOXES                                            \
	PLAIN, "box/reads/",                             \
	{                                                \
		{ "box_0/reads/", "CPU0", EXACT(1) },    \
		{                                        \
			"box_1/reads/", "CPU0", EXACT(2) \
		}                                        \
	}
#define NOT_MERGED "box/reads/ 1 exact | box/reads/ 2 exact"
/* A PMU that is neither core nor uncore has an event of the same name as another. */
#define NAMESAKES(pmu, keys)                                                  \
	"pmus: {" pmu ": {" keys ", " FORMAT ", events: {reads: event=1}},\n" \
	"  other: {type: 30, " FORMAT ", events: {reads: event=1}}}",         \
		"reads"

static void count_second_event(struct counter_set *set)
{
	set->counters.at[1].event.pos = 1;
}

static const struct scene merging[] = {
	{ "PMUs can be kept apart in any mode", BOXES, "box_0/reads/ 1 exact | box_1/reads/ 2 exact",
	  .aggregation.pmu_rows = PMUS_APART },
	{ "PMUs can be merged on each CPU", BOXES, "CPU0 box/reads/ 3 exact",
	  .aggregation = { AGGR_CPU, .pmu_rows = PMUS_MERGED } },
	{ "PMUs with different scales are not merged", BOXES, NOT_MERGED, .adjust = rescale_second },
	{ "PMUs with different units are not merged", BOXES, NOT_MERGED, .adjust = give_second_a_unit },
	{ "PMUs whose events differ in name are not merged", BOXES, "box/reads/ 1 exact | box/reads/u 2 exact",
	  .adjust = rename_second },
	{ "a core PMU is not merged with another sort",
	  NAMESAKES("cpu", "type: 4"),
	  { { "reads", "CPU0", EXACT(1) }, { "reads", "CPU0", EXACT(2) } },
	  "reads 1 exact | reads 2 exact",
	  .adjust = count_second_event },
	{ "an uncore PMU is not merged with another sort",
	  NAMESAKES("box", "type: 20, cpumask: 0"),
	  { { "reads [box]", "CPU0", EXACT(1) }, { "reads", "CPU0", EXACT(2) } },
	  "reads 1 exact | reads 2 exact" },
};

static void end_first_thread(struct counter_set *set)
{
	set->targets.at[0]->gone = true;
}

static void leave_out_first_thread(struct counter_set *set)
{
	set->targets.at[0]->left_out = true;
}

static void unlist_all(struct counter_set *set)
{
	vec_each (event, &set->events->events)
		event->unlisted = true;
}

static const struct scene hiding[] = {
	{ "a thread that has gone has no row for a kind that it never ran on",
	  TWO_KINDS,
	  "cycles",
	  { { "big/cycles/", "main", EXACT(5) }, { "little/cycles/", "main", STARVED } },
	  "main-1 big/cycles/ 5 exact | main-1 little/cycles/ idle hidden (ran elsewhere)",
	  .aggregation.kind = AGGR_THREAD,
	  .adjust = end_first_thread },
	{ "a thread that may not be counted adds nothing",
	  PLAIN,
	  "faults",
	  { { "faults", "main", .unread = true }, { "faults", "worker", EXACT(2) } },
	  "faults 2 exact",
	  .adjust = leave_out_first_thread },
	{ "of unlisted events only the one that shows the metric has a row",
	  PLAIN,
	  "cycles,instructions,branch-misses",
	  { { "cycles", "", EXACT(1) }, { "instructions", "", EXACT(2) }, { "branch-misses", "", EXACT(3) } },
	  "cycles 1 exact hidden | instructions 2 exact | branch-misses 3 exact hidden",
	  "b / a",
	  .adjust = unlist_all },
	{ "an unlisted event that is not supported has no row for its metric",
	  PLAIN,
	  "cycles",
	  { { "cycles", "", .unsupported = true } },
	  "cycles unsupported hidden",
	  "a",
	  .adjust = unlist_all },
	{ "a zero whose metric is zero is hidden, and one whose metric is not is shown",
	  PLAIN,
	  "faults,cs",
	  { { "faults", "CPU0", EXACT(0) },
	    { "faults", "CPU1", EXACT(0) },
	    { "cs", "CPU0", EXACT(0) },
	    { "cs", "CPU1", EXACT(4) } },
	  "CPU0 faults 0 exact hidden | CPU1 faults 0 exact | CPU0 cs 0 exact hidden | CPU1 cs 4 exact",
	  "a + b",
	  { AGGR_CPU, .hide_zero_events = true } },
};

static const struct scene series[] = {
	{ "a task's rows have no CPUs, and only a time is one",
	  PLAIN,
	  "faults,duration_time",
	  { { "faults", "" }, { "duration_time", "" } },
	  "faults 0 CPUs | duration_time 1 CPUs, a time" },
	{ "a row of one kind of core names it",
	  TWO_KINDS,
	  "cycles",
	  { { "big/cycles/", "CPU1" }, { "little/cycles/", "CPU0" } },
	  "big/cycles/ 1 CPUs of big | little/cycles/ 1 CPUs of little" },
	{ "a row of merged kinds names none",
	  TWO_KINDS,
	  "cycles",
	  { { "big/cycles/", "CPU1" }, { "little/cycles/", "CPU0" } },
	  "cycles 2 CPUs",
	  .aggregation.hybrid_merge = true },
};

static void put_series(struct buffer *out, const struct stage *stage UNUSED, const struct row *row)
{
	buffer_printf(out, " %u CPUs%s", row->cpus, row->series->is_time ? ", a time" : "");
	if (row->series->core_pmu)
		buffer_printf(out, " of %s", row->series->core_pmu);
}

static void has_these_series(void **state)
{
	assert_scene(*state, put_series);
}

static void the_notes_know_the_states_of_every_interval(void **state UNUSED)
{
	static const struct scene scene = {
		"",
		PLAIN,
		"cycles,branches",
		{ { "cycles", "CPU0", EXACT(1) }, { "cycles", "CPU1", STARVED }, { "branches", "CPU1", STARVED } }
	};
	struct stage *stage = make_report(stage_of(&scene));
	stage->to.states.at[1].unknown = stage->to.states.at[2].unknown = true;
	const struct event_gaps *gaps = make_report(stage)->reporter.gaps.events;
	state_set both = STATE_BIT(COUNT_STARVED) | STATE_BIT(COUNT_INVALID);
	assert_int_equal(gaps[0].partial_states, both | STATE_BIT(COUNT_EXACT));
	assert_int_equal(gaps[1].missing_states, both);
}

int main(void)
{
	ADD_TABLE(has_these_counts, counts);
	ADD_TABLE(has_these_counts, merging);
	ADD_TABLE(has_these_counts, hiding);
	ADD_TABLE(has_these_series, series);
	ADD_TEST(the_notes_know_the_states_of_every_interval);
	return run_added_tests("sums");
}
