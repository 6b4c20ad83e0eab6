/* special.c: tracepoints, their filters, and breakpoints. */
#include "base/suggest.h"
#include "base/text.h"
#include "engine/event/resolver.h"
#include "engine/machine/machine.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>

static bool add_special(struct resolver *resolver, const char *name, struct perf_event_attr attr)
{
	struct event event = { .attr.base = attr, .unit = "", .scale = 1 };
	event.name = event.unique_name =
		pool_strdup(resolver->list->pool, resolver->choice.display_name ? resolver->choice.display_name : name);
	return encode_terms(resolver, NULL, NULL, &resolver->syntax->terms, &event) && resolver_add(resolver, &event);
}

static bool unknown_tracepoint(struct resolver *resolver)
{
	struct suggestion suggestion = { .typed = resolver->syntax->head };
	tracepoint_list all = { 0 };
	if (!resolver->context->quiet &&
	    tracepoint_matching(resolver->machine, "*", "*", resolver->scratch, &all, resolver->err))
		vec_each (each, &all)
			suggestion_offer(&suggestion,
					 pool_printf(resolver->scratch, "%s:%s", each->system, each->name));
	error_usage(resolver->err, "unknown tracepoint '%.200s'", resolver->syntax->head);
	error_hint(resolver->err, "`pmulab list tracepoint` shows those of this kernel");
	return suggestion_hint(&suggestion, "", resolver->err);
}

/* Each tracepoint that a glob matches has an origin of its own, since they are not to be added up. */
bool resolve_tracepoints(struct resolver *resolver)
{
	const struct event_syntax *syntax = resolver->syntax;
	char *name = pool_strdup(resolver->scratch, syntax->head);
	const char *system = strsep(&name, ":"), *tail = syntax->text + strlen(syntax->head);
	tracepoint_list found = { 0 };
	size_t before = resolver->list->events.n;
	if (!tracepoint_matching(resolver->machine, system, name, resolver->scratch, &found, resolver->err)) {
		/* Without tracefs, NAME:TEXT may also be an event with a mistyped modifier, so this is a usage
		 * error. */
		resolver->err->usage = resolver->err->cause == ENOENT;
		return error_prefix(resolver->err, "'%.200s' looks like a tracepoint: ", syntax->head);
	}
	vec_each (tracepoint, &found) {
		bool countable;
		uint64_t id;
		if (!tracepoint_id(resolver->machine, *tracepoint, &countable, &id, resolver->err))
			return false;
		if (!countable)
			continue;
		const char *shown =
			pool_printf(resolver->scratch, "%s:%s%s", tracepoint->system, tracepoint->name, tail);
		if (!add_special(resolver, shown,
				 (struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT, .config = id }))
			return false;
		resolver->list->n_origins++;
	}
	return resolver->list->events.n > before || unknown_tracepoint(resolver);
}

/* kprobe and uprobe events take a tracepoint's filters, and hardware tracers take address filters. */
static bool takes_filter(const struct event *event)
{
	if (event->pmu && event->pmu->kind == PMU_OTHER)
		return event->attr.base.type != PERF_TYPE_SOFTWARE && event->attr.base.type != PERF_TYPE_BREAKPOINT;
	return event->attr.base.type == PERF_TYPE_TRACEPOINT;
}

bool events_set_filter(struct event_list *list, const char *filter, struct error *err)
{
	if (!list->events.n || !takes_filter(vec_last(&list->events))) {
		error_usage(err, "--filter must follow the -e of a tracepoint");
		return error_option_hint(err, "as in: -e sched:sched_switch --filter 'prev_pid != 0'");
	}
	struct origin last = vec_last(&list->events)->origin;
	for (size_t i = list->last_argument; i < list->events.n; i++) {
		struct event *event = &list->events.at[i];
		if (event->attr.base.type != PERF_TYPE_TRACEPOINT && event->origin.id != last.id)
			continue;
		event->filter = event->filter ? pool_printf(list->pool, "(%s) && (%s)", event->filter, filter)
					      : pool_strdup(list->pool, filter);
	}
	return true;
}

static bool parse_access(const char *letters, uint32_t *access)
{
	for (*access = 0; *letters; letters++) {
		uint32_t bit = *letters == 'r' ? HW_BREAKPOINT_R : *letters == 'w' ? HW_BREAKPOINT_W : HW_BREAKPOINT_X;
		if (!strchr("rwx", *letters) || (*access & bit))
			return false;
		*access |= bit;
	}
	return true;
}

static bool parse_number(const char *text, uint64_t *number)
{
	return text_to_u64(text, text_after(text, "0x") ? 16 : 10, number);
}

bool resolve_breakpoint(struct resolver *resolver)
{
	char *access_text = pool_strdup(resolver->scratch, resolver->syntax->head);
	char *length_text = strsep(&access_text, ":");
	const char *address_text = strsep(&length_text, "/");
	uint64_t address;
	uint32_t access = HW_BREAKPOINT_RW;
	bool ok = parse_number(address_text, &address) && (!access_text || parse_access(access_text, &access));
	uint64_t length = access == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	if (!ok || (length_text && (!parse_number(length_text, &length) || !length))) {
		error_usage(resolver->err, "'mem:%.80s' is not a breakpoint", resolver->syntax->head);
		return error_hint(resolver->err, "write it as mem:ADDRESS[/LENGTH][:rwx], such as mem:0x1000/8:w");
	}
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT, .bp_type = access, .bp_addr = address, .bp_len = length
	};
	return add_special(resolver, resolver->syntax->text, attr);
}
