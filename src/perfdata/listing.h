/* listing.h: a recording's contents as text, laid out as perf does it. */
#pragma once

#include "perfdata/recording.h"

/* Appends a record of a recording of counts, as for `report -D`. Most other records give nothing. */
void listing_put_record(struct record record, struct buffer *out);

/* The readings, as for `script`. Start as `{ recording }`. */
struct reading_lister {
	const struct recording *recording;
	uint64_t layout;
	VEC(const struct slot *) order;
};

/* Appends what each counter gained in the round at hand, after a heading if it is the first. */
void listing_put_round(struct reading_lister *lister, struct buffer *out);
