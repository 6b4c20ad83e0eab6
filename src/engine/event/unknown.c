/* unknown.c: the errors for unknown names, with the nearest known name as a hint. */
#include "base/suggest.h"
#include "engine/event/generic.h"
#include "engine/event/literals.h"
#include "engine/event/resolver.h"

/* Suggestions are optional, so errors in reading the names are ignored. */

static void offer_all(struct suggestion *suggestion, const string_vec *names)
{
	vec_each (name, names)
		suggestion_offer(suggestion, *name);
}

static void offer_generic(struct resolver *resolver, struct suggestion *suggestion, bool core_only)
{
	generic_events all = generic_all(resolver->scratch);
	vec_each (event, &all) {
		if (core_only && !generic_is_core(event))
			continue;
		suggestion_offer(suggestion, event->name);
		if (event->other_name)
			suggestion_offer(suggestion, event->other_name);
	}
}

static void offer_aliases(struct resolver *resolver, struct suggestion *suggestion, const struct pmu *pmu)
{
	const string_vec *names;
	if (pmu_alias_names(resolver->machine, pmu, &names, resolver->err))
		offer_all(suggestion, names);
}

static void offer_vendor_events(struct resolver *resolver, struct suggestion *suggestion)
{
	const vendor_events *events;
	if (!resolver->context->tables || !tables_all_events(resolver->context->tables, &events, resolver->err))
		return;
	vec_each (event, events)
		if (strcasecmp((*event)->name, suggestion->typed) != 0)
			suggestion_offer(suggestion, (*event)->name);
}

static void offer_pmu_name(struct resolver *resolver, struct suggestion *suggestion, const struct pmu *pmu)
{
	const char *stem = pool_strndup(resolver->scratch, pmu->name, pmu_name_stem(pmu->name));
	const char *short_stem = text_after(stem, "uncore_");
	suggestion_offer(suggestion, stem);
	suggestion_offer(suggestion, pmu->name);
	if (short_stem)
		suggestion_offer(suggestion, short_stem);
}

static bool tables_are_missing(struct resolver *resolver)
{
	struct event_context *context = resolver->context;
	bool missing = context->tables && !tables_installed(context->tables);
	context->tables_missed = context->tables_missed || missing;
	return missing;
}

static bool hint_for_event(struct resolver *resolver, const struct suggestion *suggestion)
{
	const char *next_step =
		tables_are_missing(resolver)
			? "a vendor's event needs its tables: run `pmulab tables import SOURCE`"
			: "`pmulab list` shows all events; `pmulab tables import SOURCE` installs newer vendor tables";
	if (suggestion->nearest)
		return error_hint(resolver->err, "did you mean '%s'? If not, %s", suggestion->nearest, next_step);
	return error_hint(resolver->err, "%s", next_step);
}

/* The PMU that the tables give for a name that this machine cannot count, or NULL if they lack the name. */
static const char *pmu_in_tables(struct resolver *resolver, const char *name)
{
	vendor_events events = { 0 };
	if (!resolver->context->tables ||
	    !tables_find_events(resolver->context->tables, name, &events, resolver->err) || !events.n)
		return NULL;
	return events.at[0]->pmu ? events.at[0]->pmu : "cpu";
}

/* A PMU that has the alias, though the name did not resolve: --cputype rules it out. */
static const char *pmu_in_sysfs(struct resolver *resolver, const char *name)
{
	pmu_list pmus = { 0 };
	bool ok = pmu_with_alias(resolver->machine, name, resolver->scratch, &pmus, resolver->err);
	return ok && pmus.n ? pmus.at[0]->name : NULL;
}

static bool pmu_is_absent(struct resolver *resolver, const char *name, const char *pmu)
{
	const char *cputype = resolver->context->cputype;
	const struct pmu *found;
	if (pmu_find(resolver->machine, pmu, &found, resolver->err) && found && found->unused)
		return error_usage(resolver->err, "the event '%.200s' needs the PMU %s, which has no CPUs", name, pmu);
	error_usage(resolver->err, "the event '%.200s' needs the PMU %s, which %s", name, pmu,
		    cputype ? "is absent or ruled out by --cputype" : "this machine does not have");
	return error_hint(resolver->err, "`pmulab list` shows what can be counted here");
}

bool unknown_in_hidden_sysfs(struct resolver *resolver)
{
	error_usage(resolver->err, "cannot look up '%.200s': /sys lists no PMUs, so it is masked or not mounted",
		    resolver->syntax->text);
	return error_hint(resolver->err, "mount sysfs on /sys, or use a generic name such as cycles, or a raw code");
}

bool unknown_event(struct resolver *resolver, const char *name, bool may_be_pmu)
{
	struct suggestion suggestion = { .typed = name };
	const char *reason = generic_why_not(resolver->scratch, name);
	if (reason)
		return error_usage(resolver->err, "there is no event '%s': %s", name, reason);
	const char *needed = pmu_in_sysfs(resolver, name) ?: pmu_in_tables(resolver, name);
	if ((needed || may_be_pmu) && pmu_folder_is_hidden(resolver->machine))
		return unknown_in_hidden_sysfs(resolver);
	if (needed)
		return pmu_is_absent(resolver, name, needed);

	const pmu_list *pmus;
	if (!resolver->context->quiet && pmu_all(resolver->machine, &pmus, resolver->err)) {
		for (size_t i = 0; may_be_pmu && i < pmus->n; i++)
			offer_pmu_name(resolver, &suggestion, pmus->at[i]);
		if (!suggestion.nearest) {
			offer_generic(resolver, &suggestion, false);
			array_each (event, tool_events)
				if (event != &tool_events[LITERAL_SLOTS])
					suggestion_offer(&suggestion, event->name);
			vec_each (pmu, pmus)
				offer_aliases(resolver, &suggestion, *pmu);
			offer_vendor_events(resolver, &suggestion);
		}
	}
	error_usage(resolver->err, "unknown %s '%.200s'", may_be_pmu ? "PMU or event" : "event", name);
	return hint_for_event(resolver, &suggestion);
}

static bool is_sampling_term(const char *name)
{
	static const char *const terms[] = {
		"freq",         "time",       "call-graph",      "stack-size",  "max-stack",
		"nr",           "inherit",    "no-inherit",      "branch_type", "overwrite",
		"no-overwrite", "aux-output", "aux-sample-size", "aux-action",  "ratio-to-prev"
	};
	return array_any(term, terms, text_equal(name, *term));
}

bool unknown_term(struct resolver *resolver, const struct pmu *pmu, const char *name, bool may_be_event)
{
	struct suggestion suggestion = { .typed = name };
	const string_vec *formats;
	string_vec terms = { 0 };
	if (is_sampling_term(name))
		return error_usage(resolver->err, "the term '%s' is for sampling, not for counting", name);
	if (pmu && pmu_format_names(resolver->machine, pmu, &formats, resolver->err))
		vec_append(resolver->scratch, &terms, formats);
	terms_add_built_in(resolver->scratch, &terms);
	offer_all(&suggestion, &terms);

	if (pmu && may_be_event) {
		if (!resolver->context->quiet) {
			offer_aliases(resolver, &suggestion, pmu);
			if (pmu->kind == PMU_CORE)
				offer_generic(resolver, &suggestion, true);
			offer_vendor_events(resolver, &suggestion);
		}
		error_usage(resolver->err, "the PMU %s has no event or term '%.200s'", pmu->name, name);
		return hint_for_event(resolver, &suggestion);
	}
	if (pmu)
		error_usage(resolver->err, "the PMU %s has no term '%.200s'", pmu->name, name);
	else
		error_usage(resolver->err, "this event takes no term '%.200s'", name);
	error_hint(resolver->err, "its terms are %s", text_join(resolver->scratch, terms.at, terms.n, ", "));
	return suggestion_hint(&suggestion, "", resolver->err);
}
