#include "engine/event/parse.h"

#include "base/text.h"
#include "engine/event/resolver.h"

#include <errno.h>

static bool add_item(struct resolver *resolver, const char *argument, const struct item_syntax *item, bool with_notes)
{
	size_t first = resolver->list->events.n;
	resolver->group_modifiers = &item->modifiers;
	vec_each (syntax, &item->events) {
		resolver->syntax = syntax;
		if (resolve_event(resolver))
			continue;
		bool is_whole = text_equal(syntax->text, argument) && !syntax->terms_text;
		return resolver->err->usage && !is_whole && syntax_point_at(argument, syntax->offset, resolver->err);
	}
	if (item->is_group && group_form(resolver->list, first, &item->modifiers) && with_notes)
		notes_add(resolver->machine->notes,
			  "the group that begins with %s was regrouped: its events are on PMUs that cannot count "
			  "together",
			  item->events.at[0].text);
	return true;
}

static bool add_argument(struct resolver *resolver, const char *argument, bool with_notes)
{
	struct event_list *list = resolver->list;
	size_t n_events = list->events.n;
	uint32_t n_origins = list->n_origins, n_groups = list->n_groups;
	item_list items = { 0 };
	pmu_list cores;
	resolver->machine = resolver->context->machine;
	resolver->scratch = pool_new(list->pool);
	bool ok = (!resolver->context->cputype || resolver_cores(resolver, &cores)) &&
		  syntax_parse(resolver->scratch, argument, &items, resolver->err);
	for (size_t i = 0; ok && i < items.n; i++)
		ok = add_item(resolver, argument, &items.at[i], with_notes);
	pool_free(resolver->scratch);
	if (!ok) {
		list->events.n = n_events;
		list->n_origins = n_origins;
		list->n_groups = n_groups;
	}
	return ok;
}

bool events_filter_pmus(struct event_context *context, const char *pattern, struct error *err)
{
	pmu_list pmus = { 0 };
	if (!pmu_select(context->machine, pmu_name_matches, pattern, context->machine->pool, &pmus, err))
		return false;
	if (!pmus.n) {
		error_usage(err, "--pmu-filter: this machine has no PMU '%.80s'", pattern);
		return error_hint(err, "/sys/bus/event_source/devices has a folder for each");
	}
	context->pmu_filter = pmus.n == 1 ? pmus.at[0]->name : pattern;
	/* The metrics of the other kinds of core are left out too. */
	if (pmus.n == 1 && pmus.at[0]->hybrid && !context->cputype)
		context->cputype = pmus.at[0]->name;
	return true;
}

bool events_parse(struct event_context *context, const char *text, struct event_list *list, struct error *err)
{
	struct resolver resolver = { .context = context, .list = list, .err = err };
	size_t first = list->events.n;
	if (!add_argument(&resolver, text, !context->quiet))
		return false;
	list->last_argument = first;
	events_lead_topdown(list, first);
	return true;
}

bool events_parse_as(struct event_context *context, const char *text, struct event_choice choice,
		     struct event_list *list, struct error *err)
{
	struct resolver resolver = { .context = context, .choice = choice, .list = list, .err = err };
	return add_argument(&resolver, text, false);
}

/* Parses into a list of its own, whose pool the caller frees. */
static bool try_parse(struct event_context *context, const char *text, const struct pmu *core, struct event_list *list)
{
	struct event_context quiet = *context;
	struct error err;
	*list = (struct event_list){ .pool = pool_new(context->machine->pool) };
	quiet.quiet = true;
	bool ok = events_parse_as(&quiet, text, (struct event_choice){ .core = core }, list, &err);
	context->tables = quiet.tables;
	if (!ok && err.cause && err.cause != ENOENT && err.cause != EACCES)
		notes_add(context->machine->notes, "%s is taken to be missing: %s: %s", text, err.what,
			  strerror(err.cause));
	return ok;
}

bool events_resolve(struct event_context *context, const char *text, const struct pmu *core)
{
	struct event_list list;
	bool ok = try_parse(context, text, core, &list);
	pool_free(list.pool);
	return ok;
}

double events_retire_latency(struct event_context *context, const char *text, const struct pmu *core)
{
	struct event_list list;
	double mean =
		try_parse(context, text, core, &list) && list.events.n == 1 ? list.events.at[0].retire_latency : 0;
	pool_free(list.pool);
	return mean;
}
