/* capture.h: stat --capture: writes a run as a fixture while it goes. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "base/notes.h"
#include "tool/stat/job.h"

/* Puts a recorder around the backend in *context, for the job that is prepared next. */
struct capture *capture_new(struct pool *pool, const struct stat_settings *settings, struct stat_context *context);
/* Creates the file, and puts the capture in front of *sink. A write that fails ends the run at its next report.
 * An earlier file stays as it is until counting has started. */
bool capture_open(struct capture *capture, struct stat_job *job, struct report_sink **sink, struct error *err);
/* After a run that ended with `status`, or with `failure` unless that is NULL. */
bool capture_close(struct capture *capture, int status, const struct error *failure, struct error *err);

/* verification.c: a capture of doctor --verify: the machine, every reading, and the report as a comment. */

/* What doctor_verify() runs on. */
struct verification {
	struct backend *backend;
	struct loop_runner *runner;
};

/* Puts a recorder around the backend in *verification. */
struct verification_capture *verification_capture_new(struct pool *pool, struct verification *verification);
/* Ends the log, and replaces the file. */
bool verification_capture_write(struct verification_capture *capture, const char *report, const char *path,
				struct error *err);

/* Puts a capture's log in place of the fake in *verification. No loop is run then. */
bool verification_replay(struct pool *pool, const struct fixture *fixture, struct notes *notes,
			 struct verification *verification, struct error *err);
