#include "lab/reduce/reducer.h"

#include "backend/capture/log.h"
#include "base/file.h"
#include "lab/check/check.h"
#include "lab/peer/peer.h"

enum { LARGEST_FIXTURE = 64 << 20 };

/* The file is read once, so that it may be a pipe. A capture's log stays in it. */
static bool load(struct pool *pool, const char *path, node_ref *root, const struct fixture **fixture, struct error *err)
{
	struct buffer text = { .pool = pool };
	const struct capture_log *log = NULL;
	if (!log_split_file(pool, path, LARGEST_FIXTURE, &text, &log, err))
		return false;
	*root = tree_parse(pool, path, buffer_text(&text), text.length, err);
	*root = *root ? tree_expand(pool, path, *root, err) : NULL;
	if (!*root)
		return false;
	*fixture = log ? fixture_load(pool, path, err) : fixture_from_tree(pool, path, *root, err);
	return *fixture;
}

static bool start_trial(struct search *search, const struct fixture *fixture, struct error *err)
{
	pool_free(search->trial ? search->trial->pool : NULL);
	search->trial = trial_of(search->pool, &search->setup, &search->best, fixture, NULL, err);
	return search->trial;
}

static bool refuse_capture(const struct search *search, struct error *err)
{
	error_set(err, 0, "case '%s' comes out differently on the readings of its one report alone",
		  search->best.wanted.name);
	return error_hint(
		err, "a capture of -r or of a vendor's metric may do so: `pmulab import` its report, and reduce that");
}

/* `own` is the search's setup without the peer, which cannot run on a capture. */
static bool leave_capture(struct search *search, const struct fixture *capture, struct error *err)
{
	struct trial_setup own = { search->setup.path, search->setup.table_folders };
	const struct trial *before = trial_of(search->pool, &own, &search->best, capture, NULL, err);
	if (!before || !transcribe(search->pool, capture, own.table_folders, &search->best, err))
		return false;
	const struct trial *after = trial_of(search->pool, &own, &search->best, NULL, NULL, err);
	bool alike = after && (search->setup.peer ? after->pmulab_passes || !before->pmulab_passes
						  : trial_fails_alike(&own, before, after));
	pool_free(before->pool);
	return alike || refuse_capture(search, err);
}

/* Sets *fails, and if so leaves the search at its start. */
static bool try_case(struct search *search, const struct fixture *fixture, bool *fails, struct error *err)
{
	const struct trial_setup *setup = &search->setup;
	struct testcase *testcase = &search->best;
	if (setup->peer && fixture->log) {
		if (!leave_capture(search, fixture, err) || !start_trial(search, NULL, err))
			return false;
		narrow(search->pool, testcase, &search->trial->got);
		*fails = testcase->narrowed;
		return !*fails || start_trial(search, NULL, err);
	}
	struct pool *scratch = pool_new(search->pool);
	struct verdict verdict = setup->peer ? peer_check_case(scratch, setup->peer, fixture, &testcase->wanted)
					     : check_case(scratch, fixture, &testcase->wanted, setup->table_folders);
	if (verdict.kind == VERDICT_BROKEN) {
		string_vec lines = text_split(scratch, verdict.details, '\n');
		error_set(err, 0, "%s", lines.at[0]);
		return lines.n > 1 && error_hint(err, "%s", lines.at[1] + strspn(lines.at[1], " "));
	}
	pool_free(scratch);
	*fails = verdict.kind == VERDICT_FAILED || verdict.kind == VERDICT_KNOWN_FAULT;
	if (!*fails || !start_trial(search, fixture, err))
		return !*fails;
	struct testcase whole = *testcase;
	narrow(search->pool, testcase, &search->trial->got);
	/* What was read from the case's `output` must be true of the rows that print just that. */
	if (search->trial->pmulab_passes && testcase->narrowed &&
	    row_failure_of(search->pool, testcase_expectation(testcase), &search->trial->own).faults)
		*testcase = whole;
	return (!fixture->log || leave_capture(search, fixture, err)) && start_trial(search, NULL, err);
}

/* With a perf, the cases with a known fault are tried last. */
static bool find_failing_case(struct search *search, node_ref root, const struct fixture *fixture, struct error *err)
{
	for (int is_known = 0; is_known < 2; is_known++)
		vec_each (wanted, &fixture->cases) {
			bool fails = false;
			if (is_known != (search->setup.peer && peer_known_fault(search->setup.peer, wanted)))
				continue;
			node_ref written = tree_get(root, "cases")->items.at[wanted - fixture->cases.at];
			search->best =
				(struct testcase){ edit_set(search->pool, root, "cases", NULL), written, *wanted };
			if (!try_case(search, fixture, &fails, err))
				return false;
			if (fails)
				return true;
		}
	error_set(err, 0, "no case of %s fails%s, so there is nothing to reduce", fixture->path,
		  search->setup.peer ? " with this perf" : "");
	return error_hint(err, "put the right value into a case's `expect`, so that `pmulab check` fails on it");
}

static struct expected_row *own_expectation(struct search *search)
{
	struct fixture_case *wanted = &search->best.wanted;
	wanted->expect.at = pool_copy(search->pool, wanted->expect.at, 1, sizeof *wanted->expect.at);
	return wanted->expect.at;
}

/* An expected count needs every CPU that it is the sum of. If the perf gets something else wrong, the search goes on
 * without the count, and pmulab then gives the count of what is left. */
static bool search_without_count(struct search *search, struct error *err)
{
	const struct expected_row *wanted = testcase_expectation(&search->best);
	const struct trial *trial = search->trial;
	if (!wanted || wanted->outcome != EXPECT_NUMBER || !trial->keep.is_empty || trial->failure.faults & FAULT_VALUE)
		return true;
	own_expectation(search)->outcome = EXPECT_ANY_VALUE;
	if (!start_trial(search, NULL, err))
		return false;
	search_run(search);
	struct expected_row *completed = own_expectation(search);
	struct result_row row = *row_failure_of(search->pool, completed, &search->trial->own).row;
	row.decimals = completed->value.decimals;
	struct expected_row counted = *completed;
	counted.value = expectation_of(search->pool, &row, 0).value;
	counted.outcome = EXPECT_NUMBER;
	if (counted.value.digits && !row_failure_of(search->pool, &counted, &search->trial->own).faults)
		*completed = counted;
	return true;
}

bool reduce(struct pool *pool, const struct reduce_request *request, struct reduction *reduction, struct error *err)
{
	struct search search = { pool, request, { request->path, request->table_folders, request->peer } };
	node_ref root;
	const struct fixture *fixture;
	if (!load(pool, request->path, &root, &fixture, err) ||
	    (request->peer && !file_make_scratch(pool, &search.setup.peer_file, err)) ||
	    !find_failing_case(&search, root, fixture, err))
		return false;
	search_run(&search);
	if (!search_without_count(&search, err))
		return false;
	*reduction = (struct reduction){ { .pool = pool }, search.best.wanted.name, search_size(&search) };
	testcase_put(&reduction->text, &search.best);
	return true;
}
