#include "engine/passes/passes.h"

#include <math.h>

enum { TOLERATED_PERCENT = 2 };

/* Opening shows what the kernel supports, and in which modes. Any group may be split among passes, so one that is too
 * large must not be refused. The groups are then put back, since they decide which ratios there are. */
static bool try_events(struct pool *pool, struct session *whole, struct error *err)
{
	struct event_list *list = session_set(whole)->events;
	struct group_id *groups = pool_array(pool, list->events.n, struct group_id);
	for (size_t i = 0; i < list->events.n; i++) {
		groups[i] = list->events.at[i].group;
		list->events.at[i].weak = groups[i].id != 0;
	}
	bool ok = session_open(whole, OWN_TASK, err);
	session_close(whole);
	for (size_t i = 0; i < list->events.n; i++)
		list->events.at[i].group = groups[i];
	return ok;
}

bool passes_new(struct pool *pool, struct machine *machine, struct session *whole, const struct session_config *config,
		struct pass_plan *plan, struct passes *passes, struct error *err)
{
	struct schedule *schedule = &plan->schedule;
	*passes = (struct passes){ pool, machine->notes, plan, whole };
	if (!try_events(pool, whole, err) ||
	    (!schedule->passes.n && !schedule_make(plan->pool, machine, whole, schedule, err)))
		return false;
	vec_each (pass, &schedule->passes)
		vec_add(pool, &passes->sessions, session_new(pool, machine, &pass->events, config));
	return true;
}

static void begin_run(struct passes *passes)
{
	const struct counter_set *whole = session_set(passes->whole);
	snapshot_copy(passes->pool, &passes->readings, session_snapshot(passes->whole));
	for (size_t i = 0; i < whole->counters.n; i++)
		passes->readings.states.at[i].unknown =
			passes->plan->schedule.assignments[whole->counters.at[i].event.pos].is_counted;
	passes->readings.counted_ns = session_snapshot(passes->sessions.at[0])->counted_ns;
	passes->least_reference = INFINITY;
	passes->most_reference = 0;
}

/* On a hybrid, a task's time on the other kinds of core must not be scaled away. */
static double count_reference(const struct pass *pass, const struct session *session)
{
	const struct counter_set *set = session_set(session);
	double sum = 0;
	for (size_t i = 0; i < set->counters.n; i++) {
		const struct reading *reading = &session_snapshot(session)->states.at[i].reading;
		bool scales = reading->running_ns && !event_is_hybrid(counter_event(set, &set->counters.at[i]));
		vec_each (event, &pass->reference)
			if (event->pos == set->counters.at[i].event.pos)
				sum += (double)reading->value *
				       (scales ? (double)reading->enabled_ns / (double)reading->running_ns : 1);
	}
	return sum;
}

struct site {
	struct event_pos event;
	struct cpu cpu;
};

void passes_collect(struct passes *passes, size_t pass)
{
	const struct schedule *schedule = &passes->plan->schedule;
	const struct session *session = passes->sessions.at[pass];
	const struct counter_set *whole = session_set(passes->whole), *part = session_set(session);
	struct map sites = { .pool = pool_new(passes->pool) };
	if (pass == 0)
		begin_run(passes);
	for (size_t i = 0; i < part->counters.n; i++)
		map_intern(&sites, &(struct site){ part->counters.at[i].event, part->counters.at[i].cpu },
			   sizeof(struct site), i);
	vec_each (counter, &whole->counters) {
		const struct assignment *assignment = &schedule->assignments[counter->event.pos];
		size_t source =
			map_find(&sites, &(struct site){ assignment->event, counter->cpu }, sizeof(struct site));
		if (!assignment->is_counted || assignment->pass != pass || source == MAP_ABSENT)
			continue;
		passes->readings.states.at[counter_pos_of(whole, counter).pos] =
			session_snapshot(session)->states.at[source];
		whole->logs[counter->event.pos] = part->logs[assignment->event.pos];
	}
	pool_free(sites.pool);
	double reference = count_reference(&schedule->passes.at[pass], session);
	passes->least_reference = fmin(passes->least_reference, reference);
	passes->most_reference = fmax(passes->most_reference, reference);
}

void passes_check_reference(struct passes *passes)
{
	double least = passes->least_reference, most = passes->most_reference;
	if (passes->plan->has_warned || 100 * (most - least) <= TOLERATED_PERCENT * least)
		return;
	passes->plan->has_warned = true;
	notes_add(passes->notes,
		  "warning: the passes differ: they counted from %.0f to %.0f of %s, so counts from different passes "
		  "may not agree",
		  least, most, passes->plan->schedule.reference_name);
}
