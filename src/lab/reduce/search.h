/* search.h: tries one cut after another, and keeps each that leaves the failure as it is. */
#pragma once

#include "lab/reduce/reduce.h"
#include "lab/reduce/trial.h"

struct search {
	struct pool *pool;
	const struct reduce_request *request;
	struct trial_setup setup;
	struct specimen best;
	struct trial *trial; /* of `best` */
	size_t n_trials, n_kept;
};

/* Goes on until no cut is kept. */
void search_run(struct search *search);
struct reduce_size search_size(const struct search *search);
