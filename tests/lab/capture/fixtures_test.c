/* Every case in fixtures/, captured on the fake: the capture replays to the same report, and its own case passes. */
#include "api/setup/own_metrics.h"
#include "base/words.h"
#include "lab/capture/capture.h"
#include "lab/check/check.h"
#include "lab/replay/replay.h"
#include "support/test.h"
#include "tool/stat/render.h"
#include <unistd.h>

struct shown {
	struct report_sink sink;
	struct renderer renderer;
	struct buffer text;
};

static bool show(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct shown *shown = CONTAINER_OF(sink, struct shown, sink);
	renderer_put_report(&shown->renderer, report, &shown->text);
	return true;
}

/* False for a command line that is refused before anything is counted: it leaves no capture. */
static bool capture_case(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
			 const char *path, struct result *live)
{
	struct notes notes = { .pool = pool };
	struct stat_settings settings;
	struct stat_context context = { fake_backend_new(pool, fixture->model), &notes };
	struct stat_job job;
	struct error err, later;
	if (fixture->log || !stat_settings_parse(pool, wanted->args.at, wanted->args.n, &settings, &err))
		return false;
	settings.capture = path;
	unlink(path);
	struct capture *capture = capture_new(pool, &settings, &context);
	if (!own_metrics_load(pool, fixture, NULL, &context.own_metrics, &err) ||
	    !stat_job_prepare(pool, &settings, &context, &job, &err))
		return false;
	struct shown shown = { { show },
			       renderer_new(pool, &settings, job.style, (struct number_style){ 0 }, &notes),
			       { .pool = pool } };
	struct report_sink *sink = &shown.sink;
	struct outcome outcome;
	assert_ok(capture_open(capture, &job, &sink, &err), &err);
	bool ok = stat_job_run(&job, sink, &outcome, &err);
	assert_ok(capture_close(capture, outcome.status, ok ? NULL : &err, &later), &later);
	*live = (struct result){ ok ? outcome.status : dialect_exit_status(settings.dialect, &err),
				 buffer_text(&shown.text) };
	/* Such a run never began, and a replay cannot know why. */
	return ok || !strstr(err.what, "would ever end");
}

static void compare(struct pool *pool, const struct fixture_case *wanted, const char *path, const struct result *live)
{
	struct error err;
	struct result again;
	const struct fixture *capture = fixture_load(pool, path, &err);
	assert_ok(capture, &err);
	assert_ok(replay(pool, &(struct replay_request){ capture, wanted->args }, &again, &err), &err);
	if (again.status != live->status || !text_equal(again.output, live->output))
		fail_with("%s: status %d and\n%.600s\nreplay as status %d and\n%.600s%s", wanted->name, live->status,
			  live->output, again.status, again.output, again.messages);
	assert_int_equal(capture->cases.n, 1);
	struct verdict verdict = check_case(pool, capture, capture->cases.at, (string_vec){ 0 });
	if (verdict.kind != VERDICT_PASSED)
		fail_with("%s: the ready case fails:\n%s", wanted->name, verdict.details);
}

static size_t n_met, n_compared, n_varied;

/* The case's own arguments, with `extra` behind its options. */
static string_vec vary(struct pool *pool, const struct fixture_case *wanted, const char *extra)
{
	struct arguments arguments = { 0 };
	struct error err;
	string_vec words = { 0 };
	assert_ok(options_parse(pool, &stat_spec, wanted->args.at, wanted->args.n, &arguments, &err), &err);
	vec_each (use, &arguments.uses)
		option_put_words(pool, use, &words);
	assert_ok(words_split(pool, extra, &words, &err), &err);
	vec_each (operand, &arguments.operands)
		vec_add(pool, &words, *operand);
	return words;
}

/* With other options a replay is what the fake gives for those, or it is refused. */
static void compare_variants(struct pool *pool, const struct fixture *fixture, const struct fixture_case *wanted,
			     const char *path)
{
	static const char *const variants[] = { "-A -j --", "--per-core --no-scale --", "--per-node --summary --",
						"--per-thread --", "-C 1 --" };
	struct error err;
	const struct fixture *capture = fixture_load(pool, path, &err);
	array_each (variant, variants) {
		struct result live, again;
		string_vec args = vary(pool, wanted, *variant);
		assert_ok(replay(pool, &(struct replay_request){ capture, args }, &again, &err), &err);
		if (!*again.output)
			continue;
		assert_ok(replay(pool, &(struct replay_request){ fixture, args }, &live, &err), &err);
		if (again.status != live.status || !text_equal(again.output, live.output))
			fail_with("%s, with %s:\n%.400s\nreplays as\n%.400s%s", wanted->name, *variant, live.output,
				  again.output, again.messages);
		n_varied++;
	}
}

static void replays_as_captured(void **state)
{
	struct error err;
	const struct fixture *fixture = fixture_load(test_pool(), *state, &err);
	assert_ok(fixture, &err);
	const char *path = pool_printf(test_pool(), "%s/capture.yaml", test_folder());
	vec_each (wanted, &fixture->cases) {
		struct pool *pool = pool_new(test_pool());
		struct result live;
		if (n_met++ % test_stride() == 0 && capture_case(pool, fixture, wanted, path, &live)) {
			compare(pool, wanted, path, &live);
			compare_variants(pool, fixture, wanted, path);
			n_compared++;
		}
		pool_free(pool);
	}
}

static void most_cases_were_compared(void **state UNUSED)
{
	print_message("%zu cases, and %zu variants\n", n_compared, n_varied);
	assert_true(n_compared >= 300 / test_stride() && n_varied >= 500 / test_stride());
}

static bool run_all(struct pool *pool, void *status, struct error *err)
{
	string_vec files = { 0 };
	if (!check_find_fixtures(pool, "fixtures", &files, err))
		return false;
	vec_each (file, &files)
		add_test(*file, replays_as_captured, *file);
	ADD_TEST(most_cases_were_compared);
	*(int *)status = run_added_tests("captures of fixtures");
	return true;
}

int main(void)
{
	int status = 1;
	struct error err;
	pool_run(run_all, &status, &err);
	return status;
}
