#include "tool/compare/compare.h"

#include <math.h>

enum column { NAME, COMMAND, MEAN, UNIT, SPREAD, CHANGE, INTERVAL, VERDICT, GATE, N_COLUMNS };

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
	{ "gate" },
};

const char *const direction_names[] = {
	[NO_DIFFERENCE_SHOWN] = "no difference shown", [HIGHER] = "higher", [LOWER] = "lower"
};

const char *const gate_result_names[] = {
	[GATE_NONE] = "", [GATE_PASSED] = "passed", [GATE_INCONCLUSIVE] = "inconclusive", [GATE_FAILED] = "failed"
};

struct line {
	const char *cells[N_COLUMNS];
};

typedef VEC(struct line) lines;

/* Escapes a user's text for a terminal, and for Markdown if that is the format. */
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

static struct line line_of(struct pool *pool, const struct comparison *comparison, const struct quantity *quantity,
			   size_t pos, enum table_format format)
{
	const struct compared_command *command = &comparison->commands.at[pos];
	const struct spread *spread = &quantity->of_command[pos].spread;
	struct line line = { { pos ? "" : escaped(pool, quantity->name, format), command->label,
			       quantity_absence(quantity, command), "", "", "", "", "",
			       gate_result_names[quantity_gate_result(comparison, quantity, pos)] } };
	struct change change;
	if (spread->n) {
		line.cells[MEAN] = pool_printf(pool, "%.*f", quantity->decimals, spread->mean);
		line.cells[UNIT] = escaped(pool, quantity->unit, format);
	}
	if (spread->n > 1 && spread->mean != 0)
		line.cells[SPREAD] = pool_printf(pool, "%.2f%%", 100 * deviation_of(spread) / fabs(spread->mean));
	if (!quantity_change(comparison, quantity, pos, USUAL_CONFIDENCE, &change))
		return line;
	if (change.has_percent)
		line.cells[CHANGE] = pool_printf(pool, "%+.2f%%", change.percent);
	if (change.has_interval)
		line.cells[INTERVAL] = pool_printf(pool, "%+.2f%% to %+.2f%%", change.low, change.high);
	line.cells[VERDICT] = direction_names[change.direction];
	return line;
}

static void put_text(const lines *table, int n_columns, struct buffer *out)
{
	int widths[N_COLUMNS] = { 0 };
	vec_each (line, table)
		for (int i = 0; i < n_columns; i++)
			widths[i] = MAX(widths[i], (int)strlen(line->cells[i]));
	vec_each (line, table) {
		for (int i = 0; i < n_columns; i++)
			buffer_printf(out, "%*s%s", columns[i].to_the_right ? widths[i] : -widths[i], line->cells[i],
				      i == MEAN ? " " : "  ");
		while (out->data[out->length - 1] == ' ')
			out->length--;
		buffer_put_char(out, '\n');
	}
}

static void put_markdown(const lines *table, int n_columns, struct buffer *out)
{
	vec_each (line, table) {
		for (int i = 0; i < n_columns; i++)
			buffer_printf(out, "| %s ", line->cells[i]);
		buffer_put(out, "|\n");
		for (int i = 0; line == table->at && i < n_columns; i++)
			buffer_printf(out, "| ---%s %s", columns[i].to_the_right ? ":" : "",
				      i + 1 == n_columns ? "|\n" : "");
	}
}

static void put_json(const struct comparison *comparison, const struct quantity *quantity, size_t pos,
		     struct buffer *out)
{
	const struct compared_command *command = &comparison->commands.at[pos];
	const struct spread *spread = &quantity->of_command[pos].spread;
	enum gate_result gate = quantity_gate_result(comparison, quantity, pos);
	struct change change;
	put_json_after(out, "{\"name\" : ", quantity->name);
	if (quantity->region)
		put_json_after(out, ", \"region\" : ", quantity->region);
	put_json_after(out, ", \"unit\" : ", quantity->unit);
	put_json_after(out, ", \"label\" : ", command->label);
	put_json_after(out, ", \"command\" : ", command->line);
	if (!text_equal(command->name, command->line))
		put_json_after(out, ", \"command_name\" : ", command->name);
	if (command->stored)
		buffer_put(out, ", \"baseline\" : true");
	buffer_printf(out, ", \"runs\" : %u", spread->n);
	if (spread->n)
		buffer_printf(out, ", \"mean\" : %.15g, \"stddev\" : %.15g", spread->mean, deviation_of(spread));
	else
		buffer_printf(out, ", \"missing\" : \"%s\"", quantity_absence(quantity, command));
	if (quantity_change(comparison, quantity, pos, USUAL_CONFIDENCE, &change)) {
		if (change.has_percent)
			buffer_printf(out, ", \"change\" : %.6f", change.percent);
		if (change.has_interval)
			buffer_printf(out, ", \"low\" : %.6f, \"high\" : %.6f", change.low, change.high);
		buffer_printf(out, ", \"verdict\" : \"%s\"", direction_names[change.direction]);
	}
	if (gate)
		buffer_printf(out, ", \"gate\" : \"%s\"", gate_result_names[gate]);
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
	SCRATCH_POOL(pool, out->pool);
	lines table = { 0 };
	struct line *heading = vec_add(pool, &table, (struct line){ 0 });
	for (int i = 0; i < N_COLUMNS; i++)
		heading->cells[i] = columns[i].heading;
	vec_each (quantity, &comparison->quantities)
		for (size_t i = 0; i < (quantity->unsupported ? 1 : n_commands); i++)
			vec_add(pool, &table, line_of(pool, comparison, quantity, i, format));
	vec_each (command, &comparison->commands)
		buffer_printf(out, "%s%s: %s (%s%u runs)\n", format == TABLE_MARKDOWN ? "- " : "", command->label,
			      escaped(pool, command->name, format), command->stored ? "baseline, " : "", command->runs);
	buffer_put_char(out, '\n');
	(format == TABLE_MARKDOWN ? put_markdown : put_text)(&table, comparison->judgements.n ? N_COLUMNS : GATE, out);
}
