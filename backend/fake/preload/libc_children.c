/* Entry points that make and wait for the child of a program on the virtual clock. */
#include "backend/fake/preload/entry.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { MOST_PIPES = 16 };

/* The ends for writing of the newest pipes. Those made just before a fork lead to the child. */
static struct pipe_end {
	int fd;
	ino_t inode;
	unsigned forks_before;
} pipes[MOST_PIPES];
static _Atomic unsigned n_pipes, n_forks;

static ino_t inode_at(int fd)
{
	struct stat status;
	return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

ENTRY(int, pipe2, int ends[2], int flags)
{
	int result = REAL(pipe2)(ends, flags);
	if (result == 0 && clock_is_virtual())
		pipes[n_pipes++ % MOST_PIPES] = (struct pipe_end){ ends[1], inode_at(ends[1]), n_forks };
	return result;
}

ENTRY(int, pipe, int ends[2])
{
	return entry_pipe2(ends, 0);
}

ENTRY(pid_t, fork, void)
{
	long child = ask_virtual(REQUEST_FORK, 0);
	n_forks += child > 0;
	RETURN_EITHER(child, REAL(fork)());
}

static bool leads_to_child(int fd)
{
	array_each (end, pipes)
		if (end->inode && end->fd == fd && end->forks_before < n_forks && end->inode == inode_at(fd))
			return true;
	return false;
}

ENTRY(ssize_t, write, int fd, const void *bytes, size_t size)
{
	if (n_forks && leads_to_child(fd) && ask_virtual(REQUEST_RELEASE, 0) == 0)
		return (ssize_t)size;
	return REAL(write)(fd, bytes, size);
}

ENTRY(pid_t, wait4, pid_t pid, int *status, int options, struct rusage *usage)
{
	struct reaping reaping = { pid };
	long result;
	while ((result = ask_virtual(REQUEST_REAP, (uintptr_t)&reaping)) == 0 && !(options & WNOHANG))
		if ((result = virtual_sleep(&(uint64_t){ FOR_EVER }, true)) < 0)
			break;
	if (result > 0 && status)
		*status = reaping.status;
	if (result > 0 && usage)
		*usage = reaping.usage;
	/* It may still be a real one, from posix_spawn. */
	RETURN_EITHER(result == -ECHILD ? NOT_OURS : result, REAL(wait4)(pid, status, options, usage));
}

ENTRY(pid_t, waitpid, pid_t pid, int *status, int options)
{
	return entry_wait4(pid, status, options, NULL);
}

ENTRY(pid_t, wait, int *status)
{
	return entry_wait4(-1, status, 0, NULL);
}

ENTRY(int, system, const char *command)
{
	long result = command ? ask_virtual(REQUEST_HOOK, (uintptr_t)command) : NOT_OURS;
	if (result == NOT_OURS)
		launch_restore_environment();
	RETURN_EITHER(result, REAL(system)(command));
}

ENTRY(FILE *, popen, const char *command, const char *mode)
{
	launch_restore_environment();
	return REAL(popen)(command, mode);
}

ENTRY(void, sync, void)
{
	if (!clock_is_virtual())
		REAL(sync)();
}
