/* shrink.h: makes a scenario that breaks a law as small and as plain as it can be. */
#pragma once

#include "lab/fuzz/laws.h"

/* Changes *scenario only into ones that fail alike. False if one cannot be run. */
bool shrink(struct pool *pool, const struct bench *bench, struct scenario *scenario, struct failure failure,
	    struct error *err);
