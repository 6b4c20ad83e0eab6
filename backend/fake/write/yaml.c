#include "backend/fake/write/yaml.h"

#include "base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum {
	INDENT = 2,
	SIMPLE_KEY_LIMIT = 1000, /* a longer key must be announced with "? " */
};

/* The code of the character at `text` if YAML takes it only as an escape, else -1. `length` is its valid length. */
static int code_to_escape(const char *text, size_t length)
{
	const unsigned char *bytes = (const unsigned char *)text;
	if (length == 1)
		return bytes[0] < 0x20 || bytes[0] == 0x7f ? bytes[0] : -1;
	if (length == 2)
		return bytes[0] == 0xc2 && bytes[1] < 0xa0 ? bytes[1] : -1;
	if (length != 3)
		return -1;
	int code = (bytes[0] & 0x0f) << 12 | (bytes[1] & 0x3f) << 6 | (bytes[2] & 0x3f);
	return code == 0x2028 || code == 0x2029 || code == 0xfeff || code >= 0xfffe ? code : -1;
}

static bool is_printable(const char *text, bool with_newlines)
{
	for (size_t length; *text; text += length) {
		length = text_utf8_length(text);
		if (!length || (code_to_escape(text, length) >= 0 && !(with_newlines && *text == '\n')))
			return false;
	}
	return true;
}

static bool can_be_plain(const char *text, bool in_flow)
{
	if (!*text || strchr(" ?:,[]{}#&*!|>'\"%@`", *text) || strchr(" :", text[strlen(text) - 1]))
		return false;
	if ((*text == '-' && (!text[1] || text[1] == ' ')) || text_after(text, "---") || text_after(text, "..."))
		return false;
	if (text_equal(text, "~") || text_equal(text, "<<") || !strcasecmp(text, "null"))
		return false;
	if (strstr(text, ": ") || strstr(text, " #") || (in_flow && strpbrk(text, ",[]{}:?")))
		return false;
	return is_printable(text, false);
}

static void put_escaped(struct buffer *out, const char *text, bool in_quotes)
{
	while (*text) {
		size_t length = text_utf8_length(text);
		int code = code_to_escape(text, length);
		if (!length)
			buffer_printf(out, "%s\\x%02x", in_quotes ? "\\" : "", (unsigned char)*text);
		else if (code == '\n')
			buffer_put(out, "\\n");
		else if (code >= 0)
			buffer_printf(out, code > 0xff ? "\\u%04x" : "\\x%02x", code);
		else if (in_quotes && (*text == '"' || *text == '\\'))
			buffer_printf(out, "\\%c", *text);
		else
			buffer_add(out, text, length);
		text += length ? length : 1;
	}
}

static void put_scalar(struct buffer *out, const char *text, bool in_flow)
{
	if (can_be_plain(text, in_flow)) {
		buffer_put(out, text);
		return;
	}
	buffer_put_char(out, '"');
	put_escaped(out, text, true);
	buffer_put_char(out, '"');
}

static struct yaml_level *innermost(struct yaml_writer *yaml)
{
	return &yaml->levels[yaml->depth];
}

static void start_line(struct yaml_writer *yaml)
{
	if (yaml->cursor != YAML_AT_LINE_START)
		buffer_put_char(yaml->out, '\n');
	buffer_fill(yaml->out, ' ', yaml->depth * INDENT);
	yaml->cursor = YAML_AT_LINE_START;
}

static void put_key(struct yaml_writer *yaml, const char *key)
{
	bool in_flow = innermost(yaml)->is_flow;
	/* An escape takes up to five bytes for one. */
	bool announced = strlen(key) * 5 > SIMPLE_KEY_LIMIT;
	buffer_put(yaml->out, announced ? "? " : "");
	put_scalar(yaml->out, key, in_flow);
	if (announced && !in_flow) {
		yaml->cursor = YAML_AFTER_KEY;
		start_line(yaml);
	}
	buffer_put_char(yaml->out, ':');
}

/* Writes what goes before a value. With `on_this_line`, that includes the space. */
static void start_entry(struct yaml_writer *yaml, const char *key, bool on_this_line)
{
	struct yaml_level *level = innermost(yaml);
	assert(level->is_list == !key);
	if (level->is_flow)
		buffer_put(yaml->out, level->has_entries ? ", " : "");
	else if (yaml->cursor == YAML_AFTER_DASH)
		buffer_put_char(yaml->out, ' ');
	else
		start_line(yaml);
	level->has_entries = true;

	if (key)
		put_key(yaml, key);
	else if (!level->is_flow)
		buffer_put_char(yaml->out, '-');
	if (on_this_line && (key || !level->is_flow))
		buffer_put_char(yaml->out, ' ');
	yaml->cursor = key ? YAML_AFTER_KEY : YAML_AFTER_DASH;
}

static void end_entry(struct yaml_writer *yaml)
{
	if (!innermost(yaml)->is_flow)
		buffer_put_char(yaml->out, '\n');
	yaml->cursor = YAML_AT_LINE_START;
}

static void open_collection(struct yaml_writer *yaml, const char *key, enum yaml_style style, bool is_list)
{
	bool is_flow = style == YAML_FLOW || innermost(yaml)->is_flow;
	start_entry(yaml, key, is_flow);
	if (is_flow)
		buffer_put_char(yaml->out, is_list ? '[' : '{');
	assert(yaml->depth + 1 < YAML_DEPTH_LIMIT);
	yaml->levels[++yaml->depth] = (struct yaml_level){ .is_list = is_list, .is_flow = is_flow };
}

void yaml_open_map(struct yaml_writer *yaml, const char *key, enum yaml_style style)
{
	open_collection(yaml, key, style, false);
}

void yaml_open_list(struct yaml_writer *yaml, const char *key, enum yaml_style style)
{
	open_collection(yaml, key, style, true);
}

void yaml_close(struct yaml_writer *yaml)
{
	assert(yaml->depth > 0);
	struct yaml_level level = yaml->levels[yaml->depth--];
	if (!level.is_flow && level.has_entries)
		return;
	if (!level.is_flow) {
		bool after_comment = yaml->cursor == YAML_AT_LINE_START;
		buffer_fill(yaml->out, ' ', after_comment ? (yaml->depth + 1) * INDENT : 1);
		buffer_put_char(yaml->out, level.is_list ? '[' : '{');
	}
	buffer_put_char(yaml->out, level.is_list ? ']' : '}');
	end_entry(yaml);
}

void yaml_text(struct yaml_writer *yaml, const char *key, const char *text)
{
	if (!text)
		return;
	start_entry(yaml, key, true);
	put_scalar(yaml->out, text, innermost(yaml)->is_flow);
	end_entry(yaml);
}

void yaml_printf(struct yaml_writer *yaml, const char *key, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);
	char *text = pool_alloc(yaml->out->pool, size, 1);
	va_start(args, format);
	vsnprintf(text, size, format, args);
	va_end(args);
	yaml_text(yaml, key, text);
	pool_release(text);
}

void yaml_u64(struct yaml_writer *yaml, const char *key, uint64_t number)
{
	char digits[24];
	snprintf(digits, sizeof digits, "%" PRIu64, number);
	yaml_text(yaml, key, digits);
}

void yaml_bool(struct yaml_writer *yaml, const char *key, bool truth)
{
	yaml_text(yaml, key, truth ? "true" : "false");
}

void yaml_null(struct yaml_writer *yaml, const char *key)
{
	start_entry(yaml, key, true);
	buffer_put(yaml->out, "null");
	end_entry(yaml);
}

void yaml_seconds(struct yaml_writer *yaml, const char *key, uint64_t ns)
{
	char digits[32];
	int end = snprintf(digits, sizeof digits, "%" PRIu64 ".%09" PRIu64, ns / NS_PER_SECOND, ns % NS_PER_SECOND);
	while (digits[end - 1] == '0')
		end--;
	digits[end - (digits[end - 1] == '.')] = '\0';
	yaml_text(yaml, key, digits);
}

void yaml_cpus(struct yaml_writer *yaml, const char *key, const cpuset *cpus)
{
	char *text = cpuset_text(yaml->out->pool, cpus);
	yaml_text(yaml, key, text);
	pool_release(text);
}

void yaml_lines(struct yaml_writer *yaml, const char *key, const char *text)
{
	if (innermost(yaml)->is_flow || !text_ends_with(text, "\n") || !is_printable(text, true)) {
		yaml_text(yaml, key, text);
		return;
	}
	start_entry(yaml, key, true);
	/* The digit keeps leading spaces, and the plus keeps empty lines at the end. */
	bool ends_empty = text_ends_with(text, "\n\n") || !text[1];
	buffer_printf(yaml->out, "|%s%s\n", strchr(" \n", *text) ? "2" : "", ends_empty ? "+" : "");
	for (size_t length; *text; text += length) {
		length = strcspn(text, "\n") + 1;
		buffer_fill(yaml->out, ' ', length > 1 ? (yaml->depth + 1) * INDENT : 0);
		buffer_add(yaml->out, text, length);
	}
	yaml->cursor = YAML_AT_LINE_START;
}

void yaml_comment(struct yaml_writer *yaml, const char *text)
{
	assert(!innermost(yaml)->is_flow);
	start_line(yaml);
	buffer_put(yaml->out, *text ? "# " : "#");
	put_escaped(yaml->out, text, false);
	buffer_put_char(yaml->out, '\n');
}
