#include "lab/import/replica/replica.h"

static const char *counted(struct pool *pool, size_t n, const char *noun)
{
	return pool_printf(pool, "%zu %s%s", n, noun, n == 1 ? "" : "s");
}

static void choose_periods_in_case(struct replica *replica)
{
	size_t n_counters =
		replica->events.n * (replica->target == TARGET_CPUS ? replica->machine.cpus.n : replica->units.n);
	size_t most = MOST_READS_IN_CASE / n_counters ?: 1;
	replica->n_in_case = replica->n_counted > most ? most : replica->periods.n;
	if (replica->n_counted > most)
		notes_add(replica->notes, "the fixture has all %zu intervals, but its case checks only the first %zu",
			  replica->n_counted, most);
}

bool replica_plan(struct replica *replica, struct error *err)
{
	if (!replica_index(replica, err))
		return false;
	replica_choose_target(replica);
	if (!replica_choose_times(replica, err))
		return false;
	replica_declare_pmus(replica);
	if (!replica_lay_out_cpus(replica, err))
		return false;
	if (replica->target == TARGET_CPUS && replica->events.n * replica->machine.cpus.n > MOST_REPLICA_COUNTERS)
		return replica_refuse(replica, replica->report->line, "counters", MOST_REPLICA_COUNTERS, err);
	choose_periods_in_case(replica);
	return replica_resolve_events(replica, err);
}

bool replica_refuse(const struct replica *replica, uint32_t line, const char *what, int limit, struct error *err)
{
	error_set(err, 0, "%s:%u: more %s than the limit of %d", replica->name, line, what, limit);
	return error_hint(err, "keep only the rows that show the fault");
}

const char *replica_contents(const struct replica *replica)
{
	return pool_printf(
		replica->pool, "%s of %s", counted(replica->pool, replica->report->rows.n, "row"),
		counted(replica->pool, replica->events.n, replica->report->metric_only ? "metric" : "event"));
}

bool replica_write(const struct replica *replica, const finding_vec *findings, struct buffer *fixture,
		   const char **args, struct error *err)
{
	const struct pasted_report *report = replica->report;
	if (report->metric_only)
		notes_add(replica->notes,
			  "the report holds metrics and no counts, so each metric gets a made-up event that gives it");
	if (report->n_loose_metrics)
		notes_add(
			replica->notes,
			"%s printed without the events behind them, as under TopdownL1, cannot be checked or replayed",
			counted(replica->pool, report->n_loose_metrics, "metric"));

	struct yaml_writer yaml = { .out = fixture };
	replica_write_machine(replica, &yaml);
	replica_write_tasks(replica, &yaml);
	replica_write_counters(replica, &yaml);
	return replica_write_cases(replica, findings, &yaml, args, err);
}
