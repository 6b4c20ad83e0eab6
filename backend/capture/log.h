/* log.h: the text under a fixture's key `capture`: lines of words, in the order of time. docs/dev/capture-log.md has
 * the grammar.
 *
 * A step is what a run does between two waits. It ends with a line `wait`, `run` or `end`, and counts only with it.
 * A line that begins with SHORT_STEP is a whole step.
 * The log stays in its file and is read line by line, since it may be longer than memory. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

#define LOG_KEY "capture"
#define SHORT_STEP '+'

struct capture_log {
	const char *path;
	int fd;           /* of the file, unless `text` is there */
	const char *text; /* the whole log, where there is no file to go back to */
	off_t start, end; /* `end` follows the last step that can be replayed */
	size_t first_line;
	size_t n_runs;
	bool cut_short;
};

/* Appends a fixture's text to *yaml, less any log. *log is NULL without one, or if the file cannot be read twice. */
bool log_split_file(struct pool *pool, const char *path, size_t limit, struct buffer *yaml,
		    const struct capture_log **log, struct error *err);
/* For a log that was loaded as YAML. NULL sets *err. */
const struct capture_log *log_of_text(struct pool *pool, const char *path, size_t first_line, const char *text,
				      struct error *err);

struct log_reader {
	const struct capture_log *log;
	struct buffer bytes;
	size_t taken;  /* of `bytes` */
	off_t offset;  /* of what follows the latest line */
	size_t line;   /* its number */
	bool is_whole; /* a newline ended it */
	int failure;   /* an errno, or 0 */
};

struct log_reader log_reader_new(struct pool *pool, const struct capture_log *log);
/* The next line without its end, valid until the next call. NULL at the end of the log, or on a failure. */
char *log_read_line(struct log_reader *reader);

/* Cuts the next word off *rest, in place. *word is NULL at the end of the line. False if its quotes are wrong. */
bool log_take_word(char **rest, char **word);
/* Appends a space and the word, quoted if need be. What it appends is ASCII, so a file cut anywhere is still YAML. */
void log_put_word(struct buffer *out, const char *word);
/* A call's result: `ok`, an errno's name, or for a read one of the two below. */
void log_put_result(struct buffer *out, int cause);
bool log_parse_result(const char *word, int *cause);

enum { LOG_READ_EMPTY = -1, LOG_READ_SHORT = -2 };
