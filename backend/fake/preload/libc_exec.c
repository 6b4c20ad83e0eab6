/* Entry points that start a program. libc's own do not call each other through the linker, so each needs one here. */
#include "backend/fake/preload/entry.h"

#include <alloca.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

struct call {
	const char *name;
	char *const *argv;
	bool search;
	int folder_fd, flags;
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

static launcher start_execveat, start_execvpe, start_spawn;

ENTRY(int, execveat, int folder_fd, const char *name, char *const *argv, char *const *environment, int flags)
{
	struct call call = { .name = name, .argv = argv, .folder_fd = folder_fd, .flags = flags };
	return (int)libc_result(-launch(environment, start_execveat, &call));
}

ENTRY(int, execve, const char *name, char *const *argv, char *const *environment)
{
	return entry_execveat(AT_FDCWD, name, argv, environment, 0);
}

static int start_execveat(void *context, char *const *environment)
{
	const struct call *call = context;
	if (call->folder_fd == AT_FDCWD && call->flags == 0)
		REAL(execve)(call->name, call->argv, environment);
	else
		REAL(execveat)(call->folder_fd, call->name, call->argv, environment, call->flags);
	return errno;
}

ENTRY(int, fexecve, int fd, char *const *argv, char *const *environment)
{
	return entry_execveat(fd, "", argv, environment, AT_EMPTY_PATH);
}

ENTRY(int, execv, const char *name, char *const *argv)
{
	return entry_execve(name, argv, environ);
}

ENTRY(int, execvpe, const char *name, char *const *argv, char *const *environment)
{
	struct call call = { .name = name, .argv = argv };
	return (int)libc_result(-launch(environment, start_execvpe, &call));
}

static int start_execvpe(void *context, char *const *environment)
{
	const struct call *call = context;
	REAL(execvpe)(call->name, call->argv, environment);
	return errno;
}

ENTRY(int, execvp, const char *name, char *const *argv)
{
	return entry_execvpe(name, argv, environ);
}

typedef int executor(const char *name, char *const *argv, char *const *environment);

static int execute_list(executor *execute, bool has_environment, const char *name, char *first, va_list rest)
{
	va_list counted;
	va_copy(counted, rest);
	size_t n = 1;
	for (const char *word = first; word; word = va_arg(counted, char *))
		n++;
	va_end(counted);
	char **argv = alloca(n * sizeof *argv);
	for (size_t i = 0; i < n; i++)
		argv[i] = i == 0 ? first : va_arg(rest, char *);
	return execute(name, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define LIST_ENTRY(function, execute, has_environment)                                  \
	ENTRY(int, function, const char *name, char *first, ...)                        \
	{                                                                               \
		va_list rest;                                                           \
		va_start(rest, first);                                                  \
		int result = execute_list(execute, has_environment, name, first, rest); \
		va_end(rest);                                                           \
		return result;                                                          \
	}

LIST_ENTRY(execl, entry_execve, false)
LIST_ENTRY(execle, entry_execve, true)
LIST_ENTRY(execlp, entry_execvpe, false)

#define SPAWN_ENTRY(function, searching)                                                                \
	ENTRY(int, function, pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,   \
	      const posix_spawnattr_t *attributes, char *const *argv, char *const *environment)         \
	{                                                                                               \
		struct call call = {                                                                    \
			name, argv, searching, .pid = pid, .actions = actions, .attributes = attributes \
		};                                                                                      \
		return launch(environment, start_spawn, &call);                                         \
	}

SPAWN_ENTRY(posix_spawn, false)
SPAWN_ENTRY(posix_spawnp, true)

static int start_spawn(void *context, char *const *environment)
{
	const struct call *call = context;
	return (call->search ? REAL(posix_spawnp) : REAL(posix_spawn))(call->pid, call->name, call->actions,
								       call->attributes, call->argv, environment);
}
