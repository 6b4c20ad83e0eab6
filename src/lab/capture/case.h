/* case.h: the ready case of a capture. */
#pragma once

#include "engine/count/report.h"
#include "lab/capture/anonymizer.h"

/* The most rows that it expects. */
enum { CAPTURE_CASE_ROWS = 1000 };

/* Appends entries of `expect` for a report's rows, as lines to stand in the case. */
void capture_case_put_rows(struct buffer *out, const struct report *report, bool metric_only,
			   struct disguise *disguise);
/* Appends the key `cases`. It expects `rows` if there are any, else `message` if that is not NULL, else no rows.
 * Returns where in *out the exit status stands, with room for three digits. */
size_t capture_case_put(struct buffer *out, const string_vec *args, const struct buffer *rows, const char *message,
			int status);
