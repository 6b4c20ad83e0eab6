/* scope.h: what the names in a catalogue's expressions mean on this machine. */
#pragma once

#include "engine/event/select/catalogue.h"
#include "engine/event/select/metrics.h"
#include "engine/metric/compile.h"

/* Compiles into `pool`, and only definitions that are part of the catalogue's entries. */
struct metric_scope *scope_new(struct pool *pool, struct event_context *context, struct catalogue *catalogue,
			       const struct metric_request *request);
