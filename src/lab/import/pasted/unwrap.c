/* Joins the pieces of lines that a mail program or a narrow terminal has wrapped. */
#include "lab/import/pasted/reader.h"

enum { MOST_PIECES = 24, NARROWEST_TERMINAL = 40 };

static const struct line_context no_context = { 0 };

static char *trimmed(struct pool *pool, const char *text)
{
	return text_trim(pool_strdup(pool, text));
}

/* Whether the line starts something, and so cannot be the rest of the one before. */
static bool stands_alone(struct pool *pool, const char *text)
{
	struct parsed_line line;
	struct pasted_report report = { 0 };
	bool has_options;
	uint64_t stamp_ns;
	return !*text || *text == '{' || line_is_verbose(text) ||
	       field_stamp(pool_strndup(pool, text, strcspn(text, " \t,;")), &stamp_ns) ||
	       (line_parse(pool, text, &no_context, &line) && line.kind == LINE_ROW && !line.weak) ||
	       frame_heading(pool, text, &report) || frame_footer(pool, text, &report) ||
	       frame_command(pool, text, &report.command, &has_options);
}

static bool has_open_bracket(const char *text)
{
	const char *open = strrchr(text, '(');
	return open && !strchr(open, ')');
}

/* Whether `whole`, which is `text` and the next line, has a metric that `text` has only a part of. */
static bool completes_metric(const char *text, const struct pasted_row *part, const struct pasted_row *whole)
{
	if (!whole->metrics.n)
		return false;
	if (!part->metrics.n)
		return strchr(text, '#') && !strstr(text, "nan");
	if (part->running_percent.text || part->std_error.text)
		return false;
	const char *before = part->metrics.at->label, *after = whole->metrics.at->label;
	if (strlen(after) <= strlen(before) || !text_after(after, before))
		return false;
	const char *added = after + strlen(before) + 1;
	bool unit_then_name = !strpbrk(before, " _") && !strchr(added, ' ') && strchr(added, '_');
	return unit_then_name || formula_find(after) || (formula_starts_with(after) && !formula_find(before));
}

/* For text that was wrapped at a space. */
static bool goes_on(struct pool *pool, const char *text, const char *next)
{
	if (*text == '{' || text_after(text, "[{"))
		return !strchr(text, '}') && *next && *next != '{';
	if (!*text || (*next == '#' && !strpbrk(text, "0123456789<")) || stands_alone(pool, next))
		return false;
	if (strstr(text, REPORT_HEADING))
		return !text_ends_with(text, ":") && text_ends_with(next, ":");
	if (text_ends_with(text, "\\"))
		return strstr(text, " stat ");

	struct parsed_line part, whole;
	if (!line_parse(pool, pool_printf(pool, "%s  %s", text, next), &no_context, &whole))
		return false;
	if (!line_parse(pool, text, &no_context, &part))
		return whole.kind == LINE_ROW && !whole.weak ? *next != '#' : has_open_bracket(text);
	if (has_open_bracket(text))
		return true;
	return *next != '#' && completes_metric(text, &part.row, &whole.row);
}

/* A row is not much wider than a terminal, so a long line is rather a row that was not understood. */
static bool is_short(const struct pasted_line *line, size_t width)
{
	return line->width < width * 2 / 3;
}

/* A terminal breaks lines anywhere, but always at its width. Returns that, or 0 if the text shows no sign of it. */
static size_t terminal_width(struct pool *pool, const pasted_lines *lines)
{
	size_t widest = 0, n_broken = 0;
	vec_each (line, lines)
		widest = line->width > widest ? line->width : widest;
	if (widest < NARROWEST_TERMINAL || widest >= LONGEST_ROW)
		return 0;
	for (size_t i = 0; i + 1 < lines->n && n_broken < 2; i++) {
		if (lines->at[i].width != widest)
			continue;
		SCRATCH_POOL(scratch, pool);
		const char *next = trimmed(scratch, lines->at[i + 1].text);
		struct parsed_line line;
		struct line_context context = { .in_report = true, .separator = "," };
		struct parsed_line wide;
		if (line_parse(scratch, trimmed(scratch, lines->at[i].text), &no_context, &wide) && *wide.separator)
			context.separator = wide.separator;
		n_broken += (is_short(&lines->at[i + 1], widest) || text_ends_with(next, "}")) &&
			    !stands_alone(scratch, next) && !line_parse(scratch, next, &context, &line);
	}
	return n_broken >= 2 ? widest : 0;
}

struct unwrapper unwrapper_new(struct pool *pool, const pasted_lines *lines)
{
	return (struct unwrapper){ pool, lines, terminal_width(pool, lines) };
}

/* `text`, whose last piece is `last`, with the line after that; or NULL if they are two lines. */
static char *joined(const struct unwrapper *unwrapper, const char *text, const struct pasted_line *last)
{
	struct pool *pool = unwrapper->pool;
	const char *next = last[1].text;
	if (strlen(text) + strlen(next) >= LONGEST_ROW)
		return NULL;
	SCRATCH_POOL(scratch, pool);
	char *head = trimmed(scratch, text), *tail = trimmed(scratch, next), *whole = NULL;
	if (last->width == unwrapper->width && (*head == '{' || is_short(&last[1], unwrapper->width)) &&
	    !stands_alone(scratch, tail))
		whole = pool_printf(pool, "%s%s", text, next);
	else if (goes_on(scratch, head, tail))
		whole = pool_printf(pool, "%.*s %s", (int)(strlen(head) - text_ends_with(head, "\\")), head, tail);
	return whole;
}

bool unwrapper_next(struct unwrapper *unwrapper, struct pasted_line *line)
{
	const pasted_lines *lines = unwrapper->lines;
	if (unwrapper->next == lines->n)
		return false;
	*line = lines->at[unwrapper->next++];
	for (int pieces = 1; pieces < MOST_PIECES && unwrapper->next < lines->n; pieces++, unwrapper->next++) {
		char *whole = joined(unwrapper, line->text, &lines->at[unwrapper->next - 1]);
		if (!whole)
			break;
		line->text = whole;
	}
	return true;
}
