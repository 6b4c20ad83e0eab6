/* file.h: a file of a head and a log. The log is only appended to, and the head can be replaced. */
#pragma once

#include "base/buffer.h"

struct capture_file {
	struct pool *pool;
	const char *real_path; /* NULL unless it is a regular file: in any other the head stays as it is */
	int fd;
	size_t head_length;
	bool keeps_earlier; /* until capture_file_start(), what is written waits in `held` */
	struct buffer held;
};

/* Each returns 0 or -errno. */

/* Locks the file: -EWOULDBLOCK says that another run has it. */
int capture_file_create(struct pool *pool, const char *path, struct capture_file *file);
int capture_file_begin(struct capture_file *file, const struct buffer *head);
int capture_file_append(struct capture_file *file, const char *bytes, size_t length);
/* Gives up the earlier contents of the file, if it still has them. */
int capture_file_start(struct capture_file *file);
/* At once: whenever we are killed, the file has the one head or the other. It copies the log, so do it early. */
int capture_file_replace_head(struct capture_file *file, const struct buffer *head);
/* Overwrites a few bytes of the head. */
int capture_file_patch(struct capture_file *file, size_t offset, const char *text);
