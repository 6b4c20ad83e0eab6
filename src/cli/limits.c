#include "cli/limits.h"

#include "backend/capture/log.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CASE_SECONDS = 10, MOST_SECONDS = 1000000, CASE_MIB = 768, TICKS_PER_SECOND = 50 };

/* What the signal handler needs. Its messages are made beforehand, since it cannot allocate. */
static struct {
	long most_ticks, most_kib;
	volatile sig_atomic_t ticks;
	const char *too_slow, *too_large;
	int fd;
} limits;

static long peak_kib(void)
{
	struct rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

/* Memory is polled, because RLIMIT_AS would also count address space that is only reserved, as the sanitizers' is. */
static void on_tick(int signal UNUSED)
{
	bool is_too_slow = ++limits.ticks > limits.most_ticks;
	if (!is_too_slow && peak_kib() <= limits.most_kib)
		return;
	const char *message = is_too_slow ? limits.too_slow : limits.too_large;
	file_write_fd(limits.fd, message, strlen(message));
	_exit(EXIT_TROUBLE);
}

static void stop_timer(void *unused UNUSED)
{
	setitimer(ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
}

static long case_seconds(void)
{
	uint64_t seconds;
	bool is_set = text_to_u64(getenv("PMULAB_CASE_SECONDS") ?: "", 10, &seconds);
	return is_set ? (long)MIN(seconds, MOST_SECONDS) : CASE_SECONDS;
}

bool limits_are_on(void)
{
	return case_seconds() > 0;
}

/* A capture's log may be of any length, so each MiB of input adds the time of one case. */
static void start_timer(struct pool *pool, int fd, const char *prefix, unsigned n_cases, off_t input_bytes)
{
	long seconds = case_seconds() * (n_cases + (long)(input_bytes >> 20));
	limits.most_ticks = seconds * TICKS_PER_SECOND;
	limits.most_kib = peak_kib() + (long)n_cases * CASE_MIB * 1024;
	limits.ticks = 0;
	limits.fd = fd;
	limits.too_slow = pool_printf(pool,
				      "%sthe run passes the limit of %ld s of CPU time\n"
				      "  on a slow machine, set PMULAB_CASE_SECONDS to more than %ld\n",
				      prefix, seconds, case_seconds());
	limits.too_large =
		pool_printf(pool, "%sthe run passes the limit of %u MiB of memory\n", prefix, n_cases * CASE_MIB);
	pool_defer(pool, stop_timer, NULL);
	sigset_t only_tick;
	sigemptyset(&only_tick);
	sigaddset(&only_tick, SIGPROF);
	sigaction(SIGPROF, &(struct sigaction){ .sa_handler = on_tick, .sa_flags = SA_RESTART }, NULL);
	sigprocmask(SIG_UNBLOCK, &only_tick, NULL);
	struct timeval tick = { .tv_usec = 1000000 / TICKS_PER_SECOND };
	setitimer(ITIMER_PROF, &(struct itimerval){ tick, tick }, NULL);
}

void limits_enforce(struct pool *pool, const char *path, unsigned n_cases)
{
	struct buffer prefix = { .pool = pool };
	text_put_printable(&prefix, pool_printf(pool, "pmulab: %s: ", path));
	struct stat file = { 0 };
	stat(path, &file);
	if (limits_are_on())
		start_timer(pool, STDERR_FILENO, buffer_text(&prefix), n_cases, file.st_size);
}

void limits_restart(void)
{
	limits.ticks = 0;
}

/* The child writes each verdict as a digit for its kind, its details and a NUL. Text after the last NUL says why it
 * could not go on. */
struct worker {
	const struct fixture *fixture;
	string_vec table_folders;
	size_t first_case;
	int pipe[2];
};

static bool work(struct pool *pool, void *context, struct error *err UNUSED)
{
	const struct worker *worker = context;
	const struct fixture *fixture = worker->fixture;
	start_timer(pool, worker->pipe[1], "", 1, fixture->log ? fixture->log->end - fixture->log->start : 0);
	for (size_t i = worker->first_case; i < fixture->cases.n; i++) {
		SCRATCH_POOL(scratch, pool);
		struct verdict verdict = check_case(scratch, fixture, &fixture->cases.at[i], worker->table_folders);
		limits_restart();
		const char *record = pool_printf(scratch, "%d%s", verdict.kind, verdict.details);
		file_write_fd(worker->pipe[1], record, strlen(record) + 1);
	}
	return true;
}

static _Noreturn void become_worker(struct worker *worker)
{
	struct error err;
	prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
	close(worker->pipe[0]);
	if (pool_run(work, worker, &err))
		exit(0);
	file_write_fd(worker->pipe[1], err.what, strlen(err.what));
	_exit(EXIT_TROUBLE);
}

struct child {
	pid_t pid; /* 0 once it has been waited for */
	int fd;
};

static void release_child(void *resource)
{
	struct child *child = resource;
	close(child->fd);
	if (child->pid > 0 && kill(child->pid, SIGKILL) == 0)
		waitpid(child->pid, NULL, 0);
}

/* Gets what the child wrote, and its wait status. */
static bool run_worker(struct pool *pool, struct worker *worker, struct buffer *records, int *status, struct error *err)
{
	SCRATCH_POOL(scratch, pool);
	struct child *child = pool_one(scratch, struct child);
	child->fd = -1;
	pool_defer(scratch, release_child, child);
	if (pipe2(worker->pipe, O_CLOEXEC) < 0)
		return error_set(err, errno, "cannot start a process for the cases");
	*child = (struct child){ fork(), worker->pipe[0] };
	if (child->pid == 0)
		become_worker(worker);
	bool ok = child->pid > 0 || error_set(err, errno, "cannot start a process for the cases");
	close(worker->pipe[1]);
	if (ok) {
		file_read_fd(child->fd, SIZE_MAX, records);
		waitpid(child->pid, status, 0);
	}
	child->pid = 0;
	return ok;
}

bool limits_check_cases(struct pool *pool, const struct fixture *fixture, string_vec table_folders,
			verdict_vec *verdicts, struct error *err)
{
	for (size_t next = 0; next < fixture->cases.n;) {
		struct buffer records = { .pool = pool };
		int status = 0;
		if (!run_worker(pool, &(struct worker){ fixture, table_folders, next }, &records, &status, err))
			return false;
		char *at = (char *)buffer_text(&records);
		for (const char *end = at + records.length; at + strlen(at) < end; at += strlen(at) + 1)
			vec_add(pool, verdicts,
				(struct verdict){ fixture->path, fixture->cases.at[next++].name,
						  (enum verdict_kind)(*at - '0'), at + 1 });
		const char *ending = WIFSIGNALED(status)
					     ? pool_printf(pool, "ended by a signal: %s", strsignal(WTERMSIG(status)))
					     : pool_printf(pool, "exited with status %d", WEXITSTATUS(status));
		if (next == fixture->cases.n)
			return !status || error_set(err, 0, "%s: the process for its cases %s", fixture->path, ending);
		const struct fixture_case *stopped = &fixture->cases.at[next++];
		const char *details = pool_printf(pool, "%s:%u:%u: %s", fixture->path, stopped->position.line,
						  stopped->position.column, *at ? text_trim(at) : ending);
		vec_add(pool, verdicts, (struct verdict){ fixture->path, stopped->name, VERDICT_BROKEN, details });
	}
	return true;
}
