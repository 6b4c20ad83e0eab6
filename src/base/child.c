#include "base/child.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The first three become descriptors 1 to 3. The last carries a struct error if the program cannot be executed. */
enum { OUTPUT, ERRORS, REPORT, EXEC_FAILURE, N_STREAMS };
enum { READ_END, WRITE_END };
enum { READ_BYTES = 65536, COMPLAINT_BYTES = 300 };

struct child {
	struct child_request request;
	pid_t pid; /* 0 once it is reaped */
	int pipes[N_STREAMS][2];
};

/* Returns the wait status, or -1. */
static int reap(struct child *child, bool kill_first)
{
	int status = -1;
	if (kill_first)
		kill(child->request.milliseconds ? -child->pid : child->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
	child->pid = 0;
	return status;
}

static void close_once(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static void release(void *resource)
{
	struct child *child = resource;
	if (child->pid > 1)
		reap(child, true);
	array_each (ends, child->pipes) {
		close_once(&(*ends)[READ_END]);
		close_once(&(*ends)[WRITE_END]);
	}
}

/* With a time limit the program gets a process group, so that a script can be killed with all that it started.
 * Ctrl-C does not reach that group, so the program dies with us, and what a script started has a CPU limit. */
static _Noreturn void exec_in_child(const struct child *child)
{
	const struct child_request *request = &child->request;
	if (request->milliseconds) {
		rlim_t seconds = request->milliseconds / 1000 + 1;
		setpgid(0, 0);
		setrlimit(RLIMIT_CPU, &(struct rlimit){ seconds, seconds });
	}
	prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	/* Move the pipes away first: one may have a number that is about to be filled. */
	int moved[N_STREAMS];
	for (int i = 0; i < N_STREAMS; i++)
		moved[i] = fcntl(child->pipes[i][WRITE_END], F_DUPFD_CLOEXEC, CHILD_REPORT_FD + 1);
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	for (int i = OUTPUT; i <= REPORT; i++)
		dup2(moved[i], STDOUT_FILENO + i);
	struct error err;
	request->exec(request->context, &err);
	file_write_fd(moved[EXEC_FAILURE], &err, sizeof err);
	_exit(EXIT_TROUBLE);
}

static bool start(struct child *child)
{
	array_each (ends, child->pipes)
		if (pipe2(*ends, O_CLOEXEC) < 0)
			return false;
	child->pid = fork();
	if (child->pid < 0)
		return false;
	if (child->pid == 0)
		exec_in_child(child);
	if (child->request.milliseconds)
		setpgid(child->pid, child->pid);
	array_each (ends, child->pipes)
		close_once(&(*ends)[WRITE_END]);
	return true;
}

static int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / (long)NS_PER_MS;
}

/* Reads every stream to its end. False if a limit comes first. */
static bool drain(const struct child *child, struct buffer *const texts[N_STREAMS])
{
	const struct child_request *request = &child->request;
	struct pollfd streams[N_STREAMS];
	for (size_t i = 0; i < N_STREAMS; i++)
		streams[i] = (struct pollfd){ child->pipes[i][READ_END], POLLIN, 0 };
	int64_t deadline = now_ms() + request->milliseconds;
	for (size_t n_open = N_STREAMS, n_bytes = 0; n_open;) {
		int64_t left = deadline - now_ms();
		if ((request->milliseconds && left <= 0) || n_bytes > request->most_bytes)
			return false;
		if (poll(streams, N_STREAMS, request->milliseconds ? (int)left : -1) <= 0)
			continue;
		for (size_t i = 0; i < N_STREAMS; i++) {
			if (!streams[i].revents)
				continue;
			ssize_t length = read(streams[i].fd, buffer_reserve(texts[i], READ_BYTES), READ_BYTES);
			if (length > 0) {
				texts[i]->length += (size_t)length;
				n_bytes += (size_t)length;
			} else {
				streams[i].fd = -1;
				n_open--;
			}
		}
	}
	return true;
}

bool child_run(struct pool *pool, const struct child_request *request, struct child_result *result, struct error *err)
{
	SCRATCH_POOL(scratch, pool);
	struct child *child = pool_make(
		scratch, (struct child){ *request, .pipes = { { -1, -1 }, { -1, -1 }, { -1, -1 }, { -1, -1 } } });
	pool_defer(scratch, release, child);
	*result = (struct child_result){ .output.pool = pool, .errors.pool = pool, .report.pool = pool };
	struct buffer failure = { .pool = scratch };
	if (!start(child))
		return error_set(err, errno, "cannot start %s", child->request.name);
	result->cut_short =
		!drain(child, (struct buffer *const[]){ &result->output, &result->errors, &result->report, &failure });
	int status = reap(child, result->cut_short);
	if (failure.length == sizeof *err) {
		memcpy(err, failure.data, sizeof *err);
		return false;
	}
	if (status == -1)
		return error_set(err, errno, "cannot wait for %s", child->request.name);
	result->signal = result->cut_short ? SIGKILL : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	result->status = result->signal ? 128 + result->signal : WEXITSTATUS(status);
	return true;
}

struct program {
	const char *const *argv, *const *environment;
};

static bool exec_program(const void *context, struct error *err)
{
	const struct program *program = context;
	execvpe(program->argv[0], (char *const *)program->argv, (char *const *)program->environment);
	return error_set(err, errno, "cannot run %s", program->argv[0]);
}

bool child_run_program(struct pool *pool, const char *const *argv, const char *const *environment, size_t most_bytes,
		       struct child_result *result, struct error *err)
{
	struct child_request request = { argv[0], exec_program, &(struct program){ argv, environment }, most_bytes };
	return child_run(pool, &request, result, err) &&
	       (!result->cut_short ||
		error_set(err, EFBIG, "cannot read the output of %s, which may have up to %zu MiB", argv[0],
			  most_bytes >> 20));
}

const char *child_complaint(struct child_result *result)
{
	char *text = text_trim(pool_strndup(result->errors.pool, buffer_text(&result->errors), COMPLAINT_BYTES));
	text[strcspn(text, "\n")] = '\0';
	return text;
}
