/* The command that is measured, and the hooks around it. */
#include "backend/real/internal.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	EXIT_NOT_RUN = 127,
	PATIENCE_MS = 2000, /* between SIGTERM and SIGKILL, for a workload that we have to abandon */
};

struct pipe_ends {
	int read, write;
};

/* What the child does before it becomes the command. */
struct launch {
	const char *const *argv;
	bool silent;
	struct pipe_ends release; /* -1 unless it is held */
	int exec_fd;
};

static int open_pipe(struct real *real, struct pipe_ends *ends)
{
	int fds[2];
	if (pipe2(fds, O_CLOEXEC))
		return -errno;
	/* The higher one first: then listing the lower cannot run out of memory. */
	real->unlisted_end = fds[0];
	real_adopt(real, fds[1]);
	real->unlisted_end = -1;
	real_adopt(real, fds[0]);
	*ends = (struct pipe_ends){ fds[0], fds[1] };
	return 0;
}

/* May run in the parent's memory, so it changes none. */
static _Noreturn void become_command(const struct real *real, const struct launch *launch)
{
	bool silent = launch->silent;
	if (launch->release.read >= 0) {
		close(launch->release.write);
		if (read(launch->release.read, &silent, sizeof silent) != sizeof silent)
			_exit(EXIT_NOT_RUN);
	}
	if (silent) {
		int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
		for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
			dup2(nothing, fd);
	}
	if (real->descriptor_limit_was_raised)
		setrlimit(RLIMIT_NOFILE, &real->given_descriptor_limit);
	if (real->child_signal_was_ignored)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &real->given_mask, NULL);
	execvp(launch->argv[0], (char *const *)launch->argv);
	int cause = errno;
	_exit(write(launch->exec_fd, &cause, sizeof cause) < 0 ? EXIT_NOT_RUN - 1 : EXIT_NOT_RUN);
}

/* vfork copies no page tables, and leaves the command no copy of our memory to tear down while it is being counted. */
static __attribute__((noinline)) pid_t spawn(const struct real *real, const struct launch *launch)
{
	/* NOLINTNEXTLINE(clang-analyzer-*): a child of vfork is fine here, and posix_spawn cannot set a limit */
	pid_t child = launch->release.read >= 0 ? fork() : vfork();
	if (child == 0)
		become_command(real, launch); /* NOLINT(clang-analyzer-unix.Vfork): it only makes system calls */
	return child;
}

static int launch_child(struct real *real, struct launch *launch)
{
	struct pipe_ends exec = { -1, -1 };
	int rc = real->child ? -EBUSY : real_catch_signals(&real->backend) ?: open_pipe(real, &exec);
	if (rc < 0)
		return rc;
	launch->exec_fd = exec.write;
	pid_t child = spawn(real, launch);
	rc = real_status(child);
	real_close_fd(real, &exec.write);
	if (rc < 0)
		real_close_fd(real, &exec.read);
	real->child = rc < 0 ? 0 : child;
	real->exec_fd = exec.read;
	real->last_end = (struct workload_end){ 0 };
	return rc;
}

int real_hold_workload(struct backend *backend, const char *const *argv, pid_t *pid)
{
	struct real *real = real_of(backend);
	struct launch launch = { .argv = argv, .release = { -1, -1 } };
	int rc = open_pipe(real, &launch.release) ?: launch_child(real, &launch);
	real_close_fd(real, &launch.release.read);
	if (rc < 0)
		real_close_fd(real, &launch.release.write);
	else
		real->release_fd = launch.release.write;
	*pid = real->child;
	return rc;
}

int real_start_workload(struct backend *backend, const char *const *argv, bool silent)
{
	struct real *real = real_of(backend);
	int rc, cause = 0;
	if (real->release_fd >= 0)
		rc = real_status(write(real->release_fd, &silent, sizeof silent));
	else
		rc = launch_child(real, &(struct launch){ .argv = argv, .silent = silent, .release = { -1, -1 } });
	if (rc < 0)
		return rc;
	real_close_fd(real, &real->release_fd);
	if (TEMP_FAILURE_RETRY(read(real->exec_fd, &cause, sizeof cause)) > 0)
		real_reap_workload(real, 0);
	real_close_fd(real, &real->exec_fd);
	return -cause;
}

int real_signal_workload(struct backend *backend, int signal)
{
	struct real *real = real_of(backend);
	return real->child > 0 ? real_status(kill(real->child, signal)) : -ESRCH;
}

bool real_reap_workload(struct real *real, int wait_options)
{
	struct rusage usage;
	int status;
	if (real->child <= 0 || TEMP_FAILURE_RETRY(wait4(real->child, &status, wait_options, &usage)) <= 0)
		return false;
	real->child = 0;
	real->last_end = (struct workload_end){
		.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
		.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
		.times = { ns_of(usage.ru_utime), ns_of(usage.ru_stime) },
		.peak_memory_bytes = (uint64_t)usage.ru_maxrss * 1024,
	};
	return true;
}

int real_run_hook(struct backend *backend, const char *command, bool silent, struct workload_end *out)
{
	struct real *real = real_of(backend);
	int rc = real_start_workload(backend, (const char *const[]){ "/bin/sh", "-c", command, NULL }, silent);
	int received = 0;
	while (rc == 0 && real->child) {
		struct wakeup wakeup = { 0 };
		rc = real_wait_for_signal(real, &wakeup);
		if (wakeup.cause == WAKE_SIGNAL)
			received = wakeup.signal;
		if (wakeup.cause == WAKE_SIGNAL && !wakeup.signal_reached_workload)
			rc = real_signal_workload(backend, received);
	}
	*out = real->last_end;
	out->signal = received ?: out->signal;
	return rc;
}

void real_abandon_workload(struct real *real)
{
	/* A held one leaves when this closes. */
	real_close_fd(real, &real->release_fd);
	if (real_signal_workload(&real->backend, SIGTERM) < 0)
		return;
	for (int waited_ms = 0; waited_ms < PATIENCE_MS; waited_ms++) {
		if (real_reap_workload(real, WNOHANG))
			return;
		nanosleep(&(struct timespec){ .tv_nsec = (long)NS_PER_MS }, NULL);
	}
	real_signal_workload(&real->backend, SIGKILL);
	real_reap_workload(real, 0);
}
