/* regions.h: --regions. The command counts its own regions with libpmulab, and we only read its ledger. */
#pragma once

#include "tool/stat/job.h"

/* As measure(), for one run. The command really runs, even if the job's machine is a fixture. */
bool measure_regions(struct pool *pool, struct stat_job *job, struct report_sink *sink, struct outcome *outcome,
		     struct error *err);
