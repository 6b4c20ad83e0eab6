/* guest.h: runs pmulab on a guest's real kernel, and reads its report. Results live in test_pool(). */
#pragma once

#include "support/run.h"

/* What `mark` counts to. */
#define MARKS "syscalls:sys_enter_getsid"

/* Events for the arm64 guests. */
#define USER "instructions:u"
#define TWO USER "," USER
#define THREE TWO "," USER
#define FOUR TWO "," TWO
#define SIX THREE "," THREE

struct printed_row {
	const char *aggr, *event, *cgroup; /* "" where the report has none */
	double interval;                   /* 0 in a total */
	int cpus;
	bool is_counted;
	double value, running_ns, share;
};

struct printed {
	VEC(struct printed_row) rows;
	const char *text, *notes;
};

/* Runs a line in busybox's shell. */
PRINTF_LIKE(1) struct shell_result guest_shell(const char *format, ...);
/* `pmulab stat ARGS`, which must succeed. */
PRINTF_LIKE(1) struct printed guest_stat(const char *args_format, ...);
/* The same, also into /captured/NAME.yaml, which check.sh takes out of the guest. Its replay must print the same. */
struct printed guest_capture(const char *name, const char *args);

/* `pmulab stat ARGS` must give each row the running percentage that it gives on the fixture, within 5 points. */
void assert_shares_as_on(const char *fixture_yaml, const char *args);

/* Fails unless the rows' "PLACE/CPUS/CGROUP=VALUE", each with the parts that it has and with spaces between, are these.
 * A value that was not counted is "-". */
void assert_rows(const struct printed *printed, const char *wanted);
/* Fails unless `value` is within `share` of `wanted`. Prints a figure for docs/dev/vm-tests.md. */
void assert_near(const char *what, double value, double wanted, double share);
/* `word` that often, with commas between. */
const char *repeated(const char *word, int times);

/* `pmulab doctor --verify` must pass that many checks and fail none, and its capture must replay the same. */
void assert_doctor_verifies(int n_passed);

void add_topology_tests(void);
void add_hotplug_tests(void);
void add_cgroup_tests(void);
void add_paranoid_tests(void);
void add_counter_tests(void);
void add_hybrid_tests(void);
void add_region_tests(void);
void add_hybrid_region_tests(void);
