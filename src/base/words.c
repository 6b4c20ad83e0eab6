#include "base/words.h"

#define BLANKS " \t\r\n"
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,./:@%"

/* Moves one word from *cursor into `word`. Returns the quote that was left open, or 0. */
static char scan_word(const char **cursor, struct buffer *word)
{
	const char *at = *cursor;
	char quote = '\0';
	for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
		bool escapes = *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`\n", at[1])));
		if (escapes) {
			if (*++at != '\n')
				buffer_put_char(word, *at);
		} else if (*at == quote) {
			quote = '\0';
		} else if (!quote && (*at == '\'' || *at == '"')) {
			quote = *at;
		} else {
			buffer_put_char(word, *at);
		}
	}
	*cursor = at;
	return quote;
}

static const char *skip_blanks(const char *text)
{
	while (true) {
		text += strspn(text, BLANKS);
		if (!text_after(text, "\\\n"))
			return text;
		text += 2;
	}
}

bool words_split(struct pool *pool, const char *line, string_vec *words, struct error *err)
{
	for (const char *cursor = skip_blanks(line); *cursor; cursor = skip_blanks(cursor)) {
		struct buffer word = { .pool = pool };
		char open_quote = scan_word(&cursor, &word);
		if (open_quote)
			return error_set(err, 0, "the quote %c is never closed", open_quote);
		vec_add(pool, words, buffer_text(&word));
	}
	return true;
}

char *words_quote(struct pool *pool, const char *const *words, size_t n_words)
{
	struct buffer line = { .pool = pool };
	for (size_t i = 0; i < n_words; i++) {
		const char *quote = words[i][0] && !words[i][strspn(words[i], PLAIN)] ? "" : "'";
		buffer_printf(&line, "%s%s", i ? " " : "", quote);
		for (const char *c = words[i]; *c; c++)
			if (*c == '\'')
				buffer_put(&line, "'\\''");
			else
				buffer_put_char(&line, *c);
		buffer_put(&line, quote);
	}
	return buffer_text(&line);
}
