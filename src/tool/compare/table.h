/* table.h: a comparison as a table: one row for each quantity and command. Pure. */
#pragma once

#include "tool/compare/comparison.h"

enum table_format { TABLE_TEXT, TABLE_MARKDOWN, TABLE_JSON };

const char *compare_verdict_name(enum direction direction);
const char *compare_gate_result_name(enum gate_result result);

void compare_put_table(const struct comparison *comparison, enum table_format format, struct buffer *out);
