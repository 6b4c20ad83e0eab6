#include "packaging/describe/describe.h"

#include "tool/options/settings.h"

#include <ctype.h>

/* roff would set these as typography, which cannot be pasted into a shell. */
static const char *const escapes[128] = {
	['-'] = "\\-", ['\\'] = "\\e", ['\''] = "\\(aq", ['"'] = "\\(dq", ['~'] = "\\(ti", ['^'] = "\\(ha",
};

/* `Quoted` words are set in bold. */
static void put_text(struct buffer *out, const char *text)
{
	bool is_quoted = false;
	for (const char *c = text; *c; c++) {
		if (*c == '`') {
			is_quoted = !is_quoted;
			buffer_put(out, is_quoted ? "\\fB" : "\\fR");
		} else if (isascii(*c) && escapes[(size_t)*c]) {
			buffer_put(out, escapes[(size_t)*c]);
		} else {
			buffer_put_char(out, *c);
		}
	}
}

static void put_line(struct buffer *out, const char *text)
{
	buffer_put(out, "\\&");
	put_text(out, text);
	buffer_put_char(out, '\n');
}

static void put_option(const struct option_spec *option, struct buffer *out)
{
	buffer_put(out, ".TP\n");
	if (option->letter)
		buffer_printf(out, "\\fB\\-%c\\fR, ", option->letter);
	put_text(out, pool_printf(out->pool, "`--%s`", option->name));
	if (option->argument) {
		bool is_optional = option->traits & OPTION_OPTIONAL_ARGUMENT;
		buffer_put(out, is_optional ? "[=\\fI" : " \\fI");
		put_text(out, option->argument);
		buffer_put(out, is_optional ? "\\fR]" : "\\fR");
	}
	buffer_put_char(out, '\n');
	put_line(out, option->help);
}

static void put_command(const struct command_spec *command, struct buffer *out)
{
	buffer_printf(out, ".SS pmulab %s\n", command->name);
	put_line(out,
		 pool_printf(out->pool, "`pmulab %s`%s%s%s", command->name, command->n_options ? " [OPTION...]" : "",
			     *command->operands ? " " : "", command->operands));
	buffer_put(out, ".PP\n");
	put_line(out, command->summary);
	buffer_put(out, ".PP\n.RS 4\n.EX\n");
	string_vec examples = text_split(out->pool, command->examples, '\n');
	vec_each (example, &examples)
		if (**example)
			put_line(out, *example);
	buffer_put(out, ".EE\n.RE\n");
	bool repeats_stat = text_equal(command->name, "stat record");
	if (repeats_stat)
		buffer_put(out, ".PP\nIt has the options of \\fBstat\\fR, but for:\n");
	for (size_t i = 0; i < command->n_options; i++) {
		const struct option_spec *option = &command->options[i];
		if (repeats_stat && text_same(option->help, stat_spec.options[i].help))
			continue;
		if (!option->name) {
			buffer_put(out, ".PP\n");
			put_line(out, pool_printf(out->pool, "%s:", option->help));
		} else if (option->help) {
			put_option(option, out);
		}
	}
}

void describe_for_man(struct buffer *out)
{
	command_list commands = describe_commands(out->pool);
	vec_each (command, &commands)
		put_command(*command, out);
}
