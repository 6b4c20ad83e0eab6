#include "lab/peer/peer.h"

#include "base/map.h"

#include <signal.h>

enum { MOST_DIFFERENCES_SHOWN = 8 };

struct expected_number number_as_printed(struct pool *pool, struct expected_number number, int decimals)
{
	if (!number.digits || number.decimals <= decimals)
		return number;
	return (struct expected_number){ pool_printf(pool, "%.*Lf", decimals, strtold(number.digits, NULL)), decimals };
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
			row->value = number_as_printed(pool, row->value, (int)decimals);
		row->running = number_as_printed(pool, row->running, PERCENT_DECIMALS);
		row->spread = number_as_printed(pool, row->spread, PERCENT_DECIMALS);
		if (row->metric && row->outcome == EXPECT_NOT_COUNTED)
			row->outcome = EXPECT_ABSENT;
	}
	return printed;
}

/* The case without what only perf 6.12 and older print. *rows gets those of its `output`. */
static struct fixture_case for_newer_perf(struct pool *pool, const struct peer *peer, const struct fixture_case *wanted,
					  struct result *rows)
{
	struct fixture_case newer = *wanted;
	newer.output = NULL;
	newer.expect = (struct fixture_case){ 0 }.expect;
	vec_each (row, &wanted->expect) {
		if (row->event)
			vec_add(pool, &newer.expect, *row)->event = newer_event_name(pool, row->event);
		else if (!peer_is_ratio(row->metric))
			vec_add(pool, &newer.expect, *row);
	}
	*rows = (struct result){ .output = wanted->output ?: "", .messages = "" };
	peer_read_rows(pool, wanted->args, rows);
	peer_align_rows(pool, peer, rows);
	return newer;
}

static bool is_refusal(const struct fixture_case *wanted)
{
	return (wanted->exit_status == EXIT_USAGE || wanted->exit_status == EXIT_TROUBLE) && !wanted->expect.n &&
	       !wanted->output;
}

static const char *reason_to_skip_newer(struct pool *pool, const struct fixture_case *wanted,
					const struct fixture_case *newer, const struct result *rows)
{
	if (!wanted->expect.n && !wanted->output)
		return NULL;
	if (counts_default_events(pool, wanted->args))
		return "this perf has other default events";
	return newer->expect.n || rows->rows.n ? NULL : "this perf has no built-in ratios, and another layout";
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
	return vec_any(row, &result->rows, row->kind == RESULT_METRIC) || strstr(result->output, "nan");
}

static bool expects_no_count(const struct fixture_case *wanted, const struct result *output_rows)
{
	return vec_all(row, &wanted->expect, row->outcome == EXPECT_NOT_SUPPORTED) && all_are_unsupported(output_rows);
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
	struct result result, output_rows = { 0 };
	struct fixture_case asked = *wanted;
	/* A case that asks for this perf's dialect is judged as it is written. */
	const char *dialect = dialect_asked_for(pool, wanted->args);
	bool is_adapted = peer_is_newer(peer) && !dialect;
	if (dialect && !text_equal(dialect, peer_dialect(peer)))
		verdict.details = "the case is about another version's output";
	if (!verdict.details && is_adapted) {
		asked = for_newer_perf(pool, peer, wanted, &output_rows);
		verdict.details = reason_to_skip_newer(pool, wanted, &asked, &output_rows);
	}
	if (verdict.details)
		return verdict;
	struct error err;
	if (!peer_run(pool, peer, fixture, wanted->args, &result, &err)) {
		error_prefix(&err, "%s:%u:%u: ", fixture->path, wanted->position.line, wanted->position.column);
		return check_broken(pool, fixture->path, wanted->name, &err);
	}
	struct fixture_case printed = as_printed(pool, &asked, &result);
	if (is_adapted && is_refusal(wanted) && result.status > 0 &&
	    (result.status < 128 || result.status > 128 + NSIG) && !result.rows.n)
		printed.exit_status = result.status;
	struct buffer details = { .pool = pool };
	const char *known_fault = peer_known_fault(peer, wanted);
	if (known_fault)
		buffer_printf(&details, "%s\n", text_trim(pool_strdup(pool, known_fault)));
	differences found = output_rows.rows.n ? diff_rows(pool, &output_rows, &result) : (differences){ 0 };
	for (size_t i = 0; i < found.n && i < MOST_DIFFERENCES_SHOWN; i++)
		diff_put(&details, &found.at[i]);
	if (judge(&printed, &result, &details) && !found.n)
		return (struct verdict){ fixture->path, wanted->name, VERDICT_PASSED, "" };
	if (!shows_a_metric(&result) && peer_may_lack_metric(pool, fixture, wanted->args)) {
		verdict.details = "this perf lacks a metric that pmulab has built in";
		return verdict;
	}
	if (is_adapted && found_no_supported_event(&result) && expects_no_count(&asked, &output_rows)) {
		verdict.details = "this perf prints no report when no event is supported";
		return verdict;
	}
	verdict.kind = known_fault ? VERDICT_KNOWN_FAULT : VERDICT_FAILED;
	verdict.details = buffer_text(&details);
	return verdict;
}
