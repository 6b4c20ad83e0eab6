/* Fails each allocation and each backend call of the library in turn, once and for good. Regions are the whole
 * process's and report at its exit, so each trial has a process of its own. */
#include "faults/inject.h"
#include "pmulab.h"
#include "support/run.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MACHINE "tests/api/machine.yaml"

enum { MOST_SECONDS = 60 };

/* Shared with the trial's process. */
static struct trial {
	struct fault fault;
	struct injection injection;
	bool got_error, has_leaked;
	char printed[8192]; /* rows, and notes that begin with "# " or "pmulab: " */
} * trial;
static bool is_in_trial;

static void check(int rc)
{
	trial->got_error |= rc < 0;
}

static void *nest(void *unused)
{
	check(pmulab_region_begin("a"));
	for (int i = 0; i < 2; i++) {
		check(pmulab_region_begin("b"));
		pmulab_fixture_advance(NS_PER_MS);
		check(pmulab_region_end("b"));
	}
	check(pmulab_region_end("a"));
	return unused;
}

static void begin_faults(void)
{
	is_in_trial = true;
	inject_begin(trial->fault);
}

static void nest_in_threads(const char *fixture UNUSED)
{
	pthread_t thread;
	begin_faults();
	for (int i = 0; i < 2; i++)
		check(-(pthread_create(&thread, NULL, nest, NULL) ?: pthread_join(thread, NULL)));
	nest(NULL);
}

/* The faults begin in the child, before the library's own handler runs. */
static void nest_in_a_child(const char *fixture UNUSED)
{
	int status;
	inject_begin((struct fault){ 0 });
	inject_end();
	pthread_atfork(NULL, NULL, begin_faults);
	pmulab_region_begin("parent");
	if (fork() > 0)
		_exit(wait(&status) < 0 || status);
	nest(NULL);
	check(pmulab_region_end("parent"));
}

static void print_rows(const pmulab_rows *rows)
{
	char line[1024];
	const pmulab_row *row;
	for (size_t i = 0; (row = pmulab_rows_get(rows, i)); i++) {
		snprintf(line, sizeof line, "%s,%s,%g\n", pmulab_row_label(row), pmulab_row_name(row),
			 pmulab_row_value(row));
		fputs(line, stderr);
	}
	for (size_t i = 0; pmulab_rows_note(rows, i); i++)
		fprintf(stderr, "# %s\n", pmulab_rows_note(rows, i));
}

static int lowest_free_descriptor(void)
{
	int fd = open("/", O_PATH);
	close(fd);
	return fd;
}

static void use_a_set(const char *fixture)
{
	pmulab_machine *machine = NULL;
	pmulab_set *set = NULL;
	pmulab_snapshot *from = NULL, *to = NULL;
	pmulab_rows *rows = NULL;
	pmulab_error *error = NULL;
	int free_descriptor = lowest_free_descriptor();
	begin_faults();
	int rc = pmulab_machine_open(fixture, &machine, &error)
			 ?: *fixture ? pmulab_set_open(machine, "faults", "per_fault", PMULAB_CPUS, NULL, &set, &error)
				     : pmulab_set_open(machine, "alignment-faults:u,dummy:u", NULL, PMULAB_THIS_THREAD,
						       NULL, &set, &error);
	rc = rc ?: pmulab_snapshot_take(set, &from, &error);
	pmulab_machine_advance(machine, NS_PER_MS);
	rc = rc ?: pmulab_snapshot_take(set, &to, &error) ?: pmulab_rows_between(from, to, *fixture ? "core" : NULL, 0, &rows, &error);
	trial->got_error = rc < 0 && *pmulab_error_message(error);
	print_rows(rows);
	pmulab_error_free(error);
	pmulab_rows_free(rows);
	pmulab_snapshot_free(from);
	pmulab_set_close(set);
	pmulab_machine_close(machine);
	trial->has_leaked = inject_end().blocks || lowest_free_descriptor() != free_descriptor;
}

/* This object is linked before the library's, so this runs after the report. */
__attribute__((destructor(101))) static void end_trial(void)
{
	if (!is_in_trial)
		return;
	trial->injection = inject_end();
	snprintf(trial->printed, sizeof trial->printed, "%s", inject_written(STDERR_FILENO));
}

static const struct scenario {
	const char *name;
	void (*run)(const char *fixture);
	const char *fixture, *events, *clean; /* `clean` is a part of what it prints with no fault */
} scenarios[] = {
	{ "regions in threads", nest_in_threads, MACHINE, "{cycles,instructions},faults,user_time", "a/b,6,18000000," },
	{ "regions on a hybrid", nest_in_threads, "tests/api/hybrid.yaml", "cpu_core/cycles/", "a/b,6,24000000," },
	{ "regions in a child", nest_in_a_child, MACHINE, "cycles", "parent/a/b,2,6000000," },
	{ "a set of CPUs", use_a_set, MACHINE, "", ",per_fault,3000\n" },
	{ "a set on the real kernel", use_a_set, "", "", ",alignment-faults:u,0\n" },
};

static struct trial run_trial(const struct scenario *scenario, struct fault fault)
{
	int status;
	*trial = (struct trial){ fault };
	fflush(NULL);
	pid_t child = fork();
	if (!child) {
		alarm(MOST_SECONDS);
		setenv("PMULAB_FIXTURE", scenario->fixture, true);
		setenv("PMULAB_EVENTS", scenario->events, true);
		setenv("PMULAB_FORMAT", "csv", true);
		/* cmocka's handlers would go on with the next test in this process. */
		signal(SIGSEGV, SIG_DFL);
		scenario->run(scenario->fixture);
		exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	if (status || trial->has_leaked)
		fail_with("call %zu%s: status %#x, leaked %d", fault.call, fault.for_good ? " for good" : "", status,
			  trial->has_leaked);
	return *trial;
}

static void sweep(const struct scenario *scenario, enum fault_kind kind)
{
	struct trial clean = run_trial(scenario, (struct fault){ kind });
	assert_contains(clean.printed, scenario->clean);
	assert_true(clean.injection.calls && !clean.got_error);
	size_t most = getenv("FAULTS_EVERY_CALL") ? clean.injection.calls : getenv("TEST_WRAPPER") ? 1 : 50;
	size_t step = 1 + (clean.injection.calls - 1) / most;
	for (size_t call = (step + 1) / 2; call <= clean.injection.calls; call += step) {
		for (int for_good = 0; for_good < 2; for_good++) {
			struct trial got = run_trial(scenario, (struct fault){ kind, call, for_good });
			bool has_note = strstr(got.printed, "# ") || strstr(got.printed, "pmulab: ");
			if (!text_equal(got.printed, clean.printed) && !got.got_error && !has_note)
				fail_with("call %zu, %s, changes the report with no word:\n%s", call,
					  got.injection.failed, got.printed);
		}
	}
}

static void survives_faults(void **state)
{
	const struct scenario *scenario = *state;
	if (!*scenario->fixture)
		test_need_own_counters();
	sweep(scenario, FAULT_ALLOCATION);
	sweep(scenario, FAULT_BACKEND);
}

int main(void)
{
	trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ADD_TABLE(survives_faults, scenarios);
	return run_added_tests("library faults");
}
