/* verification.h: a capture of doctor --verify: the machine, every reading, and the report as a comment. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "base/notes.h"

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
