/* transcript.h: one report of a capture as an ordinary fixture. A capture's log cannot be cut, and no perf can run on
 * it; `counters` with listed readings can. */
#pragma once

#include "lab/reduce/specimen.h"

/* The report is that of the case's first expectation. Those about other times go, and the rest move with it to the
 * start of the run. `capture` is the specimen's fixture. */
bool transcribe(struct pool *pool, const struct fixture *capture, string_vec table_folders, struct specimen *specimen,
		struct error *err);
