/* exec.h: runs an unmodified program on a fixture's machine, under a supervisor. */
#pragma once

#include "backend/processes.h"
#include "lab/exec/supervisor/supervisor.h"

struct exec_request {
	struct supervision supervision; /* but for `fixture_path` */
	const char *library;            /* the preload library's path */
	string_vec words;               /* the program and its arguments */
	string_vec variables;           /* NAME=VALUE to set, or NAME to unset */
};

struct exec_plan {
	struct supervision supervision;
	string_vec argv, environment; /* each ends with NULL */
};

bool exec_prepare(struct pool *pool, const struct exec_request *request, struct exec_plan *plan, struct error *err);

/* Runs the program to its end, and passes on the signals that this process gets meanwhile. *status is its exit status;
 * if a signal killed it, the same signal kills this process. The supervisor is a child, which stays for as long as
 * anything that the program started does, and then calls `leave`. Uses no pool, so it may be called in a child. */
bool exec_run(const struct exec_plan *plan, void (*leave)(int status), int *status, struct error *err);

/* pmulab itself may be given the virtual clock, by being named perf. It then keeps that clock in its own fake kernel,
 * on the fixture whose path this returns. NULL in any other case. */
const char *exec_take_fixture(struct pool *pool);

/* driven.c: lets a real program drive a run on a fixture, through --control and with signals. */

/* Changes the fake so that, once it is given a control channel, it takes commands and signals from `real`, and waits in
 * real time. A fixture that has control commands of its own keeps to those. */
void driven_attach(struct pool *pool, struct backend *fake, struct backend *real);
