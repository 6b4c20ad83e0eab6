/* yaml.h: writes YAML that a person can read and edit. Start as `{ .out = &buffer }`, inside the top mapping.
 *
 * Every value comes with its `key`, which is NULL for an item of a list. A line ends as soon as it is complete, so
 * outside a flow collection the buffer may be written out and cleared, or added to, between any two calls. */
#pragma once

#include "base/cpuset.h"

enum yaml_style {
	YAML_BLOCK, /* an entry to a line; inside a flow collection it is taken as YAML_FLOW */
	YAML_FLOW,  /* {key: value} or [a, b] */
};

enum { YAML_DEPTH_LIMIT = 16 };

struct yaml_writer {
	struct buffer *out;
	size_t depth;
	struct yaml_level {
		bool is_list, is_flow, has_entries;
	} levels[YAML_DEPTH_LIMIT];
	enum { YAML_AT_LINE_START, YAML_AFTER_KEY, YAML_AFTER_DASH } cursor;
};

void yaml_open_map(struct yaml_writer *yaml, const char *key, enum yaml_style style);
void yaml_open_list(struct yaml_writer *yaml, const char *key, enum yaml_style style);
/* Ends the innermost collection. One with no entries becomes {} or []. */
void yaml_close(struct yaml_writer *yaml);

/* A scalar, quoted only if YAML would otherwise read something else. It loads as the same bytes, except that YAML has
 * no way to hold invalid UTF-8: such a byte loads as the four characters \xNN, which is how a report shows it.
 * A NULL text writes nothing, not even the key. */
void yaml_text(struct yaml_writer *yaml, const char *key, const char *text);
/* The same, formatted: for numbers too. */
PRINTF_LIKE(3) void yaml_printf(struct yaml_writer *yaml, const char *key, const char *format, ...);
void yaml_u64(struct yaml_writer *yaml, const char *key, uint64_t number);
void yaml_bool(struct yaml_writer *yaml, const char *key, bool truth);
void yaml_null(struct yaml_writer *yaml, const char *key);
/* Exact, with no needless zeros: 2, 1.00108084. */
void yaml_seconds(struct yaml_writer *yaml, const char *key, uint64_t ns);
/* As the kernel writes it: 0-17,36-53. */
void yaml_cpus(struct yaml_writer *yaml, const char *key, const cpuset *cpus);
/* Text of several lines, such as a report: a literal block where that keeps every byte, else as yaml_text(). */
void yaml_lines(struct yaml_writer *yaml, const char *key, const char *text);
/* A line of its own, with whatever is not printable spelled out. Not inside a flow collection. */
void yaml_comment(struct yaml_writer *yaml, const char *text);
