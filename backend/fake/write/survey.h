/* survey.h: reads a machine's sysfs through any backend, for writing it into a fixture. */
#pragma once

#include "backend/backend.h"
#include "backend/fake/write/draft.h"
#include "base/notes.h"

/* Fails if there is no CPU, or if a file cannot be read or holds nonsense. Files that are absent are no fault. */
bool survey_machine(struct pool *pool, struct backend *backend, struct machine_draft *machine, struct error *err);
/* Every PMU but those that the fake brings itself: software, tracepoint and breakpoint. The caller may drop more.
 * What a fixture cannot hold, such as a PMU with no type, is left out with a note. */
bool survey_pmus(struct pool *pool, struct backend *backend, const struct machine_draft *machine, pmu_drafts *pmus,
		 struct notes *notes, struct error *err);
