/* Takes off what a log, a cluster shell, a diff or a comment has put before each line.
 *
 * No product's prefix is known here. A prefix is the shortest start of a line without which the line is one that perf
 * prints. It is believed if a neighbouring line has one of the same shape, and is then taken off every line around
 * that has this shape. */
#include "lab/import/pasted/reader.h"

#include <ctype.h>

enum { LONGEST_PREFIX = 256, MOST_CUTS = 24, LONGEST_SEARCHED = 1024, LONGEST_COMM = 15 };

#define BLANKS " \t"
#define CLOSING_MARKS ":]|>)"

/* The start of a line, without the spaces after it. */
struct prefix {
	const char *text;
	size_t length;
};

enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_WEAK,   /* perf may have printed it, such as a line with only a metric */
	EVIDENCE_ROW,    /* prose can end like this */
	EVIDENCE_FOOTER, /* and like this */
	EVIDENCE_CERTAIN,
};

struct recognized {
	enum evidence evidence;
	const char *name;   /* the row's event, or "" */
	const char *thread; /* the row's label if it is a thread's, or NULL */
};

static bool is_alnum(char c)
{
	return isalnum((unsigned char)c) || !isascii(c);
}

static bool is_blank(const char *text)
{
	return !text[strspn(text, BLANKS)];
}

/* For the lines of --metric-only, and rows that are damaged. */
static bool starts_like_row(struct pool *pool, const char *text)
{
	size_t length = strcspn(text, BLANKS ",;");
	const char *first = pool_strndup(pool, text, length);
	uint64_t stamp_ns;
	if (field_stamp(first, &stamp_ns))
		return is_interval_stamp(stamp_ns);
	return field_aggr(pool, first, &(struct pasted_aggr){ 0 }) && is_made_of(text + length, BLANKS DIGITS ",;.%-");
}

static struct recognized recognize(struct pool *pool, const char *line)
{
	const char *text = text_trim(skip_opening_marks(pool_strndup(pool, line, LONGEST_ROW)));
	struct parsed_line parsed;
	if (text_after(text, REPORT_HEADING) ||
	    (*text == '{' ? strstr(text, "\"counter-value\"") : text_after(text, "\"counter-value\"")))
		return (struct recognized){ EVIDENCE_CERTAIN, "" };
	if (strstr(text, "seconds") && frame_footer(pool, text, &(struct pasted_report){ 0 }))
		return (struct recognized){ EVIDENCE_FOOTER, "" };
	if (!line_parse(pool, text, &(struct line_context){ 0 }, &parsed))
		return (struct recognized){ starts_like_row(pool, text) ? EVIDENCE_ROW : EVIDENCE_NONE, "" };
	const struct pasted_row *row = &parsed.row;
	if (parsed.kind == LINE_COLUMNS && !parsed.weak)
		return (struct recognized){ EVIDENCE_ROW, "" };
	/* The text layout is so loose that "1234 main.c:56]" is a row. */
	if (parsed.kind != LINE_ROW || !is_interval_stamp(row->stamp_ns) ||
	    (parsed.format == PASTED_TEXT && name_split(pool, row->event).kind == NAME_OTHER))
		return (struct recognized){ EVIDENCE_WEAK, "" };
	return (struct recognized){ EVIDENCE_ROW, row->event, row->aggr.kind == AGGR_THREAD ? row->aggr.label : NULL };
}

static bool is_perfs(struct pool *pool, const char *line)
{
	return recognize(pool, line).evidence >= EVIDENCE_ROW;
}

static struct prefix prefix_before(const char *line, const char *cut)
{
	while (cut > line && strchr(BLANKS, cut[-1]))
		cut--;
	return (struct prefix){ line, (size_t)(cut - line) };
}

static size_t count_if(struct prefix prefix, int (*is_of_class)(int))
{
	size_t n = 0;
	for (size_t i = 0; i < prefix.length; i++)
		n += is_of_class((unsigned char)prefix.text[i]) != 0;
	return n;
}

static size_t word_length(const char *text)
{
	size_t length = 0;
	while (is_alnum(text[length]))
		length++;
	return length;
}

/* What follows a prefix of the same shape in `line`, or NULL. The punctuation must be the same, and the spaces, words
 * and numbers may differ. With no punctuation, the words must start alike: "node1" is like "node22". */
static char *after_shape(struct prefix shape, char *line)
{
	bool has_marks = count_if(shape, ispunct);
	const char *end = shape.text + shape.length;
	for (const char *at = shape.text; at < end;) {
		at += strspn(at, BLANKS);
		line += strspn(line, BLANKS);
		size_t own = word_length(at), other = word_length(line), letters = strcspn(at, DIGITS BLANKS);
		if (own ? !other : *line != *at)
			return NULL;
		if (!has_marks && (strcspn(line, DIGITS BLANKS) != letters || strncmp(at, line, letters) != 0))
			return NULL;
		at += own ?: 1;
		line += other ?: 1;
	}
	return !shape.length || !is_alnum(end[-1]) || strchr(BLANKS, *line) ? line : NULL;
}

/* Whether the digits at `text` are the minutes or seconds of a time of day. */
static bool is_within_time(const char *line, const char *text)
{
	return text - line >= 2 && text[-1] == ':' && isdigit((unsigned char)text[-2]) && strspn(text, DIGITS) == 2 &&
	       !strchr(",;", text[2]);
}

static bool may_cut_at(const char *line, const char *cut)
{
	if (strchr(BLANKS, *cut) || strchr("\"{,;", cut[-1]))
		return false;
	if (strchr(BLANKS CLOSING_MARKS, cut[-1]))
		return !is_within_time(line, cut);
	return !count_if(prefix_before(line, cut), isalnum) && (is_alnum(*cut) || strchr("<{", *cut));
}

/* Whether the prefix ends as no word of a thread's name or of a sentence does. */
static bool ends_like_prefix(struct prefix prefix)
{
	const char *end = prefix.text + prefix.length, *word = end;
	while (word > prefix.text && !strchr(BLANKS, word[-1]))
		word--;
	for (const char *c = word; c < end; c++)
		if (is_within_time(word, c))
			return true;
	return !count_if((struct prefix){ word, (size_t)(end - word) }, isalnum) ||
	       (strchr(CLOSING_MARKS, end[-1]) && strchr(BLANKS, *end));
}

/* A thread's name may be any text, so a row of a thread is read with its prefix too. Gives where the name starts. */
static const char *start_of_thread_name(const char *line, const char *start, const char *label)
{
	const char *name = start, *end = start + strspn(start, BLANKS) + (strrchr(label, '-') - label);
	if (*start == '"')
		return start;
	for (const char *cut = start + 1; cut < end; cut++) {
		struct prefix prefix = prefix_before(line, cut);
		const char *gap = line + prefix.length;
		if (!prefix.length || !may_cut_at(line, cut) || (gap == cut && strchr("([:._", cut[-1])))
			continue;
		if (cut - gap > 1 || *gap == '\t' || ends_like_prefix(prefix))
			name = cut;
	}
	return name;
}

struct found {
	struct prefix prefix;
	enum evidence evidence;
};

static struct found search(struct pool *pool, const char *line, bool in_plain_report)
{
	const char *start = line + strspn(line, BLANKS);
	bool may_be_perfs = strpbrk(line, DIGITS "<\"") || strstr(line, REPORT_HEADING);
	size_t n_cuts = may_be_perfs && strnlen(line, LONGEST_SEARCHED) < LONGEST_SEARCHED ? MOST_CUTS : 1;
	for (const char *cut = start; *cut && cut - start < LONGEST_PREFIX && n_cuts; cut++) {
		if (cut > start && !may_cut_at(line, cut))
			continue;
		n_cuts--;
		struct recognized rest = recognize(pool, cut);
		if (rest.thread) {
			bool may_be_whole = strrchr(rest.thread, '-') - rest.thread <= LONGEST_COMM && in_plain_report;
			cut = may_be_whole ? cut : start_of_thread_name(line, cut, rest.thread);
		}
		if (rest.evidence >= EVIDENCE_ROW || (rest.evidence && cut == start && in_plain_report))
			return (struct found){ prefix_before(line, cut), rest.evidence };
		/* What follows is the rest of a JSON object. */
		if (*cut == '"' || text_after(cut, "{\""))
			break;
	}
	return (struct found){ { line, 0 }, EVIDENCE_NONE };
}

struct stripper {
	struct pool *pool;
	pasted_lines *lines;
	struct prefix *prefixes; /* of each line */
	struct prefix shape;     /* of the latest prefix; empty if perf's latest line had none */
	bool in_plain_report, has_seen_perf;
};

static void strip(struct stripper *stripper, size_t i, char *rest)
{
	struct pasted_line *line = &stripper->lines->at[i];
	stripper->prefixes[i] = (struct prefix){ line->text, (size_t)(rest - line->text) };
	line->text = skip_opening_marks(rest);
}

/* Strips a line that has the current shape, unless it is perf's only as it is. */
static bool strip_if_alike(struct stripper *stripper, struct pool *scratch, size_t i)
{
	char *line = stripper->lines->at[i].text, *rest = after_shape(stripper->shape, line);
	if (!rest || (!recognize(scratch, rest).evidence && is_perfs(scratch, line)))
		return false;
	strip(stripper, i, rest);
	return true;
}

static bool is_believed(const struct stripper *stripper, struct pool *scratch, size_t i, struct found found)
{
	const pasted_lines *lines = stripper->lines;
	struct prefix prefix = found.prefix, before = stripper->shape;
	const char *last = prefix.text + prefix.length - 1;
	bool is_minus_sign = *last == '-' && isdigit((unsigned char)last[1]);
	if (found.evidence == EVIDENCE_CERTAIN || (!count_if(prefix, isalnum) && !is_minus_sign) ||
	    (before.length && ispunct((unsigned char)*last) && before.text[before.length - 1] == *last))
		return true;
	/* Empty lines and lines with only a metric may come first. */
	for (size_t next = i + 1; next < lines->n && next <= i + 4; next++) {
		const char *rest = after_shape(prefix, lines->at[next].text);
		if (rest && is_perfs(scratch, rest))
			return true;
	}
	return false;
}

/* The lines above a report's first row have its prefix too: the command, and the names of columns. */
static void strip_lines_above(struct stripper *stripper, size_t i)
{
	for (bool goes_on = true; goes_on && i-- > 0 && !stripper->prefixes[i].length;) {
		SCRATCH_POOL(scratch, stripper->pool);
		goes_on = strip_if_alike(stripper, scratch, i) || !*stripper->lines->at[i].text;
	}
}

static void take_line(struct stripper *stripper, struct pool *scratch, size_t i)
{
	char *line = stripper->lines->at[i].text;
	char *rest = stripper->shape.length ? after_shape(stripper->shape, line) : NULL;
	if (rest && (is_blank(rest) || recognize(scratch, rest).evidence)) {
		strip(stripper, i, rest);
		return;
	}
	struct found found = search(scratch, line, stripper->in_plain_report);
	if (!found.evidence || (found.prefix.length && !is_believed(stripper, scratch, i, found))) {
		if (rest)
			strip_if_alike(stripper, scratch, i);
		return;
	}
	stripper->shape = found.prefix;
	stripper->has_seen_perf = true;
	stripper->in_plain_report = !found.prefix.length && found.evidence != EVIDENCE_FOOTER;
	if (found.prefix.length) {
		strip(stripper, i, line + found.prefix.length);
		strip_lines_above(stripper, i);
	}
}

static bool all_have_shape(const pasted_lines *lines, struct prefix shape)
{
	return vec_all(line, lines, is_blank(line->text) || after_shape(shape, line->text));
}

/* For a single row, or a table of --metric-only: takes off the longest start that all lines have. */
static void strip_common_start(struct stripper *stripper)
{
	const pasted_lines *lines = stripper->lines;
	const char *line = "";
	vec_each (other, lines)
		line = is_blank(other->text) ? line : other->text;
	size_t n_cuts = 0;
	stripper->shape.length = 0;
	struct found found = search(stripper->pool, line, false);
	const char *end = line + (found.evidence ? found.prefix.length : strcspn(line, "{\""));
	for (const char *gap = line; *gap && gap++ < end && gap - line < LONGEST_PREFIX && n_cuts < MOST_CUTS;) {
		struct prefix prefix = prefix_before(line, gap);
		bool is_cut =
			line + prefix.length == gap && (gap == end ? found.evidence : strchr(BLANKS, *gap) != NULL);
		n_cuts += is_cut;
		if (is_cut && ends_like_prefix(prefix) && all_have_shape(lines, prefix))
			stripper->shape = prefix;
	}
	for (size_t i = 0; stripper->shape.length && i < lines->n; i++)
		if (!is_blank(lines->at[i].text))
			strip(stripper, i, after_shape(stripper->shape, lines->at[i].text));
}

/* The words of a prefix that are not times: a host, a container or a rank. */
static const char *source_name(struct pool *pool, struct prefix prefix)
{
	struct buffer name = { .pool = pool };
	word_vec words = words_of(pool, pool_strndup(pool, prefix.text ?: "", prefix.length));
	vec_each (word, &words) {
		bool is_time = false;
		for (const char *c = word->text; *c; c++)
			is_time |= is_within_time(word->text, c);
		if (!is_time)
			buffer_printf(&name, "%s ", word->text);
	}
	return buffer_text(&name);
}

static int by_source(const void *a, const void *b)
{
	const struct pasted_line *x = a, *y = b;
	return COMPARE(x->source, y->source) ?: COMPARE(x->number, y->number) ?: COMPARE(x->piece, y->piece);
}

/* A cluster shell mixes the lines of its hosts. They ran one command, so their reports all start alike, which those
 * of other differing prefixes, such as line numbers, do not. */
static void sort_by_source(struct stripper *stripper)
{
	pasted_lines *lines = stripper->lines;
	struct map sources = { .pool = stripper->pool };
	const char *first_name = NULL;
	uint32_t *source_of = pool_array(stripper->pool, lines->n, uint32_t);
	for (size_t i = 0; i < lines->n; i++) {
		SCRATCH_POOL(scratch, stripper->pool);
		const char *name = source_name(scratch, stripper->prefixes[i]);
		size_t source = map_find_text(&sources, name);
		struct recognized line = { 0 };
		if (source == MAP_ABSENT && *name)
			line = recognize(scratch, lines->at[i].text);
		if (line.evidence >= EVIDENCE_ROW) {
			first_name = first_name ?: pool_strdup(stripper->pool, line.name);
			if (!text_equal(first_name, line.name) || line.evidence == EVIDENCE_FOOTER)
				return;
			source = map_intern_text(&sources, name, sources.n);
		}
		source_of[i] = source != MAP_ABSENT ? (uint32_t)source : i ? source_of[i - 1] : 0;
	}
	size_t n_returns = 0;
	for (size_t i = 1; i < lines->n; i++)
		n_returns += source_of[i] < source_of[i - 1];
	/* If each line has a prefix of its own, they are numbered. */
	for (size_t i = 0; i < lines->n && 2 * sources.n <= lines->n; i++)
		lines->at[i].source = source_of[i];
	if (n_returns)
		vec_sort(lines, by_source);
}

void lines_strip_prefixes(struct pool *parent, pasted_lines *lines)
{
	SCRATCH_POOL(pool, parent);
	struct stripper stripper = { pool, lines, pool_array(pool, lines->n, struct prefix) };
	for (size_t i = 0; i < lines->n; i++) {
		SCRATCH_POOL(scratch, pool);
		take_line(&stripper, scratch, i);
	}
	if (!stripper.has_seen_perf)
		strip_common_start(&stripper);
	sort_by_source(&stripper);
}
