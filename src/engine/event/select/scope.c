/* scope.c: what the names in the catalogue's expressions mean on this machine. */
#include "engine/event/select/internal.h"

#include "engine/event/literals.h"

#include <strings.h>

struct machine_scope {
	struct metric_scope head;
	struct event_context *context;
	struct catalogue *catalogue;
	bool is_read[N_LITERALS];
	double literals[N_LITERALS];
};

static struct machine_scope *scope_of(struct metric_scope *head)
{
	return CONTAINER_OF(head, struct machine_scope, head);
}

static const struct catalogue_entry *entry_of(const struct metric_definition *definition)
{
	return CONTAINER_OF(definition, const struct catalogue_entry, definition);
}

static bool has_event(struct metric_scope *head, const struct metric_definition *user, const char *name)
{
	return events_resolve(scope_of(head)->context, name, entry_of(user)->core);
}

/* Finds a built-in or vendor's metric that a metric of the user's refers to. */
static bool find_elsewhere(struct catalogue *catalogue, const char *name, const struct catalogue_entry **entry,
			   struct error *err)
{
	for (enum metric_layer layer = LAYER_USER + 1; layer < N_LAYERS && !*entry; layer++) {
		catalogue_entries found = { 0 };
		if (!catalogue_match(catalogue, layer, name, &found, err))
			return false;
		vec_each (match, &found)
			if (strcasecmp((*match)->definition.name, name) == 0)
				*entry = *match;
	}
	if (!*entry || !(*entry)->core || !(*entry)->core->hybrid)
		return true;
	error_set(err, 0, "%s is a metric of one kind of core, and yours is for all kinds", name);
	return error_hint(err, "write out its expression, with events such as %s@cycles@", (*entry)->core->name);
}

/* A metric can refer only to those of its own layer, so that the user's definitions cannot change a vendor's.
 * The user's can refer to any layer, but events are tried first, so that a name in sysfs does not load the tables. */
static bool find_metric(struct metric_scope *head, const struct metric_definition *user, const char *name,
			const struct metric_definition **found, struct error *err)
{
	struct catalogue *catalogue = scope_of(head)->catalogue;
	const struct catalogue_entry *asker = entry_of(user), *entry;
	if (!catalogue_find(catalogue, asker->layer, name, asker->core, &entry, err))
		return false;
	if (!entry && asker->layer == LAYER_USER && !has_event(head, user, name) &&
	    !find_elsewhere(catalogue, name, &entry, err))
		return false;
	*found = entry ? &entry->definition : NULL;
	return true;
}

static bool literal_value(struct metric_scope *head, const struct metric_definition *user, enum literal literal,
			  double *value, struct error *err)
{
	struct machine_scope *scope = scope_of(head);
	if (literal == LITERAL_SLOTS && entry_of(user)->core)
		return literal_read_slots(scope->context->machine, entry_of(user)->core, value, err);
	if (!scope->is_read[literal])
		scope->is_read[literal] =
			literal_read(scope->context->machine, literal, &scope->literals[literal], err);
	*value = scope->literals[literal];
	return scope->is_read[literal];
}

static bool cpuid_is(struct metric_scope *head, const struct metric_definition *user, const char *pattern)
{
	const struct pmu *core = entry_of(user)->core;
	struct cpu cpu = core && core->cpus.n ? core->cpus.at[0] : ANY_CPU;
	struct cpu_identity identity;
	return files_call(scope_of(head)->context->machine->backend, identify_cpu, cpu, &identity) >= 0 &&
	       tables_cpuid_matches(head->pool, identity.arch, pattern, identity.cpuid);
}

static double retire_latency(struct metric_scope *head, const struct metric_definition *user, const char *name)
{
	return events_retire_latency(scope_of(head)->context, name, entry_of(user)->core);
}

static const struct metric_scope_ops scope_ops = {
	.find_metric = find_metric,
	.literal = literal_value,
	.has_event = has_event,
	.retire_latency = retire_latency,
	.cpuid_is = cpuid_is,
};

struct metric_scope *scope_new(struct pool *pool, struct event_context *context, struct catalogue *catalogue)
{
	struct machine_scope *scope = pool_one(pool, struct machine_scope);
	*scope = (struct machine_scope){
		.head = { .ops = &scope_ops, .pool = pool, .parsed = { .pool = pool } },
		.context = context,
		.catalogue = catalogue,
	};
	return &scope->head;
}
