/* Both shells are told the same: the options of each subcommand, and the kind of word that fits each place.
 * A kind is `nothing`, `command`, `file`, `fixture`, `events`, `metrics`, `pid`, `filter`, or a subcommand's name. */
#include "packaging/describe/describe.h"

#include "base/words.h"

struct kind_rule {
	const char *word, *kind;
};

static const struct kind_rule by_option_name[] = {
	{ "event", "events" },
	{ "metrics", "metrics" },
	{ "fixture", "fixture" },
	{ "pid", "pid" },
};

/* The words that stand for arguments and operands in the help. */
static const struct kind_rule by_placeholder[] = {
	{ "COMMAND", "command" }, { "PROGRAM", "command" }, { "PERF", "command" }, { "FIXTURE", "fixture" },
	{ "FILE", "file" },       { "PATH", "file" },       { "DIR", "file" },     { "INPUT", "file" },
	{ "SOURCE", "file" },     { "GLOB", "filter" },     { "STAT", "stat" },
};

static const char *kind_of_argument(const struct option_spec *option)
{
	array_each (rule, by_option_name)
		if (text_equal(option->name, rule->word))
			return rule->kind;
	array_each (rule, by_placeholder)
		if (text_equal(option->argument, rule->word))
			return rule->kind;
	return "nothing";
}

/* `usage` is such as "--with PERF FIXTURE": the first placeholder that is no option's argument decides. */
static const char *kind_of_operands(struct pool *pool, const char *usage)
{
	string_vec words = text_split(pool, usage, ' ');
	for (size_t i = 0; i < words.n; i++) {
		if (words.at[i][0] == '-') {
			i++;
			continue;
		}
		array_each (rule, by_placeholder)
			if (strstr(words.at[i], rule->word))
				return rule->kind;
		if (words.at[i][0])
			return "file";
	}
	return "nothing";
}

/* The opposite of an option is offered where its help speaks of it. */
static const char *named_opposite(struct pool *pool, const struct option_spec *option)
{
	const char *opposite = pool_printf(pool, "--no-%s", option->name);
	return strstr(option->help, opposite) ? opposite : NULL;
}

static void add_bash_option(struct pool *pool, const struct option_spec *option, string_vec *words)
{
	if (!option->argument || option->traits & OPTION_OPTIONAL_ARGUMENT) {
		vec_add(pool, words, pool_printf(pool, "--%s", option->name));
		if (named_opposite(pool, option))
			vec_add(pool, words, named_opposite(pool, option));
		return;
	}
	vec_add(pool, words, pool_printf(pool, "--%s:%s", option->name, kind_of_argument(option)));
	if (option->letter)
		vec_add(pool, words, pool_printf(pool, "-%c:%s", option->letter, kind_of_argument(option)));
}

static const char *zsh_escaped(struct pool *pool, const char *text)
{
	struct buffer out = { .pool = pool };
	for (; *text; text++) {
		if (strchr("[]:\\", *text))
			buffer_put_char(&out, '\\');
		buffer_put_char(&out, *text);
	}
	return buffer_text(&out);
}

static void add_zsh_option(struct pool *pool, const struct option_spec *option, string_vec *words)
{
	const char *rest = pool_printf(pool, "[%s]", zsh_escaped(pool, option->help));
	const char *short_joint = "", *long_joint = "";
	if (option->argument) {
		bool is_optional = option->traits & OPTION_OPTIONAL_ARGUMENT;
		rest = pool_printf(pool, "%s%s%s:_pmulab_%s", rest, is_optional ? "::" : ":",
				   zsh_escaped(pool, option->argument), kind_of_argument(option));
		short_joint = is_optional ? "-" : "+";
		long_joint = is_optional ? "=-" : "=";
	}
	vec_add(pool, words, pool_printf(pool, "*--%s%s%s", option->name, long_joint, rest));
	if (option->letter)
		vec_add(pool, words, pool_printf(pool, "*-%c%s%s", option->letter, short_joint, rest));
	if (named_opposite(pool, option))
		vec_add(pool, words, pool_printf(pool, "*%s", named_opposite(pool, option)));
}

typedef void option_adder(struct pool *pool, const struct option_spec *option, string_vec *words);

static void put_array(struct buffer *out, const char *name, const string_vec *words)
{
	buffer_printf(out, "%s=(%s)\n", name, words_quote(out->pool, words->at, words->n));
}

static void put_command(const struct command_spec *command, option_adder *add_option, struct buffer *out)
{
	static const struct option_spec help = { .letter = 'h', .name = "help", .help = "show examples and options" };
	struct pool *pool = out->pool;
	string_vec specs = { 0 };
	for (size_t i = 0; i < command->n_options; i++)
		if (command->options[i].name && command->options[i].help)
			add_option(pool, &command->options[i], &specs);
	add_option(pool, &help, &specs);
	buffer_printf(out, "\t'%s')\n", command->name);
	put_array(out, "\t\tspecs", &specs);

	const char *dashes = strstr(command->operands, " -- ");
	const char *operand = kind_of_operands(pool, command->operands);
	buffer_printf(out, "\t\toperand=%s after_dashes=%s operand_ends_options=%s\n\t\t;;\n", operand,
		      dashes ? kind_of_operands(pool, dashes + strlen(" -- ")) : operand,
		      command->operand_ends_options ? "true" : "false");
}

static void put_tables(const string_vec *machines, option_adder *add_option, struct buffer *out)
{
	string_vec names = { 0 };
	buffer_put(out, "_pmulab_describe() {\n\tcase $1 in\n");
	command_list commands = describe_commands(out->pool);
	vec_each (command, &commands) {
		put_command(*command, add_option, out);
		vec_add(out->pool, &names, pool_printf(out->pool, "%s:%s", (*command)->name, (*command)->summary));
	}
	buffer_put(out, "\t*) return 1 ;;\n\tesac\n}\n");
	put_array(out, "_pmulab_subcommands", &names);
	put_array(out, "_pmulab_machines", machines);
}

void describe_for_bash(const string_vec *machines, struct buffer *out)
{
	put_tables(machines, add_bash_option, out);
}

void describe_for_zsh(const string_vec *machines, struct buffer *out)
{
	put_tables(machines, add_zsh_option, out);
}
