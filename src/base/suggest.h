/* suggest.h: finds the known name nearest to a mistyped one. Start as `{ .typed = word }` and offer each name. */
#pragma once

#include "base/error.h"

struct suggestion {
	const char *typed;
	const char *nearest; /* borrowed; NULL while nothing is near enough to be a help */
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
/* Sets the hint to "did you mean 'PREFIXnearest'?", if there is a nearest. Returns false. */
bool suggestion_hint(const struct suggestion *suggestion, const char *prefix, struct error *err);
