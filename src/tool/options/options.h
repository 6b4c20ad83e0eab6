/* options.h: command lines, driven by one table for each subcommand, which also yields its help.
 * As in perf, a long option may be cut to a unique prefix, and has an opposite with or without "no-". */
#pragma once

#include "base/text.h"

enum option_kind {
	OPTION_FLAG,    /* bool */
	OPTION_COUNTER, /* int: how often it was given */
	OPTION_NUMBER,  /* int, from `least` up */
	OPTION_TEXT,    /* const char *: the last one given */
	OPTION_LIST,    /* string_vec: all that were given */
	OPTION_ORDERED, /* has an argument and stores nothing: its place among the other options matters */
};

enum option_trait {
	/* perf has no such option. A prefix means it only if it means none of perf's. */
	OPTION_OURS = 1 << 0,
	/* Only --name=VALUE gives the argument; without one it is "". */
	OPTION_OPTIONAL_ARGUMENT = 1 << 1,
	/* It uses a file, a descriptor or another program, which a fixture's case may not. */
	OPTION_REACHES_OUT = 1 << 2,
	/* perf 6.12 lacks it, so a prefix means it only if it means no older option. */
	OPTION_SINCE_7_3 = 1 << 8,
	/* Its argument is a file that is read, or one that file_replace() writes. See cli_use_option_files(). */
	OPTION_READS_FILE = 1 << 3,
	OPTION_REPLACES_FILE = 1 << 4,
};

struct option_spec {
	char letter; /* or 0 */
	const char *name;
	enum option_kind kind;
	size_t offset;        /* of its field in the subcommand's settings */
	const char *argument; /* its name in the help; NULL for a flag or a counter */
	const char *help;     /* NULL keeps it out of the help */
	unsigned traits;
	int least;
};

/* A line of the help, among the options. */
#define OPTION_HEADING(text)   \
	{                      \
		.help = (text) \
	}

struct command_spec {
	const char *name;     /* "stat", "tables import" */
	const char *operands; /* "[COMMAND [ARG...]]" */
	const char *summary;  /* one line */
	const char *examples; /* lines that each end in a newline */
	const struct option_spec *options;
	size_t n_options;
	bool operand_ends_options; /* the first operand starts a command, whose options are its own */
};

#define OPTION_TABLE(table) .options = (table), .n_options = ARRAY_LENGTH(table)

struct option_use {
	const struct option_spec *spec;
	const char *value; /* NULL if it takes none, or is negated */
	bool negated;
};

struct arguments {
	VEC(struct option_use) uses; /* in the order given */
	string_vec operands;
	bool has_dashes;        /* "--" ended the options */
	size_t n_before_dashes; /* how many operands stood before it */
	bool wants_help;
};

/* Appends to *arguments. `words` are those after the subcommand's name. Errors are usage errors. */
bool options_parse(struct pool *pool, const struct command_spec *command, const char *const *words, size_t n_words,
		   struct arguments *arguments, struct error *err);
/* Fills in the fields of `settings` that the options name, and leaves the others at their defaults. */
bool options_store(struct pool *pool, const struct arguments *arguments, void *settings, struct error *err);
/* The last use of the option with this long name, or NULL. */
const struct option_use *options_last_use(const struct arguments *arguments, const char *name);
/* Appends the words that would give this use again. */
void option_put_words(struct pool *pool, const struct option_use *use, string_vec *words);

/* Examples first, then the options. */
void options_put_help(const struct command_spec *command, struct buffer *out);
