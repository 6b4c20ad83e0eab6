/* budget.h: counts the steps and bytes of a case's run, so that one that would never end fails at the same point on
 * every machine. Work that these counts do not see is left to the CPU and memory limits of cli/limits.h. */
#pragma once

#include "backend/fake/fake.h"

enum {
	BUDGET_STEPS = 4000000,   /* opens, reads, waits and starts of the workload */
	BUDGET_BYTES = 512 << 20, /* of the rows, output and messages that are kept */
	BUDGET_COUNTERS = 1500000,
};

struct budget {
	size_t steps, bytes;
	struct backend fake;
	struct counter_ops counters;
	struct process_ops processes;
};

/* A fake kernel that counts its steps in *budget. Past a limit, waiting and starting the workload fail. */
struct backend *budget_fake_new(struct pool *pool, struct budget *budget, const struct fake_model *model);
/* False past a limit. */
bool budget_check(const struct budget *budget, struct error *err);
