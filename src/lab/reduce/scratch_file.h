/* scratch_file.h: a file to hand trial fixtures to a perf in. */
#pragma once

#include "base/pool.h"

/* Makes an empty one in TMPDIR, which goes with the pool. */
bool scratch_file_make(struct pool *pool, const char **path, struct error *err);
