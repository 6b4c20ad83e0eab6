/* finding.h: a shrunk breach of a law: what tells it from others, and its fixture. */
#pragma once

#include "lab/fuzz/laws.h"
#include "lab/fuzz/traits.h"

struct signature {
	struct failure failure;
	trait_set traits;
};

/* Whether a known fault may be all that is wrong with `seen`, which has all that the fault needs. */
bool signature_explains(struct signature known, struct signature seen);
/* Such as "perf-count-uncore-boxes-repeat". */
const char *signature_name(struct pool *pool, struct signature signature);
bool signature_parse(struct pool *pool, const char *name, struct signature *signature);
/* Takes it from the text of a fixture that breach_put_fixture() made. False for any other text. */
bool signature_read(struct pool *pool, const char *fixture_text, struct signature *signature);

/* One line that says what is wrong. */
const char *breach_describe(struct pool *pool, const struct breach *breach);
/* Appends a fixture whose one case holds the right rows. `origin` says where it came from: "seed 1, run 17". */
void breach_put_fixture(struct buffer *out, const struct breach *breach, struct signature signature,
			const char *origin);
