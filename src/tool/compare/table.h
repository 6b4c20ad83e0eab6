/* table.h: a comparison as a table: one row for each quantity and command. Pure. */
#pragma once

#include "tool/compare/compare.h"
#include "tool/compare/statistics.h"

enum table_format { TABLE_TEXT, TABLE_MARKDOWN, TABLE_JSON };

void compare_put_table(const struct comparison *comparison, enum table_format format, struct buffer *out);

/* The change from the baseline to another command. False if either has fewer than two samples. */
bool quantity_change(const struct quantity *quantity, size_t command, struct change *change);
