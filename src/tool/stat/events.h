/* events.h: the events that a command line asks for, in the order of printing. */
#pragma once

#include "tool/stat/job.h"

/* Adds those of -e, --pfm-events and the metric options, with -G and --filter applied; then the default set if there
 * are none, and those of -d.  */
bool stat_choose_events(struct stat_job *job, const struct stat_context *context, struct error *err);
