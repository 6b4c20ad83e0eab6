#include "lab/import/replica/build.h"

#include "lab/import/replica/replica.h"
#include "lab/replay/budget.h"

static const char *counted(struct pool *pool, size_t n, const char *noun)
{
	return pool_printf(pool, "%zu %s%s", n, noun, n == 1 ? "" : "s");
}

bool replica_may_fit(struct pool *scratch, const char *name, const struct pasted_report *report, struct error *err)
{
	return replica_index(&(struct replica){ .pool = scratch, .name = name, .report = report }, err);
}

/* Before the fixture is written, whose case would be refused for the same reason. */
static bool counters_fit(const struct replica *replica, struct error *err)
{
	size_t n = 0;
	vec_each (track, &replica->tracks) {
		const struct report_event *event = &replica->events.at[track->event];
		bool has_own_cpus = event->pmu != NO_PMU && replica->pmus.at[event->pmu].cpus_key;
		if (event->parts.kind != NAME_TIME)
			n += has_own_cpus ? track->n_cpus : replica->spots.at[track->spot].cpus.n;
	}
	if (n <= BUDGET_COUNTERS)
		return true;
	error_limit(err, "%s:%u: more counters than the limit of %d", replica->name, replica->report->line,
		    BUDGET_COUNTERS);
	return error_hint(err, "keep only the rows that show the fault");
}

bool replica_build(const struct import_request *request, const struct pasted_report *report,
		   const finding_vec *findings, struct import_result *result, struct error *err)
{
	struct pool *pool = request->pool;
	struct replica replica = { .pool = pool, .notes = request->notes, .name = request->name, .report = report };
	if (!replica_index(&replica, err))
		return false;
	replica_choose_target(&replica);
	if (!replica_choose_times(&replica, err))
		return false;
	replica_declare_pmus(&replica);
	if (!replica_lay_out_cpus(&replica, err) || !counters_fit(&replica, err) ||
	    !replica_resolve_events(&replica, err))
		return false;
	if (report->metric_only)
		notes_add(request->notes,
			  "the report holds metrics and no counts, so each metric gets a made-up event that gives it");
	if (report->n_loose_figures)
		notes_add(
			request->notes,
			"%s printed without the events behind them, as under TopdownL1, cannot be checked or replayed",
			counted(pool, report->n_loose_figures, "metric"));

	struct yaml_writer yaml = { .out = &result->fixture };
	replica_write_machine(&replica, &yaml);
	replica_write_tasks(&replica, &yaml);
	replica_write_counters(&replica, &yaml);
	result->contents = pool_printf(pool, "%s of %s", counted(pool, report->rows.n, "row"),
				       counted(pool, replica.events.n, report->metric_only ? "metric" : "event"));
	return replica_write_cases(&replica, findings, &yaml, &result->args, err);
}
