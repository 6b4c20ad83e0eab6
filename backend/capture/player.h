/* player.h: a backend that answers from a capture's log. It may be asked for less than was captured, in any order and
 * grouping, and wake less often. What the log cannot answer it refuses, and then everything after that. */
#pragma once

#include "backend/capture/log.h"
#include "backend/files.h"
#include "backend/processes.h"
#include "base/notes.h"

/* What a player needs from its user. */
struct player_guide {
	/* For messages. */
	const char *(*event_name)(struct player_guide *guide, const union counter_attr *attr);
	/* Whether the event is one and the same counter on both CPUs, as within an uncore PMU's domain. */
	bool (*same_counter)(struct player_guide *guide, const union counter_attr *attr, struct cpu a, struct cpu b);
};

/* `twin` is the machine as the capture describes it. NULL sets *err. */
struct backend *player_new(struct pool *pool, const struct capture_log *log, struct backend *twin,
			   struct player_guide *guide, struct notes *notes, struct error *err);

typedef VEC(string_vec) given_lines;

/* Below, `backend` must come from player_new(). */

/* What log_recorder_give() was given. */
const given_lines *player_given(struct backend *backend);
/* Why calls fail with ECANCELED, or NULL. From then on no count may be shown. */
const struct error *player_refusal(struct backend *backend);
