/* pmulab.h: counts hardware and software events inside a program. Build with `pkg-config --cflags --libs pmulab`.
 *
 * Functions that return an int give 0, or a negative errno. The library never exits, aborts or takes signals.
 * See libpmulab(3). */
#ifndef PMULAB_H
#define PMULAB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Regions
 *
 * `pmulab stat --regions`, PMULAB_EVENTS or PMULAB_METRICS choose what is counted. With none of them, these calls do
 * nothing. Regions nest, and each thread has its own. The name is copied. */

#ifdef PMULAB_DISABLE

static inline int pmulab_region_begin(const char *name)
{
	return (void)name, 0;
}

static inline int pmulab_region_end(const char *name)
{
	return (void)name, 0;
}

static inline int pmulab_fixture_advance(uint64_t ns)
{
	return (void)ns, 0;
}

#else

int pmulab_region_begin(const char *name);
/* `name` must be that of the thread's innermost open region. */
int pmulab_region_end(const char *name);
/* Moves the clock of the fixture in PMULAB_FIXTURE. Gives -ENOTSUP on a real machine. */
int pmulab_fixture_advance(uint64_t ns);

#endif

/* Counter sets
 *
 * A machine owns the sets, snapshots and rows that come from it, and closing it frees those that are left. Only one
 * thread at a time may use a machine and what it owns. Closing or freeing NULL does nothing.
 *
 * On failure, *error gets an error to free, unless `error` is NULL. After -ENOMEM a machine can only be closed. */

typedef struct pmulab_error pmulab_error;
typedef struct pmulab_machine pmulab_machine;
typedef struct pmulab_set pmulab_set;
typedef struct pmulab_snapshot pmulab_snapshot;
typedef struct pmulab_rows pmulab_rows;
typedef struct pmulab_row pmulab_row;

const char *pmulab_error_message(const pmulab_error *error);
/* What to do about it, or "". */
const char *pmulab_error_hint(const pmulab_error *error);
void pmulab_error_free(pmulab_error *error);

/* `fixture` is a file, or the name of a ready machine. With NULL it is the fixture in PMULAB_FIXTURE, whose clock
 * pmulab_fixture_advance() moves too. With "", or if that variable is not set, it is the real machine. */
int pmulab_machine_open(const char *fixture, pmulab_machine **machine, pmulab_error **error);
/* Moves a fixture's clock. Gives -ENOTSUP on a real machine. */
int pmulab_machine_advance(pmulab_machine *machine, uint64_t ns);
void pmulab_machine_close(pmulab_machine *machine);

/* What a set counts, and what its `which` is. */
enum pmulab_target {
	PMULAB_THIS_THREAD = 0, /* NULL */
	PMULAB_PROCESSES = 1,   /* ids such as "100,200", with the threads and children that they start */
	PMULAB_CPUS = 2,        /* a list such as "0-3,8", or NULL for all */
	PMULAB_CGROUPS = 3      /* paths or patterns, as for `stat --for-each-cgroup` */
};

/* Starts counting. `events` and `metrics` are written as for `stat -e` and `stat -M`. If both are NULL or empty, the
 * default events are counted. */
int pmulab_set_open(pmulab_machine *machine, const char *events, const char *metrics, enum pmulab_target target,
		    const char *which, pmulab_set **set, pmulab_error **error);
/* Also frees its snapshots. Rows stay valid. */
void pmulab_set_close(pmulab_set *set);

/* Reads every counter. *snapshot is NULL, or an earlier snapshot of this set, which is then overwritten. */
int pmulab_snapshot_take(pmulab_set *set, pmulab_snapshot **snapshot, pmulab_error **error);
void pmulab_snapshot_free(pmulab_snapshot *snapshot);

enum {
	PMULAB_MERGE_HYBRID = 1 /* one row for an event, and not one for each kind of core */
};

/* The counts, ratios and metrics between two snapshots of a set. `from` may be NULL, for the opening of the set.
 * `aggregation` is NULL for one row for each event, or "cpu", "core", "cache", "cluster", "die", "socket", "node" or
 * "thread". */
int pmulab_rows_between(const pmulab_snapshot *from, const pmulab_snapshot *to, const char *aggregation, unsigned flags,
			pmulab_rows **rows, pmulab_error **error);
/* Both give NULL past the last. The notes say why a count is missing or partial. */
const pmulab_row *pmulab_rows_get(const pmulab_rows *rows, size_t index);
const char *pmulab_rows_note(const pmulab_rows *rows, size_t index);
uint64_t pmulab_rows_elapsed_ns(const pmulab_rows *rows);
void pmulab_rows_free(pmulab_rows *rows);

enum pmulab_state {
	PMULAB_EXACT = 0,
	PMULAB_SCALED = 1,  /* an estimate, since a counter was multiplexed */
	PMULAB_PARTIAL = 2, /* some of what belongs in it is unknown */
	/* With the rest there is no value. */
	PMULAB_IDLE = 3,    /* nothing ran that it could have counted */
	PMULAB_STARVED = 4, /* it never got a hardware counter */
	PMULAB_INVALID = 5, /* it could not be read, or a metric divides by zero */
	PMULAB_UNSUPPORTED = 6
};

/* An event's row is followed by the rows of its ratios and metrics. The texts are never NULL, but may be "". */
int pmulab_row_is_metric(const pmulab_row *row);
const char *pmulab_row_name(const pmulab_row *row);  /* "cycles", "insn per cycle" */
const char *pmulab_row_unit(const pmulab_row *row);  /* "msec", "%" */
const char *pmulab_row_label(const pmulab_row *row); /* "CPU3", "S0-D0-C1", "worker-101" */
const char *pmulab_row_cgroup(const pmulab_row *row);
enum pmulab_state pmulab_row_state(const pmulab_row *row);
/* In its unit, as `stat` prints it. NaN if it has no value. */
double pmulab_row_value(const pmulab_row *row);
/* An event's count as an integer, before its unit's scale. Gives -ENODATA if there is none, or -ERANGE. */
int pmulab_row_count(const pmulab_row *row, uint64_t *count);
/* The percentage of its enabled time for which the event was running. NaN for a metric. */
double pmulab_row_running(const pmulab_row *row);

#pragma GCC visibility pop

#ifdef __cplusplus
}

/* Counts the rest of a scope: `pmulab::region guard("solve");`. The name must live as long as the guard. */
namespace pmulab
{
#ifdef PMULAB_DISABLE
inline namespace disabled
{
#endif
class region
{
      public:
	explicit region(const char *name) noexcept : name_(name)
	{
		pmulab_region_begin(name_);
	}
	~region()
	{
		pmulab_region_end(name_);
	}
	region(const region &) = delete;
	region &operator=(const region &) = delete;

      private:
	const char *name_;
};
#ifdef PMULAB_DISABLE
} // namespace disabled
#endif
} // namespace pmulab
#endif

#endif
