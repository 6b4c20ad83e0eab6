/* input.h: the bytes of a perf.data, from a file, a pipe or memory, one record at a time. */
#pragma once

#include "tool/record/format.h"

enum { PERFDATA_WINDOW_SIZE = 1 << 18 };

struct perfdata_input {
	struct pool *pool;
	const char *name; /* for messages */
	int fd;           /* -1 for memory */
	struct file_header header;
	bool is_pipe;      /* in its format, wherever it comes from */
	bool can_seek;     /* if not, `window` has all that was taken from `fd`, until the first record is asked for */
	bool has_samples;  /* it is from `perf record` */
	bool is_cut_short; /* as far as the container tells */

	uint64_t size;     /* if it can seek */
	uint64_t position; /* of the next record */
	uint64_t data_end;
	struct cursor window; /* the bytes at hand */
	uint64_t window_offset;
	char *storage;
	struct passed_limit passed;
};

/* Each reads the header. The descriptor or the bytes stay the caller's. */
bool perfdata_input_open(struct pool *pool, const char *name, int fd, struct perfdata_input *input, struct error *err);
bool perfdata_input_of_memory(struct pool *pool, const char *name, const void *bytes, size_t size,
			      struct perfdata_input *input, struct error *err);

/* A record is valid until the next call. Its type is 0 at the end. */
bool perfdata_input_next(struct perfdata_input *input, struct record *record, struct error *err);
/* Reads a part of a file into `pool`. *bytes is bad if the file ends before it does. */
bool perfdata_input_section(struct perfdata_input *input, struct pool *pool, struct section section,
			    struct cursor *bytes, struct error *err);
/* The same for a feature, which is also bad if the file lacks it. */
bool perfdata_input_feature(struct perfdata_input *input, struct pool *pool, enum feature feature, struct cursor *bytes,
			    struct error *err);

/* Fails because `what`, such as "a CPU map", makes no sense; or because it has `passed` a limit. */
bool perfdata_input_damaged(const struct perfdata_input *input, const char *what, struct error *err);
