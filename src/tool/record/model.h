/* model.h: what a recording holds, whoever wrote it. */
#pragma once

#include "engine/rows/reporter.h"
#include "tool/record/format.h"
#include "tool/record/recorded_machine.h"

#include <time.h>

enum { RECORDED_COUNTER_LIMIT = 1 << 23, RECORDED_PMU_LIMIT = 4096 };

/* What was counted, and how it was shown. */
struct recorded_run {
	const char *target_name; /* as in a report */
	struct aggregation aggregation;
	uint32_t interval_ms;
	time_t date; /* when it began; 0 if that is not known */
	bool counts_cpus, summary, metric_only;
	pmu_list pmus; /* those of the events, and every kind of core of a hybrid */
	struct event_list events;
};

/* The counters. Threads, cgroups and CPUs come and go, so a recording can have one layout after another. */
struct recorded_layout {
	struct counter_set set;
	VEC(struct cell_key) cells; /* beside the counters: the stat records that feed each. With none, the id is 0 */
};

/* One reading of every counter. */
struct recorded_round {
	enum report_kind kind;
	uint64_t stamp_ns, span_ns;
	bool has_workload_times;
	uint64_t user_ns, system_ns;
};
