/* literals.h: the values of #num_cores and its like, for one machine and one target. */
#pragma once

#include "engine/event/select/metrics.h"
#include "engine/metric/expr.h"

/* *value is NaN if the machine does not tell. */
bool literal_read(struct machine *machine, const struct metric_request *request, enum literal literal, double *value,
		  struct error *err);
