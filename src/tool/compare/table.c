#include "tool/compare/table.h"

#include <math.h>

enum column { NAME, COMMAND, MEAN, UNIT, SPREAD, CHANGE, INTERVAL, VERDICT, N_COLUMNS };

static const struct {
	const char *heading;
	bool to_the_right;
} columns[N_COLUMNS] = {
	{ "" },
	{ "" },
	{ "mean", true },
	{ "" },
	{ "stddev", true },
	{ "change", true },
	{ "95% interval", true },
	{ "verdict" },
};

static const char *const verdicts[] = {
	[NO_DIFFERENCE_SHOWN] = "no difference shown", [HIGHER] = "higher", [LOWER] = "lower"
};

struct line {
	const char *cells[N_COLUMNS];
};

typedef VEC(struct line) lines;

bool quantity_change(const struct quantity *quantity, size_t command, struct change *change)
{
	const struct spread *baseline = &quantity->of_command[0].spread, *other = &quantity->of_command[command].spread;
	if (!command || baseline->n < 2 || other->n < 2)
		return false;
	*change = change_between(baseline, other);
	if (!quantity->may_be_negative)
		change->low = fmax(change->low, -100);
	return true;
}

static const char *absence_of(const struct quantity *quantity)
{
	return quantity->unsupported ? "not supported" : "not counted";
}

/* Users' text, such that neither a terminal nor Markdown takes any of it for more than text. */
static const char *escaped(struct pool *pool, const char *text, enum table_format format)
{
	struct buffer printable = { .pool = pool }, marked = { .pool = pool };
	text_put_printable(&printable, text);
	for (const char *c = buffer_text(&printable); *c; c++) {
		if (format == TABLE_MARKDOWN && strchr("\\`*_[]<>|&~$!#", *c))
			buffer_put_char(&marked, '\\');
		buffer_put_char(&marked, *c);
	}
	return buffer_text(&marked);
}

static struct line line_of(struct pool *pool, const struct quantity *quantity, size_t command, enum table_format format)
{
	const struct spread *spread = &quantity->of_command[command].spread;
	struct line line = { { command ? "" : escaped(pool, quantity->name, format),
			       pool_printf(pool, "%c", command_label(command)), absence_of(quantity), "", "", "", "",
			       "" } };
	struct change change;
	if (spread->n) {
		line.cells[MEAN] = pool_printf(pool, "%.*f", quantity->decimals, spread->mean);
		line.cells[UNIT] = escaped(pool, quantity->unit, format);
	}
	if (spread->n > 1 && spread->mean != 0)
		line.cells[SPREAD] = pool_printf(pool, "%.2f%%", 100 * deviation_of(spread) / fabs(spread->mean));
	if (!quantity_change(quantity, command, &change))
		return line;
	if (change.has_percent)
		line.cells[CHANGE] = pool_printf(pool, "%+.2f%%", change.percent);
	if (change.has_interval)
		line.cells[INTERVAL] = pool_printf(pool, "%+.2f%% to %+.2f%%", change.low, change.high);
	line.cells[VERDICT] = verdicts[change.direction];
	return line;
}

static void put_text(const lines *table, struct buffer *out)
{
	int widths[N_COLUMNS] = { 0 };
	vec_each (line, table)
		for (int i = 0; i < N_COLUMNS; i++)
			if ((int)strlen(line->cells[i]) > widths[i])
				widths[i] = (int)strlen(line->cells[i]);
	vec_each (line, table) {
		for (int i = 0; i < N_COLUMNS; i++)
			buffer_printf(out, "%*s%s", columns[i].to_the_right ? widths[i] : -widths[i], line->cells[i],
				      i == MEAN ? " " : "  ");
		while (out->data[out->length - 1] == ' ')
			out->length--;
		buffer_put_char(out, '\n');
	}
}

static void put_markdown(const lines *table, struct buffer *out)
{
	vec_each (line, table) {
		for (int i = 0; i < N_COLUMNS; i++)
			buffer_printf(out, "| %s ", line->cells[i]);
		buffer_put(out, "|\n");
		for (int i = 0; line == table->at && i < N_COLUMNS; i++)
			buffer_printf(out, "| ---%s %s", columns[i].to_the_right ? ":" : "", i == VERDICT ? "|\n" : "");
	}
}

static void put_json(const struct comparison *comparison, const struct quantity *quantity, size_t command,
		     struct buffer *out)
{
	const struct spread *spread = &quantity->of_command[command].spread;
	struct change change;
	buffer_put(out, "{\"name\" : ");
	text_put_json(out, quantity->name);
	buffer_put(out, ", \"unit\" : ");
	text_put_json(out, quantity->unit);
	buffer_printf(out, ", \"label\" : \"%c\", \"command\" : ", command_label(command));
	text_put_json(out, comparison->commands.at[command]);
	buffer_printf(out, ", \"runs\" : %u", spread->n);
	if (spread->n)
		buffer_printf(out, ", \"mean\" : %.15g, \"stddev\" : %.15g", spread->mean, deviation_of(spread));
	else
		buffer_printf(out, ", \"missing\" : \"%s\"", absence_of(quantity));
	if (quantity_change(quantity, command, &change)) {
		if (change.has_percent)
			buffer_printf(out, ", \"change\" : %.6f", change.percent);
		if (change.has_interval)
			buffer_printf(out, ", \"low\" : %.6f, \"high\" : %.6f", change.low, change.high);
		buffer_printf(out, ", \"verdict\" : \"%s\"", verdicts[change.direction]);
	}
	buffer_put(out, "}\n");
}

void compare_put_table(const struct comparison *comparison, enum table_format format, struct buffer *out)
{
	size_t n_commands = comparison->commands.n;
	if (format == TABLE_JSON) {
		vec_each (quantity, &comparison->quantities)
			for (size_t i = 0; i < n_commands; i++)
				put_json(comparison, quantity, i, out);
		return;
	}
	struct pool *pool = pool_new(out->pool);
	lines table = { 0 };
	struct line *heading = vec_add(pool, &table, (struct line){ 0 });
	for (int i = 0; i < N_COLUMNS; i++)
		heading->cells[i] = columns[i].heading;
	vec_each (quantity, &comparison->quantities)
		for (size_t i = 0; i < (quantity->unsupported ? 1 : n_commands); i++)
			vec_add(pool, &table, line_of(pool, quantity, i, format));
	const struct quantity *wall_time = comparison_find(comparison, "wall-time");
	for (size_t i = 0; i < n_commands; i++)
		buffer_printf(out, "%s%c: %s (%u runs)\n", format == TABLE_MARKDOWN ? "- " : "", command_label(i),
			      escaped(pool, comparison->commands.at[i], format), wall_time->of_command[i].spread.n);
	buffer_put_char(out, '\n');
	(format == TABLE_MARKDOWN ? put_markdown : put_text)(&table, out);
	pool_free(pool);
}
