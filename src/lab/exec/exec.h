/* exec.h: starts an unmodified program on a fixture's machine, with the preload library in it. */
#pragma once

#include "backend/fake/fixture/fixture.h"

struct exec_request {
	const char *library;           /* the preload library's path */
	const struct fixture *fixture; /* the program reads it again from its path */
	string_vec words;              /* the program and its arguments */
	string_vec virtual_names;      /* programs that get the virtual clock, as perf does */
	string_vec variables;          /* NAME=VALUE to set, or NAME to unset */
	bool trace;
	bool peer; /* the program is a perf, or a script that starts one, and is to write and run nothing */
};

/* The arguments of execve. */
struct exec_plan {
	const char *path;
	string_vec argv, environment;
};

/* Refuses a program that would see the real machine. */
bool exec_prepare(struct pool *pool, const struct exec_request *request, struct exec_plan *plan, struct error *err);
/* Shuts this process and its descendants out of the real perf_event_open for good, and becomes the program.
 * Returns only on failure, with the environment changed. Uses no pool, so it may be called in a child. */
bool exec_become(const struct exec_plan *plan, struct error *err);
