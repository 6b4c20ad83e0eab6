#include "lab/reduce/reducer.h"

#include "base/file.h"
#include "lab/check/check.h"
#include "lab/replay/replay.h"

static bool observe(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct trial *trial = CONTAINER_OF(sink, struct trial, sink);
	trial->has_intervals |= report->kind == REPORT_INTERVAL;
	if (report->kind != REPORT_SUMMARY)
		vec_add(trial->pool, &trial->stamps, report->stamp_ns);
	keep_set_take_report(&trial->keep, report);
	return true;
}

static bool run_pmulab(struct trial *trial, const struct trial_setup *setup, const struct fixture *fixture,
		       const struct testcase *testcase, struct error *err)
{
	const struct fixture_case *wanted = &testcase->wanted;
	struct replay_request request = check_request(trial->pool, fixture, wanted, setup->table_folders);
	request.also = &trial->sink;
	if (!replay(trial->pool, &request, &trial->got, err))
		return false;
	trial->own = trial->got;
	trial->pmulab_passes = judge(wanted, &trial->got, &(struct buffer){ .pool = trial->pool });
	return true;
}

static bool run_peer(struct trial *trial, const struct trial_setup *setup, const struct testcase *testcase,
		     struct fixture fixture, struct error *err)
{
	struct buffer text = { .pool = trial->pool };
	testcase_put(&text, testcase);
	fixture.path = setup->peer_file;
	return file_replace(fixture.path, text.data, text.length, err) &&
	       peer_run(trial->pool, setup->peer, &fixture, testcase->wanted.args, &trial->got, err);
}

static bool is_alike_for_pmulab(const struct trial *earlier, const struct trial *later)
{
	return earlier->pmulab_passes == later->pmulab_passes && earlier->has_count == later->has_count &&
	       keep_set_is_kept(&earlier->keep, &later->keep);
}

static bool run(struct trial *trial, const struct trial_setup *setup, const struct testcase *testcase,
		const struct fixture *fixture, const struct trial *earlier, struct error *err)
{
	const struct expected_row *wanted = testcase_expectation(testcase);
	fixture = fixture ?: fixture_from_tree(trial->pool, setup->path, testcase->root, err);
	if (!fixture)
		return false;
	trial->keep =
		(struct keep_set){ trial->pool, fixture->model, wanted, .counts_tasks = true, .has_cgroups = true };
	if (!run_pmulab(trial, setup, fixture, testcase, err))
		return false;
	const struct result_row *own = wanted ? row_failure_of(trial->pool, wanted, &trial->own).row : NULL;
	trial->has_count = own && own->outcome == RESULT_NUMBER && own->count;
	trial->keep.is_empty = setup->peer && trial->pmulab_passes;
	bool is_lost = earlier && !is_alike_for_pmulab(earlier, trial);
	if (setup->peer && !is_lost && !run_peer(trial, setup, testcase, *fixture, err))
		return false;
	if (wanted)
		trial->failure = row_failure_of(trial->pool, wanted, &trial->got);
	trial->keep.has_row = trial->failure.row;
	return true;
}

struct trial *trial_of(struct pool *parent, const struct trial_setup *setup, const struct testcase *testcase,
		       const struct fixture *fixture, const struct trial *earlier, struct error *err)
{
	struct pool *pool = pool_new(parent);
	struct trial *trial = pool_make(pool, (struct trial){ pool, { observe } });
	if (run(trial, setup, testcase, fixture, earlier, err))
		return trial;
	pool_free(pool);
	return NULL;
}

/* Compares the fields that the expectation checks. */
static bool same_row(const struct expected_row *wanted, const struct result_row *a, const struct result_row *b)
{
	if (!a || !b)
		return a == b;
	return a->outcome == b->outcome && a->count == b->count && a->scale == b->scale &&
	       (!wanted->cpus.digits || a->cpus == b->cpus) && (!wanted->running.digits || a->running == b->running) &&
	       (!wanted->spread.digits || a->spread == b->spread) && (!wanted->state || text_same(a->state, b->state));
}

bool trial_fails_alike(const struct trial_setup *setup, const struct trial *earlier, const struct trial *later)
{
	const struct result *before = &earlier->got, *now = &later->got;
	const struct expected_row *wanted = earlier->keep.wanted;
	if (!is_alike_for_pmulab(earlier, later) || before->status != now->status)
		return false;
	/* A run that is refused must be refused for the same reason. A perf's message may name the file. */
	if ((!wanted || (before->status && !before->rows.n)) && !setup->peer &&
	    !text_equal(before->messages, now->messages))
		return false;
	if (!wanted)
		return text_equal(before->output, now->output);
	/* While pmulab checks the right value, the wrong one may change: 2 times too much fails as 18 times does. */
	return earlier->failure.faults == later->failure.faults &&
	       (earlier->keep.is_empty || same_row(wanted, earlier->failure.row, later->failure.row));
}
