#include "lab/fuzz/laws.h"

#include "base/text.h"
#include "lab/fuzz/spell.h"

struct sum {
	uint128 value;
	unsigned rows;
	bool spoiled; /* a row of several CPUs has no number, since one of them starved: what the rest counted is not
			 shown */
};

struct sums {
	struct sum of[MOST_TURNS + 1][MOST_CGROUPS + 1][N_EVENT_KINDS + 1]; /* the first is that of the whole run */
};

static int turn_of(const struct scenario *scenario, const struct result_row *row)
{
	int turn = row->when == REPORT_INTERVAL ? scenario->turns : 0;
	while (turn && row->stamp_ns != (uint64_t)scenario_turn_end_ms(scenario, turn) * NS_PER_MS)
		turn--;
	return turn;
}

static void add_up(const struct scenario *scenario, const struct result *result, enum sum_kind kind, struct sums *sums)
{
	vec_each (row, &result->rows) {
		if (row->kind != RESULT_EVENT || (kind == SUM_WHOLE_RUN && row->when == REPORT_SUMMARY))
			continue;
		int cgroup = MOST_CGROUPS;
		while (cgroup && !text_same(row->cgroup, scenario_cgroup_name(cgroup)))
			cgroup--;
		struct sum *sum =
			&sums->of[kind == SUM_WHOLE_RUN ? 0 : turn_of(scenario, row)][cgroup][spell_kind_of(row->name)];
		sum->value += row->outcome == RESULT_NUMBER ? row->count : 0;
		sum->rows++;
		sum->spoiled |= *row->at && row->outcome == RESULT_NOT_COUNTED && row->running > 0 &&
				text_same(row->state, "starved");
	}
}

/* Each mean of -r is rounded down by itself. */
static bool may_reach(const struct sum *sum, uint128 value, bool are_means)
{
	return sum->spoiled || sum->value + (are_means ? sum->rows : 0) >= value;
}

static bool adds_up_over_time(const struct scenario *scenario, enum event_kind kind)
{
	const struct scenario_event *event = scenario_event(scenario, kind);
	bool always_runs = true;
	scenario_each (other, scenario, events)
		if (other == event || (event && event->grouped && other->grouped))
			always_runs &= !other->multiplexed && !other->starved;
	return always_runs && kind != EVENT_SNAPSHOT;
}

bool sums_agree(const struct scenario *scenario, const struct result *a, const struct result *b, enum sum_kind kind)
{
	struct sums left = { 0 }, right = { 0 };
	add_up(scenario, a, kind, &left);
	add_up(scenario, b, kind, &right);
	bool agree = a->status == b->status, are_means = scenario->runs > 1;
	for (enum event_kind event = 0; event <= N_EVENT_KINDS; event++) {
		if (kind == SUM_WHOLE_RUN && !adds_up_over_time(scenario, event))
			continue;
		for (int turn = 0; turn <= MOST_TURNS; turn++)
			for (int cgroup = 0; cgroup <= MOST_CGROUPS; cgroup++) {
				const struct sum *x = &left.of[turn][cgroup][event],
						 *y = &right.of[turn][cgroup][event];
				agree &= may_reach(x, y->value, are_means) && may_reach(y, x->value, are_means);
			}
	}
	return agree;
}
