#include "engine/event/tables/tables.h"

#include "engine/event/tables/source.h"

#include <strings.h>

enum column { PATTERN, VERSION, MODEL, TYPE, N_COLUMNS };

/* Spreadsheets put quotes around some cells. */
static const char *cell_text(struct pool *pool, const char *cell)
{
	char *text = text_trim(pool_strdup(pool, cell));
	size_t length = strlen(text);
	if (length < 2 || text[0] != '"' || text[length - 1] != '"')
		return text;
	text[length - 1] = '\0';
	return text + 1;
}

static bool parse_row(struct pool *pool, const char *line, struct mapfile_row *row)
{
	string_vec cells = text_split(pool, line, ',');
	if (cells.n < N_COLUMNS)
		return false;
	const char *type = cell_text(pool, cells.at[TYPE]);
	row->pattern = cell_text(pool, cells.at[PATTERN]);
	row->model = cell_text(pool, cells.at[MODEL]);
	return *row->pattern && *row->model && (!strcasecmp(type, "core") || !strcasecmp(type, "uncore"));
}

/* Above the first row may stand a title and the columns' names. A cpuid has digits, and more cells follow it. */
static bool may_be_heading(const char *line)
{
	size_t first_cell = strcspn(line, ",");
	return strcspn(line, "0123456789") >= first_cell || !line[first_cell + strspn(line + first_cell, ", \t\r")];
}

bool mapfile_read(struct pool *pool, const char *path, struct notes *notes, mapfile_rows *rows, struct error *err)
{
	static const char form[] = "expected CPUID,VERSION,FOLDER,core with commas between them";
	const char *text;
	if (!source_read(pool, path, &text, err))
		return false;
	string_vec lines = text_split(pool, text, strchr(text, '\n') ? '\n' : '\r');
	size_t last_unread = 0;
	for (size_t i = 0; i < lines.n; i++) {
		const char *line = lines.at[i] + strspn(lines.at[i], " \t\r,");
		struct mapfile_row row = { .line = i + 1 };
		if (!*line || *line == '#')
			continue;
		if (parse_row(pool, lines.at[i], &row))
			vec_add(pool, rows, row);
		else if (rows->n || !may_be_heading(line))
			notes_add(notes, "%s:%zu: left out: %s", path, row.line, form);
		else
			last_unread = row.line;
	}
	return rows->n || last_unread <= 1 || error_set(err, 0, "%s:%zu: %s", path, last_unread, form);
}
