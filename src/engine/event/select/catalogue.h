/* catalogue.h: the metrics and metric groups known on this machine. Names match in any letter case. */
#pragma once

#include "engine/event/parse.h"
#include "engine/metric/definition.h"

/* Where a metric is defined, in the order of searching. Each layer is loaded when it is first searched. */
enum metric_layer {
	LAYER_USER,
	LAYER_BUILT_IN,
	LAYER_VENDOR,
	LAYER_COMMON,   /* perf 7.3's default metrics: ours, then any others of the tables' folder `common` */
	LAYER_FALLBACK, /* built in, and used only if the vendor has none */
	N_LAYERS
};

struct catalogue_entry {
	struct metric_definition definition;
	enum metric_layer layer;
	const struct pmu *core; /* the one core PMU that it is for, or NULL */
};

typedef VEC(const struct catalogue_entry *) catalogue_entries;

/* It lives in the machine's pool, and so do the vectors that it appends to. */
struct catalogue *catalogue_new(struct event_context *context, const metric_definitions *own);

/* Appends the layer's metrics that have this name or are in a group of this name. */
bool catalogue_match(struct catalogue *catalogue, enum metric_layer layer, const char *name, catalogue_entries *found,
		     struct error *err);
/* The layer's metric of this name for `core`, or else for any core PMU. *found is NULL if there is none. */
bool catalogue_find(struct catalogue *catalogue, enum metric_layer layer, const char *name, const struct pmu *core,
		    const struct catalogue_entry **found, struct error *err);
/* Appends every metric that no earlier layer hides. */
bool catalogue_all(struct catalogue *catalogue, catalogue_entries *all, struct error *err);

/* Whether a list of groups with ';' between them, which may be NULL, has this one. */
bool metric_groups_have(const char *groups, const char *name);

struct listed_group {
	const char *name;
	catalogue_entries metrics;
};

/* Each vector is sorted by name. A metric of a hybrid machine is there once for each core PMU that has it. */
struct catalogue_listing {
	struct catalogue *catalogue;
	catalogue_entries metrics;
	VEC(struct listed_group) groups;
};

bool catalogue_list(struct event_context *context, const metric_definitions *own, struct catalogue_listing *listing,
		    struct error *err);

/* Tells which listed metrics this machine cannot count. Start one with its first four fields. */
struct metric_checker {
	struct event_context *context;
	struct catalogue *catalogue;
	/* For an event whose name is known: whether the kernel lacks it all the same. */
	bool (*kernel_lacks)(void *data, const char *event);
	void *data;
	struct metric_scope *scope;
};

/* Why the metric can have no value here, in the machine's pool; or NULL. Permissions are not considered. */
const char *metric_obstacle(struct metric_checker *checker, const struct catalogue_entry *entry);
