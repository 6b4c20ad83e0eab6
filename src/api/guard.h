/* guard.h: stands between a caller's program and code that was written for ours. */
#pragma once

#include "base/pool.h"

#include <setjmp.h>

/* All zeros is ready for use. It must not move while it has pools. */
struct guard {
	jmp_buf escape;
};

typedef bool guarded_job(void *context, struct error *err);

/* Runs a job in the C locale, where the thread cannot be cancelled, and leaves errno as it was. Returns 0, or a
 * negative errno with *err set: -ENOMEM if one of the guard's pools ran out. */
int guard_run(struct guard *guard, guarded_job *job, void *context, struct error *err);
/* A root pool. Call it, and allocate from it, only within guard_run(). */
struct pool *guard_pool(struct guard *guard);
