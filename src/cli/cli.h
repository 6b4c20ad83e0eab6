/* cli.h: what the subcommands share. Each is one file that defines one `struct subcommand`. */
#pragma once

#include "backend/files.h"
#include "backend/processes.h"
#include "base/notes.h"
#include "tool/options/options.h"

struct invocation {
	struct pool *pool;
	string_vec words;           /* all that follow the program's name */
	struct arguments arguments; /* parsed by the subcommand's table; pass them to options_store() */
	struct notes notes;         /* go to standard error when the subcommand returns */
	bool quiet;                 /* leave the notes out */
	int status;                 /* the exit status if the subcommand returns true; an error's if not 0 */
};

struct subcommand {
	const struct command_spec *spec;
	/* On false the error is printed, and decides the exit status. */
	bool (*run)(struct invocation *invocation, struct error *err);
	bool parses_its_words; /* since it hands those that it does not know to perf */
};

/* Writes the buffer to standard output in one call, and empties it. */
bool cli_print(struct buffer *text, struct error *err);
/* One line on standard error, "pmulab: ...", safe for a terminal. */
PRINTF_LIKE(2) void cli_say(struct invocation *invocation, const char *format, ...);
/* Shows a line of progress on standard error, over the last one, if that is a terminal. "" wipes it. */
void cli_progress(const char *line);
/* Whether `fd` is a terminal that may be given colour. */
bool cli_wants_colour(int fd);

/* The path of a file that comes with the program: `name` beside it in a build folder, or `installed_name` below the
 * prefix that it is installed in. NULL if neither exists. */
const char *cli_own_file(struct pool *pool, const char *name, const char *installed_name);

struct fixture;

/* The path that a fixture's name stands for: itself if it exists, else the ready machine of that name. */
bool cli_find_fixture(struct invocation *invocation, const char *name, const char **path, struct error *err);

struct chosen_backend {
	struct backend *backend;
	const struct fixture *fixture; /* NULL on the real kernel */
};

/* The fake on the fixture `name`, or if that is NULL on the one in PMULAB_FIXTURE; with neither, the real kernel.
 * On a terminal a note names the fixture. */
bool cli_choose_backend(struct invocation *invocation, const char *name, struct chosen_backend *chosen,
			struct error *err);

/* The row of --fixture for an option table whose settings have a field `const char *fixture`. */
#define FIXTURE_OPTION(settings_type)                                                                                  \
	{                                                                                                              \
		0, "fixture", OPTION_TEXT, offsetof(settings_type, fixture), "FILE",                                   \
			"use a fixture, or a ready machine, in place of this one", OPTION_OURS | OPTION_REACHES_OUT, 0 \
	}
