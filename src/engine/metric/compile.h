/* compile.h: from a metric's definition to its formula on one machine. Constants are folded. A branch
 * that they rule out is dropped, so its events are not counted and its names need not exist. */
#pragma once

#include "base/map.h"
#include "engine/metric/definition.h"
#include "engine/metric/expr.h"
#include "engine/metric/metric.h"

/* For all that is compiled in one scope. All of a server's vendor metrics have about 11,000. */
enum { METRIC_TERM_LIMIT = 500000 };

struct metric_scope;

/* What the names in an expression mean. `user` is the metric whose expression asks. False sets *err. */
struct metric_scope_ops {
	/* Sets *found to NULL if the name is to be taken for an event's. */
	bool (*find_metric)(struct metric_scope *scope, const struct metric_definition *user, const char *name,
			    const struct metric_definition **found, struct error *err);
	/* Sets *value to NaN if the machine does not tell. */
	bool (*literal)(struct metric_scope *scope, const struct metric_definition *user, enum literal literal,
			double *value, struct error *err);
	bool (*has_event)(struct metric_scope *scope, const struct metric_definition *user, const char *name);
	/* The mean that the tables give for an event with the modifier R, or 0. */
	double (*retire_latency)(struct metric_scope *scope, const struct metric_definition *user, const char *name);
	bool (*cpuid_is)(struct metric_scope *scope, const struct metric_definition *user, const char *pattern);
};

/* The head of a caller's own struct. Start one as `{ ops, pool, { .pool = pool } }`. */
struct metric_scope {
	const struct metric_scope_ops *ops;
	struct pool *pool;
	struct map parsed; /* from a text's address to its index in `exprs`, so that each is parsed once */
	VEC(const struct expr *) exprs;
	size_t n_terms;
};

struct compiled_metric {
	struct metric metric;   /* its inputs are in the order of the expression, each once whatever its letter case */
	size_t n_value_inputs;  /* the inputs after these serve only the threshold */
	const char *unknown;    /* a literal or a retirement latency that the value names and cannot have; or NULL */
	bool uses_mean_latency; /* the value takes a retirement latency from the tables */
	const char *threshold_fault; /* why the definition's threshold was left out; or NULL */
};

/* The result is in the scope's pool. NULL sets *err, which names the file, the metric and the column. */
struct compiled_metric *metric_compile(struct metric_scope *scope, const struct metric_definition *definition,
				       struct error *err);
/* An event's count times `scale`, shown as a whole number. */
struct metric *metric_of_one_event(struct pool *pool, const char *name, const char *event, double scale);
void metric_drop_threshold(struct compiled_metric *compiled);
/* Swaps one of the value's inputs with the first. */
void metric_swap_first_input(struct compiled_metric *compiled, size_t input);

/* The same for every spelling of one event: letter case matters only in its modifiers. */
char *metric_event_key(struct pool *pool, const char *name);
