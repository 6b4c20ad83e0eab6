/* fuzz.h: tries the laws on made-up machines, and keeps what breaks them as fixtures. */
#pragma once

#include "lab/fuzz/laws.h"

struct fuzz_finding {
	const char *path;
	const char *description;      /* NULL for one that the folder held already */
	uint64_t run;                 /* counted from 1 */
	const char *kind;             /* what is wrong and what it needs, in words */
	const char *known_difference; /* the row of differences.md that lists it, or NULL */
};

struct fuzz_listener {
	/* Before each run, and again before its breach is shrunk. */
	void (*progress)(struct fuzz_listener *listener, uint64_t run, bool shrinking);
	/* Once for each finding, when it is first met. Returning false, with *err set, ends the search. */
	bool (*found)(struct fuzz_listener *listener, const struct fuzz_finding *finding, struct error *err);
};

struct fuzz_request {
	uint64_t seed, runs;
	const char *folder; /* is made if need be. No file in it is changed */
	struct bench bench; /* fuzz() sets its `peer_file` */
	struct fuzz_listener *listener;
};

bool fuzz(struct pool *pool, const struct fuzz_request *request, struct error *err);
