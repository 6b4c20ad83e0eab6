/* capture_playback.h: stat on a capture. With any other fixture, or none, these are the job's own calls. */
#pragma once

#include "backend/capture/player.h"
#include "backend/fake/fixture/fixture.h"
#include "tool/stat/job.h"

/* For a capture, puts its log in place of the fake in *context, and its events in place of the vendor's tables.
 * `fixture` may be NULL. NULL sets *err. */
struct capture_playback *capture_playback_new(struct pool *pool, const struct fixture *fixture,
					      struct stat_context *context, struct error *err);
/* The command line of the captured run. It has no option that names a file or runs a program. */
string_vec capture_playback_args(const struct capture_playback *playback);
/* As stat_job_prepare(). It also refuses times and commands that the capture cannot answer for. */
bool capture_playback_prepare(struct capture_playback *playback, const struct stat_settings *settings,
			      const struct stat_context *context, struct stat_job *job, struct error *err);
/* As stat_job_run(). A report that would need what was not captured never reaches the sink. */
bool capture_playback_run(struct capture_playback *playback, struct stat_job *job, struct report_sink *sink,
			  struct outcome *outcome, struct error *err);

/* For `user`, such as "pmulab exec", which needs counters that answer at any time: fails if the fixture is a capture.
 * `fixture` may be NULL. */
bool fixture_has_model(const struct fixture *fixture, const char *user, struct error *err);

/* capture_tables.c: the vendor's events and metrics that a run used, kept in its capture so that no tables are needed.
 */

/* Gives the recorder every entry that the job's events and metrics were, or may have been, made from. */
void capture_tables_give(struct backend *recorder, const struct stat_job *job, const struct stat_context *context);
/* Tables of just those. NULL sets *err. */
struct tables *capture_tables_take(struct pool *pool, const given_lines *given, struct notes *notes, struct error *err);
