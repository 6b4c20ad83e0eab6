#include "lab/check/check.h"

#include "backend/fake/model.h"

#include <math.h>

/* `cycles` also asks for `cycles:u` and `cpu_atom/cycles/`, which it may turn into. */
static bool is_asked_for(struct pool *pool, const struct result *got, const char *name)
{
	char *rest = pool_strdup(pool, name);
	for (const char *part = name; part; part = strsep(&rest, "/:"))
		if (map_find_text(&got->asked_for, part) != MAP_ABSENT)
			return true;
	return false;
}

/* `only` does not cover metrics, so `absent` is the way to say that a group lacks one. Its name is taken to be spelled
 * right if a message names it, or the file expects a value of it elsewhere. */
static bool is_known_metric(const struct fixture *fixture, const struct result *got, const char *name)
{
	return vec_any(other, &fixture->cases,
		       vec_any(row, &other->expect, row->outcome != EXPECT_ABSENT && text_same(row->metric, name))) ||
	       strstr(got->messages, name);
}

const char *advice_on_pass(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
			   const struct result *got)
{
	enum { MOST_WARNINGS = 8 };
	struct buffer lines = { .pool = pool };
	size_t n_warnings = 0;
	/* A capture with no rows expects `none` to be absent, and a run that failed early has asked for nothing. */
	if (fixture->log || !got->asked_for.n)
		return "";
	vec_each (row, &wanted->expect) {
		const char *name = row->event ?: row->metric;
		if (row->outcome != EXPECT_ABSENT || is_asked_for(pool, got, name) ||
		    (row->metric && is_known_metric(fixture, got, name)))
			continue;
		buffer_put(&lines, n_warnings ? "\n" : "");
		text_put_printable(&lines,
				   pool_printf(pool,
					       "%s:%u:%u: warning: the case's args never ask for '%.200s', so it "
					       "is always absent; check its spelling",
					       fixture->path, row->position.line, row->position.column, name));
		if (++n_warnings == MOST_WARNINGS)
			break;
	}
	return buffer_text(&lines);
}

static bool has_workload_of(const struct fake_model *model, double seconds)
{
	return vec_any(workload, &model->workloads, fabs((double)workload->duration - seconds * 1e9) < 1);
}

void advice_on_failure(const struct fixture *fixture, const struct fixture_case *wanted, struct buffer *out)
{
	const char *sleep = strstr(text_join(out->pool, wanted->args.at, wanted->args.n, " "), "sleep ");
	double seconds = sleep ? strtod(sleep + strlen("sleep "), NULL) : 0;
	if (seconds > 0 && !fixture->log && !has_workload_of(fixture->model, seconds))
		buffer_printf(
			out,
			"note: on a fixture, `sleep %g` lasts as long as the fixture's workload says, one second by "
			"default.\n      To change that, write `workload: {seconds: %g}`\n",
			seconds, seconds);
}
