/* self_reader.h: the quickest way to read a session of TARGET_SELF, from its own thread.
 *
 * A frame is a row of cumulative words, laid out much as the kernel gives them. Frames can be subtracted and added word
 * by word, and such a sum can be turned into the states of a snapshot later, in any process. */
#pragma once

#include "engine/session/session.h"

enum { FRAME_TIME = 0 }; /* the first word is the clock, or 0 if there are only core events */

/* Where one counter is in a frame. Ledgers hold this, so it must not change. */
struct frame_place {
	uint32_t status;           /* 0 if it was open; else a PLACE_* */
	uint32_t source, value;    /* positions of words. A source is what one read gives */
	uint32_t timer, kind_time; /* likewise for a hybrid's time on each kind of core; or 0 */
};

enum { PLACE_UNSUPPORTED = 1, PLACE_GROUP_BROKEN, PLACE_FAILED };

struct self_reader;

/* The session must be open and enabled, and outlive the reader. */
struct self_reader *self_reader_new(struct session *session);
size_t self_reader_frame_words(const struct self_reader *reader);
struct frame_place self_reader_place(const struct self_reader *reader, struct event_pos event);

/* Allocates nothing. False if some read failed: the session's logs then say why. */
bool self_read(struct self_reader *reader, uint64_t *frame);
/* For two frames of which one had a failed read, or in which a word fell. Changes them so that such a source adds
 * nothing to their difference but a mark. */
void self_reader_mend(const struct self_reader *reader, uint64_t *start, uint64_t *end);

/* Whether the place lies within a frame of so many words. */
bool frame_place_fits(struct frame_place place, size_t n_words);
/* A counter's state, from a sum of differences of frames. */
struct counter_state frame_state(struct frame_place place, const uint64_t *sum);
