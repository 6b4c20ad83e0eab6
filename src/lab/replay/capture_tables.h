/* capture_tables.h: the vendor's events and metrics that a run used, kept in its capture so that no tables are needed.
 */
#pragma once

#include "backend/capture/player.h"
#include "tool/stat/job.h"

/* Gives the recorder every entry that the job's events and metrics were, or may have been, made from. */
void capture_tables_give(struct backend *recorder, const struct stat_job *job, const struct stat_context *context);
/* Tables of just those. NULL sets *err. */
struct tables *capture_tables_take(struct pool *pool, const given_lines *given, struct notes *notes, struct error *err);
