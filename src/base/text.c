#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>

bool text_same(const char *a, const char *b)
{
	return a == b || (a && b && text_equal(a, b));
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);
	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);
	return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

char *text_trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	size_t length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

string_vec text_split(struct pool *pool, const char *text, char separator)
{
	string_vec fields = { 0 };
	const char separators[] = { separator, '\0' };
	for (char *rest = pool_strdup(pool, text); rest;)
		vec_add(pool, &fields, strsep(&rest, separators));
	return fields;
}

string_vec text_items(struct pool *pool, const char *text, char separator)
{
	string_vec items = { 0 };
	const char separators[] = { separator, '\0' };
	for (char *rest = pool_strdup(pool, text); rest;) {
		const char *item = text_trim(strsep(&rest, separators));
		if (*item)
			vec_add(pool, &items, item);
	}
	return items;
}

char *text_lower(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return text;
}

char *text_join(struct pool *pool, const char *const *words, size_t n_words, const char *separator)
{
	struct buffer joined = { .pool = pool };
	for (size_t i = 0; i < n_words; i++) {
		buffer_put(&joined, i ? separator : "");
		buffer_put(&joined, words[i]);
	}
	return buffer_text(&joined);
}

int text_compare(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool text_to_u64(const char *text, int base, uint64_t *number)
{
	char *end;
	errno = 0;
	*number = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

bool text_to_int(const char *text, int *number)
{
	bool negative = *text == '-';
	uint64_t size;
	if (!text_to_u64(text + negative, 10, &size) || size > INT_MAX)
		return false;
	*number = negative ? -(int)size : (int)size;
	return true;
}

size_t text_utf8_length(const char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	uint32_t code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

/* The code of the C0 or C1 control character at `text`, which is valid UTF-8, or -1. */
static int control_code(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;
	if (bytes[0] < 0x20 || bytes[0] == 0x7f)
		return bytes[0];
	return bytes[0] == 0xc2 && bytes[1] < 0xa0 ? bytes[1] : -1;
}

void text_put_printable(struct buffer *out, const char *text)
{
	while (*text) {
		size_t length = text_utf8_length(text);
		if (length && control_code(text) < 0) {
			buffer_add(out, text, length);
			text += length;
		} else {
			buffer_printf(out, "\\x%02x", (unsigned char)*text++);
		}
	}
}

void text_put_line(struct buffer *out, const char *text)
{
	text_put_printable(out, text);
	buffer_put_char(out, '\n');
}

void text_put_json(struct buffer *out, const char *text)
{
	buffer_put_char(out, '"');
	while (*text) {
		size_t length = text_utf8_length(text);
		if (!length)
			buffer_put(out, "\\ufffd");
		else if (*text == '"' || *text == '\\')
			buffer_printf(out, "\\%c", *text);
		else if (control_code(text) >= 0)
			buffer_printf(out, "\\u%04x", control_code(text));
		else
			buffer_add(out, text, length);
		text += length ? length : 1;
	}
	buffer_put_char(out, '"');
}
