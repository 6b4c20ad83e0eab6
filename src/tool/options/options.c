#include "tool/options/options.h"

#include "base/suggest.h"

#include <getopt.h>
#include <limits.h>

enum {
	GOT_OPERAND = 1,
	GOT_HELP = 'h',
	FIRST_LONG_CODE = 256, /* then two for each row of the table: the option and its opposite */
	HELP_COLUMN = 30,
};

typedef VEC(struct option) getopt_table;

struct parser {
	const struct command_spec *command;
	struct pool *pool;
	struct buffer letters;
	getopt_table perfs, all;
	char **argv;
	int argc;
};

static bool takes_argument(const struct option_spec *spec)
{
	return spec->kind != OPTION_FLAG && spec->kind != OPTION_COUNTER;
}

static const char *opposite_name(struct pool *pool, const char *name)
{
	return text_after(name, "no-") ?: text_concat(pool, "no-", name);
}

static void add_long_option(struct parser *parser, const struct option_spec *spec, struct option option)
{
	vec_add(parser->pool, &parser->all, option);
	if (!(spec->traits & (OPTION_OURS | OPTION_SINCE_7_3)))
		vec_add(parser->pool, &parser->perfs, option);
}

static void build_tables(struct parser *parser)
{
	const struct command_spec *command = parser->command;
	buffer_put(&parser->letters, command->operand_ends_options ? "+:h" : "-:h");
	for (size_t i = 0; i < command->n_options; i++) {
		const struct option_spec *spec = &command->options[i];
		if (!spec->name)
			continue;
		int code = FIRST_LONG_CODE + 2 * (int)i, argument = no_argument;
		if (takes_argument(spec))
			argument = spec->traits & OPTION_OPTIONAL_ARGUMENT ? optional_argument : required_argument;
		add_long_option(parser, spec, (struct option){ spec->name, argument, NULL, code });
		if (spec->kind != OPTION_ORDERED)
			add_long_option(parser, spec,
					(struct option){ opposite_name(parser->pool, spec->name), 0, NULL, code + 1 });
		if (spec->letter) {
			buffer_put_char(&parser->letters, spec->letter);
			buffer_fill(&parser->letters, ':', (size_t)argument);
		}
	}
	vec_add(parser->pool, &parser->all, (struct option){ "help", no_argument, NULL, GOT_HELP });
	vec_add(parser->pool, &parser->all, (struct option){ 0 });
	vec_add(parser->pool, &parser->perfs, (struct option){ 0 });
}

static struct option_use use_of_code(const struct command_spec *command, int code, const char *value)
{
	struct option_use use = { command->options, NULL, false };
	if (code >= FIRST_LONG_CODE) {
		use.spec += (code - FIRST_LONG_CODE) / 2;
		use.negated = (code - FIRST_LONG_CODE) % 2;
	} else {
		while (use.spec->letter != code)
			use.spec++;
	}
	if (takes_argument(use.spec) && !use.negated)
		use.value = value ?: "";
	return use;
}

/* `spelled` is the option with its dashes. Unless `name` is NULL, the long option nearest to it is suggested. */
static bool refuse_unknown(const struct parser *parser, const char *spelled, const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	for (const struct option *option = parser->all.at; name && option->name; option++)
		suggestion_offer(&suggestion, option->name);
	error_usage(err, "unknown option '%s'", spelled);
	error_hint(err, "`pmulab %s --help` lists the options", parser->command->name);
	return suggestion_hint(&suggestion, "--", err);
}

static bool refuse_long_option(struct parser *parser, const char *word, struct error *err)
{
	const char *spelled = pool_strndup(parser->pool, word, strcspn(word, "=")), *name = spelled + 2;
	string_vec meanings = { 0 };
	for (const struct option *option = parser->all.at; option->name; option++)
		if (text_after(option->name, name))
			vec_add(parser->pool, &meanings, option->name);
	if (optopt)
		return error_usage(err, "option '--%s' takes no value", name);
	if (meanings.n < 2)
		return refuse_unknown(parser, spelled, name, err);
	error_usage(err, "option '--%s' is ambiguous", name);
	return error_hint(err, "it could be --%s", text_join(parser->pool, meanings.at, meanings.n, ", --"));
}

static bool refuse(struct parser *parser, int code, const char *word, struct error *err)
{
	if (code == ':') {
		const struct option_spec *spec = use_of_code(parser->command, optopt, NULL).spec;
		return error_usage(err, "option '%s' needs a value: --%s %s", word, spec->name, spec->argument);
	}
	if (text_after(word, "--"))
		return refuse_long_option(parser, word, err);
	return refuse_unknown(parser, (char[]){ '-', (char)optopt, '\0' }, word[2] ? word + 1 : NULL, err);
}

/* perf's names get the first try, so that none of ours can make one of its prefixes ambiguous. */
static int next_code(struct parser *parser, int word)
{
	const char *letters = buffer_text(&parser->letters);
	int code = getopt_long(parser->argc, parser->argv, letters, parser->perfs.at, NULL);
	if (code != '?' || !text_after(parser->argv[word], "--"))
		return code;
	optind = word;
	return getopt_long(parser->argc, parser->argv, letters, parser->all.at, NULL);
}

bool options_parse(struct pool *pool, const struct command_spec *command, const char *const *words, size_t n_words,
		   struct arguments *arguments, struct error *err)
{
	SCRATCH_POOL(scratch, pool);
	struct parser parser = { .command = command, .pool = scratch, .letters.pool = scratch };
	parser.argc = (int)n_words + 1;
	parser.argv = pool_array(scratch, n_words + 2, char *);
	parser.argv[0] = (char *)command->name;
	for (size_t i = 0; i < n_words; i++)
		parser.argv[i + 1] = (char *)words[i];
	build_tables(&parser);

	optind = 0;
	int word = 1;
	for (int code; (code = next_code(&parser, word)) != -1; word = optind) {
		if (code == '?' || code == ':')
			return refuse(&parser, code, parser.argv[word], err);
		if (code == GOT_OPERAND)
			vec_add(pool, &arguments->operands, optarg);
		else if (code == GOT_HELP)
			arguments->wants_help = true;
		else
			vec_add(pool, &arguments->uses, use_of_code(command, code, optarg));
	}
	arguments->has_dashes = optind > word;
	arguments->n_before_dashes = arguments->operands.n;
	for (int i = optind; i < parser.argc; i++)
		vec_add(pool, &arguments->operands, parser.argv[i]);
	return true;
}

static bool store_number(const struct option_use *use, int *field, struct error *err)
{
	const struct option_spec *spec = use->spec;
	*field = 0;
	if (use->negated || (text_to_int(use->value + (use->value[0] == '+'), field) && *field >= spec->least))
		return true;
	return error_usage(err, "--%s takes a whole number from %d to %d, not '%s'", spec->name, spec->least, INT_MAX,
			   use->value);
}

bool options_store(struct pool *pool, const struct arguments *arguments, void *settings, struct error *err)
{
	vec_each (use, &arguments->uses) {
		void *field = (char *)settings + use->spec->offset;
		switch (use->spec->kind) {
		case OPTION_FLAG:
			*(bool *)field = !use->negated;
			break;
		case OPTION_COUNTER:
			*(int *)field = use->negated ? 0 : *(int *)field + 1;
			break;
		case OPTION_NUMBER:
			if (!store_number(use, field, err))
				return false;
			break;
		case OPTION_TEXT:
			*(const char **)field = use->value;
			break;
		case OPTION_LIST:
			if (use->negated)
				((string_vec *)field)->n = 0;
			else
				vec_add(pool, (string_vec *)field, use->value);
			break;
		case OPTION_ORDERED:
			break;
		}
	}
	return true;
}

const struct option_use *options_last_use(const struct arguments *arguments, const char *name)
{
	const struct option_use *last = NULL;
	vec_each (use, &arguments->uses)
		if (text_equal(use->spec->name, name))
			last = use;
	return last;
}

void option_put_words(struct pool *pool, const struct option_use *use, string_vec *words)
{
	const struct option_spec *spec = use->spec;
	bool joined = spec->traits & OPTION_OPTIONAL_ARGUMENT && use->value;
	if (use->negated)
		vec_add(pool, words, pool_printf(pool, "--%s", opposite_name(pool, spec->name)));
	else if (joined)
		vec_add(pool, words, pool_printf(pool, "--%s%s%s", spec->name, *use->value ? "=" : "", use->value));
	else if (spec->letter)
		vec_add(pool, words, pool_printf(pool, "-%c", spec->letter));
	else
		vec_add(pool, words, pool_printf(pool, "--%s", spec->name));
	if (use->value && !joined)
		vec_add(pool, words, use->value);
}

static void put_option_help(const struct option_spec *spec, struct buffer *out)
{
	size_t start = out->length;
	if (spec->letter)
		buffer_printf(out, "  -%c, --%s", spec->letter, spec->name);
	else
		buffer_printf(out, "      --%s", spec->name);
	if (spec->argument)
		buffer_printf(out, spec->traits & OPTION_OPTIONAL_ARGUMENT ? "[=%s]" : " %s", spec->argument);
	size_t width = out->length - start;
	buffer_fill(out, ' ', width + 2 < HELP_COLUMN ? HELP_COLUMN - width : 2);
	buffer_printf(out, "%s\n", spec->help);
}

void options_put_help(const struct command_spec *command, struct buffer *out)
{
	buffer_put(out, "Examples:\n");
	for (const char *line = command->examples; *line;) {
		int length = (int)strcspn(line, "\n");
		buffer_printf(out, "  %.*s\n", length, line);
		line += length + (line[length] == '\n');
	}
	buffer_printf(out, "\nUsage: pmulab %s%s%s%s\n%s\n", command->name, command->n_options ? " [OPTION...]" : "",
		      *command->operands ? " " : "", command->operands, command->summary);
	for (size_t i = 0; i < command->n_options; i++) {
		const struct option_spec *spec = &command->options[i];
		if (!spec->name)
			buffer_printf(out, "\n%s:\n", spec->help);
		else if (!i)
			buffer_put(out, "\nOptions:\n");
		if (spec->name && spec->help)
			put_option_help(spec, out);
	}
}
