/* finding.h: a shrunk breach of a law: what tells it from others, and its fixture. */
#pragma once

#include "lab/fuzz/laws.h"
#include "lab/fuzz/scenario.h"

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

/* wording.c: what a finding is, in words, and whether it is a known difference from perf. */

/* Such as "a wrong count, with an uncore event, several PMUs and -r". */
const char *signature_in_words(struct pool *pool, struct signature signature);
/* The first cell of the row of docs/reference/differences.md that may be all that is wrong, or NULL. */
const char *signature_known_difference(struct pool *pool, struct signature signature);

struct known_difference {
	const char *signature, *row;
};

/* It ends with an empty one. */
extern const struct known_difference known_differences[];
