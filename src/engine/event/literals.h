/* literals.h: the facts about the machine and the target that metrics name as #num_cores and so on. */
#pragma once

#include "engine/machine/pmu.h"
#include "engine/metric/expr.h"

/* *value is NaN if the machine does not tell. */
bool literal_read(struct machine *machine, enum literal literal, double *value, struct error *err);
/* The value of #slots for one core PMU. */
bool literal_read_slots(struct machine *machine, const struct pmu *core, double *slots, struct error *err);

/* An event of perf's PMU `tool`, whose value is such a fact. */
struct tool_event {
	const char *name, *description;
};

extern const struct tool_event tool_events[N_LITERALS];
