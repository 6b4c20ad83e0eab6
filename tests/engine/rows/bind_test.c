/* Which counts a ratio or a metric takes. */
#include "scene.h"

#define CYCLES_AND_INSNS(events, cycles, instructions) \
	PLAIN, events,                                 \
	{                                              \
		{ cycles, "", EXACT(100) },            \
		{                                      \
			instructions, "", EXACT(200)   \
		}                                      \
	}
#define UNPAIRED(cycles, instructions)                                   \
	CYCLES_AND_INSNS(cycles "," instructions, cycles, instructions), \
		cycles " # unpaired GHz | " instructions " # unpaired insn per cycle"
#define PAIRED "cycles # unpaired GHz | instructions # 2 insn per cycle"

static const struct scene partners[] = {
	{ "partners agree on user mode", UNPAIRED("cycles:k", "instructions:uk") },
	{ "partners agree on kernel mode", UNPAIRED("cycles:u", "instructions:uk") },
	{ "an event alone in its group looks outside it",
	  CYCLES_AND_INSNS("cycles,{instructions}", "cycles", "instructions"), PAIRED },
	{ "an event in no group finds its partner in one",
	  CYCLES_AND_INSNS("{cycles,branches},instructions,faults", "cycles", "instructions"), PAIRED },
	{ "stalls per instruction take the larger of two partners",
	  PLAIN,
	  "instructions,stalled-cycles-frontend,stalled-cycles-backend",
	  { { "instructions", "", EXACT(200) },
	    { "stalled-cycles-frontend", "", EXACT(50) },
	    { "stalled-cycles-backend", "", EXACT(100) } },
	  "instructions # unpaired insn per cycle # 0.5 stalled cycles per insn | "
	  "stalled-cycles-frontend # unpaired frontend cycles idle | stalled-cycles-backend # unpaired backend cycles "
	  "idle" },
	{ "a rate without a clock keeps no column", PLAIN, "faults", { { "faults", "", EXACT(1) } }, "" },
};

static void a_metric_takes_the_column_of_an_unpaired_ratio(void **state UNUSED)
{
	static const struct scene scene = { "", PLAIN, "cycles", { { "cycles", "", EXACT(100) } }, .metric = "a" };
	const struct row *row = make_report(stage_of(&scene))->report.rows;
	assert_int_equal(row->n_metrics, 1);
	assert_string_equal(row->metrics->style->name, "metric");
}

#define APART .aggregation.pmu_rows = PMUS_APART
/* The row of `faults` has no PMU in common with the boxes, so it takes both. */
#define BOTH_BOXES(first, second)                                                  \
	PLAIN, "faults,box/reads/",                                                \
	{                                                                          \
		{ "faults", "CPU0", EXACT(1) }, { "box_0/reads/", "CPU0", first }, \
		{                                                                  \
			"box_1/reads/", "CPU0", second                             \
		}                                                                  \
	}
#define IDLE READ(0, 0, 0)

static const struct scene inputs[] = {
	{ "each box's metric takes that box's counts",
	  PLAIN,
	  "box/reads/,box/writes/",
	  { { "box_0/reads/", "CPU0", EXACT(1) },
	    { "box_1/reads/", "CPU0", EXACT(2) },
	    { "box_0/writes/", "CPU0", EXACT(10) },
	    { "box_1/writes/", "CPU0", EXACT(20) } },
	  "box_0/reads/ # 11 metric | box_1/reads/ # 22 metric",
	  "a + b",
	  APART },
	{ "an input of other PMUs is the sum of them all", BOTH_BOXES(EXACT(10), EXACT(200)), "faults # 211 metric",
	  "a + b", APART },
	{ "source_count() and aggr_nr() cover every PMU of an input", BOTH_BOXES(EXACT(10), EXACT(200)),
	  "faults # 221 metric", "a + 10 * source_count(b) + 100 * aggr_nr(b)", APART },
	{ "an idle PMU spoils no input", BOTH_BOXES(EXACT(10), IDLE), "faults # 11 metric", "a + b", APART },
	{ "a starved first PMU spoils an input", BOTH_BOXES(STARVED, EXACT(10)), "faults # no metric", "a + b", APART },
	{ "a starved last PMU spoils an input", BOTH_BOXES(EXACT(10), STARVED), "faults # no metric", "a + b", APART },
};

int main(void)
{
	ADD_TABLE(has_these_metrics, partners);
	ADD_TEST(a_metric_takes_the_column_of_an_unpaired_ratio);
	ADD_TABLE(has_these_metrics, inputs);
	return run_added_tests("bind");
}
