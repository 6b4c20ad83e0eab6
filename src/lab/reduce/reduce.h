/* reduce.h: shrinks a fixture with a failing case to the least that still fails in the same way. */
#pragma once

#include "lab/peer/peer.h"

struct reduce_size {
	size_t cpus, events, intervals;
};

struct reduce_request {
	const char *path;
	string_vec table_folders;
	const struct peer *peer; /* the one that fails; NULL for pmulab */
	/* Before each trial, with the size so far. */
	void (*progress)(size_t n_trials, struct reduce_size size);
};

struct reduction {
	struct buffer text;    /* the small fixture */
	const char *case_name; /* the first that fails */
	struct reduce_size size;
};

bool reduce(struct pool *pool, const struct reduce_request *request, struct reduction *reduction, struct error *err);
