/* tally.h: adds counts into a row's total, and decides what the unknown ones among them make of it. */
#pragma once

#include "engine/count/count.h"

/* A set of count states. */
typedef unsigned state_set;

#define STATE_BIT(state) (1U << (state))

/* All zeros is an empty one. */
struct tally {
	struct total total;
	state_set states;  /* of the counts that were added */
	uint32_t n_values; /* how many of them had a value */
};

static inline void tally_add(struct tally *tally, struct count count)
{
	tally->total.value += count.value;
	tally->total.enabled_ns += count.enabled_ns;
	tally->total.running_ns += count.running_ns;
	tally->states |= STATE_BIT(count.state);
	tally->n_values += count_has_value(count.state);
}

void tally_merge(struct tally *tally, const struct tally *other);

/* What a count that is unknown does to a row that also has known ones. An idle count is known: it is 0. */
enum unknown_rule {
	UNKNOWN_LEAVES_PARTIAL, /* the whole machine or a process: the sum of the rest, marked */
	UNKNOWN_SPOILS,         /* a socket, a core and so on: no value, since they are compared */
};

/* Sets the total's state, once everything has been added. One that was marked partial stays so. */
void tally_settle(struct tally *tally, enum unknown_rule rule);

/* Takes a part's total out of the whole's. The two were read a moment apart, so the part can be ahead: what cannot be
 * taken out yet is kept in *debt, and taken from the next span. */
void tally_subtract(struct tally *whole, const struct tally *parts, struct total *debt);
