#include "lab/capture/internal.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

int capture_file_create(struct pool *pool, const char *path, struct capture_file *file)
{
	char real_path[PATH_MAX];
	struct stat opened, named;
	*file = (struct capture_file){ pool, .fd = file_open(pool, path, O_WRONLY | O_CREAT), .held.pool = pool };
	if (file->fd < 0)
		return file->fd;
	if (fstat(file->fd, &opened) < 0 || !S_ISREG(opened.st_mode))
		return 0;
	/* If the name now leads to another file, a run replaced its head between our open and our lock. */
	if ((flock(file->fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) || stat(path, &named) < 0 ||
	    named.st_ino != opened.st_ino)
		return -EWOULDBLOCK;
	file->keeps_earlier = named.st_size > 0;
	if (realpath(path, real_path))
		file->real_path = pool_strdup(pool, real_path);
	return 0;
}

int capture_file_append(struct capture_file *file, const char *bytes, size_t length)
{
	if (!file->keeps_earlier)
		return file_write_fd(file->fd, bytes, length);
	buffer_add(&file->held, bytes, length);
	return 0;
}

int capture_file_start(struct capture_file *file)
{
	if (!file->keeps_earlier)
		return 0;
	file->keeps_earlier = false;
	return ftruncate(file->fd, 0) < 0 ? -errno : capture_file_append(file, file->held.data, file->held.length);
}

int capture_file_begin(struct capture_file *file, const struct buffer *head)
{
	/* The backend blocks this signal only once the run has started. */
	sighandler_t before = signal(SIGXFSZ, SIG_IGN);
	int rc = capture_file_append(file, head->data, head->length);
	signal(SIGXFSZ, before);
	file->head_length = rc ? 0 : head->length;
	return rc;
}

static int fill_draft(const struct capture_file *file, int draft, int old, const struct buffer *head)
{
	struct stat before;
	off_t offset = (off_t)file->head_length;
	if (fstat(old, &before) != 0 || fchmod(draft, before.st_mode & ACCESSPERMS) != 0)
		return -errno;
	flock(draft, LOCK_EX | LOCK_NB);
	int rc = file_write_fd(draft, head->data, head->length);
	for (ssize_t sent; !rc && (sent = TEMP_FAILURE_RETRY(sendfile(draft, old, &offset, INT_MAX)));)
		rc = sent < 0 ? -errno : 0;
	return rc;
}

int capture_file_replace_head(struct capture_file *file, const struct buffer *head)
{
	SCRATCH_POOL(scratch, file->pool);
	const char *draft_path = pool_printf(scratch, "%s.%d.tmp", file->real_path, getpid());
	int old = file_open(scratch, file->real_path, O_RDONLY);
	int draft = old < 0 ? old : file_open(scratch, draft_path, O_WRONLY | O_CREAT | O_EXCL);
	int rc = draft < 0 ? draft : fill_draft(file, draft, old, head);
	if (!rc && (rename(draft_path, file->real_path) != 0 || dup3(draft, file->fd, O_CLOEXEC) < 0))
		rc = -errno;
	if (rc && draft >= 0)
		unlink(draft_path);
	file->head_length = rc ? file->head_length : head->length;
	return rc;
}

int capture_file_patch(struct capture_file *file, size_t offset, const char *text)
{
	return pwrite(file->fd, text, strlen(text), (off_t)offset) < 0 ? -errno : 0;
}
