/* These entry points fake nothing, and are only for speed. A compiler makes thousands of such calls on its headers, and
 * each would stop for the supervisor. A call that cannot concern a faked file is marked, so that the filter lets it
 * pass. Any other goes to libc, and stops as it would without this library. */
#include "backend/fake/preload/entry.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Less than PATH_MAX, since a signal handler may open a file on a small stack. */
enum { LONGEST_FOLDER = 256 };

static uint64_t marked(int fd)
{
	return (uint64_t)REAL_FILE_MARK << 32 | (uint32_t)fd;
}

/* Whether a path from the root plainly leads outside /sys and /proc. */
static bool is_outside_fake(const char *path)
{
	path += strspn(path, "/.");
	return path[0] && strncmp(path, "sys", strlen("sys")) != 0 && strncmp(path, "proc", strlen("proc")) != 0;
}

static bool is_real(const char *path)
{
	if (!libc_is_next() || !path || strstr(path, ".."))
		return false;
	char folder[LONGEST_FOLDER];
	int saved = errno;
	const char *start = path[0] == '/' ? path : getcwd(folder, sizeof folder);
	errno = saved;
	return start && is_outside_fake(start);
}

/* An open can block, so libc lets the thread be cancelled during it. */
static int open_marked(const char *path, int flags)
{
	int type;
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
	long fd = syscall(SYS_openat, marked(AT_FDCWD), path, flags);
	pthread_setcanceltype(type, NULL);
	return (int)fd;
}

/* An open that may write or create must stop, since the supervisor can forbid it. */
#define OPEN_ENTRY(name)                                                                                        \
	ENTRY(int, name, const char *path, int flags, ...)                                                      \
	{                                                                                                       \
		if (!(flags & (O_ACCMODE | O_CREAT | O_TRUNC)) && is_real(path))                                \
			return open_marked(path, flags);                                                        \
		va_list args;                                                                                   \
		va_start(args, flags);                                                                          \
		mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(args, mode_t) : 0; \
		va_end(args);                                                                                   \
		return REAL(name)(path, flags, mode);                                                           \
	}

#define STAT_ENTRY(name)                                                                            \
	ENTRY(int, name, const char *path, struct stat *out)                                        \
	{                                                                                           \
		return is_real(path) ? (int)syscall(SYS_newfstatat, marked(AT_FDCWD), path, out, 0) \
				     : REAL(name)(path, out);                                       \
	}

/* A faked file is a memfd, which no folder links to. */
static bool stat_real_file(int fd, struct stat *out)
{
	return libc_is_next() && fd >= 0 && syscall(SYS_newfstatat, marked(fd), "", out, AT_EMPTY_PATH) == 0 &&
	       out->st_nlink > 0;
}

#define FSTAT_ENTRY(name)                                                 \
	ENTRY(int, name, int fd, struct stat *out)                        \
	{                                                                 \
		return stat_real_file(fd, out) ? 0 : REAL(name)(fd, out); \
	}

OPEN_ENTRY(open)
OPEN_ENTRY(open64)
STAT_ENTRY(stat)
STAT_ENTRY(stat64)
FSTAT_ENTRY(fstat)
FSTAT_ENTRY(fstat64)

static bool is_in_usr(const char *path)
{
	return strncmp(path, "/usr/", strlen("/usr/")) == 0;
}

/* libc makes a system call for each part of a path. The kernel resolves one in /usr, where the headers are, at once. */
ENTRY(char *, realpath, const char *name, char *out)
{
	if (!libc_is_next() || !name || !is_in_usr(name))
		return REAL(realpath)(name, out);
	int fd = entry_open(name, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOENT ? NULL : REAL(realpath)(name, out);
	char link[32], path[PATH_MAX];
	snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
	long length = syscall(SYS_readlinkat, marked(AT_FDCWD), link, path, sizeof path - 1);
	close(fd);
	path[length > 0 ? length : 0] = '\0';
	if (!is_in_usr(path))
		return REAL(realpath)(name, out);
	return out ? memcpy(out, path, (size_t)length + 1) : strdup(path);
}
