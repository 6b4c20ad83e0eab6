/* explain_formats.h: one row's explanation, for people and for programs. */
#pragma once

#include "engine/rows/trail.h"

void explain_row_as_text(const struct trail *trail, const struct row *row, const char *line_start, struct buffer *out);
void explain_row_as_json(const struct trail *trail, const struct row *row, struct buffer *out);
