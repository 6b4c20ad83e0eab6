/* Usage: describe man | describe bash|zsh MACHINE... */
#include "packaging/describe/describe.h"

#include "cli/cli.h"
#include "cli/stat_record.h"

#include <stdio.h>

command_list describe_commands(struct pool *pool)
{
	command_list commands = { 0 };
	for (const struct subcommand *const *subcommand = subcommands; *subcommand; subcommand++) {
		vec_add(pool, &commands, (*subcommand)->spec);
		if (*subcommand == &stat_subcommand) {
			vec_add(pool, &commands, stat_record_spec(pool));
			vec_add(pool, &commands, stat_report_spec(pool));
		}
	}
	return commands;
}

static bool describe(struct pool *pool, void *context, struct error *err)
{
	const char *const *words = context;
	struct buffer out = { .pool = pool };
	string_vec machines = { 0 };
	for (size_t i = 1; words[0] && words[i]; i++)
		vec_add(pool, &machines, words[i]);
	if (text_same(words[0], "man"))
		describe_for_man(&out);
	else if (text_same(words[0], "bash"))
		describe_for_bash(&machines, &out);
	else if (text_same(words[0], "zsh"))
		describe_for_zsh(&machines, &out);
	else
		return error_usage(err, "name man, bash or zsh");
	return cli_print(&out, err);
}

int main(int argc UNUSED, char **argv)
{
	struct error err;
	if (pool_run(describe, argv + 1, &err))
		return 0;
	fprintf(stderr, "describe: %s\n", err.what);
	return 1;
}
