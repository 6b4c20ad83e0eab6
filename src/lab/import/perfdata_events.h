/* perfdata_events.h: a recording's events as a fixture has them. The recording knows no PMU's formats or aliases, so
 * each event that has no generic name gets an alias that holds its numbers. */
#pragma once

#include "backend/fake/fixture/write/draft.h"
#include "tool/record/model.h"

struct spelling {
	const char *typed;   /* after -e; NULL if an earlier event's name stands for it too */
	const char *counter; /* in `counters`; NULL for the elapsed time, which needs no entry */
	const char *mode;    /* "user", "kernel" or NULL */
};

struct spelled_events {
	struct spelling *each; /* beside the run's events */
	pmu_drafts pmus;
};

struct spelled_events spell_events(struct pool *pool, const struct recorded_run *run);
