/* The words of a log's lines. */
#include "backend/capture/log.h"

#include <ctype.h>

enum { HIGHEST_ERRNO = 4095 };

static bool is_plain(unsigned char c)
{
	return c > ' ' && c < 0x7f && c != '"' && c != '\\';
}

void log_put_word(struct buffer *out, const char *word)
{
	bool plain = *word && *word != '#';
	for (const char *c = word; *c && plain; c++)
		plain = is_plain((unsigned char)*c);
	buffer_put(out, plain ? " " : " \"");
	for (const char *c = word; *c; c++) {
		if (is_plain((unsigned char)*c) || *c == ' ')
			buffer_put_char(out, *c);
		else if (*c == '\n')
			buffer_put(out, "\\n");
		else
			buffer_printf(out, "\\x%02x", (unsigned char)*c);
	}
	buffer_put(out, plain ? "" : "\"");
}

/* Returns what follows the closing quote, or NULL. */
static char *unquote(char *word)
{
	char *from = word + 1, *to = word;
	while (*from != '"') {
		if (*from && *from != '\\') {
			*to++ = *from++;
		} else if (text_after(from, "\\n")) {
			*to++ = '\n';
			from += 2;
		} else if (text_after(from, "\\x") && isxdigit((unsigned char)from[2]) &&
			   isxdigit((unsigned char)from[3])) {
			*to++ = (char)strtol((char[]){ from[2], from[3], '\0' }, NULL, 16);
			from += 4;
		} else {
			return NULL;
		}
	}
	*to = '\0';
	return from + 1;
}

bool log_take_word(char **rest, char **word)
{
	char *start = *rest + strspn(*rest, " \t\r");
	*word = *start && *start != '#' ? start : NULL;
	if (!*word)
		return true;
	char *end = *start == '"' ? unquote(start) : start + strcspn(start, " \t\r");
	if (!end || !strchr(" \t\r", *end))
		return false;
	*rest = end + (*end != '\0');
	*end = '\0';
	return true;
}

static const char *result_name(int cause)
{
	if (cause > 0)
		return strerrorname_np(cause);
	return cause == LOG_READ_EMPTY ? "empty" : cause == LOG_READ_SHORT ? "short" : "ok";
}

void log_put_result(struct buffer *out, int cause)
{
	if (result_name(cause))
		log_put_word(out, result_name(cause));
	else
		buffer_printf(out, " %d", cause);
}

bool log_parse_result(const char *word, int *cause)
{
	for (*cause = LOG_READ_SHORT; *cause <= HIGHEST_ERRNO; ++*cause)
		if (text_same(word, result_name(*cause)))
			return true;
	return text_to_int(word, cause) && *cause > 0 && *cause <= HIGHEST_ERRNO;
}
