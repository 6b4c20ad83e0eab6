/* supplement.h: what perf's records cannot say. It travels in records that perf passes over.
 *
 * A supplement is a run of such records, each a `struct supplement_head` and a piece of the bytes.
 * Recordings must open in every later release: a reader ignores a kind that it does not know and bytes after those that
 * it knows, so add fields at the end, and raise the version only if an older reader would print a wrong number. */
#pragma once

#include "tool/record/codec.h"
#include "tool/record/model.h"

#define SUPPLEMENT_MARK "pmulab"

enum { SUPPLEMENT_VERSION = 1 };

enum supplement_kind {
	SUPPLEMENT_RUN,    /* the first record of all; again, before a layout, if an event has changed */
	SUPPLEMENT_CPUS,   /* where some CPUs are */
	SUPPLEMENT_LAYOUT, /* before the first round that has it */
	SUPPLEMENT_ROUND,  /* after a round's stat records; a summary has nothing else */
	SUPPLEMENT_END,    /* the run's notes */
};

struct supplement_head {
	char mark[sizeof SUPPLEMENT_MARK];
	uint8_t version;
	uint8_t kind;
	uint8_t continues; /* in the next record */
	uint16_t length;
	uint32_t unused;
};

/* Appends the bytes as records, and empties them. */
void supplement_put(struct buffer *out, enum supplement_kind kind, struct buffer *bytes);

/* These change nothing when they write. What they read into starts as zeros. */

void code_run(struct codec *codec, struct recorded_run *run);
void code_metrics(struct codec *codec, struct event_list *events);
void code_metric_parents(struct codec *codec, struct event_list *events);
void code_cpu(struct codec *codec, struct recorded_cpu *cpu);
/* `start` has the readings from which the layout's first round begins. */
void code_layout(struct codec *codec, const struct recorded_run *run, struct recorded_layout *layout,
		 struct snapshot *start);
/* `out_of_step` has one for each event. */
void code_round(struct codec *codec, struct recorded_round *round, size_t n_events, bool *out_of_step);
void code_notes(struct codec *codec, string_vec *notes);

/* A counter's state as it is stored. A round ends with a correction for each counter whose state the reader would
 * otherwise get wrong from the stat records and the round before. */
struct stored_state {
	struct reading reading;
	uint64_t flags;
};

/* What a reader assumes of each counter of a new layout. */
struct stored_state stored_state_at_start(struct reading reading);
/* Writes a correction if the counter's state is not *known, and updates *known. */
void put_correction(struct codec *codec, const struct report_source *source, struct counter_pos pos,
		    struct stored_state *known);
void end_corrections(struct codec *codec);
void take_corrections(struct codec *codec, const counter_list *counters, struct snapshot *before, struct snapshot *now);
/* After the corrections, for tasks on a hybrid. The rounds of older recordings end before them. */
void put_kind_times(struct codec *codec, const struct report_source *source);
void take_kind_times(struct codec *codec, struct snapshot *before, struct snapshot *now);
