/* cuts.h: the kinds of part that can be taken out of a specimen. A cut mends what refers to the parts, but need not
 * leave a fixture that loads: the trial will show that. */
#pragma once

#include "base/map.h"
#include "lab/reduce/stake.h"

struct cutting {
	struct pool *pool;
	struct specimen specimen;  /* is changed */
	const struct stake *stake; /* of the specimen as it was */
	struct map parts;          /* the names of those to take out */
};

static inline bool cutting_takes(const struct cutting *cutting, const char *name)
{
	return name && map_find_text(&cutting->parts, name) != MAP_ABSENT;
}

struct cutter {
	/* The names of the parts that are not at stake. They must stay good while others of them are cut. */
	void (*list)(struct cutting *cutting, string_vec *names);
	void (*cut)(struct cutting *cutting);
};

extern const struct cutter cpu_cutter, task_cutter, cgroup_cutter;                              /* cut_places.c */
extern const struct cutter event_cutter, pmu_cutter, alias_cutter, entry_cutter, metric_cutter; /* cut_events.c */
extern const struct cutter option_cutter, setting_cutter;                                       /* cut_settings.c */

/* Takes the items that the cutting names out of each use of an option whose value is a list. */
void cut_from_option(struct cutting *cutting, const char *name);
/* Splits at the commas that are not within the slashes of an event or the braces of a group. */
string_vec cut_split_list(struct pool *pool, const char *list);

/* cut_time.c. `stamps` are those of the run's intervals. Each returns false if it has nothing to cut. */

typedef VEC(uint64_t) stamp_list;

/* Ends the run with the interval that the expectation is about. */
bool cut_later_intervals(struct cutting *cutting, const stamp_list *stamps);
/* Starts the fixture's time `n` intervals later, and moves the expectation with it. With `from_zero`, what was counted
 * until then is taken off the readings. */
bool cut_earlier_intervals(struct cutting *cutting, const stamp_list *stamps, size_t n, bool from_zero);
/* For an expectation about the summary: makes the run `n` long intervals. */
bool cut_to_long_intervals(struct cutting *cutting, const stamp_list *stamps, size_t n);
/* Keeps only the readings and wake-ups that a report sees. `stamps` has the end of a run without intervals. */
bool cut_unseen_readings(struct cutting *cutting, const stamp_list *stamps);
