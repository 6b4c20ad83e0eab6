/* capture.h: stat --capture: writes a run as a fixture while it goes. */
#pragma once

#include "tool/stat/job.h"

/* Puts a recorder around the backend in *context, for the job that is prepared next. */
struct capture *capture_new(struct pool *pool, const struct stat_settings *settings, struct stat_context *context);
/* Creates the file, and puts the capture in front of *sink. A write that fails ends the run at its next report.
 * An earlier file stays as it is until counting has started. */
bool capture_open(struct capture *capture, struct stat_job *job, struct report_sink **sink, struct error *err);
/* After a run that ended with `status`, or with `failure` unless that is NULL. */
bool capture_close(struct capture *capture, int status, const struct error *failure, struct error *err);
