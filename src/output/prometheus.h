/* prometheus.h: turns reports into a file for node_exporter's textfile collector. Pure: the caller does the writing. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

struct prometheus;

struct prometheus *prometheus_new(struct pool *pool);
/* Adds the report's counts to those before it, and appends the whole file. Allocates only for a new layout, or while
 * `out` is still growing. A summary holds nothing new: for it, nothing is appended and the result is false. */
bool prometheus_put_report(struct prometheus *prometheus, const struct report *report, struct buffer *out);
