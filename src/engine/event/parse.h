/* parse.h: perf's event syntax, resolved against a machine. */
#pragma once

#include "engine/event/event.h"
#include "engine/event/tables/tables.h"

/* What names are resolved against. */
struct event_context {
	struct machine *machine;
	const char *cputype;    /* --cputype: of the core PMUs use only this one. Or NULL */
	const char *pmu_filter; /* see events_filter_pmus(). Or NULL */
	/* Where the vendor tables may be, best first. They are opened only for a name that is not otherwise known. */
	const char *const *table_folders;
	size_t n_table_folders;
	struct tables *tables; /* NULL until then */
	bool tables_missed;    /* a name was not found, and this CPU's tables are not installed */
	bool quiet;            /* the error will not be shown, so add no notes and suggest no names */
};

/* --pmu-filter: where a name stands for several PMUs and this pattern matches some, only those are used. */
bool events_filter_pmus(struct event_context *context, const char *pattern, struct error *err);

/* Appends the events of one -e argument. A bad one is a usage error that suggests the nearest name. */
bool events_parse(struct event_context *context, const char *text, struct event_list *list, struct error *err);

/* How a metric wants one of its events. */
struct event_choice {
	const struct pmu *core;   /* of the core PMUs use only this one; NULL for all, or for --cputype's */
	const char *display_name; /* shown in place of the text; NULL to echo the text */
};

/* As events_parse(), for a metric's input: it makes no note, and leaves top-down events to the two calls below.
 * An unknown name is a usage error. After any failure the list is as it was. */
bool events_parse_as(struct event_context *context, const char *text, struct event_choice choice,
		     struct event_list *list, struct error *err);
/* Makes one group of the events from `first` on, as {...} or {...}:W would. They may be reordered, and `slots` may
 * join them with an origin of its own. */
void events_group(struct event_list *list, size_t first, bool weak);
/* Groups the ungrouped top-down events from `first` on behind `slots`. The kernel counts them in no other way. */
void events_lead_topdown(struct event_list *list, size_t first);
/* Whether `text` names something that this machine has. It adds nothing, except a note if sysfs could
 * not be read. `core` is as in struct event_choice. */
bool events_resolve(struct event_context *context, const char *text, const struct pmu *core);
/* The mean retire latency that the tables give for the one event that `text` names, in cycles; or 0. */
double events_retire_latency(struct event_context *context, const char *text, const struct pmu *core);
/* This CPU's vendor tables, which may be empty. The first call opens them. */
bool events_tables(struct event_context *context, struct tables **tables, struct error *err);
/* Appends the PMUs of this machine that count a vendor's event, to a list in `pool`. */
bool vendor_event_pmus(struct machine *machine, const struct vendor_event *event, struct pool *pool, pmu_list *pmus,
		       struct error *err);

/* Appends the events of one --pfm-events argument. */
bool events_parse_pfm(struct event_context *context, const char *text, struct event_list *list, struct error *err);

/* Appends the default set, without its metrics. Its clock is cpu-clock for CPUs and task-clock for tasks. */
bool events_add_default(struct event_context *context, bool for_cpus, struct event_list *list, struct error *err);
/* Appends what -d adds when given `level` times. */
bool events_add_detailed(struct event_context *context, int level, struct event_list *list, struct error *err);

/* --filter: applies to the tracepoints of the latest -e argument, which must end with one. */
bool events_set_filter(struct event_list *list, const char *filter, struct error *err);

enum privilege_level { USER_MODE, KERNEL_MODE };
/* --all-user and --all-kernel. Names stay as they are. */
void events_keep_to_mode(struct event_list *list, enum privilege_level mode);
/* For the unprivileged fallback: the event counts user mode alone, and its names say so. */
void event_fall_back_to_user(struct pool *pool, struct event *event);
/* Tries to open the event, since only the kernel knows which generic events a PMU has. False if it is refused for
 * another reason. */
bool event_is_unknown_to_kernel(struct backend *backend, const struct event *event);
