#include "base/file.h"
#include "tool/tables/import_sources.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128, COMPLAINT_BYTES = 300 };

/* Descriptors are -1 while closed, and the pid is 0 unless there is a child to reap. */
struct child {
	int output[2], errors;
	pid_t pid;
};

static void release_child(void *resource)
{
	struct child *child = resource;
	if (child->pid > 0) {
		kill(child->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
	}
	const int descriptors[] = { child->output[0], child->output[1], child->errors };
	array_each (fd, descriptors)
		if (*fd >= 0)
			close(*fd);
}

/* Returns 0 or an errno. */
static int start(struct child *child, const char *const *argv, const char *const *environment)
{
	child->errors = memfd_create("errors", MFD_CLOEXEC);
	if (child->errors < 0 || pipe2(child->output, O_CLOEXEC) != 0)
		return errno;
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	int rc = ENOMEM;
	if (!posix_spawn_file_actions_adddup2(&actions, child->output[1], STDOUT_FILENO) &&
	    !posix_spawn_file_actions_adddup2(&actions, child->errors, STDERR_FILENO) &&
	    !posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0))
		rc = posix_spawnp(&child->pid, argv[0], &actions, NULL, (char *const *)argv,
				  (char *const *)environment);
	posix_spawn_file_actions_destroy(&actions);
	close(child->output[1]);
	child->output[1] = -1;
	return rc;
}

static const char *first_line(struct pool *pool, int fd)
{
	char *text = pool_array(pool, COMPLAINT_BYTES + 1, char);
	if (pread(fd, text, COMPLAINT_BYTES, 0) > 0)
		text = text_trim(text);
	text[strcspn(text, "\n")] = '\0';
	return text;
}

bool tables_run_program(struct pool *pool, const char *const *argv, const char *const *environment,
			struct program_result *result, struct error *err)
{
	struct child *child = pool_one(pool, struct child);
	*child = (struct child){ .output = { -1, -1 }, .errors = -1 };
	pool_defer(pool, release_child, child);
	int rc = start(child, argv, environment);
	if (rc)
		return error_set(err, rc, "cannot run %s", argv[0]);

	*result = (struct program_result){ .output.pool = pool };
	rc = file_read_fd(child->output[0], IMPORT_LIMIT, &result->output);
	if (rc)
		return error_set(err, -rc, "cannot read the output of %s, which may have up to %d MiB", argv[0],
				 IMPORT_LIMIT >> 20);
	int status;
	long reaped = TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
	child->pid = 0;
	if (reaped < 0)
		return error_set(err, errno, "cannot wait for %s", argv[0]);
	result->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
	result->complaint = first_line(pool, child->errors);
	return true;
}
