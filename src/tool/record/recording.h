/* recording.h: reads a recording of counts, ours or perf's, a round at a time. Memory does not grow with the rounds. */
#pragma once

#include "tool/record/input.h"
#include "tool/record/model.h"

/* Is shown each record before it is used. */
struct record_observer {
	bool (*see)(struct record_observer *observer, struct record record, struct error *err);
};

struct recording {
	struct pool *pool;
	struct perfdata_input *input;
	struct record_observer *observer; /* or NULL */
	size_t import_limit;              /* on the counters of the first round; or 0 */

	/* These are valid from the first round on. */
	struct recorded_run run;
	struct recorded_machine machine;
	struct recorded_layout layout;
	struct snapshot before, now; /* the readings of the round before, and of this one */
	struct event_log *logs;
	struct recorded_round round;
	uint64_t n_layouts, n_rounds; /* so far; a summary is no round of its own */
	unsigned unknown_aggrs;       /* a bit for each `enum aggr_mode` for which it lacks the topology */

	/* These are valid at the end. */
	bool has_ended, is_cut_short;
	string_vec notes; /* of the run that was recorded */

	/* For the files of this folder. */
	struct pool *layout_pool;
	struct map counters_by_cell;
	size_t next_counter; /* stat records come in the same order in every round */
	struct own_reader *own;
	struct perf_reader *perfs;
};

/* Reads nothing yet. */
struct recording *recording_new(struct pool *pool, struct perfdata_input *input);
/* Reads the next round, or sets has_ended. A round that is not whole is left out; a recording with none is an error. */
bool recording_next(struct recording *recording, struct error *err);
/* At the end: what to tell of a recording that is cut short, or NULL. */
const char *recording_warning(const struct recording *recording);

/* Refuses the recording for passing its `import_limit`. */
bool recording_refuse_import(const struct recording *recording, struct error *err);

/* For the files of this folder. */

/* Each takes the recording's records, and sets *is_round when one is complete. */
bool own_reader_recognises(struct record first);
struct own_reader *own_reader_new(struct recording *recording);
bool own_reader_take(struct own_reader *reader, struct record record, bool *is_round, struct error *err);
bool own_reader_has_all(const struct own_reader *reader);
struct perf_reader *perf_reader_new(struct recording *recording, struct error *err);
bool perf_reader_take(struct perf_reader *reader, struct record record, bool *is_round, struct error *err);
bool perf_reader_has_all(const struct perf_reader *reader);

bool recording_has_room(const struct recording *recording, size_t n_counters, struct error *err);
/* Checks that a plan can be made for the layout, and indexes its cells. */
bool recording_use_layout(struct recording *recording, struct error *err);

/* The position of the counter that a stat record feeds, or MAP_ABSENT. */
static inline size_t recording_find_counter(struct recording *recording, struct cell_key key)
{
	const struct recorded_layout *layout = &recording->layout;
	size_t pos = recording->next_counter;
	while (pos < layout->cells.n && !layout->cells.at[pos].id)
		pos++;
	if (pos >= layout->cells.n || memcmp(&layout->cells.at[pos], &key, sizeof key) != 0)
		pos = map_find(&recording->counters_by_cell, &key, sizeof key);
	recording->next_counter = pos == MAP_ABSENT ? layout->cells.n : pos + 1;
	return pos;
}
