/* explain.h: --explain. Shows how each number of a report came about. */
#pragma once

#include "output/writer.h"

/* Appends the explanation of the rows whose aggregation unit, event, cgroup or metric contains `filter`; "" keeps all.
 * A filter that is exactly some row's unit or event keeps only those, so that CPU1 does not bring CPU18. Beside CSV
 * each line is a comment; beside JSON each row is one object. Returns the number of rows. */
size_t explain_put_report(const struct report *report, const char *filter, enum output_format format,
			  struct buffer *out);
