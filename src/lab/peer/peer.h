/* peer.h: runs a real perf on a fixture, and reads what it prints into the records that our own runs give.
 * Whatever the arguments say, that perf starts no program and writes no file, since they may be a stranger's. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "base/notes.h"
#include "lab/replay/result.h"

enum { PEER_MILLISECONDS = 20000, PEER_MOST_BYTES = 64 << 20 };

struct peer {
	const char *program;      /* a perf of any name, or a script that starts one */
	const char *library;      /* the preload library */
	unsigned milliseconds;    /* the limit for one run; 0 for PEER_MILLISECONDS */
	string_vec virtual_names; /* other programs that are treated as perf */
	unsigned version;         /* as in struct known_fault; 0 if it does not say */
};

/* Makes sure that it is a perf that can be put on a fixture, and sets its version. Do this once, so that a run's
 * failure is its own. What the supervisor has to say of the trial run goes to `notes`. */
bool peer_verify(struct pool *pool, struct peer *peer, struct notes *notes, struct error *err);

/* Why perf cannot be asked this, such as "perf has no --strict"; or NULL. `args` is what follows `stat`. */
const char *peer_objection(struct pool *pool, const struct fixture *fixture, string_vec args);
/* Whether they ask for a metric that pmulab has built in. Some perfs have one of the same name; most do not. */
bool peer_may_lack_metric(struct pool *pool, const struct fixture *fixture, string_vec args);

/* A run that fails is a result like any other,
 * and so is one that crashes or passes a limit: its status is 128 plus the signal, and its messages say so.
 * False if there is an objection, if the arguments reach outside the fixture, or if perf cannot be started. */
bool peer_run(struct pool *pool, const struct peer *peer, const struct fixture *fixture, string_vec args,
	      struct result *result, struct error *err);

/* Sets result->rows from result->output, which is text, CSV or JSON, at the precision that it is printed in.
 * `state` is NULL. `args` are those of the run.
 * Each line that is not understood adds a message that begins with UNREAD_LINE. */
void peer_read_rows(struct pool *pool, string_vec args, struct result *result);

/* Whether this is the label of one of 6.12's built-in ratios. */
bool peer_is_ratio(const char *label);

#define UNREAD_LINE "the report"
