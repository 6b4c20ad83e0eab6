/* listing.h: a recording's contents as text, laid out as perf does it. */
#pragma once

#include "tool/record/recording.h"

/* Appends a record of a recording of counts, as for `report -D`. Most other records give nothing. */
void listing_put_record(struct record record, struct buffer *out);

/* The readings, as for `script`. Start as `{ pool }`. */
struct reading_lister {
	struct pool *pool;
	uint64_t layout;
	VEC(const struct counter *) order;
};

/* Appends each counter's scaled count for the report's span, after a heading if it is the first. */
void listing_put_readings(struct reading_lister *lister, const struct report *report, struct buffer *out);
