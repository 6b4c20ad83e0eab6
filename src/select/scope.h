/* scope.h: what the names in a catalogue's expressions mean on this machine. */
#pragma once

#include "metric/compile.h"
#include "select/catalogue.h"
#include "select/metrics.h"

/* Compiles into `pool`, and only definitions that are part of the catalogue's entries. */
struct metric_scope *scope_new(struct pool *pool, struct event_context *context, struct catalogue *catalogue,
			       const struct metric_request *request);
