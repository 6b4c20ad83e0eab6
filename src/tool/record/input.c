#include "tool/record/input.h"

#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_SECTION = 256 << 20 };

bool perfdata_input_damaged(const struct perfdata_input *input, const char *what, struct error *err)
{
	if (input->passed.things) {
		error_limit(err, "%s has more than the limit of %zu %s, or is damaged", input->name, input->passed.most,
			    input->passed.things);
		return error_hint(err, "record fewer of them, or read it with perf");
	}
	error_set(err, 0, "%s is damaged: %s makes no sense, near byte %llu", input->name, what,
		  (unsigned long long)input->position);
	return error_hint(err, "get the file again, and copy it as binary data");
}

static bool cannot_read(const struct perfdata_input *input, int cause, struct error *err)
{
	return error_set(err, cause, "cannot read %s", input->name);
}

/* Gives the bytes from `position` on: at least `wanted` of them, unless the input ends first. */
static bool look_ahead(struct perfdata_input *input, size_t wanted, struct cursor *ahead, struct error *err)
{
	uint64_t passed = input->position - input->window_offset;
	*ahead = input->window;
	cursor_split(ahead, passed < ahead->left ? passed : ahead->left);
	if (ahead->left >= wanted || input->fd < 0)
		return true;
	if (passed + wanted > PERFDATA_WINDOW_SIZE || passed > input->window.left) {
		input->window.left = ahead->left;
		memmove(input->storage, ahead->at, ahead->left);
		input->window_offset = input->position;
		ahead->at = input->storage;
	}
	for (ssize_t got = 1; got && ahead->left < wanted;) {
		size_t held = input->window.left;
		got = input->can_seek ? pread(input->fd, input->storage + held, PERFDATA_WINDOW_SIZE - held,
					      (off_t)(input->window_offset + held))
				      : read(input->fd, input->storage + held, PERFDATA_WINDOW_SIZE - held);
		if (got < 0)
			return cannot_read(input, errno, err);
		input->window.left += (size_t)got;
		ahead->left += (size_t)got;
	}
	return true;
}

bool perfdata_input_section(struct perfdata_input *input, struct pool *pool, struct section section,
			    struct cursor *bytes, struct error *err)
{
	*bytes = (struct cursor){ "", 0, true };
	if (section.offset > input->size || section.size > input->size - section.offset)
		return true;
	if (section.size > LARGEST_SECTION)
		return error_set(err, 0, "%s has a header beyond the limit of %d MiB", input->name,
				 LARGEST_SECTION >> 20);
	if (input->fd < 0) {
		*bytes = (struct cursor){ input->window.at + section.offset, section.size };
		return true;
	}
	char *copy = pool_alloc(pool, section.size, 1);
	ssize_t got = pread(input->fd, copy, section.size, (off_t)section.offset);
	*bytes = (struct cursor){ copy, section.size, (uint64_t)got != section.size };
	return got >= 0 || cannot_read(input, errno, err);
}

/* Where the feature of this rank lies; beyond the file if that has been cut off. */
static bool find_feature(struct perfdata_input *input, unsigned rank, struct section *section, struct error *err)
{
	struct cursor entry;
	struct section aggr = { input->data_end + rank * sizeof *section, sizeof *section };
	if (!perfdata_input_section(input, input->pool, aggr, &entry, err))
		return false;
	*section = entry.bad ? (struct section){ UINT64_MAX, 0 } : TAKE(&entry, struct section);
	return true;
}

bool perfdata_input_feature(struct perfdata_input *input, struct pool *pool, enum feature feature, struct cursor *bytes,
			    struct error *err)
{
	uint64_t bits = input->header.features[0], bit = UINT64_C(1) << feature;
	struct section section = { UINT64_MAX, 0 };
	if (bits & bit && !find_feature(input, (unsigned)__builtin_popcountll(bits & (bit - 1)), &section, err))
		return false;
	return perfdata_input_section(input, pool, section, bytes, err);
}

static void close_file(void *file)
{
	fclose(file);
}

/* A file's names and topology come last, so one that is piped in is first copied to where we can seek. */
static bool spool(struct perfdata_input *input, struct error *err)
{
	FILE *file = tmpfile();
	if (!file)
		return error_set(err, errno, "cannot make a temporary copy of %s", input->name);
	pool_defer(input->pool, close_file, file);
	for (ssize_t got = (ssize_t)input->window.left; got;
	     got = read(input->fd, input->storage, PERFDATA_WINDOW_SIZE)) {
		int rc = got < 0 ? -errno : file_write_fd(fileno(file), input->storage, (size_t)got);
		if (rc < 0)
			return error_set(err, -rc, "cannot make a temporary copy of %s", input->name);
		input->size += (uint64_t)got;
	}
	input->fd = fileno(file);
	input->can_seek = true;
	input->window.left = 0;
	return true;
}

/* An event that only counts has nothing in its sample_type but PERF_SAMPLE_IDENTIFIER. */
static bool attr_samples(struct cursor attr)
{
	cursor_split(&attr, offsetof(struct perf_event_attr, sample_type));
	return TAKE(&attr, uint64_t) & ~(uint64_t)PERF_SAMPLE_IDENTIFIER;
}

static bool begin_pipe(struct perfdata_input *input, struct error *err)
{
	struct cursor first;
	input->is_pipe = true;
	input->position = PIPE_HEADER_SIZE;
	input->data_end = UINT64_MAX;
	if (!look_ahead(input, sizeof(struct perf_event_header) + PERF_ATTR_SIZE_VER0, &first, err))
		return false;
	uint32_t type = TAKE(&first, struct perf_event_header).type;
	input->has_samples = type == RECORD_ATTR ? attr_samples(first) : type && type != RECORD_SUPPLEMENT;
	return true;
}

/* The last feature tells whether the file is whole. */
static bool check_ending(struct perfdata_input *input, struct error *err)
{
	unsigned n_features = 0;
	struct section last;
	array_each (bits, input->header.features)
		n_features += (unsigned)__builtin_popcountll(*bits);
	if (!n_features || !input->header.data.size || input->header.data.size > input->size - input->position) {
		memset(input->header.features, 0, sizeof input->header.features);
		input->data_end = input->size;
		input->is_cut_short = true;
		return true;
	}
	input->data_end = input->position + input->header.data.size;
	if (!find_feature(input, n_features - 1, &last, err))
		return false;
	input->is_cut_short = last.offset > input->size || last.size > input->size - last.offset;
	return true;
}

static bool begin_file(struct perfdata_input *input, struct error *err)
{
	struct cursor bytes;
	if ((!input->can_seek && !spool(input, err)) || !look_ahead(input, sizeof input->header, &bytes, err))
		return false;
	input->header = TAKE(&bytes, struct file_header);
	if (!bytes.bad && input->header.size != sizeof input->header)
		return perfdata_input_damaged(input, "the header", err);
	input->position =
		bytes.bad || input->header.data.offset > input->size ? input->size : input->header.data.offset;
	if (!perfdata_input_section(input, input->pool,
				    (struct section){ input->header.attrs.offset, PERF_ATTR_SIZE_VER0 }, &bytes, err))
		return false;
	input->has_samples = input->header.attrs.size && attr_samples(bytes);
	return check_ending(input, err);
}

static bool begin(struct perfdata_input *input, struct error *err)
{
	const uint64_t magic = FILE_MAGIC;
	struct cursor start;
	if (!look_ahead(input, PIPE_HEADER_SIZE, &start, err))
		return false;
	if (!start.left) {
		error_set(err, 0, "%s is empty: if it is a recording, it was cut short before its first counts",
			  input->name);
		return error_hint(err, "`stat record` writes to a pipe only with -o -, and as it runs only with -I");
	}
	bool has_magic = !memcmp(start.at, &magic, start.left < sizeof magic ? start.left : sizeof magic);
	if (TAKE(&start, uint64_t) == __builtin_bswap64(magic)) {
		error_set(err, 0, "%s was written on a machine with the other byte order", input->name);
		return error_hint(err, "read it on such a machine, or with perf");
	}
	if (!has_magic) {
		error_set(err, 0, "%s is not a perf.data file", input->name);
		return error_hint(err, "`pmulab stat record` writes one; `pmulab import` takes a report's text");
	}
	return TAKE(&start, uint64_t) == PIPE_HEADER_SIZE ? begin_pipe(input, err) : begin_file(input, err);
}

bool perfdata_input_open(struct pool *pool, const char *name, int fd, struct perfdata_input *input, struct error *err)
{
	struct stat status;
	char *storage = pool_resize(pool, NULL, PERFDATA_WINDOW_SIZE, 1);
	*input = (struct perfdata_input){ pool, name, fd, .window.at = storage, .storage = storage };
	if (fstat(fd, &status) < 0)
		return cannot_read(input, errno, err);
	input->can_seek = S_ISREG(status.st_mode);
	input->size = input->can_seek ? (uint64_t)status.st_size : 0;
	return begin(input, err);
}

bool perfdata_input_of_memory(struct pool *pool, const char *name, const void *bytes, size_t size,
			      struct perfdata_input *input, struct error *err)
{
	*input = (struct perfdata_input){ pool, name, -1, .can_seek = true, .size = size, .window = { bytes, size } };
	return begin(input, err);
}

bool perfdata_input_next(struct perfdata_input *input, struct record *record, struct error *err)
{
	struct cursor ahead;
	*record = (struct record){ .offset = input->position };
	if (input->position >= input->data_end)
		return true;
	if (!look_ahead(input, sizeof(struct perf_event_header), &ahead, err))
		return false;
	bool has_more = ahead.left > 0;
	struct perf_event_header header = TAKE(&ahead, struct perf_event_header);
	/* A crash can leave zeros where the last blocks should be. */
	if (ahead.bad || (input->is_cut_short && !header.type && !header.size)) {
		input->is_cut_short |= has_more;
		return true;
	}
	if (!header.type || header.size < sizeof header)
		return perfdata_input_damaged(input, "a record's header", err);
	if (!look_ahead(input, header.size, &ahead, err))
		return false;
	cursor_split(&ahead, sizeof header);
	record->body = cursor_split(&ahead, header.size - sizeof header);
	if (ahead.bad) {
		input->is_cut_short = true;
		return true;
	}
	record->type = header.type;
	input->position += header.size;
	return true;
}
