#include "tables/mapfile.h"

#include "tables/source.h"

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

bool mapfile_read(struct pool *pool, const char *path, struct notes *notes, mapfile_rows *rows, struct error *err)
{
	static const char form[] = "expected CPUID,VERSION,FOLDER,core";
	const char *text;
	if (!source_read(pool, path, &text, err))
		return false;
	string_vec lines = text_split(pool, text, '\n');
	size_t last_unread = 0;
	for (size_t i = 0; i < lines.n; i++) {
		const char *line = lines.at[i] + strspn(lines.at[i], " \t\r,");
		struct mapfile_row row = { .line = i + 1 };
		if (!*line || *line == '#')
			continue;
		if (parse_row(pool, lines.at[i], &row))
			vec_add(pool, rows, row);
		else if (rows->n) /* what stands above the first row is a heading */
			notes_add(notes, "%s:%zu: left out: %s", path, row.line, form);
		else
			last_unread = row.line;
	}
	return rows->n || last_unread <= 1 || error_set(err, 0, "%s:%zu: %s", path, last_unread, form);
}
