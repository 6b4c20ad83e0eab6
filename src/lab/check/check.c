#include "lab/check/check.h"

#include "lab/check/judge.h"
#include "lab/replay/budget.h"
#include "lab/replay/replay.h"

#include <errno.h>
#include <fts.h>
#include <strings.h>

static bool is_fixture_name(const char *name)
{
	const char *ending = strrchr(name, '.');
	return ending && name[0] != '.' &&
	       (!strcasecmp(ending, ".yaml") || !strcasecmp(ending, ".yml") || !strcasecmp(ending, ".json"));
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(void *walk)
{
	if (*(FTS **)walk)
		fts_close(*(FTS **)walk);
}

bool check_find_fixtures(struct pool *pool, const char *path, string_vec *files, struct error *err)
{
	struct pool *scratch = pool_new(pool);
	/* Deferred first: glibc cannot close a walk that has not been read from. */
	FTS **opened = pool_one(scratch, FTS *);
	pool_defer(scratch, close_walk, (void *)opened);
	FTS *walk = *opened = fts_open((char *[]){ (char *)path, NULL }, FTS_LOGICAL | FTS_NOCHDIR, by_name);
	if (!walk)
		return error_set(err, errno, "cannot read %s", path);
	for (FTSENT *entry; errno = 0, (entry = fts_read(walk));) {
		bool was_named = entry->fts_level == FTS_ROOTLEVEL;
		if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
			return error_set(err, entry->fts_errno, "cannot read %s", entry->fts_path);
		if (entry->fts_info == FTS_D && !was_named && entry->fts_name[0] == '.')
			fts_set(walk, entry, FTS_SKIP);
		bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP || entry->fts_info == FTS_DC;
		if (!is_folder && (was_named || is_fixture_name(entry->fts_name)))
			vec_add(pool, files, pool_strdup(pool, entry->fts_path));
	}
	int cause = errno;
	pool_free(scratch);
	return !cause || error_set(err, cause, "cannot read %s", path);
}

struct verdict check_broken(struct pool *pool, const char *path, const char *name, const struct error *err)
{
	struct buffer details = { .pool = pool };
	error_describe(err, &details);
	return (struct verdict){ path, name, VERDICT_BROKEN, buffer_text(&details) };
}

const struct map *check_stamps_needed(struct pool *pool, const struct fixture *fixture,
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

/* Each expectation may pick every row, so judging has a budget of its own. */
static bool judge_within_limits(struct pool *pool, const struct fixture_case *wanted, const struct result *got,
				struct buffer *complaints, struct error *err)
{
	struct budget *budget = pool_one(pool, struct budget);
	*complaints = (struct buffer){ .pool = pool_new(pool) };
	budget_start(budget, complaints->pool, err);
	if (setjmp(budget->past_limit)) {
		budget_stop(budget);
		error_prefix(err, "comparing the rows: ");
		return error_hint(err, "give each expectation its `time` or `at`, or expect less");
	}
	judge(wanted, got, complaints);
	budget_stop(budget);
	return true;
}

struct verdict check_case(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
			  string_vec table_folders)
{
	struct replay_request request = {
		.fixture = fixture,
		.args = wanted->args,
		.table_folders = table_folders,
		.stamps = check_stamps_needed(pool, fixture, wanted),
		.numbers = { wanted->decimal_point, wanted->thousands_separator,
			     wanted->thousands_separator ? "\3" : NULL },
	};
	struct result result;
	struct error err;
	struct buffer complaints;
	if (!replay(pool, &request, &result, &err) || !judge_within_limits(pool, wanted, &result, &complaints, &err)) {
		error_prefix(&err, "%s:%u:%u: ", fixture->path, wanted->position.line, wanted->position.column);
		return check_broken(pool, fixture->path, wanted->name, &err);
	}
	if (!complaints.length)
		return (struct verdict){ fixture->path, wanted->name, VERDICT_PASSED, "" };
	if (result.needs_tables)
		return (struct verdict){ fixture->path, wanted->name, VERDICT_SKIPPED,
					 "needs vendor tables: see `pmulab tables import`" };
	return (struct verdict){ fixture->path, wanted->name, VERDICT_FAILED, buffer_text(&complaints) };
}
