/* baseline.h: runs that are stored to be compared with later. docs/reference/compare.md describes the file. */
#pragma once

#include "engine/machine/machine.h"
#include "tool/compare/comparison.h"

struct machine_identity {
	const char *arch, *cpu, *kernel; /* "" if unknown */
	string_vec pmus;
};

/* What to count, as on the command line. With neither events nor metrics, it is stat's default set. */
struct counter_choice {
	string_vec events, metrics;
	bool exact, regions;
};

struct stored_quantity {
	const char *name, *unit;
	struct samples samples; /* with no spread */
};

struct stored_command {
	const char *name, *line;
	bool through_shell;
	VEC(struct stored_quantity) quantities;
};

struct baseline {
	const char *path;
	struct machine_identity machine;
	struct counter_choice choice;
	VEC(struct stored_command) commands;
};

bool machine_identify(struct machine *machine, struct machine_identity *identity, struct error *err);

/* Of the commands that were run. It borrows their samples. */
struct baseline baseline_of(struct pool *pool, const struct comparison *comparison, struct machine_identity machine,
			    struct counter_choice choice);
/* For a baseline that replaces `old`: keeps the commands that were not run again, or notes why they cannot stay. */
void baseline_keep_others(struct pool *pool, struct baseline *baseline, const struct baseline *old,
			  struct notes *notes);
/* Fails if there is no command of that name. */
bool baseline_find(const struct baseline *baseline, const char *name, const struct stored_command **command,
		   struct error *err);
/* What to count beside a baseline: what was stored, unless -e is given. -M alone replaces only the metrics. */
struct counter_choice baseline_complete_choice(const struct baseline *baseline, struct counter_choice given);
/* Warns of each way in which this machine differs from the baseline's. */
void baseline_check_machine(const struct baseline *baseline, const struct machine_identity *here, struct notes *notes);

/* baseline_file.c */

bool baseline_load(struct pool *pool, const char *path, struct baseline *baseline, struct error *err);
/* Replaces the file whole, or not at all. */
bool baseline_save(struct pool *pool, const struct baseline *baseline, const char *path, struct error *err);
