/* budget.h: holds a stranger's run to its limits of work and memory. A run that is sure to pass one is refused as soon
 * as that is known, since reaching it takes as long as the largest run that is allowed. */
#pragma once

#include "backend/fake/fake.h"

#include <setjmp.h>

struct run_request;
struct stat_job;

enum {
	BUDGET_STEPS = 4000000, /* a step is an open, a reading, a wait, or about as much other work */
	BUDGET_BYTES = 768 << 20,
	BUDGET_COUNTERS = 1500000, /* more could not be opened in that memory */
};

struct budget {
	jmp_buf past_limit; /* the caller sets it; a refusal leaves for it, as running out of memory would */
	struct error *refusal;
	struct pool_meter meter;
	size_t steps, text_bytes;

	struct backend *fake;
	struct file_ops metered_files;
	struct process_ops metered_processes;
	struct counter_ops metered_counters; /* the fake's own, with those that a run can repeat without end counted */
	struct backend fake_ops;
	size_t n_opens, n_waits, n_runs, n_watched, n_first_opens, metric_size_per_row;

	const struct run_request *request; /* NULL if nothing can be foreseen */
	bool was_interrupted;              /* by a signal or a control command, either of which may end the runs */
	size_t last_rows, last_text[2];    /* of the latest reports */
};

/* Meters `pool`, which is empty, until budget_stop(). */
void budget_start(struct budget *budget, struct pool *pool, struct error *refusal);
void budget_stop(struct budget *budget);
/* A fake kernel whose work counts. `pool` is made from the metered one. */
struct backend *budget_fake_new(struct pool *pool, struct budget *budget, const struct fake_model *model);
/* Before the job runs. `runs_on_fake` is false for a capture, whose log decides what comes. */
void budget_hold_job(struct budget *budget, struct stat_job *job, bool runs_on_fake);

void budget_take_rows(struct budget *budget, size_t n_rows);
void budget_take_text(struct budget *budget, size_t bytes);
/* The same for a report's text, which comes again in each interval. */
void budget_take_report_text(struct budget *budget, size_t bytes);
