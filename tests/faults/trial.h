/* trial.h: one run of the command line with one fault, and the verdict on what came of it. */
#pragma once

#include "base/text.h"
#include "faults/inject.h"

enum scenario_trait {
	JSON_ROWS = 1 << 0,      /* standard output is stat's JSON, to be judged row by row */
	ON_STDERR = 1 << 1,      /* the report goes to standard error */
	REAL_KERNEL = 1 << 2,    /* its numbers differ from run to run */
	WITH_FIXTURE = 1 << 3,   /* fail the calls that load the fixture too; the other runs would only repeat them */
	NO_BACKEND = 1 << 4,     /* no backend stands for a machine in it */
	SAYS_ON_STDOUT = 1 << 5, /* what went wrong is part of its output, as it is of `check` */
	SLOW = 1 << 6,           /* it starts programs, so fewer of its calls are tried */
	SUPERVISES = 1 << 7,     /* it starts a supervisor */
};

struct scenario {
	const char *name;
	const char *args; /* `@/` stands for an empty folder, and `%/` for the one that `setup` filled */
	unsigned traits;
	const char *setup;     /* arguments for a run without faults, or NULL */
	int status;            /* without faults */
	const char *proof;     /* arguments that succeed if its files are good, where those may differ; or NULL */
	const char *may_leave; /* part of the paths of files that a failure may leave unfinished, or NULL */
};

struct output_file {
	const char *path;
	struct buffer bytes;
};

struct trial {
	struct fault fault;
	struct injection injection;
	int status;
	const char *out, *err;
	VEC(struct output_file) files; /* found in the folder */
	bool left_descriptor, left_child;
	const char *disproof; /* the output of the scenario's proof, if that failed */
};

/* Runs `pmulab ARGS` in this process. */
struct trial run_with_fault(struct pool *pool, const char *args, struct fault fault);
/* Moves all that is below `path` into the trial. */
void collect_files(struct pool *pool, const char *path, struct trial *trial);

/* What is wrong with `trial`, beside the run that had no fault; NULL if nothing is. */
const char *judge_trial(struct pool *pool, const struct scenario *scenario, const struct trial *clean,
			const struct trial *trial);
