/* playing.h: what the parts of the player share. */
#pragma once

#include "backend/capture/names.h"
#include "backend/capture/player.h"

/* A counter that the captured run opened, or was refused. */
struct captured {
	struct captured *next_alike; /* of the same event and target */
	const struct captured *leader;
	size_t id;       /* 0 if it was refused */
	int refused;     /* an errno */
	size_t n_before; /* in the group that it was refused for */
	bool is_closed;
	unsigned users; /* the replay's handles */
	const char *filter;
	int filter_refused;

	struct logged_reading latest;
	int lost; /* how the latest read failed, or 0 */
	/* A step may read it again after its round of readings, to close it. */
	struct logged_reading of_round;
	uint64_t round; /* that `of_round` is from */
	uint64_t step;  /* of the latest read */
};

struct alike {
	struct captured *first, *last;
};

/* A counter or cgroup that the replay has open. */
struct played {
	char *cgroup; /* NULL for a counter */
	union counter_attr attr;
	size_t alike; /* where its choices are */
	struct captured *source;
	bool reads_group, has_filter;
	bool is_stranded; /* the captured run closed `source` again before it counted */
	struct handle leader, next;
	uint64_t round; /* the latest that it was read for */
};

struct step {
	uint64_t number;      /* counts from 1 */
	uint64_t deadline_ns; /* that the captured run waited with */
	struct wakeup wakeup;
	VEC(uint64_t) times; /* what now_ns() gave */
	size_t times_taken;
	bool has_round, is_done;
	enum { ENDS_NOT_YET, ENDS_WAITING, ENDS_RUN, ENDS_LOG } ending;
};

struct player {
	struct backend backend;
	struct pool *pool;
	struct backend *twin;
	struct player_guide *guide;
	struct notes *notes;
	struct error refusal;
	bool has_refused;
	struct buffer key;

	/* The captured run, up to the end of `step`. */
	struct log_reader reader;
	struct step step;
	uint64_t clock_ns, round_ns, last_deadline_ns, period_ns, next_deadline_ns;
	given_lines given;
	struct answers answers;
	struct pool *run_pool;
	VEC(struct captured *) counters; /* by id, less 1 */
	VEC(struct alike) alikes;
	struct map alike_index; /* by event and target, and for refusals by the event alone */
	struct map opened_events, targets;

	/* The replay. */
	uint64_t woke_for_ns;
	uint64_t round; /* the step of its latest round of readings */
	bool is_done, has_workload, stopped_early;
	pid_t held;
	VEC(struct played) handles;
	struct handle free_handle;
};

static inline struct player *player_of(struct backend *backend)
{
	return CONTAINER_OF(backend, struct player, backend);
}

/* player.c */

/* Returns -ECANCELED. The first refusal stays. */
PRINTF_LIKE(2) int player_refuse(struct player *player, const char *format, ...);
/* 0, or -errno if the log says that the call failed. */
int player_result(struct player *player, const char *call, const char *subject);

/* player_steps.c */

/* Takes the log's next step in. False if it is damaged, which is a refusal. */
bool player_load_step(struct player *player);
/* Forgets the counters of the run before. */
void player_begin_run(struct player *player);
/* Where the captured counters of an event on a target are in `alikes`, or MAP_ABSENT. */
size_t player_find_alike(struct player *player, const char *event, const char *target);

/* player_counters.c */

extern const struct counter_ops player_counter_ops;
