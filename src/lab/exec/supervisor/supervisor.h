/* supervisor.h: answers the system calls of a tree of processes from a fixture.
 *
 * A seccomp filter stops each call that may concern the machine, and the supervisor either answers it or lets the real
 * kernel do so. It must be the tree's subreaper. It is no sandbox: a program that sets out to can get past it. */
#pragma once

#include "backend/fake/fixture/fixture.h"

/* Each line that the supervisor writes to standard error begins so. */
#define SUPERVISOR_SIGNATURE "pmulab exec: "

struct supervision {
	const struct fixture *fixture;
	const char *fixture_path; /* absolute */
	string_vec virtual_names; /* programs that get the virtual clock, as perf does */
	uint64_t step_ns;         /* 0 to follow the real clock */
	bool trace;
	bool peer; /* whatever is started as `X stat` is perf, and may neither write files nor run programs */
};

/* Where the calls come from, and where the answers go. */
struct call_source {
	int listener;
	int feed; /* from an outer supervisor; -1 if the calls are taken from the listener */
};

/* Only one listener can serve a process. So inside another supervisor this asks it to pass on the calls of our
 * descendants. False if there is none. */
bool supervisor_nest(struct call_source *source);
/* Puts the calling process and all its descendants under the filter for good. Returns the listener or -errno. */
int supervisor_install_filter(void);

struct supervisor;

/* The pool closes the source. NULL sets *err. */
struct supervisor *supervisor_new(struct pool *pool, const struct supervision *settings, struct call_source source,
				  struct error *err);
/* Answers calls until one of the two descriptors is ready for reading, and returns that one. `second` may be -1. */
int supervisor_serve(struct supervisor *supervisor, int first, int second);
/* To be called when a process of the tree is sent a signal from outside it. */
void supervisor_note_signal(struct supervisor *supervisor, pid_t pid);
/* Says on standard error what may have made the program's results wrong. */
void supervisor_put_warnings(struct supervisor *supervisor);
