/* prepare.c: makes a metric of the catalogue ready to be counted on this machine, or says why it cannot be. */
#include "engine/event/select/internal.h"

#include <strings.h>

#define HV_24X7_FOLDER "/sys/bus/event_source/devices/hv_24x7/interface"

enum { MOST_INSTANCES = 4096 };

static int hypervisor_count(struct machine *machine, const char *file)
{
	int count;
	if (machine_read_int(machine, &count, HV_24X7_FOLDER "/%s", file) < 0 || count < 1)
		return 1;
	return count < MOST_INSTANCES ? count : MOST_INSTANCES;
}

/* How many values a `?` takes. */
static int count_instances(struct machine *machine, const struct metric_definition *definition)
{
	if (definition->aggregation && strcasecmp(definition->aggregation, "PerCore") == 0)
		return hypervisor_count(machine, "coresperchip");
	int chips = hypervisor_count(machine, "sockets") * hypervisor_count(machine, "chipspersocket");
	return chips < MOST_INSTANCES ? chips : MOST_INSTANCES;
}

static bool has_parameter(const struct metric *metric)
{
	for (size_t i = 0; i < metric->n_inputs; i++)
		if (strchr(metric->input_names[i], '?'))
			return true;
	return false;
}

static void set_parameter(struct pool *pool, struct metric *metric, int value)
{
	const char **names = pool_array(pool, metric->n_inputs, const char *);
	for (size_t i = 0; i < metric->n_inputs; i++) {
		string_vec parts = text_split(pool, metric->input_names[i], '?');
		names[i] = text_join(pool, parts.at, parts.n, pool_printf(pool, "%d", value));
	}
	metric->input_names = names;
	metric->style.name = pool_printf(pool, "%s_%d", metric->style.name, value);
}

/* The inputs from `first` up to `end` that name no event. */
static string_vec missing_inputs(const struct preparer *preparer, const struct chosen_metric *chosen, size_t first,
				 size_t end)
{
	string_vec missing = { 0 };
	for (size_t i = first; i < end; i++) {
		const char *name = chosen->compiled->metric.input_names[i];
		if (!events_resolve(preparer->context, name, chosen->core))
			vec_add(preparer->scope->pool, &missing, name);
	}
	return missing;
}

static bool constraint_forbids_group(const struct preparer *preparer, const struct metric_definition *definition,
				     bool *forbids, struct error *err)
{
	struct machine *machine = preparer->context->machine;
	const char *constraint = definition->constraint ?: "";
	*forbids = text_equal(constraint, "NO_GROUP_EVENTS");
	if (text_equal(constraint, "NO_GROUP_EVENTS_SMT")) {
		double smt_on;
		if (!preparer->scope->ops->literal(preparer->scope, definition, LITERAL_SMT_ON, &smt_on, err))
			return false;
		*forbids = smt_on != 0;
	} else if (text_equal(constraint, "NO_GROUP_EVENTS_NMI") || text_equal(constraint, "NO_NMI_WATCHDOG") ||
		   (text_equal(constraint, "NO_THRESHOLD_AND_NMI") && !preparer->request->no_threshold)) {
		int watchdog;
		*forbids = machine_read_int(machine, &watchdog, "/proc/sys/kernel/nmi_watchdog") == 0 && watchdog;
		if (*forbids)
			notes_add(machine->notes,
				  "the NMI watchdog holds a counter, so the events of metric %s are not grouped; "
				  "`sysctl kernel.nmi_watchdog=0` frees it",
				  definition->name);
	}
	return true;
}

static bool decide_grouping(const struct preparer *preparer, const struct metric_definition *definition,
			    const char *asked_as, bool *grouped, struct error *err)
{
	bool forbidden = preparer->request->no_group || metric_groups_have(definition->groups_not_grouped, asked_as);
	if (!forbidden && !constraint_forbids_group(preparer, definition, &forbidden, err))
		return false;
	*grouped = !forbidden;
	return true;
}

/* The metric's name, and on a hybrid machine its PMU. */
static const char *title_of(struct pool *pool, const struct chosen_metric *chosen)
{
	const char *name = chosen->compiled->metric.style.name;
	return chosen->core && chosen->core->hybrid ? pool_printf(pool, "%s (%s)", name, chosen->core->name) : name;
}

static void note_faults(const struct preparer *preparer, const struct chosen_metric *chosen)
{
	struct notes *notes = preparer->context->machine->notes;
	const struct compiled_metric *compiled = chosen->compiled;
	if (compiled->threshold_fault)
		notes_add(notes, "%s", compiled->threshold_fault);
	if (compiled->uses_mean_latency)
		notes_add(
			notes,
			"retirement latencies are the typical ones of the vendor's table; they were not measured here");
	if (compiled->unknown)
		notes_add(notes, "metric %s has no value where it needs %s, which %s",
			  title_of(preparer->scope->pool, chosen), compiled->unknown,
			  compiled->unknown[0] == '#' ? "this machine does not tell"
						      : "is a retirement latency: only sampling gives those");
}

/* `page-faults` is a subtraction, whose first operand is then missing. */
static bool hint_at_dash(struct pool *pool, const char *expression, const char *missing, struct error *err)
{
	const char *before = pool_printf(pool, "%s-", missing), *after = pool_printf(pool, "-%s", missing);
	if (strstr(expression, before) || strstr(expression, after))
		error_hint(err, "a dash in an event's name needs a backslash, as in page\\-faults");
	return false;
}

static bool check_events(const struct preparer *preparer, const struct metric_definition *definition,
			 struct chosen_metric *chosen, const char **first_missing, struct error *err)
{
	struct pool *pool = preparer->scope->pool;
	size_t n_values = chosen->compiled->n_value_inputs, n_all = chosen->compiled->metric.n_inputs;
	string_vec missing = missing_inputs(preparer, chosen, 0, n_values);
	if (missing.n) {
		*first_missing = missing.at[0];
		error_usage(err, "metric %s needs %s that this machine lacks: %s", title_of(pool, chosen),
			    missing.n == 1 ? "an event" : "events", text_join(pool, missing.at, missing.n, ", "));
		return hint_at_dash(pool, definition->expression, missing.at[0], err);
	}
	bool with_threshold = !preparer->request->no_threshold && !missing_inputs(preparer, chosen, n_values, n_all).n;
	chosen->n_needed = with_threshold ? n_all : n_values;
	return true;
}

bool metric_prepare(const struct preparer *preparer, const struct catalogue_entry *entry, const char *asked_as,
		    chosen_metrics *metrics, const char **missing, struct error *err)
{
	struct pool *pool = preparer->scope->pool;
	const struct metric_definition *definition = &entry->definition;
	*missing = NULL;
	for (int instance = 0, n_instances = 1; instance < n_instances; instance++) {
		struct chosen_metric chosen = { metric_compile(preparer->scope, definition, err), .core = entry->core };
		if (!chosen.compiled)
			return false;
		if (has_parameter(&chosen.compiled->metric)) {
			if (!instance)
				n_instances = count_instances(preparer->context->machine, definition);
			set_parameter(pool, &chosen.compiled->metric, instance);
		}
		if (!check_events(preparer, definition, &chosen, missing, err) ||
		    !decide_grouping(preparer, definition, asked_as, &chosen.grouped, err))
			return false;
		note_faults(preparer, &chosen);
		vec_add(pool, metrics, chosen);
	}
	return true;
}

/* Works the metric out with every count at 1, since a branch may do without an event that is not supported. */
const char *metric_obstacle(struct metric_checker *checker, const struct catalogue_entry *entry)
{
	struct pool *pool = checker->context->machine->pool;
	struct error err;
	checker->scope = checker->scope ?: scope_new(pool, checker->context, checker->catalogue);
	struct chosen_metric chosen = { metric_compile(checker->scope, &entry->definition, &err), .core = entry->core };
	if (!chosen.compiled && err.cause)
		notes_add(checker->context->machine->notes, "%s: %s", err.what, strerror(err.cause));
	if (!chosen.compiled)
		return pool_strdup(pool, err.what);
	struct metric *metric = &chosen.compiled->metric;
	metric_drop_threshold(chosen.compiled);
	if (has_parameter(metric))
		set_parameter(pool, metric, 0);
	string_vec missing = missing_inputs(&(struct preparer){ .context = checker->context, .scope = checker->scope },
					    &chosen, 0, metric->n_inputs);
	if (!missing.n) {
		struct metric_input *inputs = pool_array(pool, metric->n_inputs, struct metric_input);
		struct metric_value value;
		for (size_t i = 0; i < metric->n_inputs; i++) {
			bool lacks = checker->kernel_lacks(checker->data, metric->input_names[i]);
			inputs[i] = (struct metric_input){ .value = 1,
							   .state = lacks ? COUNT_UNSUPPORTED : COUNT_EXACT,
							   .sources = 1,
							   .counters = 1 };
			if (lacks)
				vec_add(pool, &missing, metric->input_names[i]);
		}
		metric_evaluate(metric, inputs, &value);
		if (value.status != METRIC_INPUT_MISSING)
			return NULL;
	}
	return text_concat(pool, "this machine lacks ",
			   missing.n ? text_join(pool, missing.at, missing.n, ", ") : chosen.compiled->unknown);
}
