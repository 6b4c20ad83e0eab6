/* describe.h: the subcommands' option tables, written out for the manual page and the shells' completions.
 * This program runs during the build and is not installed. */
#pragma once

#include "tool/options/options.h"

typedef VEC(const struct command_spec *) command_list;

/* Every subcommand, with `stat record` and `stat report` after stat. */
command_list describe_commands(struct pool *pool);

/* A section of the manual page for each subcommand, in roff. */
void describe_for_man(struct buffer *out);

/* The variables and the function that packaging/completions/ relies on. `machines` are the ready machines' names. */
void describe_for_bash(const string_vec *machines, struct buffer *out);
void describe_for_zsh(const string_vec *machines, struct buffer *out);
