/* own_metrics.h: the metrics that the user brings, in a fixture or in files of their own. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "engine/metric/definition.h"

/* Appends those of the files, then those of the fixture. Either may be NULL. */
bool own_metrics_load(struct pool *pool, const struct fixture *fixture, const string_vec *files,
		      metric_definitions *definitions, struct error *err);
