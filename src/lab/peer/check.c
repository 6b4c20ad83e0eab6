#include "lab/peer/check.h"

#include "base/map.h"
#include "lab/check/judge.h"

static void round_to(struct pool *pool, struct expected_number *number, int decimals)
{
	if (number->digits && number->decimals > decimals)
		*number = (struct expected_number){ pool_printf(pool, "%.*Lf", decimals, strtold(number->digits, NULL)),
						    decimals };
}

/* The case, with what perf's report cannot show taken out. */
static struct fixture_case as_printed(struct pool *pool, const struct fixture_case *wanted, const struct result *got)
{
	enum { PERCENT_DECIMALS = 2 };
	struct map decimals_by_name = { .pool = pool };
	vec_each (row, &got->rows) {
		if (row->outcome == RESULT_NUMBER)
			map_intern_text(&decimals_by_name, row->name, (size_t)row->decimals);
	}
	struct fixture_case printed = *wanted;
	printed.message = NULL;
	printed.expect.at = pool_copy(pool, wanted->expect.at, wanted->expect.n, sizeof *wanted->expect.at);
	vec_each (row, &printed.expect) {
		size_t decimals = map_find_text(&decimals_by_name, row->event ?: row->metric);
		if (decimals != MAP_ABSENT)
			round_to(pool, &row->value, (int)decimals);
		round_to(pool, &row->running, PERCENT_DECIMALS);
		round_to(pool, &row->spread, PERCENT_DECIMALS);
		if (row->metric && row->outcome == EXPECT_NOT_COUNTED)
			row->outcome = EXPECT_ABSENT;
	}
	return printed;
}

static const char *reason_to_skip(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted)
{
	if (fixture->log)
		return "a capture serves no other program";
	if (wanted->decimal_point)
		return "perf cannot be given a made-up locale";
	if (!wanted->expect.n && !wanted->output && !wanted->only && wanted->exit_status == 0)
		return "it checks only the wording of a message of pmulab's";
	return peer_objection(pool, fixture, wanted->args);
}

static bool shows_a_metric(const struct result *result)
{
	vec_each (row, &result->rows)
		if (row->kind == RESULT_METRIC)
			return true;
	return false;
}

const char *peer_known_fault(const struct peer *peer, const struct fixture_case *wanted)
{
	vec_each (fault, &wanted->perf)
		if (!peer->version || (peer->version >= fault->first_version && peer->version <= fault->last_version))
			return fault->remark;
	return NULL;
}

struct verdict peer_check_case(struct pool *pool, const struct peer *peer, const struct fixture *fixture,
			       const struct fixture_case *wanted)
{
	struct verdict verdict = { fixture->path, wanted->name, VERDICT_SKIPPED,
				   reason_to_skip(pool, fixture, wanted) };
	if (verdict.details)
		return verdict;
	struct result result;
	struct error err;
	if (!peer_run(pool, peer, fixture, wanted->args, &result, &err)) {
		error_prefix(&err, "%s:%u:%u: ", fixture->path, wanted->position.line, wanted->position.column);
		return check_broken(pool, fixture->path, wanted->name, &err);
	}
	struct fixture_case printed = as_printed(pool, wanted, &result);
	struct buffer details = { .pool = pool };
	const char *known_fault = peer_known_fault(peer, wanted);
	if (known_fault)
		buffer_printf(&details, "%s\n", text_trim(pool_strdup(pool, known_fault)));
	if (judge(&printed, &result, &details))
		return (struct verdict){ fixture->path, wanted->name, VERDICT_PASSED, "" };
	if (!shows_a_metric(&result) && peer_may_lack_metric(pool, fixture, wanted->args)) {
		verdict.details = "this perf lacks a metric that pmulab has built in";
		return verdict;
	}
	verdict.kind = known_fault ? VERDICT_KNOWN_FAULT : VERDICT_FAILED;
	verdict.details = buffer_text(&details);
	return verdict;
}
