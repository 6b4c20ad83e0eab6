#include "lab/peer/process.h"

#include "backend/fake/preload/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPORT, MESSAGES, N_STREAMS };
enum { READ_END, WRITE_END };

struct process {
	pid_t pid; /* also its group's; 0 once it is reaped */
	int pipes[N_STREAMS][2];
};

static int reap(struct process *process)
{
	int status = 0;
	while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	process->pid = 0;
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
	struct process *process = resource;
	if (process->pid > 1) {
		killpg(process->pid, SIGKILL);
		reap(process);
	}
	array_each (ends, process->pipes) {
		close_once(&(*ends)[READ_END]);
		close_once(&(*ends)[WRITE_END]);
	}
}

/* In a group of its own, so that a script can be ended with all that it started. Ctrl-C does not reach that group,
 * hence the signal at our death, and for what a script started, the limit on CPU time. */
static _Noreturn void become(const struct process *process, const struct exec_plan *plan, unsigned milliseconds)
{
	rlim_t seconds = milliseconds / 1000 + 1;
	struct error err;
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
	setrlimit(RLIMIT_CPU, &(struct rlimit){ seconds, seconds });
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	/* Out of the way first: a pipe may have one of the numbers that are about to be filled. */
	int report = fcntl(process->pipes[REPORT][WRITE_END], F_DUPFD_CLOEXEC, PEER_REPORT_FD + 1);
	int messages = fcntl(process->pipes[MESSAGES][WRITE_END], F_DUPFD_CLOEXEC, PEER_REPORT_FD + 1);
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	dup2(messages, STDOUT_FILENO);
	dup2(messages, STDERR_FILENO);
	dup2(report, PEER_REPORT_FD);
	exec_become(plan, &err);
	dprintf(STDERR_FILENO, PRELOAD_SIGNATURE "%s: %s\n", err.what, strerror(err.cause));
	_exit(EXIT_TROUBLE);
}

static int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / (long)NS_PER_MS;
}

/* Reads both streams to their end. False if a limit comes first. */
static bool drain(const struct process *process, struct process_limits limits, struct process_output *out)
{
	enum { CHUNK = 65536 };
	struct buffer *texts[] = { [REPORT] = &out->report, [MESSAGES] = &out->messages };
	struct pollfd streams[N_STREAMS];
	for (size_t i = 0; i < N_STREAMS; i++)
		streams[i] = (struct pollfd){ process->pipes[i][READ_END], POLLIN, 0 };
	int64_t deadline = now_ms() + limits.milliseconds;
	while (streams[REPORT].fd >= 0 || streams[MESSAGES].fd >= 0) {
		int64_t left = deadline - now_ms();
		if (left <= 0 || out->report.length + out->messages.length > limits.bytes)
			return false;
		if (poll(streams, N_STREAMS, (int)left) <= 0)
			continue;
		for (size_t i = 0; i < N_STREAMS; i++) {
			if (!streams[i].revents)
				continue;
			ssize_t length = read(streams[i].fd, buffer_reserve(texts[i], CHUNK), CHUNK);
			if (length > 0)
				texts[i]->length += (size_t)length;
			else
				streams[i].fd = -1;
		}
	}
	return true;
}

static bool start(struct process *process, const struct exec_plan *plan, unsigned milliseconds)
{
	if (pipe2(process->pipes[REPORT], O_CLOEXEC) < 0 || pipe2(process->pipes[MESSAGES], O_CLOEXEC) < 0)
		return false;
	process->pid = fork();
	if (process->pid < 0)
		return false;
	if (process->pid == 0)
		become(process, plan, milliseconds);
	setpgid(process->pid, process->pid);
	array_each (ends, process->pipes)
		close_once(&(*ends)[WRITE_END]);
	return true;
}

bool peer_process_run(struct pool *pool, const struct exec_plan *plan, struct process_limits limits,
		      struct process_output *out, struct error *err)
{
	struct pool *scope = pool_new(pool);
	struct process *process = pool_one(scope, struct process);
	*process = (struct process){ .pipes = { { -1, -1 }, { -1, -1 } } };
	pool_defer(scope, release, process);
	*out = (struct process_output){ .report.pool = pool, .messages.pool = pool };
	bool ok = start(process, plan, limits.milliseconds) || error_set(err, errno, "cannot start %s", plan->path);
	out->cut_short = ok && !drain(process, limits, out);
	if (ok && !out->cut_short) {
		int status = reap(process);
		out->exit_code = WEXITSTATUS(status);
		out->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	}
	pool_free(scope);
	return ok;
}
