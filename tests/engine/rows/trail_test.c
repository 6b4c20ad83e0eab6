/* The way back from a row to its readings. */
#include "engine/rows/trail.h"
#include "scene.h"

#include <inttypes.h>

static const struct scene scenes[] = {
	{ "a breakpoint and a software event are told apart",
	  "machine: {breakpoints: 1}",
	  "mem:0x1000,faults",
	  { { "mem:0x1000", "", READ(1, 1, 1) }, { "faults", "", READ(2, 1, 1) } },
	  "mem:0x1000 [breakpoint 1 1000000 1000000: it ran whenever it was enabled] | "
	  "faults [software 2 1000000 1000000: it ran whenever it was enabled]" },
	{ "a step has the difference of each of the three numbers",
	  PLAIN,
	  "cycles",
	  { { "cycles", "", { 70, 900, 500 }, { 10, 400, 300 } } },
	  "cycles [cpu 60 500 200: scaled by its own times]" },
	{ "a row that never ran has no count to spoil",
	  PLAIN,
	  "cycles",
	  { { "cycles", "", { 0, 5, 0 } } },
	  "cycles [cpu 0 5 0: it was enabled but never ran, so its count is unknown] no reading has a count" },
};

static void put_steps(struct buffer *out, const struct stage *stage, const struct row *row)
{
	struct trail trail = trail_new(test_pool(), &stage->report);
	for (size_t i = 0; i < trail_n_steps(&trail, row); i++) {
		struct step step = trail_step(&trail, row, i);
		buffer_printf(out, " [%s %" PRIu64 " %" PRIu64 " %" PRIu64 ": %s]", step.pmu, step.delta.value,
			      step.delta.enabled_ns, step.delta.running_ns, step.reason);
	}
	if (*trail_verdict(&trail, row))
		buffer_printf(out, " %s", trail_verdict(&trail, row));
}

static void has_these_steps(void **state)
{
	assert_scene(*state, put_steps);
}

static void put_formulas(struct buffer *out, const struct stage *stage, const struct row *row)
{
	struct trail trail = trail_new(test_pool(), &stage->report);
	for (const struct metric_value *metric = row->metrics; metric < row->metrics + row->n_metrics; metric++) {
		if (trail_shows_metric(metric)) {
			buffer_put(out, " # ");
			trail_put_formula(&trail, metric, false, out);
		}
	}
}

static void a_ratios_formula_names_the_partner_that_it_took(void **state UNUSED)
{
	static const struct scene scene = { "",
					    PLAIN,
					    "instructions,stalled-cycles-frontend,stalled-cycles-backend",
					    { { "instructions", "", EXACT(200) },
					      { "stalled-cycles-frontend", "", EXACT(50) },
					      { "stalled-cycles-backend", "", EXACT(100) } },
					    "instructions # stalled-cycles-backend / instructions" };
	assert_scene(&scene, put_formulas);
}

int main(void)
{
	ADD_TABLE(has_these_steps, scenes);
	ADD_TEST(a_ratios_formula_names_the_partner_that_it_took);
	return run_added_tests("trail");
}
