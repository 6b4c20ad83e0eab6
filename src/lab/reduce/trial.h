/* trial.h: runs a specimen, and tells whether it fails as another did. */
#pragma once

#include "lab/peer/peer.h"
#include "lab/reduce/cuts.h"
#include "lab/reduce/narrow.h"

struct trial_setup {
	const char *path; /* for messages */
	string_vec table_folders;
	const struct peer *peer; /* NULL if it is pmulab that fails */
	const char *peer_file;   /* may be overwritten */
};

struct trial {
	struct pool *pool; /* holds all of it */
	struct stake stake;
	stamp_list stamps; /* of pmulab's intervals; without any, of its one report */
	bool has_intervals;
	bool pmulab_passes;
	struct result own; /* pmulab's */
	bool has_count;    /* it has the expected row, with a number that is not 0 */
	struct result got; /* from the one that is on trial */
	struct shortfall shortfall;
};

/* `fixture` is the specimen's, or NULL to have it loaded. The peer is run only if the trial may yet turn out like
 * `earlier`, which may be NULL. NULL sets *err. */
struct trial *trial_of(struct pool *parent, const struct trial_setup *setup, const struct specimen *specimen,
		       const struct fixture *fixture, const struct trial *earlier, struct error *err);
bool trial_fails_alike(const struct trial_setup *setup, const struct trial *earlier, const struct trial *later);
