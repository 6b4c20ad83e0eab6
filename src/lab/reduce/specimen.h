/* specimen.h: a fixture with one failing case, on its way to being small. A copy can be changed freely. */
#pragma once

#include "lab/reduce/edit.h"
#include "tool/options/options.h"

struct specimen {
	node_ref root;      /* the fixture without its cases */
	node_ref case_node; /* as it was written */
	struct fixture_case wanted;
	bool narrowed; /* `wanted` has one expectation, and no `only` or `output`; else it is as it was written */
};

/* Or NULL if it is not narrowed. */
static inline const struct expected_row *specimen_expectation(const struct specimen *specimen)
{
	return specimen->narrowed ? specimen->wanted.expect.at : NULL;
}

/* Its options; none if they do not parse. */
struct arguments specimen_arguments(struct pool *pool, const struct specimen *specimen);
/* Passes over the uses that have no `spec`. Does nothing if its own options do not parse. */
void specimen_set_arguments(struct pool *pool, struct specimen *specimen, const struct arguments *arguments);
/* The value of the option with this long name, or NULL. */
const char *specimen_option(struct pool *pool, const struct specimen *specimen, const char *name);
/* The same for one in milliseconds. 0 without it, and for -D -1. */
uint64_t specimen_option_ns(struct pool *pool, const struct specimen *specimen, const char *name);
/* A NULL value takes the option out. */
void specimen_set_option(struct pool *pool, struct specimen *specimen, const char *name, const char *value);

/* Appends the whole fixture. */
void specimen_put(struct buffer *out, const struct specimen *specimen);
