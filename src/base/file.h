/* file.h: the user's own files: fixtures, tables, reports. The machine's files come through the backend instead. */
#pragma once

#include "base/buffer.h"

/* Appends the rest of `fd` to *out. Returns 0 or -errno; -EFBIG past `limit` bytes. */
int file_read_fd(int fd, size_t limit, struct buffer *out);
/* Appends the whole file, or fails with an error that names it. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err);
/* Writes everything, to a file in one call. Returns 0 or -errno. It waits for a slow reader, but once there is a
 * file_stop_signal(), a reader that takes nothing for a second gives -EINTR. */
int file_write_fd(int fd, const void *bytes, size_t length);
/* The SIGINT, SIGTERM or SIGHUP that is pending, or that was taken and noted; else 0. */
int file_stop_signal(void);
void file_note_stop_signal(int signal);
/* Replaces the file at once: a reader sees the old contents or the new, and a failure leaves the old.
 * What is not a regular file, such as /dev/stdout, is simply written to. */
bool file_replace(const char *path, const void *bytes, size_t length, struct error *err);
/* Fails now if file_replace() would fail to create the file. It changes nothing. */
bool file_can_replace(const char *path, struct error *err);
/* Makes an empty file in TMPDIR, which `pool` removes. */
bool file_make_scratch(struct pool *pool, const char **path, struct error *err);
/* Opens a file that `pool` closes. Returns the descriptor or -errno. */
int file_open(struct pool *pool, const char *path, int flags);
