#include "tool/compare/compare.h"

/* One name past these would make Bencher refuse the whole report. */
enum { BENCHER_LONGEST_BENCHMARK = 1024, BENCHER_LONGEST_MEASURE = 64 };

/* Both formats key their values by name, so of several quantities with one name only the first is written. */
static const struct spread *exported(const struct comparison *comparison, const struct quantity *quantity,
				     size_t command)
{
	const struct spread *spread = &quantity->of_command[command].spread;
	bool left_out = comparison->commands.at[command].stored || quantity->is_repeat || quantity->always_zero;
	return spread->n && !left_out ? spread : NULL;
}

static bool fits_bencher(const char *name, size_t longest, struct notes *notes)
{
	if (strlen(name) > longest)
		notes_add(notes, "--export-bencher leaves out '%.100s': Bencher takes no name of over %zu bytes", name,
			  longest);
	return strlen(name) <= longest;
}

/* Starts a member of an object or an array on a new line, after a comma unless it is the first. */
static void begin_member(struct buffer *out, int indent)
{
	buffer_printf(out, "%s\n%*s", strchr("[{", out->data[out->length - 1]) ? "" : ",", indent, "");
}

static void put_measures(const struct comparison *comparison, size_t command, struct notes *notes, struct buffer *out)
{
	vec_each (quantity, &comparison->quantities) {
		const struct spread *spread = exported(comparison, quantity, command);
		if (!spread || !fits_bencher(quantity->name, BENCHER_LONGEST_MEASURE, notes))
			continue;
		begin_member(out, 4);
		text_put_json(out, quantity->name);
		buffer_printf(out, ": {\"value\": %.15g, \"lower_value\": %.15g, \"upper_value\": %.15g}", spread->mean,
			      spread->mean - deviation_of(spread), spread->mean + deviation_of(spread));
	}
}

void export_put_bencher(const struct comparison *comparison, struct notes *notes, struct buffer *out)
{
	buffer_put_char(out, '{');
	for (size_t i = 0; i < comparison->commands.n; i++) {
		const struct compared_command *command = &comparison->commands.at[i];
		if (command->stored || !fits_bencher(command->name, BENCHER_LONGEST_BENCHMARK, notes))
			continue;
		begin_member(out, 2);
		text_put_json(out, command->name);
		buffer_put(out, ": {");
		put_measures(comparison, i, notes, out);
		buffer_put(out, "\n  }");
	}
	buffer_put(out, "\n}\n");
}

void export_put_github(const struct comparison *comparison, struct buffer *out)
{
	buffer_put_char(out, '[');
	for (size_t i = 0; i < comparison->commands.n; i++) {
		vec_each (quantity, &comparison->quantities) {
			const struct spread *spread = exported(comparison, quantity, i);
			if (!spread)
				continue;
			begin_member(out, 2);
			put_json_after(out, "{\"name\": ",
				       text_concat(out->pool, comparison->commands.at[i].name, ": ", quantity->name));
			put_json_after(out, ", \"unit\": ",
				       *quantity->unit      ? quantity->unit
				       : quantity->is_event ? "count"
							    : "ratio");
			buffer_printf(out, ", \"value\": %.15g, \"range\": \"\\u00b1 %.6g\", \"extra\": \"%u runs\"}",
				      spread->mean, deviation_of(spread), spread->n);
		}
	}
	buffer_put(out, "\n]\n");
}
