/* passes.h: counts a list of events in several runs of a command, and puts their readings into one snapshot.
 * The whole list has a session that never counts: its counter set gives the rows. Each pass has a session of its own.
 *
 *   passes_new, then for each run and each pass: open, enable and read its session, passes_collect, and close it */
#pragma once

#include "engine/passes/schedule.h"

/* What lasts while a list of events is counted again and again. Start one as `{ .pool = pool }`. */
struct pass_plan {
	struct pool *pool;
	struct schedule schedule;
	bool has_warned;
};

struct passes {
	struct pool *pool;
	struct notes *notes;
	struct pass_plan *plan;
	struct session *whole;
	VEC(struct session *) sessions;
	struct snapshot readings; /* of the whole list; unknown for the passes that are still to come */
	double least_reference, most_reference;
};

/* `whole` is a new session, made with `config`, whose target is a command or CPUs. The first call makes the schedule.
 */
bool passes_new(struct pool *pool, struct machine *machine, struct session *whole, const struct session_config *config,
		struct pass_plan *plan, struct passes *passes, struct error *err);
/* Takes the last readings of a pass. The first pass begins a run, and gives it its length. */
void passes_collect(struct passes *passes, size_t pass);
/* After the last pass of a run: warns, once, if the reference event shows that they did not do the same work. */
void passes_check_reference(struct passes *passes);
