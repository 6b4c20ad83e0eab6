/* This entry point fakes nothing, and is only for speed. libc's realpath makes a system call for each part of a path,
 * and each stops for the supervisor. For gcc that would be two thirds of all its stops. */
#include "backend/fake/preload/entry.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The kernel resolves a path in /usr, where the headers are, at once. libc is left with anything less plain. */
ENTRY(char *, realpath, const char *name, char *out)
{
	if (!name || strncmp(name, "/usr/", strlen("/usr/")) != 0)
		return REAL(realpath)(name, out);
	int fd = open(name, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOENT ? NULL : REAL(realpath)(name, out);
	char link[32], path[PATH_MAX];
	snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
	ssize_t length = readlink(link, path, sizeof path - 1);
	close(fd);
	path[length > 0 ? length : 0] = '\0';
	if (strncmp(path, "/usr/", strlen("/usr/")) != 0)
		return REAL(realpath)(name, out);
	return out ? memcpy(out, path, (size_t)length + 1) : strdup(path);
}
