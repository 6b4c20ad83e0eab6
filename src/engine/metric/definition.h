/* definition.h: a metric as its author wrote it, in a vendor's table, a fixture or a metric file. */
#pragma once

#include "base/vec.h"

/* Only `name` and `expression` are needed; the other strings may be NULL. */
struct metric_definition {
	const char *name;
	const char *expression;
	const char *source;    /* the file, or "file:line", for messages */
	const char *groups;    /* with ';' between them */
	const char *unit;      /* "GB/s" */
	double scale;          /* from the expression's value to `unit`; 0 stands for 1 */
	int decimals;          /* 0 stands for perf's choice: one with a unit, two without */
	const char *threshold; /* an expression that is true when the value is bad */
	const char *pmu;       /* the core PMU that it is for, on a hybrid machine */
	const char *compat;    /* for a system PMU, which `pmu` then names: a pattern for its `identifier` file */
	const char *constraint;
	const char *groups_not_grouped; /* asked for through one of these groups, its events form no kernel group */
	const char *default_heading;
	const char *aggregation;
	bool common; /* from the tables' folder `common`, which is for every CPU */
	const char *description, *long_description;
};

typedef VEC(struct metric_definition) metric_definitions;
