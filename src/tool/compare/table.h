/* table.h: a comparison as a table: one row for each quantity and command. Pure. */
#pragma once

#include "tool/compare/comparison.h"

enum table_format { TABLE_TEXT, TABLE_MARKDOWN, TABLE_JSON };

void compare_put_table(const struct comparison *comparison, enum table_format format, struct buffer *out);
