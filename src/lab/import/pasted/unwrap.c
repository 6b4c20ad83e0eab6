#include "lab/import/pasted/unwrap.h"

#include "base/text.h"
#include "lab/import/pasted/formulas.h"
#include "lab/import/pasted/frame.h"
#include "lab/import/pasted/row.h"

#include <ctype.h>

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
	if (line_parse(pool, text, &no_context, &line) && line.kind == LINE_ROW && !line.weak)
		return true;
	return !*text || *text == '{' || field_stamp(pool_strndup(pool, text, strcspn(text, " \t,;")), &stamp_ns) ||
	       frame_heading(pool, text, &report) || frame_footer(pool, text, &report) ||
	       frame_command(pool, text, &report.command, &has_options);
}

static bool has_open_bracket(const char *text)
{
	const char *open = strrchr(text, '(');
	return open && !strchr(open, ')');
}

/* Whether `whole`, which is `text` and the next line, has a figure that `text` has only a part of. */
static bool completes_figure(const char *text, const struct pasted_row *part, const struct pasted_row *whole)
{
	if (!whole->figures.n)
		return false;
	if (!part->figures.n)
		return strchr(text, '#') && !strstr(text, "nan");
	if (part->share.text || part->spread.text)
		return false;
	const char *before = part->figures.at->label, *after = whole->figures.at->label;
	if (strlen(after) <= strlen(before) || !text_after(after, before))
		return false;
	const char *added = after + strlen(before) + 1;
	bool unit_then_name = !strpbrk(before, " _") && !strchr(added, ' ') && strchr(added, '_');
	return unit_then_name || formula_is_known(after) || (formula_starts_with(after) && !formula_is_known(before));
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
	return *next != '#' && completes_figure(text, &part.row, &whole.row);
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
	for (size_t i = 0; i + 1 < lines->n; i++) {
		if (lines->at[i].width != widest)
			continue;
		struct pool *scratch = pool_new(pool);
		const char *next = trimmed(scratch, lines->at[i + 1].text);
		struct parsed_line line;
		const struct line_context context = { .in_report = true, .separator = "," };
		bool is_whole = stands_alone(scratch, next) || line_parse(scratch, next, &context, &line);
		n_broken += !is_whole && (is_short(&lines->at[i + 1], widest) || text_ends_with(next, "}"));
		pool_free(scratch);
	}
	return n_broken >= 2 ? widest : 0;
}

void lines_unwrap(struct pool *pool, pasted_lines *lines)
{
	size_t width = terminal_width(pool, lines), kept = 0;
	for (size_t i = 0; i < lines->n; i++) {
		struct pasted_line line = lines->at[i];
		for (int pieces = 1; pieces < MOST_PIECES && i + 1 < lines->n; pieces++, i++) {
			const char *next = lines->at[i + 1].text;
			if (strlen(line.text) + strlen(next) >= LONGEST_ROW)
				break;
			struct pool *scratch = pool_new(pool);
			char *head = trimmed(scratch, line.text), *tail = trimmed(scratch, next), *joined = NULL;
			if (lines->at[i].width == width && (*head == '{' || is_short(&lines->at[i + 1], width)) &&
			    !stands_alone(scratch, tail))
				joined = pool_printf(pool, "%s%s", line.text, next);
			else if (goes_on(scratch, head, tail))
				joined = pool_printf(pool, "%.*s %s", (int)(strlen(head) - text_ends_with(head, "\\")),
						     head, tail);
			pool_free(scratch);
			if (!joined)
				break;
			line.text = joined;
		}
		lines->at[kept++] = line;
	}
	lines->n = kept;
}
