#include "lab/reduce/reducer.h"

#include "lab/check/check.h"
#include "lab/peer/peer.h"
#include "lab/reduce/mismatch.h"

static bool is_met(struct pool *pool, struct expected_row wanted, const struct result_row *row)
{
	struct fixture_case alone = { .expect = { &wanted, 1 } };
	struct result got = { .output = "", .messages = "", .rows = { (struct result_row *)row, 1 } };
	struct buffer complaints = { .pool = pool };
	return judge(&alone, &got, &complaints);
}

static unsigned faults_of(struct pool *pool, const struct expected_row *wanted, const struct result_row *row)
{
	enum { VALUE, CPUS, RUNNING, SPREAD, STATE, N_KEYS };
	bool printed = !row->state;
	struct expected_row keys[N_KEYS];
	array_each (key, keys)
		*key = (struct expected_row){ .event = wanted->event, .metric = wanted->metric };
	keys[VALUE].outcome = wanted->outcome;
	keys[VALUE].value = printed ? number_as_printed(pool, wanted->value, row->decimals) : wanted->value;
	keys[CPUS].cpus = wanted->cpus;
	keys[RUNNING].running = printed ? number_as_printed(pool, wanted->running, 2) : wanted->running;
	keys[SPREAD].spread = printed ? number_as_printed(pool, wanted->spread, 2) : wanted->spread;
	keys[STATE].state = wanted->state;
	unsigned faults = 0;
	for (unsigned key = 0; key < N_KEYS; key++)
		faults |= is_met(pool, keys[key], row) ? 0 : (unsigned)FAULT_VALUE << key;
	return faults && row->outcome != RESULT_NUMBER ? faults | FAULT_NO_NUMBER : faults;
}

struct row_failure row_failure_of(struct pool *pool, const struct expected_row *wanted, const struct result *got)
{
	struct row_failure failure = { 0 };
	for (size_t i = 0; i < got->rows.n && !failure.faults; i++) {
		const struct result_row *row = &got->rows.at[i];
		if (!judge_picks(wanted, row))
			continue;
		SCRATCH_POOL(scratch, pool);
		failure.faults = faults_of(scratch, wanted, row);
		failure.row = failure.faults || !failure.row ? row : failure.row;
	}
	if (!failure.row && wanted->outcome != EXPECT_ABSENT)
		failure.faults = FAULT_NO_ROW;
	return failure;
}

/* Makes it pick this row alone. "" is the cgroup of an event that has none. */
static struct expected_row pinned(struct pool *pool, struct expected_row wanted, const struct result_row *row,
				  const struct result *among)
{
	struct expected_row exact = expectation_of(pool, row, KEY_ABSENT);
	wanted.when = exact.when;
	wanted.stamp_ns = exact.stamp_ns;
	wanted.at = exact.at;
	wanted.cgroup = exact.cgroup;
	vec_each (other, &among->rows)
		wanted.cgroup = wanted.cgroup ?: other->cgroup ? "" : NULL;
	return wanted;
}

static bool from_expect(struct pool *pool, const struct fixture_case *wanted, const struct result *got,
			struct expected_row *found)
{
	vec_each (expected, &wanted->expect) {
		struct row_failure failure = row_failure_of(pool, expected, got);
		*found = failure.row ? pinned(pool, *expected, failure.row, got) : *expected;
		if (failure.faults)
			return true;
	}
	return false;
}

static bool from_only(struct pool *pool, const struct fixture_case *wanted, const struct result *got,
		      struct expected_row *found)
{
	vec_each (row, &got->rows) {
		if (wanted->only && row->kind == RESULT_EVENT &&
		    !vec_any(expected, &wanted->expect, judge_picks(expected, row))) {
			*found = pinned(pool, expectation_of(pool, row, KEY_ABSENT), row, got);
			return true;
		}
	}
	return false;
}

static struct result rows_in(struct pool *pool, const struct fixture_case *wanted, const char *report)
{
	struct result printed = { .output = report, .messages = "" };
	peer_read_rows(pool, wanted->args, &printed);
	return printed;
}

static bool from_output(struct pool *pool, const struct fixture_case *wanted, const struct result *got,
			struct expected_row *found)
{
	static const unsigned keys[NO_SYMPTOM] = {
		[WRONG_CPUS] = KEY_CPUS, [WRONG_RUNNING] = KEY_RUNNING, [WRONG_SPREAD] = KEY_SPREAD
	};
	if (!wanted->output || wanted->decimal_point)
		return false;
	struct result right = rows_in(pool, wanted, wanted->output), printed = rows_in(pool, wanted, got->output);
	struct mismatch mismatch = mismatch_find(pool, &right, &printed, COMPARE_PEERS);
	const struct result_row *row = mismatch.wanted ?: mismatch.got;
	if (!row)
		return false;
	*found = pinned(pool, expectation_of(pool, row, mismatch.wanted ? keys[mismatch.symptom] : KEY_ABSENT), row,
			&right);
	/* Two rows may have one name, a name may be printed with escapes, and a right row may be printed wrongly. */
	struct row_failure failure = row_failure_of(pool, found, got);
	return !row_failure_of(pool, found, &right).faults && failure.faults && (failure.row || !mismatch.got);
}

/* Where only the exit status is wrong, any one row will do to keep the case from being empty. */
static bool from_status(struct pool *pool, const struct fixture_case *wanted, const struct result *got,
			struct expected_row *found)
{
	if (got->status == wanted->exit_status)
		return false;
	if (wanted->expect.n) {
		*found = wanted->expect.at[0];
		return true;
	}
	struct result right = rows_in(pool, wanted, wanted->output && !wanted->decimal_point ? wanted->output : "");
	if (right.rows.n)
		*found = pinned(pool, expectation_of(pool, right.rows.at, 0), right.rows.at, &right);
	return right.rows.n && !row_failure_of(pool, found, &right).faults;
}

void narrow(struct pool *pool, struct testcase *testcase, const struct result *got)
{
	struct fixture_case *wanted = &testcase->wanted;
	struct expected_row *found = pool_one(pool, struct expected_row);
	testcase->narrowed = from_expect(pool, wanted, got, found) || from_only(pool, wanted, got, found) ||
			     from_output(pool, wanted, got, found) || from_status(pool, wanted, got, found);
	if (!testcase->narrowed)
		return;
	wanted->expect.at = found;
	wanted->expect.n = 1;
	wanted->only = false;
	wanted->output = NULL;
}
