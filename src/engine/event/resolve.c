/* resolve.c: finds what a name stands for, and makes one event for each PMU that has it.
 * A bare name is a generic event, a raw code, an alias in sysfs, a vendor's event, or a tool event or sensor, in that
 * order. */
#include "base/text.h"
#include "engine/event/generic.h"
#include "engine/event/resolver.h"

static bool is_clock(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr.base;
	return event->source == SOURCE_COUNTER && attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* The event becomes a software event that no kernel has, so that opening it fails as not supported. */
void resolver_make_uncountable(struct resolver *resolver, struct event *event, const char *reason)
{
	event->attr = (union counter_attr){ .base = { .type = PERF_TYPE_SOFTWARE, .config = UINT32_MAX } };
	event->pmu = NULL;
	event->source = SOURCE_COUNTER;
	event->optional = event->uncountable = true;
	event->cpus = NULL;
	if (!resolver->context->quiet)
		notes_add(resolver->machine->notes, "%s: %s", event->name, reason);
}

/* Only sampling measures a retire latency. Counting the event itself would give a number of the wrong kind. */
static void make_latency(struct resolver *resolver, struct event *event)
{
	if (event->retire_latency <= 0) {
		resolver_make_uncountable(resolver, event, "a retire latency needs sampling, which pmulab does not do");
		return;
	}
	event_make_level(event, 1);
	event->scale = event->retire_latency;
	if (!resolver->context->quiet)
		notes_add(resolver->machine->notes,
			  "%s is the typical latency of the vendor's table; it was not measured here", event->name);
}

bool resolver_add(struct resolver *resolver, struct event *event)
{
	struct event_list *list = resolver->list;
	const struct modifiers *own = &resolver->syntax->modifiers, *group = resolver->group_modifiers;
	if (list->events.n >= EVENT_LIMIT)
		return error_limit(resolver->err, "this passes the limit of %d events, counting one for each PMU",
				   EVENT_LIMIT);
	event->origin = (struct origin){ list->n_origins };
	if (is_clock(event)) {
		event->unit = "msec";
		event->scale = 1e-6;
	} else if (event_is_time(event)) {
		event->unit = "ns";
	}
	if (event->cpus && event->source != SOURCE_COUNTER)
		return error_usage(resolver->err, "the term 'cpu' is for events that the kernel counts");
	modifiers_apply(own, group, event);
	if (own->retire_latency || group->retire_latency)
		make_latency(resolver, event);
	else if (event->pmu && event->pmu->unused && !resolver->machine->counts_cpus)
		resolver_make_uncountable(resolver, event, "its PMU has no CPUs");
	if ((own->bpf || group->bpf) && !resolver->context->quiet)
		notes_add(resolver->machine->notes, "the modifier 'b' is ignored: events are counted without BPF");
	return group_find_topdown_role(resolver->machine, vec_add(list->pool, &list->events, *event), resolver->err);
}

bool resolver_may_use(const struct resolver *resolver, const struct pmu *pmu)
{
	const char *cputype = resolver->context->cputype;
	if (pmu->kind != PMU_CORE)
		return true;
	if (pmu->unused)
		return false;
	return resolver->choice.core ? pmu == resolver->choice.core : pmu_name_is_cputype(cputype, pmu->name);
}

bool resolver_cores(struct resolver *resolver, pmu_list *cores)
{
	const pmu_list *all;
	string_vec names = { 0 };
	*cores = (pmu_list){ 0 };
	if (!pmu_cores(resolver->machine, &all, resolver->err))
		return false;
	vec_each (pmu, all) {
		vec_add(resolver->scratch, &names, (*pmu)->name);
		if (resolver_may_use(resolver, *pmu))
			vec_add(resolver->scratch, cores, *pmu);
	}
	const char *cputype = resolver->context->cputype;
	/* With no core PMU, "cpu" names the one that is missing, as it does in cpu/instructions/. */
	if (cores->n || !cputype || (!all->n && text_equal(cputype, "cpu")))
		return true;
	error_usage(resolver->err, "--cputype: this machine has no core PMU '%.80s'", cputype);
	return names.n &&
	       error_hint(resolver->err, "it has %s", text_join(resolver->scratch, names.at, names.n, " and "));
}

/* How the typed text led to a PMU. */
enum route { BY_EVENT_NAME, BY_PMU_NAME };

static const char *unique_name(const struct resolver *resolver, const struct event *event, enum route route)
{
	const struct pmu *pmu = event->pmu;
	const char *name = event->name;
	struct pool *pool = resolver->list->pool;
	const struct event_syntax *syntax = resolver->syntax;
	const char *slash = strchr(name, '/');
	if (!pmu || (event->named && (route == BY_PMU_NAME || !pmu->hybrid)))
		return name;
	if (route == BY_PMU_NAME && slash)
		return pool_printf(pool, "%s%s", pmu->name, slash);
	if (pmu->hybrid && slash && syntax->terms_text && !event->named)
		return pool_printf(pool, "%s/%s%s%s/%s", pmu->name, syntax->head, syntax->terms.n ? "," : "",
				   syntax->terms_text, syntax->modifiers_text);
	if (pmu->hybrid)
		return pool_printf(pool, "%s/%s/", pmu->name, name);
	return pmu->kind == PMU_UNCORE ? pool_printf(pool, "%s [%s]", name, pmu->name) : name;
}

struct event resolver_new_event(const struct resolver *resolver, const struct pmu *pmu)
{
	const char *shown = resolver->choice.display_name ? resolver->choice.display_name : resolver->syntax->text;
	return (struct event){ .name = pool_strdup(resolver->list->pool, shown), .pmu = pmu, .unit = "", .scale = 1 };
}

static bool add_named(struct resolver *resolver, struct event *event, enum route route)
{
	event->unique_name = unique_name(resolver, event, route);
	return resolver_add(resolver, event);
}

/* `pmu` is a core PMU, or NULL where the type is enough. */
static bool add_generic_on(struct resolver *resolver, const struct generic_event *generic, const struct pmu *pmu,
			   enum route route, const term_list *terms)
{
	struct event event = resolver_new_event(resolver, pmu);
	event.source = generic->source;
	event.attr.base.type = generic->type;
	event.attr.base.config = generic->config;
	if (!encode_terms(resolver, NULL, NULL, terms, &event))
		return false;
	if (pmu && pmu->hybrid && generic->type == PERF_TYPE_RAW)
		event.attr.base.type = pmu->type;
	else if (pmu && pmu->hybrid)
		event.attr.base.config |= (uint64_t)pmu->type << EXTENDED_TYPE_SHIFT;
	return add_named(resolver, &event, route);
}

bool resolver_add_generic(struct resolver *resolver, const struct generic_event *generic, const term_list *terms)
{
	pmu_list cores = { 0 };
	if (generic_is_core(generic) && !resolver_cores(resolver, &cores))
		return false;
	if (!cores.n || !cores.at[0]->hybrid)
		return add_generic_on(resolver, generic, NULL, BY_EVENT_NAME, terms);
	/* A raw code means something else on each kind of core. As in perf, it goes to the PMU of the raw type. */
	vec_each (pmu, &cores)
		if (generic->type == PERF_TYPE_RAW && (*pmu)->type == PERF_TYPE_RAW)
			return add_generic_on(resolver, generic, *pmu, BY_EVENT_NAME, terms);
	return !vec_any(pmu, &cores, !add_generic_on(resolver, generic, *pmu, BY_EVENT_NAME, terms));
}

static bool add_on_pmu(struct resolver *resolver, const struct pmu *pmu, const struct pmu_alias *alias,
		       enum route route, const term_list *terms)
{
	struct event event = resolver_new_event(resolver, pmu);
	event.attr.base.type = pmu->type;
	struct generic_event generic;
	if (alias && pmu->kind == PMU_CORE && generic_find(alias->name, &generic) &&
	    generic.type == PERF_TYPE_HARDWARE && generic.source == SOURCE_COUNTER) {
		event.is_generic_alias = true;
		event.generic_config = (uint32_t)generic.config;
	}
	return encode_terms(resolver, pmu, alias, terms, &event) && add_named(resolver, &event, route);
}

bool resolver_add_encoded(struct resolver *resolver, const struct pmu *pmu)
{
	return add_on_pmu(resolver, pmu, NULL, BY_EVENT_NAME, &resolver->syntax->terms);
}

static bool sysfs_definitions(struct resolver *resolver, const char *name, definition_list *found)
{
	pmu_list pmus = { 0 };
	if (!pmu_with_alias(resolver->machine, name, resolver->scratch, &pmus, resolver->err))
		return false;
	vec_each (pmu, &pmus) {
		const struct pmu_alias *alias;
		if (!pmu_alias(resolver->machine, *pmu, name, &alias, resolver->err))
			return false;
		if (resolver_may_use(resolver, *pmu))
			vec_add(resolver->scratch, found, (struct definition){ *pmu, *alias });
	}
	return true;
}

/* For a name that no PMU has. */
static bool add_without_pmu(struct resolver *resolver)
{
	const struct event_syntax *syntax = resolver->syntax;
	size_t before = resolver->list->events.n;
	struct generic_event generic;
	if (generic_find_in_any_case(syntax->head, &generic))
		return resolver_add_generic(resolver, &generic, &syntax->terms);
	return resolve_level(resolver) &&
	       (resolver->list->events.n > before || unknown_event(resolver, syntax->head, syntax->terms_text != NULL));
}

static bool add_by_event_name(struct resolver *resolver)
{
	const struct event_syntax *syntax = resolver->syntax;
	definition_list found = { 0 };
	pmu_list cores = { 0 };
	if (!sysfs_definitions(resolver, syntax->head, &found) ||
	    (found.n && found.at[0].pmu->hybrid && !resolver_cores(resolver, &cores)))
		return false;
	/* One kind of core may have the event in sysfs, and another only in its table. */
	if ((!found.n || found.n < cores.n) && !vendor_definitions(resolver, syntax->head, NULL, &found))
		return false;
	if (!found.n)
		return add_without_pmu(resolver);
	return !vec_any(definition, &found,
			!add_on_pmu(resolver, definition->pmu, &definition->alias, BY_EVENT_NAME, &syntax->terms));
}

/* The terms between the slashes, as one PMU understands them. */
struct sorted_terms {
	string_vec event_names; /* terms that are none of the PMU's formats, and so can only name an event */
	const char *unknown;    /* a term that this PMU does not have. Or NULL */
	term_list others;
};

static bool sort_terms(struct resolver *resolver, const struct pmu *pmu, struct sorted_terms *sorted)
{
	vec_each (term, &resolver->syntax->terms) {
		const struct pmu_format *format = NULL;
		const struct pmu_alias *alias = NULL;
		uint64_t code;
		bool built_in = term_is_built_in(term->name),
		     raw = !term->value && generic_raw(term->name, true, &code);
		if (!built_in && !pmu_format(resolver->machine, pmu, term->name, &format, resolver->err))
			return false;
		/* An alias such as "read" is also a raw code. */
		if (raw && !pmu_alias(resolver->machine, pmu, term->name, &alias, resolver->err))
			return false;
		const char *name = NULL;
		if (text_equal(term->name, "event") && term->value && !strchr("0123456789-?", *term->value))
			name = term->value;
		else if (built_in || format || (raw && !alias))
			vec_add(resolver->scratch, &sorted->others, *term);
		else if (!term->value || text_equal(term->value, "1"))
			name = term->name;
		else if (!sorted->unknown)
			sorted->unknown = term->name;
		if (name)
			vec_add(resolver->scratch, &sorted->event_names, name);
	}
	return true;
}

enum search { IN_SYSFS, IN_TABLES };

/* What a name stands for on one PMU: an alias, a generic event, or neither. */
struct meaning {
	const struct pmu_alias *alias;
	bool is_generic;
	struct generic_event generic;
};

static bool counts_generic(const struct pmu *pmu, const struct generic_event *generic)
{
	if (generic_is_core(generic))
		return pmu->kind == PMU_CORE;
	return pmu->type == PERF_TYPE_SOFTWARE && generic->source == SOURCE_COUNTER;
}

static bool find_meaning(struct resolver *resolver, const struct pmu *pmu, const char *name, enum search search,
			 struct meaning *meaning)
{
	definition_list vendors = { 0 };
	*meaning = (struct meaning){ 0 };
	if (!pmu_alias(resolver->machine, pmu, name, &meaning->alias, resolver->err))
		return false;
	if (meaning->alias)
		return true;
	meaning->is_generic = generic_find(name, &meaning->generic) && counts_generic(pmu, &meaning->generic);
	if (!meaning->is_generic && search == IN_TABLES && !vendor_definitions(resolver, name, pmu, &vendors))
		return false;
	meaning->alias = vendors.n ? &vendors.at[0].alias : NULL;
	if (!meaning->alias && search == IN_TABLES)
		meaning->is_generic =
			generic_find_in_any_case(name, &meaning->generic) && counts_generic(pmu, &meaning->generic);
	return true;
}

/* Adds nothing, and sets *unknown, if the PMU does not know one of the terms. */
static bool try_pmu(struct resolver *resolver, const struct pmu *pmu, enum search search, const char **unknown)
{
	struct sorted_terms terms = { 0 };
	struct meaning meaning = { 0 };
	if (!sort_terms(resolver, pmu, &terms))
		return false;
	*unknown = terms.unknown;
	for (size_t i = 0; !*unknown && i < terms.event_names.n; i++) {
		if (!find_meaning(resolver, pmu, terms.event_names.at[i], search, &meaning))
			return false;
		if (!meaning.alias && !meaning.is_generic)
			*unknown = terms.event_names.at[i];
	}
	if (*unknown)
		return true;
	if (terms.event_names.n > 1) {
		error_usage(resolver->err, "one pair of slashes names two events, '%.80s' and '%.80s'",
			    terms.event_names.at[0], terms.event_names.at[1]);
		return error_hint(resolver->err, "give each its own: %s/%s/,%s/%s/", pmu->name, terms.event_names.at[0],
				  pmu->name, terms.event_names.at[1]);
	}
	if (meaning.is_generic)
		return add_generic_on(resolver, &meaning.generic, pmu, BY_PMU_NAME, &terms.others);
	return add_on_pmu(resolver, pmu, meaning.alias, BY_PMU_NAME, &terms.others);
}

static bool has_number(const struct event_syntax *syntax, const char *name)
{
	return vec_any(term, &syntax->terms, term->value && text_same(term->name, name));
}

/* Of several PMUs, those that lack the event are left out: *imc* also matches the free-running counters. */
static bool add_by_pmu_name(struct resolver *resolver, const pmu_list *pmus)
{
	size_t before = resolver->list->events.n;
	const char *unknown = NULL;
	const struct pmu *tried = NULL;
	for (enum search search = pmus->at[0]->hybrid ? IN_TABLES : IN_SYSFS;
	     search <= IN_TABLES && resolver->list->events.n == before; search++) {
		vec_each (pmu, pmus) {
			if (pmus->n > 1 && !resolver_may_use(resolver, *pmu))
				continue;
			tried = *pmu;
			if (!try_pmu(resolver, *pmu, search, &unknown))
				return false;
		}
	}
	if (resolver->list->events.n > before)
		return true;
	if (!tried)
		return error_usage(resolver->err, "'%.80s' matches no PMU of the chosen kind of core",
				   resolver->syntax->head);
	return unknown_term(resolver, tried, unknown, !has_number(resolver->syntax, unknown));
}

/* As in perf, cpu/cycles/ and cpu/r1a8/ mean the same with no core PMU, so that they are shown as not supported. */
static bool add_without_core_pmu(struct resolver *resolver)
{
	struct generic_event generic = { .type = PERF_TYPE_RAW };
	term_list others = { 0 };
	size_t n_names = 0;
	vec_each (term, &resolver->syntax->terms) {
		bool is_name = !term->value && (generic_raw(term->name, true, &generic.config) ||
						(generic_find(term->name, &generic) && generic_is_core(&generic)));
		n_names += is_name;
		if (!is_name)
			vec_add(resolver->scratch, &others, *term);
	}
	if (n_names == 1)
		return add_generic_on(resolver, &generic, NULL, BY_PMU_NAME, &others);
	if (pmu_folder_is_hidden(resolver->machine))
		return unknown_in_hidden_sysfs(resolver);
	error_usage(resolver->err, "'%.200s' needs the PMU cpu, which this machine does not have",
		    resolver->syntax->text);
	return error_hint(resolver->err, "`pmulab doctor` says why, and `pmulab list` shows what can be counted here");
}

static bool add_by_name(struct resolver *resolver)
{
	const struct event_syntax *syntax = resolver->syntax;
	struct generic_event generic = { .type = PERF_TYPE_RAW };
	pmu_list pmus = { 0 };
	if (generic_find(syntax->head, &generic))
		return resolver_add_generic(resolver, &generic, &syntax->terms);
	if (syntax->terms_text &&
	    !pmu_matching(resolver->machine, syntax->head, resolver->scratch, &pmus, resolver->err))
		return false;
	if (pmus.n)
		return add_by_pmu_name(resolver, &pmus);
	if (syntax->terms_text && is_level_pmu(syntax->head))
		return resolve_on_level_pmu(resolver);
	if (syntax->terms_text && text_equal(syntax->head, "cpu")) {
		const pmu_list *cores;
		if (!pmu_cores(resolver->machine, &cores, resolver->err))
			return false;
		if (!cores->n)
			return add_without_core_pmu(resolver);
	}
	if (!generic_raw(syntax->head, false, &generic.config))
		return add_by_event_name(resolver);
	/* A name such as "read" is an alias if some PMU has it. */
	bool is_word = !strpbrk(syntax->head, "0123456789");
	if (is_word && !pmu_with_alias(resolver->machine, syntax->head, resolver->scratch, &pmus, resolver->err))
		return false;
	return pmus.n ? add_by_event_name(resolver) : resolver_add_generic(resolver, &generic, &syntax->terms);
}

static bool passes_pmu_filter(const struct resolver *resolver, const struct event *event)
{
	const char *filter = resolver->context->pmu_filter;
	return filter && event->pmu && pmu_name_matches(filter, event->pmu->name);
}

static bool has_cpu_on_its_core(const struct resolver *resolver, const struct event *event)
{
	return event->cpus && event_is_hybrid(event) &&
	       cpuset_intersect(resolver->scratch, event->cpus, &event->pmu->cpus).n;
}

/* Of the events from `first` on, keeps those that pass the test. If none does, it does not apply to this name. */
static void narrow(struct resolver *resolver, size_t first,
		   bool (*passes)(const struct resolver *, const struct event *))
{
	struct event_list *list = resolver->list;
	size_t kept = first;
	for (size_t i = first; i < list->events.n; i++)
		if (passes(resolver, &list->events.at[i]))
			list->events.at[kept++] = list->events.at[i];
	if (kept > first)
		list->events.n = kept;
}

/* A task's event is opened on each CPU of its cpu=, so keep only those where it can count. */
static bool settle_cpus(struct resolver *resolver, struct event *event)
{
	struct pool *pool = resolver->list->pool;
	cpuset *cpus = (cpuset *)event->cpus;
	const cpuset *online;
	if (resolver->machine->counts_cpus) /* then CPUs that come online later are counted too */
		return true;
	if (event_is_core(event) && event->pmu && event->pmu->has_cpus)
		*cpus = cpuset_intersect(pool, cpus, &event->pmu->cpus);
	if (!topology_online(resolver->machine, &online, resolver->err))
		return false;
	*cpus = cpuset_intersect(pool, cpus, online);
	if (!cpus->n)
		resolver_make_uncountable(resolver, event, "it can count on none of the CPUs of its cpu=");
	return true;
}

bool resolve_event(struct resolver *resolver)
{
	struct event_list *list = resolver->list;
	size_t first = list->events.n;
	bool ok;
	if (resolver->syntax->form == FORM_TRACEPOINT) {
		ok = resolve_tracepoints(resolver);
	} else {
		ok = resolver->syntax->form == FORM_BREAKPOINT ? resolve_breakpoint(resolver) : add_by_name(resolver);
		list->n_origins++;
	}
	narrow(resolver, first, passes_pmu_filter);
	narrow(resolver, first, has_cpu_on_its_core);
	for (size_t i = first; ok && i < list->events.n; i++)
		ok = !list->events.at[i].cpus || settle_cpus(resolver, &list->events.at[i]);
	return ok;
}
