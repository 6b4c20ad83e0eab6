#include "faults/sweep.h"

#include "support/run.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_COMPLAINTS = 4, HANG_SECONDS = 60, EXIT_COMPLAINED = 1 };

/* A worker runs the trials. It keeps the one at hand where its parent can name it after a crash. */
struct sweeper {
	const struct scenario *scenario;
	const char *args, *proof, *folder;
	struct fault *at_hand;
	struct trial clean;
	int complaints;
};

/* Past this many calls, a sweep strides over them. */
static size_t most_calls_tried(const struct scenario *scenario, enum fault_kind kind)
{
	if (getenv("FAULTS_EVERY_CALL"))
		return SIZE_MAX;
	if (test_stride() > 1)
		return scenario->traits & SLOW ? 1 : 4;
	if (scenario->traits & SLOW)
		return 20;
	return kind == FAULT_ALLOCATION ? 400 : 1000;
}

static const char *describe(struct fault fault)
{
	return pool_printf(test_pool(), "with call %zu failing %s", fault.call, fault.for_good ? "for good" : "once");
}

static struct trial run(struct sweeper *sweeper, struct pool *pool, struct fault fault)
{
	struct trial trial = run_with_fault(pool, sweeper->args, fault);
	if (sweeper->proof && !trial.status) {
		struct trial proof = run_with_fault(pool, sweeper->proof, (struct fault){ 0 });
		trial.disproof = proof.status ? proof.out : NULL;
	}
	collect_files(pool, sweeper->folder, &trial);
	return trial;
}

/* Returns whether any call came after the one that failed. */
static bool try_fault(struct sweeper *sweeper, struct fault fault)
{
	struct pool *pool = pool_new(test_pool());
	*sweeper->at_hand = fault;
	alarm(HANG_SECONDS);
	struct trial trial = run(sweeper, pool, fault);
	const char *complaint = judge_trial(pool, sweeper->scenario, &sweeper->clean, &trial);
	if (complaint) {
		sweeper->complaints++;
		fprintf(stderr, "%s, %s: %s\nstatus %d\n%.1500s%.1500s\n", describe(fault), trial.injection.failed,
			complaint, trial.status, trial.out, trial.err);
	}
	pool_free(pool);
	return !complaint && trial.injection.calls > fault.call;
}

static int work(struct sweeper *sweeper, struct fault fault)
{
	/* The first run fills libc's caches, so that the rest all make the same calls. */
	alarm(HANG_SECONDS);
	for (int i = 0; i < 2; i++)
		sweeper->clean = run(sweeper, test_pool(), fault);
	size_t calls = sweeper->clean.injection.calls;
	if (sweeper->clean.status != sweeper->scenario->status || !calls) {
		fprintf(stderr, "with no fault: status %d after %zu calls\n%s%s", sweeper->clean.status, calls,
			sweeper->clean.out, sweeper->clean.err);
		return EXIT_COMPLAINED;
	}
	size_t stride = 1 + (calls - 1) / most_calls_tried(sweeper->scenario, fault.kind);
	for (fault.call = 1 + stride / 2; fault.call <= calls && sweeper->complaints < MOST_COMPLAINTS;
	     fault.call += stride) {
		fault.for_good = false;
		bool went_on = try_fault(sweeper, fault);
		fault.for_good = true;
		if (went_on)
			try_fault(sweeper, fault);
	}
	*sweeper->at_hand = (struct fault){ 0 };
	return sweeper->complaints ? EXIT_COMPLAINED : 0;
}

static const char *with_folders(const char *args, const char *top)
{
	struct buffer line = { .pool = test_pool() };
	for (const char *c = args; *c; c++) {
		if ((*c == '@' || *c == '%') && c[1] == '/')
			buffer_printf(&line, "'%s'/%s", top, *c == '@' ? "out" : "in");
		else
			buffer_put_char(&line, *c);
	}
	return buffer_text(&line);
}

static void become_worker(const struct scenario *scenario, enum fault_kind kind, const char *top, struct fault *at_hand)
{
	struct sweeper sweeper = { scenario, with_folders(scenario->args, top),
				   scenario->proof ? with_folders(scenario->proof, top) : NULL,
				   pool_printf(test_pool(), "%s/out", top), at_hand };
	/* cmocka's handlers would carry on with the next test in this process. */
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS };
	array_each (crash, crashes)
		signal(*crash, SIG_DFL);
	mkdir(sweeper.folder, 0777);
	mkdir(pool_printf(test_pool(), "%s/in", top), 0777);
	setenv("XDG_DATA_HOME", sweeper.folder, true);
	setenv("TMPDIR", sweeper.folder, true);
	if (scenario->setup)
		run_with_fault(test_pool(), with_folders(scenario->setup, top), (struct fault){ 0 });
	bool after_fixture = kind == FAULT_ALLOCATION && !(scenario->traits & (WITH_FIXTURE | NO_BACKEND));
	int status = work(&sweeper, (struct fault){ kind, .after_fixture = after_fixture });
	pool_free(test_pool());
	exit(status);
}

void sweep(const struct scenario *scenario, enum fault_kind kind)
{
	if (scenario->traits & REAL_KERNEL)
		test_need_own_counters();
	if (scenario->traits & SUPERVISES)
		test_need_seccomp();
	const char *top = test_folder();
	struct fault *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	assert_ptr_not_equal(shared, MAP_FAILED);
	fflush(NULL);
	pid_t worker = fork();
	if (!worker)
		become_worker(scenario, kind, top, shared);
	int status = 0;
	assert_true(worker > 0 && waitpid(worker, &status, 0) == worker);
	struct fault last = *shared;
	munmap(shared, sizeof *shared);
	if (WIFSIGNALED(status))
		fail_with("pmulab %s: %s %s", scenario->args,
			  WTERMSIG(status) == SIGALRM ? "it hung" : strsignal(WTERMSIG(status)), describe(last));
	if (status || last.call)
		fail_with("pmulab %s: see above%s%s", scenario->args, last.call ? "; it ended " : "",
			  last.call ? describe(last) : "");
}
