/* The lines around a report's rows: the command, the heading and the times. */
#include "lab/import/pasted/reader.h"

#include "base/words.h"

/* The letters and the long options of perf stat that take an argument. */
static const char letters_with_argument[] = "CDGIMbeoprtx";
static const char options_with_argument[] =
	"cpu delay cgroup interval-print metrics bpf-prog event output pid repeat tid "
	"field-separator interval-count timeout for-each-cgroup pre post log-fd "
	"control cputype td-level filter pfm-events fixture";

static uint32_t small_number(const char *text)
{
	int number;
	return text_to_int(text, &number) && number > 0 ? (uint32_t)number : 0;
}

/* `name` is a letter or a long option. */
static void take_option(const char *name, const char *value, struct pasted_command *command)
{
	if (text_equal(name, "I") || text_equal(name, "interval-print"))
		command->interval_ms = small_number(value);
	else if (text_equal(name, "r") || text_equal(name, "repeat"))
		command->runs = small_number(value);
	else if (text_equal(name, "C") || text_equal(name, "cpu"))
		command->cpus = value;
	else if (text_equal(name, "p") || text_equal(name, "pid"))
		command->pids = value;
	else if (text_equal(name, "t") || text_equal(name, "tid"))
		command->tids = value;
	command->all_cpus |= text_equal(name, "a") || text_equal(name, "all-cpus");
	command->no_scale |= text_equal(name, "no-scale");
	command->metric_only |= word_in(name, "metric-only topdown smi-cost iostat");
}

/* Takes one word of options, and returns whether the next word was their argument. */
static bool take_word(struct pool *pool, const char *word, const char *next, struct pasted_command *command)
{
	if (word[1] == '-') {
		size_t length = strcspn(word + 2, "=");
		const char *name = pool_strndup(pool, word + 2, length);
		bool joined = word[2 + length];
		take_option(name, joined ? word + 3 + length : next, command);
		return !joined && word_in(name, options_with_argument);
	}
	for (const char *letter = word + 1; *letter; letter++) {
		take_option((char[]){ *letter, 0 }, letter[1] ? letter + 1 : next, command);
		if (strchr(letters_with_argument, *letter))
			return !letter[1];
	}
	return false;
}

/* What follows "perf stat", "./perf-6.1 stat" or "pmulab stat", or NULL. */
static const char *after_subcommand(const char *text)
{
	for (const char *stat = text; (stat = strstr(stat, " stat")); stat++) {
		const char *program = stat;
		while (program > text && !strchr(" /$#`", program[-1]))
			program--;
		if ((text_after(program, "perf") || text_after(program, "pmulab")) && strchr(" `", stat[5]))
			return stat + 5;
	}
	return NULL;
}

bool frame_command(struct pool *pool, const char *text, struct pasted_command *command, bool *has_options)
{
	const char *rest = strlen(text) < LONGEST_ROW ? after_subcommand(text) : NULL;
	if (!rest)
		return false;
	*command = (struct pasted_command){ 0 };
	string_vec words = { 0 };
	struct error open_quote; /* prose may follow the command: the words before it still tell */
	words_split(pool, pool_strndup(pool, rest, strcspn(rest, "`")), &words, &open_quote);
	size_t i = 0;
	for (; i < words.n && *words.at[i] == '-' && words.at[i][1] && !text_equal(words.at[i], "--"); i++)
		i += take_word(pool, words.at[i], i + 1 < words.n ? words.at[i + 1] : "", command);
	*has_options = i > 0;
	return true;
}

bool frame_heading(struct pool *pool, const char *text, struct pasted_report *report)
{
	const char *start = strstr(text, REPORT_HEADING);
	const char *rest = start ? start + strlen(REPORT_HEADING) : "";
	rest = text_after(rest, "s for") ?: text_after(rest, "istics:");
	if (!rest)
		return false;
	char *target = text_trim(pool_strdup(pool, rest));
	char *quote = strrchr(target, '\''), *bracket = strrchr(target, '(');
	if (bracket && (!quote || bracket > quote) && strstr(bracket, " runs)"))
		report->runs = small_number(pool_strndup(pool, bracket + 1, strcspn(bracket + 1, " ")));
	if (quote)
		quote[1] = '\0';
	report->target = target;
	return true;
}

static bool read_seconds(const struct word *word, struct printed *seconds)
{
	struct printed number;
	uint64_t ns;
	if (!printed_read_plain(word->text, &number) || !printed_in_units(&number, 9, &ns))
		return false;
	*seconds = number;
	return true;
}

bool frame_footer(struct pool *pool, const char *text, struct pasted_report *report)
{
	if (!strstr(text, "seconds") && !strstr(text, "(+") && !strstr(text, "(-"))
		return false;
	word_vec words = words_of(pool, text);
	struct printed seconds;
	/* This is simpleperf's. */
	if (text_after(text, "Total test time:") && words.n > 3)
		return read_seconds(&words.at[3], &report->elapsed);
	if (words.n < 2 || !read_seconds(words.at, &seconds))
		return false;
	const char *second = words.at[1].text;
	if ((text_after(second, "(+") || text_after(second, "(-")) && text_ends_with(second, ")"))
		return true;
	size_t unit = text_equal(second, "+-") ? 3 : 1;
	if (words.n < unit + 2 || !text_equal(words.at[unit].text, "seconds"))
		return false;
	const char *what = words.at[unit + 1].text;
	if (text_equal(what, "user"))
		report->user = seconds;
	else if (text_equal(what, "sys"))
		report->sys = seconds;
	else if (text_equal(what, "time") && (unit == 1 || read_seconds(&words.at[2], &report->elapsed_error)))
		report->elapsed = seconds;
	else
		return false;
	return true;
}
