/* trial.h: a replay of the fixture that is being written, with its rows ready to be looked up. */
#pragma once

#include "backend/fake/fixture/write/draft.h"
#include "lab/check/check.h"

struct trial {
	struct result result;
	struct row_index index; /* a key has more than one row only if they differ */
};

/* The key's time is the time stamp, and 0 outside an interval. */
struct row_key trial_key_of(const struct result_row *row);
/* Opens the map of an expectation that selects the row with this key. */
void trial_open_expectation(struct yaml_writer *yaml, struct row_key key, bool has_intervals, bool has_cgroups);
/* `value` may be NULL. */
void args_add(struct pool *pool, string_vec *args, const char *option, const char *value);
void args_add_if(struct pool *pool, string_vec *args, bool applies, const char *option, const char *value);
/* `cache_level` is 0 for the last. */
void args_add_aggregation(struct pool *pool, string_vec *args, enum aggr_mode mode, int cache_level);

/* A run that does not exit with 0 is an error. */
bool trial_run(struct pool *pool, const struct fixture *fixture, const string_vec *args, struct trial *trial,
	       struct error *err);
/* NULL if there is no such row, or there are several that differ. */
const struct result_row *trial_find(struct trial *trial, struct row_key key);
