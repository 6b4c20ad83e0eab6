/* limits.h: limits on the CPU time and memory that a stranger's fixture may take. They cover what no count of steps
 * can, such as the time inside regexec(). */
#pragma once

#include "lab/check/check.h"

/* PMULAB_CASE_SECONDS=0 turns them off. Cases then run in this process, where a debugger can follow them. */
bool limits_are_on(void);

/* Until `pool` is freed, ends the program with an error about `path` once it has used `n_cases` times what one case
 * may. */
void limits_enforce(struct pool *pool, const char *path, unsigned n_cases);
/* Gives the next case the full CPU time. */
void limits_restart(void);

typedef VEC(struct verdict) verdict_vec;

/* Runs the fixture's cases in a child process, so that one which passes a limit is reported as broken and the rest
 * still run. Appends a verdict for each. */
bool limits_check_cases(struct pool *pool, const struct fixture *fixture, string_vec table_folders,
			verdict_vec *verdicts, struct error *err);
