/* The table of --metric-only: a line of names, then lines of [time] [label [cpus]] and numbers. */
#include "lab/import/pasted/reader.h"

static const char leading_columns[] = "# time cpu core socket die cluster cache node cpus ctrs comm-pid";

static bool is_metric(struct pool *pool, const char *text)
{
	struct printed unused;
	return word_in(text, "nan -nan inf") ||
	       printed_read_plain(pool_strndup(pool, text, strcspn(text, "%")), &unused);
}

/* Whether the word is the unit of the metric that is named next: "%  tma_retiring", "MB/s  memory_bandwidth". */
static bool is_unit_of_next(const struct word *word)
{
	return word[1].gap <= 2 && !strchr(word->text, '_') && (strpbrk(word->text, "%/") || strchr(word[1].text, '_'));
}

/* A name may have spaces in it, and as little as one space before the next. */
static word_vec split_heading(struct pool *pool, const char *heading)
{
	word_vec words = words_of(pool, heading), names = { 0 };
	size_t first = 0;
	while (first < words.n && word_in(words.at[first].text, leading_columns))
		first++;
	for (size_t i = first; i < words.n; i++) {
		const struct word *word = &words.at[i];
		bool goes_on =
			i > first && (is_unit_of_next(word - 1) ||
				      (word->gap == 1 && !strchr(word[-1].text, '_') && !strpbrk(word->text, "%/") &&
				       !text_equal(word[-1].text, "GHz") &&
				       !word_in(word[-1].text, "cycle branches refs bound idle retiring speculation")));
		if (goes_on)
			*vec_last(&names) =
				(struct word){ pool_printf(pool, "%s %s", vec_last(&names)->text, word->text), 0,
					       word->end };
		else
			vec_add(pool, &names, *word);
	}
	return names;
}

/* An empty cell leaves only the alignment to go by: a number ends about where its name does. */
static const char *name_above(const word_vec *names, const struct word *number)
{
	const struct word *nearest = names->at;
	vec_each (name, names)
		if (labs((long)name->end - (long)number->end) < labs((long)nearest->end - (long)number->end))
			nearest = name;
	return nearest->text;
}

/* How many of the first fields are the time, the aggregation unit and its CPUs. */
static size_t take_lead(struct pool *pool, const string_vec *fields, struct pasted_row *row)
{
	size_t n = fields->n && field_stamp(fields->at[0], &row->stamp_ns);
	n += n < fields->n && field_aggr(pool, fields->at[n], &row->aggr);
	return n + (n < fields->n && aggr_has_cpus(&row->aggr) && field_cpus(fields->at[n], row));
}

static bool parse_text(struct pool *pool, const char *heading, const char *text, struct pasted_row *row)
{
	word_vec words = words_of(pool, text), names = split_heading(pool, heading);
	string_vec fields = { 0 };
	vec_each (word, &words)
		vec_add(pool, &fields, word->text);
	size_t lead = take_lead(pool, &fields, row), n_numbers = words.n - lead;
	for (size_t i = 0; i < n_numbers; i++) {
		const struct word *number = &words.at[lead + i];
		if (!is_metric(pool, number->text))
			return false;
		const char *name = names.n == n_numbers  ? names.at[i].text
				   : names.n > n_numbers ? name_above(&names, number)
							 : pool_printf(pool, "column %zu", i + 1);
		row_add_metric(pool, row, number->text, name);
	}
	return words.n > 0;
}

static bool parse_csv(struct pool *pool, const char *heading, const char *text, const char *separator,
		      struct pasted_row *row)
{
	string_vec fields = fields_of(pool, text, separator), names = fields_of(pool, heading, separator);
	size_t lead = take_lead(pool, &fields, row), first_name = 0;
	while (first_name < names.n && (!*names.at[first_name] || word_in(names.at[first_name], leading_columns)))
		first_name++;
	for (size_t i = 0; lead + i < fields.n; i++) {
		const char *number = fields.at[lead + i];
		if (*number && !is_metric(pool, number))
			return false;
		bool named = first_name + i < names.n && *names.at[first_name + i];
		/* More numbers than names: decimal commas have cut them in two. */
		if (*number && !named && first_name < names.n)
			return false;
		row_add_metric(pool, row, number,
			       named ? names.at[first_name + i] : pool_printf(pool, "column %zu", i + 1));
	}
	return true;
}

bool columns_are_headed(struct pool *pool, const char *heading)
{
	/* Some versions name only the columns of the time and the aggregation unit. */
	return formula_is_mentioned(heading) || strstr(heading, ",cpus") || strstr(heading, ";cpus") ||
	       (strstr(heading, " time") && !split_heading(pool, heading).n);
}

bool columns_parse(struct pool *pool, const char *heading, const char *text, struct parsed_line *line)
{
	static const char *const separators[] = { ";", "|", "," };
	if (strlen(heading) >= LONGEST_ROW || strlen(text) >= LONGEST_ROW)
		return false;
	*line = (struct parsed_line){ .kind = LINE_COLUMNS, .format = PASTED_CSV, .row.aggr.label = "" };
	array_each (separator, separators)
		if (strstr(text, *separator) && (strstr(heading, *separator) || text_ends_with(text, *separator)))
			return parse_csv(pool, heading, text, *separator, &line->row);
	line->format = PASTED_TEXT;
	return parse_text(pool, heading, text, &line->row);
}
