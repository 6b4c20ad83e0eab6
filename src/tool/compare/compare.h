/* compare.h: runs several commands in turn through stat's own pipeline, and keeps what each run counted. */
#pragma once

#include "engine/count/repeat.h"
#include "tool/stat/job.h"

/* The most commands: they are labelled A to Z. */
enum { COMPARE_MOST_COMMANDS = 26 };

struct compare_request {
	string_vec commands;     /* command lines; the first is the baseline */
	string_vec stat_options; /* the words that choose the events and metrics */
	int runs;                /* of each; 0 for as many as take a few seconds */
	int warmups;
	bool show_output;
	/* Called before each round; or NULL. `rounds` is 0 while it is not known. False, with *err set, ends it all. */
	bool (*before_round)(void *context, int round, int rounds, struct error *err);
	void *context;
};

struct samples {
	VEC(double) values;
	struct spread spread;
};

/* An event, a ratio or metric, the wall time or the peak memory. */
struct quantity {
	const char *name, *unit;
	int decimals;
	bool unsupported, multiplexed;
	bool is_blind;        /* its 0 says nothing: see event_is_blind() */
	bool may_be_negative; /* some run's was */
	struct samples *of_command;
};

struct comparison {
	string_vec commands;
	VEC(struct quantity) quantities;
	int rounds;
	int failed_runs;
	int interrupted_status; /* 0, or the status of the run that a signal cut short */
};

/* Warns of failed runs, multiplexing and outliers in the context's notes. */
bool compare_run(struct pool *pool, const struct compare_request *request, const struct stat_context *context,
		 struct comparison *comparison, struct error *err);

/* The first of that name, also where it has fallen back to user mode; or NULL. */
const struct quantity *comparison_find(const struct comparison *comparison, const char *name);

static inline char command_label(size_t command)
{
	return (char)('A' + command);
}
