/* narrow.h: from a case that fails in many rows to one expectation that it implies, and how a result fails that. */
#pragma once

#include "lab/reduce/specimen.h"
#include "lab/replay/result.h"

/* Leaves the specimen as it is if the fault is in no one row, as with a message or the layout. */
void narrow(struct pool *pool, struct specimen *specimen, const struct result *got);

enum {
	FAULT_NO_ROW = 1 << 0,
	FAULT_NO_NUMBER = 1 << 1, /* comes with another */
	FAULT_VALUE = 1 << 2,     /* the bits above it are those of `cpus`, `running`, `spread` and `state` */
};

struct shortfall {
	unsigned faults;              /* 0 if the expectation holds */
	const struct result_row *row; /* the first that is at fault, or else the first that is picked, or NULL */
};

/* A row that was read from a report is held only to what the report shows. */
struct shortfall shortfall_of(struct pool *pool, const struct expected_row *wanted, const struct result *got);
