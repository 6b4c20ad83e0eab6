#include "api/regions.h"

#include "api/region_report.h"
#include "base/file.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

_Atomic int regions_state = REGIONS_UNDECIDED;
_Thread_local struct region_thread *region_self;
struct region_process region_process;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* All under the lock. */
static struct {
	struct pool *pool, *ledger_pool;
	struct region_report *report; /* NULL if the tool writes it */
	struct region_thread *threads;
	pthread_key_t ending;
	int hooks_errno;
} own;

int regions_locked(guarded_job *job, void *context)
{
	struct error err = { 0 };
	pthread_mutex_lock(&lock);
	int rc = guard_run(&region_process.guard, job, context, &err);
	pthread_mutex_unlock(&lock);
	return rc;
}

void regions_note_misuse(enum misuse misuse, const char *name)
{
	static const struct {
		const char *before, *after;
		int limit;
	} words[] = {
		[BAD_NAME] = { "a region is not counted: its name, '",
			       "', must have from 1 to this many bytes: ", REGION_NAME_LIMIT },
		[UNMATCHED_END] = { "the end of the region '",
				    "' is unmatched: that was not the innermost open region of its thread" },
		[TOO_DEEP] = { "the region '", "' is not counted on its own: it is nested too deep, past the limit of ",
			       REGION_DEPTH_LIMIT },
		[TOO_MANY_PATHS] = { "the region '",
				     "' is not counted on its own: its thread has too many names, past the limit of ",
				     REGION_PATH_LIMIT },
		[NO_MEMORY] = { "memory ran out: the region '", "' and later ones may not be counted" },
	};
	char text[512];
	if (atomic_fetch_or(&region_process.misuses, 1U << misuse) & 1U << misuse)
		return;
	snprintf(text, sizeof text, "%s%.64s%s%.0d", words[misuse].before, name, words[misuse].after,
		 words[misuse].limit);
	ledger_note(region_process.ledger, true, text);
}

static bool end_thread(void *thread, struct error *err UNUSED)
{
	region_thread_update(thread);
	region_thread_close(thread);
	return true;
}

static void on_thread_exit(void *thread)
{
	if (thread != region_self)
		return;
	regions_locked(end_thread, thread);
	region_self = NULL;
}

static bool open_thread(void *context UNUSED, struct error *err)
{
	struct region_thread *thread = own.threads;
	while (thread && thread->counter_pool)
		thread = thread->next;
	if (!thread) {
		thread = pool_one(own.ledger_pool, struct region_thread);
		thread->next = own.threads;
		own.threads = thread;
	}
	region_self = thread;
	if (pthread_setspecific(own.ending, thread) != 0)
		return error_set(err, ENOMEM, "out of memory");
	return region_thread_open(thread, err);
}

static int open_thread_or_undo(void)
{
	struct error err = { 0 };
	int rc = guard_run(&region_process.guard, open_thread, NULL, &err);
	if (rc < 0 && region_self)
		region_thread_close(region_self);
	if (rc == -ENOMEM)
		regions_note_misuse(NO_MEMORY, "");
	region_self = rc < 0 ? NULL : region_self;
	return rc;
}

static void before_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
	pthread_mutex_unlock(&lock);
}

struct inheritance {
	struct pool *pool;
	string_vec names; /* of the open regions, innermost first */
};

/* The child has copies of all threads' descriptors, which still count the parent. Without the tool it also has a copy
 * of the parent's sums. */
static bool start_afresh(void *context, struct error *err)
{
	struct inheritance *inheritance = context;
	const struct region_node *open = region_self ? region_self->open : NULL;
	region_self = NULL;
	for (struct region_thread *thread = own.threads; thread; thread = thread->next)
		region_thread_close(thread);
	inheritance->pool = guard_pool(&region_process.guard);
	for (; open && open->record; open = open->parent)
		vec_add(inheritance->pool, &inheritance->names, pool_strdup(inheritance->pool, open->name));
	for (struct region_thread *thread = own.threads; thread; thread = thread->next)
		pool_free(thread->pool);
	own.threads = NULL;
	if (!own.report)
		return true;
	pool_free(own.ledger_pool);
	own.ledger_pool = NULL;
	region_process.ledger = NULL;
	region_process.misuses = 0;
	own.ledger_pool = pool_new(own.pool);
	region_process.ledger = region_report_begin(own.report, own.ledger_pool, err);
	return region_process.ledger;
}

/* The regions that were open go on in the child, from 0. */
static void after_fork_in_child(void)
{
	struct inheritance inheritance = { 0 };
	pthread_mutex_unlock(&lock);
	if (regions_state != REGIONS_ON)
		return;
	uint32_t n_too_deep = region_self ? region_self->n_too_deep : 0;
	int rc = regions_locked(start_afresh, &inheritance);
	if (rc < 0) {
		regions_state = rc;
		own.report = NULL;
	} else if (inheritance.names.n && regions_start_thread() == 0) {
		for (size_t i = inheritance.names.n; i-- > 0;)
			region_enter(region_self, inheritance.names.at[i], true);
		region_self->n_too_deep = n_too_deep;
		region_self->too_deep_is_recursion = true;
	}
	pool_free(inheritance.pool);
}

static void add_hooks(void)
{
	int given_errno = errno;
	own.hooks_errno = pthread_key_create(&own.ending, on_thread_exit)
				  ?: pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
	errno = given_errno;
}

static bool start_process(void *context UNUSED, struct error *err)
{
	const char *address = host_variable(LEDGER_VARIABLE);
	own.pool = guard_pool(&region_process.guard);
	own.ledger_pool = pool_new(own.pool);
	region_process.ledger = address ? ledger_attach(own.ledger_pool, address) : NULL;
	if (!region_process.ledger && !region_report_is_wanted())
		return true;
	if (!region_process.ledger)
		own.report = region_report_new(own.pool);
	if (own.hooks_errno)
		return error_set(err, own.hooks_errno, "cannot follow threads and forks");
	if (!host_open(own.pool, NULL, &region_process.host, err))
		return false;
	if (own.report && region_report_prepare(own.report, &region_process.host, err))
		region_process.ledger = region_report_begin(own.report, own.ledger_pool, err);
	return region_process.ledger;
}

/* After running out of memory, the next call tries again. Any other failure lasts, and is the report. */
static int decide(void)
{
	struct error err = { 0 };
	int rc = guard_run(&region_process.guard, start_process, NULL, &err);
	if (rc == -ENOMEM) {
		pool_free(own.pool);
		own.pool = NULL;
		own.report = NULL;
		region_process.ledger = NULL;
		return rc;
	}
	if (rc < 0 && own.report)
		region_report_fail(own.report, &err);
	else if (rc < 0 && region_process.ledger)
		ledger_note(region_process.ledger, true, err.what);
	regions_state = rc ?: region_process.ledger ? REGIONS_ON : 0;
	return regions_state;
}

/* The lock is not taken before the hooks are in place, or another thread's fork could leave it locked in the child. */
int regions_start_thread(void)
{
	static pthread_once_t hooks_once = PTHREAD_ONCE_INIT;
	int undecided = REGIONS_UNDECIDED;
	if (regions_state == undecided && !host_variable(LEDGER_VARIABLE) && !region_report_is_wanted())
		atomic_compare_exchange_strong(&regions_state, &undecided, 0);
	if (regions_state <= 0)
		return regions_state;
	pthread_once(&hooks_once, add_hooks);
	pthread_mutex_lock(&lock);
	int state = regions_state == REGIONS_UNDECIDED ? decide() : regions_state;
	int rc = state == REGIONS_ON ? open_thread_or_undo() : state;
	pthread_mutex_unlock(&lock);
	return rc;
}

static bool write_report(void *context UNUSED, struct error *err)
{
	if (region_self)
		region_thread_update(region_self);
	return !own.report || region_report_write(own.report, region_process.ledger, err);
}

/* It runs after the program's own exit handlers. Nothing is freed, since other threads may still be in regions. */
__attribute__((destructor(101))) static void at_exit(void)
{
	const char *no_memory = "pmulab: cannot report the regions: out of memory\n";
	if (!regions_state || regions_state == REGIONS_UNDECIDED)
		return;
	/* A write that fails must not end the program, which has yet to flush its own output. */
	sigset_t of_writes, given;
	sigemptyset(&of_writes);
	sigaddset(&of_writes, SIGPIPE);
	sigaddset(&of_writes, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &of_writes, &given);
	if (regions_locked(write_report, NULL) == -ENOMEM)
		file_write_fd(STDERR_FILENO, no_memory, strlen(no_memory));
	while (sigtimedwait(&of_writes, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	pthread_sigmask(SIG_SETMASK, &given, NULL);
}
