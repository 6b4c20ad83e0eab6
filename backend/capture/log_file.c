/* Finding a log in its file, and reading it. */
#include "backend/capture/log.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16, LINE_LIMIT = 64 << 20 };

struct log_reader log_reader_new(struct pool *pool, const struct capture_log *log)
{
	return (struct log_reader){ log, { .pool = pool }, .offset = log->start, .line = log->first_line - 1 };
}

static bool read_chunk(struct log_reader *reader)
{
	const struct capture_log *log = reader->log;
	struct buffer *bytes = &reader->bytes;
	bytes->length -= reader->taken;
	if (reader->taken)
		memmove(bytes->data, bytes->data + reader->taken, bytes->length);
	reader->taken = 0;
	off_t from = reader->offset + (off_t)bytes->length;
	size_t wanted = log->end - from < CHUNK_BYTES ? (size_t)(log->end - from) : CHUNK_BYTES;
	char *room = buffer_reserve(bytes, wanted);
	ssize_t got = (ssize_t)wanted;
	if (log->text)
		memcpy(room, log->text + from, wanted);
	else
		got = TEMP_FAILURE_RETRY(pread(log->fd, room, wanted, from));
	reader->failure = got < 0 ? errno : bytes->length > LINE_LIMIT ? EFBIG : 0;
	bytes->length += got > 0 ? (size_t)got : 0;
	return got > 0 && !reader->failure;
}

/* As it is in the file, with its newline if it has one. */
static char *read_raw_line(struct log_reader *reader, size_t *length)
{
	struct buffer *bytes = &reader->bytes;
	char *newline = NULL;
	for (size_t searched = 0; !newline;) {
		size_t held = bytes->length - reader->taken;
		newline =
			held > searched ? memchr(bytes->data + reader->taken + searched, '\n', held - searched) : NULL;
		searched = held;
		if (!newline && !read_chunk(reader))
			break;
	}
	char *line = bytes->data + reader->taken;
	*length = newline ? (size_t)(newline + 1 - line) : bytes->length - reader->taken;
	if (!*length || reader->failure)
		return NULL;
	reader->taken += *length;
	reader->offset += (off_t)*length;
	reader->line++;
	reader->is_whole = newline != NULL;
	return line;
}

char *log_read_line(struct log_reader *reader)
{
	size_t length;
	char *line = read_raw_line(reader, &length);
	if (line)
		line[length - reader->is_whole] = '\0';
	return line;
}

static bool fail_to_read(const struct log_reader *reader, struct error *err)
{
	if (reader->failure == EFBIG)
		return error_set(err, 0, "%s:%zu: a line is longer than the limit of %d bytes", reader->log->path,
				 reader->line + 1, LINE_LIMIT);
	return error_set(err, reader->failure, "cannot read %s", reader->log->path);
}

/* What is known of the run that the scan is in. */
struct scan {
	struct capture_log *log;
	size_t runs;
	bool has_waited, is_done, step_has_reading;
};

/* A replay can end only at a reading, after a run's last one, or where a run failed to begin. */
static void scan_word(struct scan *scan, const char *word, const struct log_reader *reader)
{
	bool is_end = text_equal(word, "end"), is_run = text_equal(word, "run");
	bool is_wait = *word == SHORT_STEP || text_equal(word, "wait");
	scan->step_has_reading |= *word == SHORT_STEP || text_equal(word, "tick") || text_equal(word, "read");
	scan->is_done |= text_equal(word, "done");
	if (!is_end && !((is_run || is_wait) && reader->is_whole))
		return;
	bool has_ended = scan->is_done || (is_end && !scan->has_waited);
	if (scan->step_has_reading || has_ended) {
		scan->log->end = reader->offset;
		scan->log->n_runs = scan->runs;
	}
	scan->log->cut_short = !is_end || !has_ended;
	*scan = (struct scan){ scan->log, scan->runs + is_run, is_wait, scan->is_done && !is_run, false };
}

/* Sets how far the log can be replayed. In a file it goes up to the next key, where *after is left. */
static bool scan_log(struct pool *pool, struct capture_log *log, struct log_reader *after, struct error *err)
{
	const struct capture_log whole = *log;
	SCRATCH_POOL(scratch, pool);
	struct log_reader reader = log_reader_new(scratch, &whole);
	struct scan scan = { .log = log };
	log->end = log->start;
	log->cut_short = true;
	for (char *line; (line = log_read_line(&reader)) && (log->text || strchr(" \t\r#", *line));) {
		line += strspn(line, " \t");
		line[strcspn(line, " \t\r")] = '\0';
		if (*line >= 'a' || *line == SHORT_STEP)
			scan_word(&scan, line, &reader);
		after->offset = reader.offset;
		after->line = reader.line;
	}
	return !reader.failure || fail_to_read(&reader, err);
}

const struct capture_log *log_of_text(struct pool *pool, const char *path, size_t first_line, const char *text,
				      struct error *err)
{
	struct capture_log *log = pool_one(pool, struct capture_log);
	struct log_reader after;
	*log = (struct capture_log){ pool_strdup(pool, path), -1, text, 0, (off_t)strlen(text), first_line };
	return scan_log(pool, log, &after, err) ? log : NULL;
}

static bool opens_log(const char *line, size_t length)
{
	static const char opening[] = LOG_KEY ": |";
	while (length && strchr(" \t\r\n", line[length - 1]))
		length--;
	return length == strlen(opening) && memcmp(line, opening, length) == 0;
}

static bool split(struct pool *pool, struct log_reader *reader, size_t limit, struct buffer *yaml,
		  const struct capture_log **found, struct error *err)
{
	size_t length;
	for (char *line; yaml->length <= limit && (line = read_raw_line(reader, &length));) {
		buffer_add(yaml, line, length);
		if (*found || !opens_log(line, length))
			continue;
		struct capture_log *log = pool_copy(pool, reader->log, 1, sizeof *log);
		log->start = reader->offset;
		log->first_line = reader->line + 1;
		if (!scan_log(pool, log, reader, err))
			return false;
		*found = log;
		reader->bytes.length = reader->taken = 0;
		/* A fault in a key that follows is to be named by its own line. */
		if (reader->offset < reader->log->end)
			buffer_fill(yaml, '\n', reader->line + 1 - log->first_line);
	}
	if (yaml->length > limit || reader->failure == EFBIG)
		return error_set(err, 0, "%s: larger than the limit of %zu bytes", reader->log->path, limit);
	return !reader->failure || fail_to_read(reader, err);
}

bool log_split_file(struct pool *pool, const char *path, size_t limit, struct buffer *yaml,
		    const struct capture_log **log, struct error *err)
{
	struct stat file;
	*log = NULL;
	if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || !file.st_size)
		return file_read(path, limit, yaml, err);
	struct pool *holder = pool_new(pool);
	struct capture_log whole = { pool_strdup(holder, path), file_open(holder, path, O_RDONLY), .end = file.st_size,
				     .first_line = 1 };
	struct log_reader reader = log_reader_new(holder, &whole);
	bool ok = whole.fd >= 0 ? split(holder, &reader, limit, yaml, log, err)
				: error_set(err, -whole.fd, "cannot read %s", path);
	pool_release(reader.bytes.data);
	if (!*log)
		pool_free(holder);
	return ok;
}
