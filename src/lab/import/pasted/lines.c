/* Undoes what mail, browsers and terminals do to a text: markup, colours, odd spaces, line ends. */
#include "lab/import/pasted/reader.h"

static const struct replacement {
	const char *from, *to;
} replacements[] = {
	/* clang-format off */
	/* A byte-order mark and a zero-width space. */
	{ "\xef\xbb\xbf", "" }, { "\u200b", "" },
	/* No-break (in UTF-8 and Latin-1), figure, thin and narrow spaces. */
	{ "\xc2\xa0", " " }, { "\xa0", " " }, { "\u2007", " " }, { "\u2009", " " }, { "\u202f", " " },
	/* A word processor's quotes, Swiss and Arabic separators, and HTML. */
	{ "\u2019", "'" }, { "\u2018", "'" }, { "\u201c", "\"" }, { "\u201d", "\"" }, { "\u066c", "'" }, { "\u066b", "." },
	{ "\u00b1", "+-" }, { "&nbsp;", " " }, { "&quot;", "\"" }, { "&#39;", "'" }, { "&lt;", "<" }, { "&gt;", ">" },
	/* clang-format on */
};

/* The length of the terminal's escape sequence at `text`, or 0. The forms are those of ECMA-48. */
static size_t escape_length(const char *text)
{
	if (*text != '\033')
		return 0;
	if (text[1] == ']') {
		size_t length = 2 + strcspn(text + 2, "\a\033");
		return length + (text[length] == '\a');
	}
	size_t length = text[1] == '[' ? 2 : 1;
	while (text[length] >= ' ' && text[length] <= (text[1] == '[' ? '?' : '/'))
		length++;
	return length + (text[length] > '/' && text[length] <= '~');
}

/* Appends one character or its replacement, and returns how many bytes that took. */
static size_t put_piece(struct buffer *out, const char *text)
{
	if (*text == '&' || (unsigned char)*text >= 0x80) {
		array_each (replacement, replacements) {
			if (text_after(text, replacement->from)) {
				buffer_put(out, replacement->to);
				return strlen(replacement->from);
			}
		}
	}
	size_t length = escape_length(text);
	if (length)
		return length;
	length = text_utf8_length(text);
	buffer_add(out, text, length ? length : 1);
	return length ? length : 1;
}

static size_t line_end_length(const char *text)
{
	size_t returns = text_after(text, "\r\r\n") ? 2 : *text == '\r';
	return text[returns] == '\n' ? returns + 1 : returns > 0;
}

/* Quoted-printable mail breaks a line with "=" so that it has at most 76 characters. */
static bool is_soft_break(const char *line, size_t length)
{
	return length >= 73 && length <= 76 && line[length - 1] == '=' && line[length - 2] != '=';
}

static void decode_quoted_printable(char *line)
{
	char *out = line;
	for (; *line; line++) {
		uint64_t byte;
		if (*line == '=' && line[1] && line[2] && text_to_u64((char[]){ line[1], line[2], 0 }, 16, &byte) &&
		    byte) {
			*out++ = (char)byte;
			line += 2;
		} else {
			*out++ = *line;
		}
	}
	*out = '\0';
}

static bool split_lines(struct pool *pool, const char *text, pasted_lines *lines, bool *quoted_printable)
{
	size_t n_filled = 0;
	struct buffer line = { .pool = pool };
	for (uint32_t number = 1, first = 1; *text; number++) {
		size_t length = strcspn(text, "\r\n");
		bool goes_on =
			is_soft_break(text, length) && text[length] && text[length + line_end_length(text + length)];
		buffer_add(&line, text, length - goes_on);
		text += length + line_end_length(text + length);
		*quoted_printable |= goes_on;
		if (goes_on)
			continue;
		if (line.length && ++n_filled > PASTED_ROW_LIMIT)
			return false;
		/* Of several empty lines, one is kept. */
		if (line.length || (lines->n && *vec_last(lines)->text))
			vec_add(pool, lines, (struct pasted_line){ first, 0, pool_strdup(pool, buffer_text(&line)) });
		buffer_clear(&line);
		first = number + 1;
	}
	return true;
}

char *skip_opening_marks(char *text)
{
	for (;;) {
		char *mark = text + strspn(text, " \t");
		char *rest = (char *)(text_after(mark, ">") ?: text_after(mark, "`") ?: text_after(mark, "^C") ?: text_after(mark, "<pre>"));
		if (!rest)
			return text;
		text = rest;
	}
}

/* Turns the cells of a Markdown table into columns. */
static void erase_table_rules(char *text)
{
	const char *first = text + strspn(text, " \t>"), *last = strrchr(text, '|');
	if (*first != '|' || first[1] == '|' || last == first || last[1 + strspn(last + 1, " \t")])
		return;
	for (char *rule = text; (rule = strchr(rule, '|'));)
		*rule = '\t';
}

static void join_state_words(char *text)
{
	for (char *state = text; (state = strstr(state, "<not ")); state++)
		if (text_after(state + 5, "counted>") || text_after(state + 5, "supported>"))
			state[4] = '_';
}

static void cut_closing_marks(char *text)
{
	size_t length = strlen(text);
	if (text_ends_with(text, "</pre>"))
		length -= strlen("</pre>");
	while (length && text[length - 1] == '`')
		length--;
	text[length] = '\0';
}

/* The next brace that opens an object and is not in a string, or NULL. */
static char *next_object(char *text)
{
	bool quoted = false;
	for (; *text; text++) {
		if (*text == '{' && !quoted)
			return text;
		quoted ^= *text == '"';
		text += quoted && *text == '\\' && text[1];
	}
	return NULL;
}

/* Gives each object of a JSON array a line of its own. */
static bool split_json_objects(struct pool *pool, pasted_lines *lines)
{
	pasted_lines split = { 0 };
	size_t n_added = 0;
	vec_each (line, lines) {
		const char *first = strstr(line->text, "\"counter-value\"");
		bool has_several = strstr(line->text, "[{\"") || (first && strstr(first + 1, "\"counter-value\""));
		struct pasted_line piece = *line;
		char *start = line->text;
		for (char *next = start; has_several && (next = next_object(next)); start = next++, piece.piece++) {
			if (++n_added > PASTED_ROW_LIMIT)
				return false;
			piece.width = 0;
			/* What comes before the first object is a bracket or a prefix. */
			piece.text = pool_strndup(pool, start, piece.piece ? (size_t)(next - start) : 0);
			vec_add(pool, &split, piece);
		}
		piece.text = start;
		vec_add(pool, &split, piece);
	}
	*lines = split;
	return true;
}

bool lines_clean(struct pool *pool, const char *text, pasted_lines *lines)
{
	bool quoted_printable = false;
	*lines = (pasted_lines){ 0 };
	if (!split_lines(pool, text, lines, &quoted_printable))
		return false;
	struct buffer clean = { .pool = pool };
	vec_each (line, lines) {
		if (quoted_printable)
			decode_quoted_printable(line->text);
		buffer_clear(&clean);
		for (const char *c = line->text; *c;)
			c += put_piece(&clean, c);
		/* No replacement is longer than what it replaces. */
		memcpy(line->text, buffer_text(&clean), clean.length + 1);
		line->width = clean.length;
		erase_table_rules(line->text);
		line->text = skip_opening_marks(line->text);
		join_state_words(line->text);
		cut_closing_marks(line->text);
	}
	return split_json_objects(pool, lines);
}
