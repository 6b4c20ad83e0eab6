#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 4096, STALL_MS = 1000, FIFO_RETRY_MS = 20 };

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

static void remove_file(void *path)
{
	unlink(path);
}

bool file_make_scratch(struct pool *pool, const char **path, struct error *err)
{
	char *name = pool_printf(pool, "%s/pmulab-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	int fd = mkstemp(name);
	if (fd < 0)
		return error_set(err, errno, "cannot make %s", name);
	close(fd);
	pool_defer(pool, remove_file, name);
	*path = name;
	return true;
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

static int stop_signal;

void file_note_stop_signal(int signal)
{
	stop_signal = signal;
}

int file_stop_signal(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	sigset_t pending;
	sigpending(&pending);
	array_each (signal, signals) {
		struct sigaction action;
		/* nohup is honoured. */
		if (sigismember(&pending, *signal) &&
		    (*signal != SIGHUP || (sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler != SIG_IGN)))
			return *signal;
	}
	return stop_signal;
}

/* A run blocks its signals, so they cannot interrupt write(). The waiting is done here instead. */
static int wait_for_room(int fd)
{
	while (poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, STALL_MS) == 0)
		if (file_stop_signal())
			return -EINTR;
	return 0;
}

int file_write_fd(int fd, const void *bytes, size_t length)
{
	/* On a pipe, poll() promises room for only PIPE_BUF bytes. */
	struct stat status;
	bool in_pieces =
		length > PIPE_BUF && fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
	for (size_t done = 0; done < length;) {
		size_t piece = in_pieces && length - done > PIPE_BUF ? PIPE_BUF : length - done;
		int rc = fd < 0 ? -EBADF : wait_for_room(fd);
		if (rc < 0)
			return rc;
		ssize_t wrote = write(fd, (const char *)bytes + done, piece);
		if (wrote >= 0)
			done += (size_t)wrote;
		else if (errno != EAGAIN && errno != EINTR)
			return -errno;
	}
	return 0;
}

static int write_whole(const char *path, int flags, const void *bytes, size_t length)
{
	struct stat status;
	int fd;
	/* A FIFO gives ENXIO until it has a reader. */
	while ((fd = open(path, flags | O_WRONLY | O_NONBLOCK | O_CLOEXEC, 0666)) < 0) {
		if (errno != ENXIO || stat(path, &status) < 0 || !S_ISFIFO(status.st_mode))
			return -errno;
		if (file_stop_signal())
			return -EINTR;
		poll(NULL, 0, FIFO_RETRY_MS);
	}
	int rc = file_write_fd(fd, bytes, length);
	return close(fd) && !rc ? -errno : rc;
}

static int write_draft(char draft[PATH_MAX], const char *path, const void *bytes, size_t length)
{
	if (snprintf(draft, PATH_MAX, "%s.%d.tmp", path, getpid()) >= PATH_MAX)
		return -ENAMETOOLONG;
	int rc = write_whole(draft, O_CREAT | O_TRUNC | O_NOFOLLOW, bytes, length);
	if (rc < 0)
		unlink(draft);
	return rc;
}

static int write_beside_and_rename(const char *path, const void *bytes, size_t length)
{
	char draft[PATH_MAX];
	int rc = write_draft(draft, path, bytes, length);
	if (rc == 0 && rename(draft, path) < 0) {
		rc = -errno;
		unlink(draft);
	}
	return rc;
}

static int try_replacing(const char *path)
{
	char draft[PATH_MAX];
	struct stat status;
	if (!*path)
		return -ENOENT;
	if (lstat(path, &status) < 0 || S_ISREG(status.st_mode))
		return write_draft(draft, path, "", 0) ?: unlink(draft) < 0 ? -errno : 0;
	if (stat(path, &status) == 0)
		return S_ISDIR(status.st_mode) ? -EISDIR : access(path, W_OK) < 0 ? -errno : 0;
	/* A dangling link. */
	return write_whole(path, O_CREAT, "", 0) ?: !realpath(path, draft) || unlink(draft) < 0 ? -errno : 0;
}

bool file_can_replace(const char *path, struct error *err)
{
	int rc = try_replacing(path);
	return rc == 0 || error_set(err, -rc, "cannot write %s", path);
}

bool file_replace(const char *path, const void *bytes, size_t length, struct error *err)
{
	struct stat old;
	bool special = lstat(path, &old) == 0 && !S_ISREG(old.st_mode);
	int rc = special ? write_whole(path, O_CREAT | O_TRUNC, bytes, length)
			 : write_beside_and_rename(path, bytes, length);
	return rc == 0 || error_set(err, -rc, "cannot write %s", path);
}
