/* peer.h: runs a real perf on a fixture, and reads what it prints into the records that our own runs give.
 * Whatever the arguments say, that perf starts no program and writes no file, since they may be a stranger's. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "base/notes.h"
#include "lab/check/check.h"
#include "lab/replay/replay.h"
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

/* check.c: judges a real perf by a fixture's case. */

/* The remark of the case's `perf` key that is about this perf, or NULL. Any is, if its version is not known. */
const char *peer_known_fault(const struct peer *peer, const struct fixture_case *wanted);

/* Rounds it to the decimals that a report shows, if it has more. */
struct expected_number number_as_printed(struct pool *pool, struct expected_number number, int decimals);
/* As check_case(). perf is judged only by what it prints: not the wording of a message, nor a count's state, nor
 * more decimals than it shows. The failure of a case with such a remark is a known fault. */
struct verdict peer_check_case(struct pool *pool, const struct peer *peer, const struct fixture *fixture,
			       const struct fixture_case *wanted);

/* version.c: what must be left aside to compare our rows with those of a perf from 6.19 on, such as 7.3.
 * It has no built-in ratios, other default events, another layout, other statuses for a refusal, and other names for
 * the events of PMUs that it does not merge. None of that is a fault. */

bool peer_is_newer(const struct peer *peer);
/* The value of --dialect that prints most like this perf. */
const char *peer_dialect(const struct peer *peer);
/* The version that these options of stat give to --dialect, or NULL. */
const char *dialect_asked_for(struct pool *pool, string_vec args);
/* The name that such a perf prints for our event: "imc_0/reads/" for "reads [imc_0]". */
const char *newer_event_name(struct pool *pool, const char *name);
/* Rewrites either side's rows so that the two can be compared. Does nothing for an older perf. */
void peer_align_rows(struct pool *pool, const struct peer *peer, struct result *result);
/* Such a perf prints no report, and exits 1, when none of the events is supported. */
bool found_no_supported_event(const struct result *theirs);
bool all_are_unsupported(const struct result *result);
/* Whether these options of stat count the default events. */
bool counts_default_events(struct pool *pool, string_vec args);

/* diff.c: the rows in which two reports of one run differ. */

struct difference {
	const struct result_row *ours, *theirs; /* one is NULL if only the other has the row */
	size_t interval;                        /* counted from 1; 0 outside the intervals */
	const char *event;                      /* the event that a built-in ratio stands beside, or NULL */
	const char *explanation;                /* lines; NULL until diff_explain() finds some */
};

typedef VEC(struct difference) differences;

/* Rows are paired by interval, aggregation unit, cgroup and name, and those with one key in order. Both results must
 * have their rows from peer_read_rows(), so that they are equally precise. The differences come in our order, followed
 * by the rows that only they have. */
differences diff_rows(struct pool *pool, const struct result *ours, const struct result *theirs);

/* Runs the request again, and tells how our side of each difference came about. An event and the metrics beside it have
 * one explanation, which goes to the last of them. */
bool diff_explain(struct pool *pool, struct replay_request request, differences *found, struct error *err);

/* Appends the row's name, place, cgroup and interval on one line, each side on one, and the explanation. */
void diff_put(struct buffer *out, const struct difference *difference);
