/* sample_report.h: reports written out by hand, for the tests of their consumers. */
#pragma once

#include "base/pool.h"
#include "engine/count/report.h"

/* One row. Whatever is left out is plain: the whole machine, a scale of 1, and counted for all of one second. */
struct sample_row {
	const char *event;
	uint64_t value;
	const char *unit, *cgroup;
	double scale;
	bool snapshot, percore;
	struct aggr_id aggr;
	uint32_t cpus;
	enum count_state state;
	uint64_t missed_ns; /* of the second, for a scaled count */
	bool partial, hidden;
	double spread;
	struct metric_value metrics[3]; /* up to the first with no style */
};

#define ROWS(...) ((const struct sample_row[]){ __VA_ARGS__, { 0 } })
#define AT_CPU(number) .aggr = { AGGR_CPU, "CPU" #number, { number } }
#define AT_SOCKET(id) .aggr = { AGGR_SOCKET, "S" #id, .socket = (id) }, .cpus = 2
#define AT_THREAD(name, id) .aggr = { AGGR_THREAD, name "-" #id, { -1 }, name, id }

extern const struct metric_style sample_ghz, sample_ipc, sample_stalls, sample_misses, sample_rate, sample_bandwidth;

/* `rows` ends at the first with no event. The report is a total over one second, with a layout of its own. */
struct report *sample_report(struct pool *pool, const struct sample_row *rows);
/* Makes the report the interval that ends at `second`, with the counts of `rows`. The layout stays. */
void sample_next_interval(struct report *report, unsigned second, const struct sample_row *rows);
