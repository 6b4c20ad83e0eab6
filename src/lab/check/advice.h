/* advice.h: what a case's author may have overlooked. Neither changes a verdict. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "lab/replay/result.h"

/* A line for each `absent` that names something which the run never asked for, and so could not fail. May be "". */
const char *advice_on_pass(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
			   const struct result *got);
/* Appends a line if the case seems to expect its command to be run. */
void advice_on_failure(const struct fixture *fixture, const struct fixture_case *wanted, struct buffer *out);
