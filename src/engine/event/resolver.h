/* resolver.h: what the files that turn one event's syntax into events share. Private to this folder. */
#pragma once

#include "engine/event/generic.h"
#include "engine/event/parse.h"
#include "engine/event/syntax.h"

/* On a hybrid, the upper half of a generic event's config holds the type of its PMU. */
enum { EXTENDED_TYPE_SHIFT = 32 };

struct resolver {
	struct event_context *context;
	struct machine *machine;
	struct event_choice choice;
	struct event_list *list;
	struct pool *scratch; /* for what the events do not point to */
	const struct event_syntax *syntax;
	const struct modifiers *group_modifiers;
	struct error *err;
};

/* An event on one PMU, as sysfs or a vendor's table defines it. */
struct definition {
	const struct pmu *pmu;
	struct pmu_alias alias;
};

typedef VEC(struct definition) definition_list;

/* resolve.c: appends the events of resolver->syntax. */
bool resolve_event(struct resolver *resolver);
/* An event with the name that resolver->syntax is shown by. */
struct event resolver_new_event(const struct resolver *resolver, const struct pmu *pmu);
/* Has the event shown as not supported, and notes the reason. */
void resolver_make_uncountable(struct resolver *resolver, struct event *event, const char *reason);
/* Gives the event its modifiers and the next free origin, and appends it. The caller marks that origin as used, once it
 * has added the event on every PMU. */
bool resolver_add(struct resolver *resolver, struct event *event);
/* Appends a generic or raw event. On a hybrid it becomes one for each kind of core. */
bool resolver_add_generic(struct resolver *resolver, const struct generic_event *generic, const term_list *terms);
/* Appends an event that the terms of resolver->syntax encode for this PMU. */
bool resolver_add_encoded(struct resolver *resolver, const struct pmu *pmu);
/* False for a core PMU that has no CPUs, or that --cputype or the metric's choice rules out. */
bool resolver_may_use(const struct resolver *resolver, const struct pmu *pmu);
/* The core PMUs that may be used. */
bool resolver_cores(struct resolver *resolver, pmu_list *cores);

/* levels.c */
void event_make_level(struct event *event, uint64_t constant);
/* Appends the tool event or the sensors that a bare name stands for, if there are any. */
bool resolve_level(struct resolver *resolver);
/* Whether the name is `tool` or that of a hwmon chip, which are PMUs only to perf. */
bool is_level_pmu(const char *name);
bool resolve_on_level_pmu(struct resolver *resolver);

/* special.c */
bool resolve_tracepoints(struct resolver *resolver);
bool resolve_breakpoint(struct resolver *resolver);

/* encode.c */
/* The terms that mean the same on every PMU, such as name= and config=. */
bool term_is_built_in(const char *name);
void terms_add_built_in(struct pool *pool, string_vec *names);
/* Sets the event's configs, name and qualifiers from an alias, which may be NULL, and then from the user's terms.
 * `pmu` has the formats; with NULL only built-in terms are taken. */
bool encode_terms(struct resolver *resolver, const struct pmu *pmu, const struct pmu_alias *alias,
		  const term_list *terms, struct event *event);

/* vendor.c: appends what the tables define under this name: on `only`, or with NULL on every PMU. */
bool vendor_definitions(struct resolver *resolver, const char *name, const struct pmu *only, definition_list *found);

/* unknown.c: each sets a usage error with the nearest name as its hint, and returns false. */
bool unknown_event(struct resolver *resolver, const char *name, bool may_be_pmu);
/* For an event or a PMU that cannot be looked up because sysfs is hidden. */
bool unknown_in_hidden_sysfs(struct resolver *resolver);
bool unknown_term(struct resolver *resolver, const struct pmu *pmu, const char *name, bool may_be_event);

/* group.c */
bool group_find_topdown_role(struct machine *machine, struct event *event, struct error *err);
/* Makes a group of the events from `first` on, of which there is one at least. True if a member had to leave it. */
bool group_form(struct event_list *list, size_t first, const struct modifiers *modifiers);
