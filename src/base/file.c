#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 4096 };

int file_read_fd(int fd, size_t limit, struct buffer *out)
{
	for (size_t start = out->length; out->length - start <= limit;) {
		char *end = buffer_reserve(out, READ_BYTES);
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, end, out->room - out->length - 1));
		if (got <= 0)
			return got ? -errno : 0;
		out->length += (size_t)got;
	}
	return -EFBIG;
}

static void close_descriptor(void *fd)
{
	close((int)(intptr_t)fd);
}

int file_open(struct pool *pool, const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC, 0666);
	if (fd < 0)
		return -errno;
	pool_defer(pool, close_descriptor, (void *)(intptr_t)fd);
	return fd;
}

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
	struct pool *scratch = pool_new(out->pool);
	int fd = file_open(scratch, path, O_RDONLY);
	int rc = fd < 0 ? fd : file_read_fd(fd, limit, out);
	pool_free(scratch);
	if (rc == -EFBIG)
		return error_set(err, 0, "%s: larger than the limit of %zu bytes", path, limit);
	return rc == 0 || error_set(err, -rc, "cannot read %s", path);
}

HOT int file_write_fd(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t wrote = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, length - done));
		if (wrote >= 0)
			done += (size_t)wrote;
		else if (errno == EAGAIN) /* whoever shares the descriptor may have made it non-blocking */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else
			return -errno;
	}
	return 0;
}

static int write_whole(const char *path, int flags, const void *bytes, size_t length)
{
	int fd = open(path, flags | O_WRONLY | O_CLOEXEC, 0666);
	if (fd < 0)
		return -errno;
	int rc = file_write_fd(fd, bytes, length);
	return close(fd) && !rc ? -errno : rc;
}

static int write_beside_and_rename(const char *path, const void *bytes, size_t length)
{
	char draft[PATH_MAX];
	if (snprintf(draft, sizeof draft, "%s.%d.tmp", path, getpid()) >= (int)sizeof draft)
		return -ENAMETOOLONG;
	int rc = write_whole(draft, O_CREAT | O_TRUNC | O_NOFOLLOW, bytes, length);
	if (!rc && rename(draft, path))
		rc = -errno;
	if (rc)
		unlink(draft);
	return rc;
}

bool file_replace(const char *path, const void *bytes, size_t length, struct error *err)
{
	struct stat old;
	bool special = lstat(path, &old) == 0 && !S_ISREG(old.st_mode);
	int rc = special ? write_whole(path, O_CREAT | O_TRUNC, bytes, length)
			 : write_beside_and_rename(path, bytes, length);
	return rc == 0 || error_set(err, -rc, "cannot write %s", path);
}
