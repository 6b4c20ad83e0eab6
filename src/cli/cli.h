/* cli.h: what the subcommands share. Each is one file that defines one `struct subcommand`. */
#pragma once

#include "backend/files.h"
#include "backend/processes.h"
#include "base/notes.h"
#include "tool/options/options.h"

/* A file by its identity. One that does not exist yet has its folder's device and inode, and a `new_name`. */
struct used_file {
	const char *description; /* "--html page.html" */
	dev_t device;
	ino_t inode;
	const char *new_name;
};

typedef VEC(struct used_file) used_files;

struct invocation {
	struct pool *pool;
	string_vec words;           /* all that follow the program's name */
	struct arguments arguments; /* parsed by the subcommand's table; see cli_store_options() */
	used_files inputs, outputs;
	struct notes notes;  /* go to standard error when the subcommand returns */
	size_t n_notes_said; /* before then */
	bool quiet;          /* leave the notes out */
	int status;          /* the exit status if the subcommand returns true; an error's if not 0 */
};

struct subcommand {
	const struct command_spec *spec;
	/* On false the error is printed, and decides the exit status. */
	bool (*run)(struct invocation *invocation, struct error *err);
	bool parses_its_words; /* since it hands those that it does not know to perf */
};

/* A subcommand declares each file before it writes any. The declaration fails with a usage error if an output is the
 * same file as an input or another output. /dev/null, terminals and pipes may be shared. */
enum file_use {
	FILE_READ,
	FILE_WRITTEN,  /* the caller opens it before the work begins */
	FILE_REPLACED, /* by file_replace(), later; the declaration also fails if that cannot work */
};

/* `role` is for the message: "-o", "the fixture". A NULL `path` is ignored. */
bool cli_use_file(struct invocation *invocation, enum file_use use, const char *role, const char *path,
		  struct error *err);
bool cli_use_descriptor(struct invocation *invocation, enum file_use use, const char *description, int fd,
			struct error *err);
/* Declares the files of the options that have the trait OPTION_READS_FILE or OPTION_REPLACES_FILE. */
bool cli_use_option_files(struct invocation *invocation, struct error *err);
/* options_store(), then cli_use_option_files(). */
bool cli_store_options(struct invocation *invocation, void *settings, struct error *err);

/* Writes the buffer to standard output in one call, and empties it. */
bool cli_print(struct buffer *text, struct error *err);
bool cli_print_help(struct pool *pool, const struct command_spec *spec, struct error *err);
/* One line on standard error, "pmulab: ...", safe for a terminal. */
PRINTF_LIKE(2) void cli_say(struct invocation *invocation, const char *format, ...);
/* Says the notes that have not yet been said, unless the invocation is quiet. */
void cli_say_notes(struct invocation *invocation);
/* Shows a line of progress on standard error, over the last one, if that is a terminal. "" wipes it. */
void cli_progress(const char *line);
/* Whether `fd` is a terminal that may be given colour. */
bool cli_wants_colour(int fd);

/* The path of a file that comes with the program: `name` beside it in a build folder, or `installed_name` below the
 * prefix that it is installed in. NULL if neither exists. */
const char *cli_own_file(struct pool *pool, const char *name, const char *installed_name);

struct fixture;

/* The path that a fixture's name stands for: itself if it exists, else the ready machine of that name. It is
 * declared as an input. */
bool cli_find_fixture(struct invocation *invocation, const char *name, const char **path, struct error *err);

struct chosen_backend {
	struct backend *backend;
	const struct fixture *fixture; /* NULL on the real kernel */
};

/* The fake on the fixture `name`, or if that is NULL on the one in PMULAB_FIXTURE; with neither, the real kernel.
 * On a terminal a note names the fixture. */
bool cli_choose_backend(struct invocation *invocation, const char *name, struct chosen_backend *chosen,
			struct error *err);

/* For looking up events and metrics on the backend's machine, with the installed vendor tables. */
struct event_context cli_event_context(struct invocation *invocation, struct backend *backend);

struct peer;
struct perfdata_input;
struct recording;

/* For --with: finds the preload library, and makes sure that the peer's program works as perf on a fixture. Does
 * nothing if it has no program. */
bool cli_find_peer(struct invocation *invocation, struct peer *peer, struct error *err);
/* `path` is "-" for standard input. NULL stands for that if it is a pipe, as in perf, and else for perf.data. */
bool cli_open_recording(struct pool *pool, const char *path, struct perfdata_input *input, struct error *err);
/* Says that a recording was cut short. Unlike a note, this is shown even beside CSV on standard error. */
void cli_warn_of_recording(struct invocation *invocation, const struct recording *recording);

/* perf.c: standing in for perf, under its name or ours. */

/* The third word is the version of the perf that we imitate, because perf's clients read it from there. */
bool perf_put_version(const char *program_name, struct buffer *out, struct error *err);
/* Whether it is one of those subcommands of perf that we lack. */
bool perf_has_subcommand(const char *subcommand);
/* Becomes the next perf on PATH, with the same words. Returns only if there is none. */
bool perf_hand_over(const struct invocation *invocation, struct error *err);

/* The row of --fixture for an option table whose settings have a field `const char *fixture`. */
#define FIXTURE_OPTION(settings_type)                                                                                  \
	{                                                                                                              \
		0, "fixture", OPTION_TEXT, offsetof(settings_type, fixture), "FILE",                                   \
			"use a fixture, or a ready machine, in place of this one", OPTION_OURS | OPTION_REACHES_OUT, 0 \
	}

/* subcommands.c: every subcommand. */

/* In the order of the help. Ends with NULL. */
extern const struct subcommand *const subcommands[];

extern const struct subcommand stat_subcommand;
extern const struct subcommand script_subcommand;
extern const struct subcommand report_subcommand;
extern const struct subcommand watch_subcommand;
extern const struct subcommand compare_subcommand;
extern const struct subcommand list_subcommand;
extern const struct subcommand doctor_subcommand;
extern const struct subcommand check_subcommand;
extern const struct subcommand import_subcommand;
extern const struct subcommand exec_subcommand;
extern const struct subcommand diff_subcommand;
extern const struct subcommand fuzz_subcommand;
extern const struct subcommand reduce_subcommand;
extern const struct subcommand tables_import_subcommand;
