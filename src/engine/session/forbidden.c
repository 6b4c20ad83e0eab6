/* Leaves out the metrics that need an event which we have no permission to count. */
#include "engine/session/internal.h"

#include "base/text.h"
#include "engine/session/refusal.h"

static bool needs(const struct metric_use *use, struct origin origin)
{
	for (size_t i = 0; i < use->metric->n_inputs; i++)
		if (use->inputs[i].id == origin.id && metric_value_uses(use->metric, i))
			return true;
	return false;
}

/* The metrics that are left out because of one event, however many groups that event was in. */
struct loss {
	struct error refusal;
	const char *event;
	string_vec metrics;
};

typedef VEC(struct loss) loss_list;

static struct loss *loss_for(struct session *session, struct pool *pool, loss_list *losses,
			     const struct counter *counter)
{
	const char *name = event_of(session, counter)->name;
	vec_each (loss, losses)
		if (text_equal(loss->event, name))
			return loss;
	struct loss *loss = vec_add(pool, losses, (struct loss){ .event = name });
	refusal_error(session, counter, log_of(session, counter)->open_errno, &loss->refusal);
	return loss;
}

static void remove_metrics(struct session *session, struct pool *pool, const struct counter *counter, loss_list *losses)
{
	struct event_list *events = session->set.events;
	size_t kept = 0;
	vec_each (use, &events->metrics) {
		if (needs(use, event_of(session, counter)->origin))
			vec_add(pool, &loss_for(session, pool, losses, counter)->metrics, use->metric->style.name);
		else
			events->metrics.at[kept++] = *use;
	}
	events->metrics.n = kept;
}

/* Times and levels do not count: with no counter open, the refusal is about the target and not about one event. */
static bool anything_is_left(const struct session *session)
{
	const struct event_list *events = session->set.events;
	for (size_t i = 0; i < events->events.n; i++)
		if (session->states[i].has_opened && (events->metrics.n || !events->events.at[i].for_metric))
			return true;
	return false;
}

bool session_leave_out_forbidden(struct session *session, struct error *err)
{
	struct pool *pool = pool_new(session->pool);
	struct map seen = { .pool = pool };
	loss_list losses = { 0 };
	const struct counter *first = NULL;
	bool knows_metrics = session->set.events->metrics.n > 0; /* a region's thread has only the events */
	vec_each (counter, &session->set.counters) {
		if (!event_was_forbidden(log_of(session, counter)) ||
		    !map_add(&seen, &counter->event, sizeof counter->event))
			continue;
		first = first ?: counter;
		remove_metrics(session, pool, counter, &losses);
	}
	bool ok = !first || !knows_metrics || anything_is_left(session) ||
		  refusal_error(session, first, log_of(session, first)->open_errno, err);
	for (size_t i = 0; ok && i < losses.n; i++) {
		const struct loss *loss = &losses.at[i];
		bool several = loss->metrics.n > 1;
		notes_add(session->machine->notes, "left out: metric%s %s need%s %s, which you may not count; %s",
			  several ? "s" : "", text_join(pool, loss->metrics.at, loss->metrics.n, ", "),
			  several ? "" : "s", loss->event, loss->refusal.hint);
		session->metrics_left_out = true;
	}
	pool_free(pool);
	return ok;
}
