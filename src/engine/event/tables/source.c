#include "engine/event/tables/source.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <json-c/json_tokener.h>
#include <json-c/json_util.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The largest of Linux 6.12's has 0.8 MB. */
enum { FILE_LIMIT = 64 << 20 };

/* json-c takes nearly a kilobyte for each object, even an empty one. */
enum { OBJECT_LIMIT = 500000, VALUE_LIMIT = 4000000, LONGEST_LONE_ENTRY = 1 << 16 };

struct mapping {
	char *start;
	size_t size;
};

static void release_mapping(void *resource)
{
	const struct mapping *mapping = resource;
	if (mapping->start)
		munmap(mapping->start, mapping->size);
}

/* Files are mapped, since copying them would be most of the cost of a lookup. The zeros that fill the last page end the
 * text. A file that fills its last page, or cannot be mapped, has to be read instead. */
static struct mapping map_text(struct pool *pool, const char *path)
{
	struct mapping *mapping = pool_one(pool, struct mapping);
	pool_defer(pool, release_mapping, mapping);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return *mapping;
	off_t size = lseek(fd, 0, SEEK_END);
	if (size > 0 && size < FILE_LIMIT && size % getpagesize()) {
		char *start = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
		if (start != MAP_FAILED)
			*mapping = (struct mapping){ start, (size_t)size };
	}
	close(fd);
	return *mapping;
}

bool source_read(struct pool *pool, const char *path, const char **text, struct error *err)
{
	struct stat status;
	if (stat(path, &status) != 0)
		return error_set(err, errno, "cannot read %s", path);
	if (!S_ISREG(status.st_mode))
		return error_set(err, 0, "%s: not a regular file", path);
	struct mapping mapped = map_text(pool, path);
	struct buffer copy = { .pool = pool };
	if (!mapped.start && !file_read(path, FILE_LIMIT, &copy, err))
		return false;
	const char *start = mapped.start ?: buffer_text(&copy), *after_mark = text_after(start, "\xef\xbb\xbf");
	if (strlen(start) != (mapped.start ? mapped.size : copy.length)) {
		error_set(err, 0, "%s: not UTF-8 text: byte %zu is zero", path, strlen(start) + 1);
		return error_hint(err, "if it was saved as UTF-16, save it as UTF-8");
	}
	*text = after_mark ? after_mark : start;
	return true;
}

static void release_json(void *json)
{
	json_object_put(json);
}

static bool fail_at(const char *name, const char *text, size_t offset, const char *why, struct error *err)
{
	size_t line = 1, column = 1;
	for (size_t i = 0; i < offset && text[i]; i++) {
		line += text[i] == '\n';
		column = text[i] == '\n' ? 1 : column + 1;
	}
	return error_set(err, 0, "%s:%zu:%zu: bad JSON: %s", name, line, column, why);
}

struct parsed {
	json_object *json;
	enum json_tokener_error failure;
	size_t end;
};

/* With a `length` of -1 the text ends at its NUL. */
static struct parsed parse(struct pool *pool, const char *text, int length, int flags)
{
	json_tokener *tokener = json_tokener_new();
	if (!tokener)
		pool_exhausted(pool);
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | flags);
	errno = 0;
	struct parsed parsed = { .json = json_tokener_parse_ex(tokener, text, length) };
	bool exhausted = errno == ENOMEM;
	parsed.failure = json_tokener_get_error(tokener);
	parsed.end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	pool_defer(pool, release_json, parsed.json);
	if (exhausted)
		pool_exhausted(pool);
	return parsed;
}

static bool has_room_for(struct pool *pool, const char *name, const char *text, struct error *err)
{
	size_t n_objects = 0, n_values = 0;
	for (const char *at = text; (at = strpbrk(at, "{[,")); at++) {
		if (*at != ',' && ++n_objects > OBJECT_LIMIT)
			return error_limit(err, "%s: more than the limit of %d objects and lists", name, OBJECT_LIMIT);
		if (++n_values > VALUE_LIMIT)
			return error_limit(err, "%s: more than the limit of %d values", name, VALUE_LIMIT);
	}
	/* json-c 0.16 crashes if memory runs out as it copies a key, so see first that there is enough. */
	pool_release(pool_resize(pool, NULL, 1024 * n_objects + 256 * n_values + 2 * strlen(text), 1));
	return true;
}

bool source_parse(struct pool *pool, const char *name, const char *text, json_type type, json_object **json,
		  struct error *err)
{
	*json = NULL;
	if (!has_room_for(pool, name, text, err))
		return false;
	struct parsed parsed = parse(pool, text, -1, 0);
	*json = parsed.json;
	if (parsed.failure != json_tokener_success)
		return fail_at(name, text, parsed.end, json_tokener_error_desc(parsed.failure), err);
	return json_object_is_type(*json, type) ||
	       error_set(err, 0, "%s: expected a JSON %s", name, json_type_to_name(type));
}

json_object *source_parse_around(struct pool *pool, const char *text, const char *inside)
{
	/* The nearest brace may be inside a string. Then the parse fails, or its object ends before `inside`. */
	const char *brace = memrchr(text, '{', (size_t)(inside - text));
	if (!brace)
		return NULL;
	struct parsed parsed =
		parse(pool, brace, (int)strnlen(brace, LONGEST_LONE_ENTRY), JSON_TOKENER_ALLOW_TRAILING_CHARS);
	return brace + parsed.end > inside ? parsed.json : NULL;
}

const char *source_member(json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}
