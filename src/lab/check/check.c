#include "lab/check/check.h"

#include "base/folder.h"
#include "lab/replay/replay.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

static bool is_fixture_name(const char *name)
{
	const char *ending = strrchr(name, '.');
	return ending && (!strcasecmp(ending, ".yaml") || !strcasecmp(ending, ".yml") || !strcasecmp(ending, ".json"));
}

/* The folders that the walk is in. A link to one of them would be a loop. */
struct ancestor {
	struct stat status;
	const struct ancestor *parent;
};

static bool find_below(struct pool *pool, const char *path, const struct ancestor *parent, string_vec *files,
		       struct error *err)
{
	struct ancestor here = { .parent = parent };
	if (stat(path, &here.status) != 0 && lstat(path, &here.status) != 0)
		return error_set(err, errno, "cannot read %s", path);
	if (!S_ISDIR(here.status.st_mode)) {
		if (!parent || is_fixture_name(path))
			vec_add(pool, files, path);
		return true;
	}
	for (; parent; parent = parent->parent)
		if (parent->status.st_dev == here.status.st_dev && parent->status.st_ino == here.status.st_ino)
			return true;
	string_vec names;
	int rc = folder_list(pool, path, &names);
	if (rc < 0)
		return error_set(err, -rc, "cannot read %s", path);
	const char *slash = text_ends_with(path, "/") ? "" : "/";
	vec_each (name, &names)
		if (!find_below(pool, text_concat(pool, path, slash, *name), &here, files, err))
			return false;
	return true;
}

bool check_find_fixtures(struct pool *pool, const char *path, string_vec *files, struct error *err)
{
	return find_below(pool, pool_strdup(pool, path), NULL, files, err);
}

struct verdict check_broken(struct pool *pool, const char *path, const char *name, const struct error *err)
{
	struct buffer details = { .pool = pool };
	error_describe(err, &details);
	return (struct verdict){ path, name, VERDICT_BROKEN, buffer_text(&details) };
}

/* A capture may have more intervals than memory holds, and its cases mostly name a few. NULL if all are needed. */
static const struct map *stamps_needed(struct pool *pool, const struct fixture *fixture,
				       const struct fixture_case *wanted)
{
	if (!fixture->log || wanted->only || wanted->output)
		return NULL;
	struct map *stamps = pool_copy(pool, &(struct map){ .pool = pool }, 1, sizeof *stamps);
	vec_each (row, &wanted->expect) {
		if (row->when == AT_ANY_TIME)
			return NULL;
		map_add(stamps, &row->stamp_ns, sizeof row->stamp_ns);
	}
	return stamps;
}

struct replay_request check_request(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
				    string_vec table_folders)
{
	return (struct replay_request){
		.fixture = fixture,
		.args = wanted->args,
		.table_folders = table_folders,
		.stamps = stamps_needed(pool, fixture, wanted),
		.numbers = { wanted->decimal_point, wanted->thousands_separator,
			     wanted->thousands_separator ? "\3" : NULL },
	};
}

struct verdict check_case(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
			  string_vec table_folders)
{
	struct replay_request request = check_request(pool, fixture, wanted, table_folders);
	struct result result;
	struct error err;
	struct buffer complaints = { .pool = pool };
	if (!replay(pool, &request, &result, &err)) {
		error_prefix(&err, "%s:%u:%u: ", fixture->path, wanted->position.line, wanted->position.column);
		return check_broken(pool, fixture->path, wanted->name, &err);
	}
	if (judge(wanted, &result, &complaints))
		return (struct verdict){ fixture->path, wanted->name, VERDICT_PASSED,
					 advice_on_pass(pool, fixture, wanted, &result) };
	if (result.needs_tables)
		return (struct verdict){ fixture->path, wanted->name, VERDICT_SKIPPED,
					 "needs vendor tables: see `pmulab tables import`" };
	advice_on_failure(fixture, wanted, &complaints);
	return (struct verdict){ fixture->path, wanted->name, VERDICT_FAILED, buffer_text(&complaints) };
}
