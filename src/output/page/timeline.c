#include "output/page/timeline.h"

#include <math.h>
#include <string.h>

enum {
	MOST_BUCKETS = 400, /* about a chart's width in pixels */
	LEAST_BUCKETS = 16,
	POINT_BUDGET = 100000, /* many lines get fewer buckets each, to keep the page small */
};

static void merge_point(struct point *into, struct point more)
{
	into->marks |= more.marks;
	if (more.seconds == 0)
		return;
	into->low = into->seconds == 0 ? more.low : fmin(into->low, more.low);
	into->high = into->seconds == 0 ? more.high : fmax(into->high, more.high);
	into->sum += more.sum;
	into->seconds += more.seconds;
}

static void halve(struct timeline *timeline)
{
	for (size_t from = 1; from < timeline->n_buckets; from++) {
		for (uint32_t line = 0; line < timeline->room; line++) {
			merge_point(&timeline->points[from / 2][line], timeline->points[from][line]);
			timeline->points[from][line] = (struct point){ 0 };
		}
		timeline->end_ns[from / 2] = timeline->end_ns[from];
	}
	timeline->n_buckets = (timeline->n_buckets + 1) / 2;
	timeline->halvings++;
}

static void make_room(struct timeline *timeline)
{
	if (!timeline->points) {
		timeline->points = pool_array(timeline->pool, MOST_BUCKETS, struct point *);
		timeline->end_ns = pool_array(timeline->pool, MOST_BUCKETS, uint64_t);
	}
	uint32_t room = timeline->n_lines + timeline->room / 2 + 1;
	size_t most = (size_t)fmax(LEAST_BUCKETS, fmin(MOST_BUCKETS, (double)POINT_BUDGET / room));
	while (timeline->n_buckets > most)
		halve(timeline);
	for (size_t i = most; i < timeline->most_buckets; i++)
		pool_release(timeline->points[i]);
	for (size_t i = 0; i < most; i++) {
		timeline->points[i] = pool_resize(timeline->pool, timeline->points[i], room, sizeof(struct point));
		memset(timeline->points[i] + timeline->room, 0, (room - timeline->room) * sizeof(struct point));
	}
	timeline->most_buckets = most;
	timeline->room = room;
}

void timeline_begin_interval(struct timeline *timeline, uint64_t stamp_ns, uint64_t span_ns)
{
	if (!timeline->points || timeline->n_lines > timeline->room)
		make_room(timeline);
	if (timeline->n_intervals >> timeline->halvings == timeline->most_buckets)
		halve(timeline);
	if (!timeline->n_intervals)
		timeline->start_ns = stamp_ns > span_ns ? stamp_ns - span_ns : 0;
	size_t bucket = timeline->n_intervals++ >> timeline->halvings;
	timeline->end_ns[bucket] = stamp_ns;
	timeline->n_buckets = bucket + 1;
}

void timeline_add(struct timeline *timeline, struct line_id line, double value, double seconds, unsigned marks)
{
	merge_point(&timeline->points[timeline->n_buckets - 1][line.index],
		    (struct point){ value * seconds, seconds, value, value, marks });
}

struct point timeline_point(const struct timeline *timeline, struct line_id line, size_t bucket)
{
	return line.index < timeline->room ? timeline->points[bucket][line.index] : (struct point){ 0 };
}
