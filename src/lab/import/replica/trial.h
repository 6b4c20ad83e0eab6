/* trial.h: a replay of the fixture that is being written, with its rows ready to be looked up. */
#pragma once

#include "base/map.h"
#include "lab/replay/replay.h"

struct trial {
	struct result result;
	struct map index;
	bool *disputed; /* for each row: another with its key differs, so no expectation can hold for both */
	struct buffer key;
};

/* What picks a row or a figure. `stamp_ns` is 0 outside an interval. */
struct trial_key {
	uint64_t stamp_ns;
	const char *aggr, *cgroup, *name;
	bool is_figure;
};

/* A run that does not exit with 0 is an error. */
bool trial_run(struct pool *pool, const struct fixture *fixture, const string_vec *args, struct trial *trial,
	       struct error *err);
/* NULL if there is none, or it is disputed. */
const struct result_row *trial_find(struct trial *trial, struct trial_key key);
