/* pfm.c: --pfm-events. libpfm4 is loaded only here, since linking it would slow every start. */
#include "base/text.h"
#include "engine/event/resolver.h"

#include <dlfcn.h>

#define LIBRARY "libpfm.so.4"

/* From libpfm4's interface, so that building needs no header of it. */
enum { PFM_SUCCESS = 0, PFM_ERR_NOMEM = -7, PFM_OS_PERF_EVENT = 1, PFM_PLM0 = 1, PFM_PLM3 = 8 };

struct pfm_encode_arg {
	struct perf_event_attr *attr;
	char **full_name;
	size_t size;
	int index, cpu, flags, padding;
};

struct libpfm {
	int (*initialize)(void);
	int (*encode)(const char *name, int default_modes, int os, struct pfm_encode_arg *arg);
	const char *(*describe)(int code);
};

/* The library stays loaded, because it keeps its state in globals. */
static bool load(struct libpfm *pfm, struct error *err)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	/* Stop at the first failure, because a later success would clear dlerror(). */
	pfm->initialize = library ? dlsym(library, "pfm_initialize") : NULL;
	pfm->encode = pfm->initialize ? dlsym(library, "pfm_get_os_event_encoding") : NULL;
	pfm->describe = pfm->encode ? dlsym(library, "pfm_strerror") : NULL;
	if (!pfm->describe) {
		error_set(err, 0, "--pfm-events needs " LIBRARY ": %s", dlerror());
		error_hint(err, "install it: sudo apt-get install libpfm4");
		return false;
	}
	int rc = pfm->initialize();
	return rc == PFM_SUCCESS || error_set(err, 0, "libpfm4 cannot start: %s", pfm->describe(rc));
}

/* NULL if no PMU has this type. */
static bool find_pmu(struct machine *machine, uint32_t type, const struct pmu **found, struct error *err)
{
	const pmu_list *pmus;
	*found = NULL;
	if (!(type < PERF_TYPE_MAX ? pmu_cores(machine, &pmus, err) : pmu_all(machine, &pmus, err)))
		return false;
	vec_each (pmu, pmus)
		if ((*pmu)->type == type)
			*found = *pmu;
	return true;
}

/* From here on it is resolved as -e would resolve it, so on a hybrid a generic event counts on every kind of core. */
static bool add_encoding(struct resolver *resolver, const struct perf_event_attr *attr)
{
	struct generic_event generic = { .type = attr->type, .config = attr->config };
	const struct pmu *pmu = NULL;
	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
		generic.config = (uint32_t)attr->config; /* libpfm4 may have chosen one kind in the upper half */
	else if (attr->type >= PERF_TYPE_RAW && !find_pmu(resolver->machine, attr->type, &pmu, resolver->err))
		return false;
	return pmu ? resolver_add_encoded(resolver, pmu)
		   : resolver_add_generic(resolver, &generic, &resolver->syntax->terms);
}

static void add_word(struct pool *pool, term_list *terms, const char *name, unsigned long long value)
{
	vec_add(pool, terms, (struct term){ name, pool_printf(pool, "%llu", value) });
}

static bool add_event(struct resolver *resolver, const struct libpfm *pfm, const char *name)
{
	struct perf_event_attr attr = { .size = sizeof attr };
	struct pfm_encode_arg arg = { .attr = &attr, .size = sizeof arg };
	int rc = pfm->encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &arg);
	if (rc == PFM_ERR_NOMEM)
		pool_exhausted(resolver->scratch);
	if (rc != PFM_SUCCESS) {
		error_usage(resolver->err, "libpfm4 cannot encode '%.200s': %s", name, pfm->describe(rc));
		return error_option_hint(resolver->err, "it knows only this computer's CPU; for perf's names use -e");
	}
	struct event_syntax syntax = { .text = name };
	if (attr.type >= PERF_TYPE_RAW)
		add_word(resolver->scratch, &syntax.terms, "config", attr.config);
	add_word(resolver->scratch, &syntax.terms, "config1", attr.config1);
	add_word(resolver->scratch, &syntax.terms, "config2", attr.config2);
	/* libpfm4 sets exclude bits unasked, which many PMUs refuse; so only a choice of modes is passed on. */
	if (attr.exclude_user || attr.exclude_kernel)
		syntax.modifiers = (struct modifiers){ .user = !attr.exclude_user,
						       .kernel = !attr.exclude_kernel,
						       .hypervisor = attr.exclude_user && attr.exclude_kernel };
	syntax.modifiers.guest = attr.exclude_host;
	resolver->syntax = &syntax;
	bool ok = add_encoding(resolver, &attr);
	resolver->syntax = NULL;
	resolver->list->n_origins++;
	return ok;
}

static bool add_events(struct resolver *resolver, const struct libpfm *pfm, const char *text)
{
	string_vec names = text_split(resolver->scratch, text, ',');
	bool in_group = false;
	size_t first = 0;
	vec_each (field, &names) {
		char *name = text_trim(pool_strdup(resolver->scratch, *field));
		if (*name == '{' && !in_group) {
			name++;
			in_group = true;
			first = resolver->list->events.n;
		}
		bool ends_group = in_group && text_ends_with(name, "}");
		if (ends_group)
			name[strlen(name) - 1] = '\0';
		if (!*name || strpbrk(name, "{}"))
			return error_usage(resolver->err, "--pfm-events: '%.200s' is not a list of events and {groups}",
					   text);
		if (!add_event(resolver, pfm, text_trim(name)))
			return false;
		if (ends_group)
			group_form(resolver->list, first, resolver->group_modifiers);
		in_group = in_group && !ends_group;
	}
	return !in_group || error_usage(resolver->err, "--pfm-events: the '}' that ends the group is missing");
}

bool events_parse_pfm(struct event_context *context, const char *text, struct event_list *list, struct error *err)
{
	struct libpfm pfm = { 0 };
	struct resolver resolver = { .context = context,
				     .machine = context->machine,
				     .list = list,
				     .scratch = pool_new(list->pool),
				     .group_modifiers = &(struct modifiers){ 0 },
				     .err = err };
	list->last_argument = list->events.n;
	bool ok = load(&pfm, err) && add_events(&resolver, &pfm, text);
	events_lead_topdown(list, list->last_argument);
	pool_free(resolver.scratch);
	return ok;
}
