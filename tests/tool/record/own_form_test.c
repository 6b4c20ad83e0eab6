/* Our own recordings: every case of fixtures/ goes through one, and samples are cut short and damaged. */
#include "api/setup/own_metrics.h"
#include "backend/fake/fake.h"
#include "base/file.h"
#include "lab/check/check.h"
#include "lab/import/import.h"
#include "support/fake.h"
#include "tool/record/playback.h"
#include "tool/record/recorder.h"
#include "tool/record/supplement.h"
#include "tool/stat/render.h"

#include <sys/mman.h>
#include <unistd.h>

#define SAMPLES "tests/data/perfdata/"

/* Keeps all that any format could show of each report. */
struct transcript {
	struct report_sink sink;
	struct buffer text;
	size_t n_intervals;
};

static bool transcribe(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct transcript *transcript = CONTAINER_OF(sink, struct transcript, sink);
	struct pool *pool = pool_new(transcript->text.pool);
	struct result result = { 0 };
	transcript->n_intervals += report->kind == REPORT_INTERVAL;
	writer_put_report(writer_new(pool, &(struct output_style){ .format = OUTPUT_TEXT }), report, &transcript->text);
	writer_put_report(writer_new(pool, &(struct output_style){ .format = OUTPUT_JSON }), report, &transcript->text);
	result_add_report(pool, &result, report, false);
	vec_each (row, &result.rows)
		expectation_put_row(&transcript->text, row);
	pool_free(pool);
	return true;
}

static bool play(struct pool *pool, const struct buffer *bytes, struct transcript *transcript, struct error *err)
{
	*transcript = (struct transcript){ { transcribe }, { pool } };
	struct perfdata_input input;
	struct playback_request request = { pool_one(pool, struct stat_settings),
					    .notes = &(struct notes){ .pool = pool }, .sink = &transcript->sink };
	return perfdata_input_of_memory(pool, "the recording", bytes->data, bytes->length, &input, err) &&
	       playback_run(recording_new(pool, &input), &request, err);
}

/* False if the run is one that fails, or that cannot be recorded, or has a dialect, which a report chooses anew. */
static bool record(struct pool *pool, const struct fixture *fixture, const string_vec *args, bool is_pipe,
		   struct transcript *live, struct buffer *bytes)
{
	struct notes notes = { .pool = pool };
	struct stat_context context = { fake_backend_new(pool, fixture->model), &notes };
	struct stat_settings settings;
	struct stat_job job;
	struct outcome outcome;
	struct error err;
	if (!stat_settings_parse(pool, args->at, args->n, &settings, &err) || !recorder_check(&settings, &err) ||
	    settings.dialect != default_dialect ||
	    !own_metrics_load(pool, fixture, &settings.metric_files, &context.own_metrics, &err) ||
	    !stat_job_prepare(pool, &settings, &context, &job, &err))
		return false;
	struct recorder *recorder = recorder_new(&job, &err);
	assert_ok(recorder, &err);
	struct recorder_output output = { "memory", memfd_create("recording", 0), is_pipe };
	*live = (struct transcript){ { transcribe }, { pool } };
	*bytes = (struct buffer){ .pool = pool };
	bool ok = stat_job_run(&job, recorder_sink(recorder, output, &live->sink), &outcome, &err);
	assert_ok(recorder_finish(recorder, &err), &err);
	lseek(output.fd, 0, SEEK_SET);
	assert_int_equal(file_read_fd(output.fd, SIZE_MAX / 2, bytes), 0);
	close(output.fd);
	return ok;
}

static void assert_plays_as(struct pool *pool, const struct buffer *bytes, struct transcript *live, const char *name)
{
	struct transcript played;
	struct error err;
	assert_ok(play(pool, bytes, &played, &err), &err);
	if (!text_equal(buffer_text(&live->text), buffer_text(&played.text)))
		fail_with("%s: the run gave\n%.3000s\nand its recording\n%.3000s", name, live->text.data,
			  played.text.data);
}

/* Returns whether the fixture expects every row of the recording. */
static bool imports_whole(struct pool *pool, const struct buffer *bytes, const char *name)
{
	struct notes notes = { .pool = pool };
	struct import_result result;
	struct error err;
	if (!import_bytes(&(struct import_request){ pool, &notes, name }, bytes->data, bytes->length, &result, &err))
		return false;
	const struct fixture *fixture = fixture_parse(pool, name, result.fixture.data, result.fixture.length, &err);
	assert_ok(fixture, &err);
	struct verdict verdict = check_case(pool, fixture, &fixture->cases.at[0], (string_vec){ 0 });
	if (verdict.kind != VERDICT_PASSED)
		fail_with("%s: %s", name, verdict.details);
	return !strstr(text_join(pool, notes.lines.at, notes.lines.n, "\n"), "leaves out");
}

static void every_case_plays_as_it_ran(void **state UNUSED)
{
	string_vec files = { 0 };
	size_t n_met = 0, n_recorded = 0, n_imported = 0;
	struct error err;
	assert_ok(check_find_fixtures(test_pool(), "fixtures", &files, &err), &err);
	vec_each (file, &files) {
		struct pool *pool = pool_new(test_pool());
		const struct fixture *fixture = fixture_load(pool, *file, &err);
		assert_ok(fixture, &err);
		vec_each (each, &fixture->cases) {
			struct transcript live;
			struct buffer bytes;
			const char *name = pool_printf(pool, "%s: %s", *file, each->name);
			if (n_met++ % test_stride() ||
			    !record(pool, fixture, &each->args, n_recorded % 2, &live, &bytes))
				continue;
			assert_plays_as(pool, &bytes, &live, name);
			n_recorded++;
			n_imported += imports_whole(pool, &bytes, name);
		}
		pool_free(pool);
	}
	assert_true(n_recorded >= 300 / test_stride());
	/* Failed reads, hotplug and --follow-threads are beyond a list of readings. */
	assert_true(n_imported >= n_recorded * 9 / 10);
}

static void more_threads_than_a_thread_map_holds(void **state UNUSED)
{
	struct pool *pool = test_pool();
	struct buffer yaml = { .pool = pool }, bytes;
	struct transcript live;
	buffer_put(&yaml, "workload: {seconds: 2}\ncounters: [{event: cs, rate: 7}]\ntasks:\n");
	for (int tid = 100; tid < 9100; tid++)
		buffer_printf(&yaml, "  - {pid: 100, tid: %d}\n", tid);
	string_vec args = text_split(pool, "-p 100 -I 1000 -e cs true", ' ');
	assert_true(record(pool, test_fixture(buffer_text(&yaml)), &args, false, &live, &bytes));
	assert_plays_as(pool, &bytes, &live, "threads");
	const struct stat_body sum = {
		{ 1, -1, 0 }, UINT64_C(9000) * 14, NS_PER_SECOND * 2 * 9000, NS_PER_SECOND * 2 * 9000
	};
	assert_non_null(memmem(bytes.data, bytes.length, &sum, sizeof sum));
}

static const struct sample {
	const char *name;
	size_t n_intervals;
	size_t stride; /* of the bytes that are tried: odd, so as to meet every field */
} samples[] = { { SAMPLES "version-1.data", 3, 13 }, { SAMPLES "version-1.pipe", 0, 1 } };

static struct buffer load(const char *path)
{
	struct buffer bytes = { .pool = test_pool() };
	struct error err;
	assert_ok(file_read(path, SIZE_MAX / 2, &bytes, &err), &err);
	return bytes;
}

static void cut_anywhere_it_gives_what_it_holds_and_says_so(void **state)
{
	const struct sample *sample = *state;
	struct buffer bytes = load(sample->name);
	struct transcript whole;
	struct error err;
	size_t n_intervals = 0;
	assert_ok(play(test_pool(), &bytes, &whole, &err), &err);
	for (size_t length = 0; length < bytes.length; length += sample->stride) {
		struct pool *pool = pool_new(test_pool());
		struct transcript part = { { transcribe }, { pool } };
		struct playback_request request = { pool_one(pool, struct stat_settings), NULL,
						    &(struct notes){ .pool = pool }, &part.sink };
		struct perfdata_input input;
		struct recording *recording = recording_new(pool, &input);
		assert_ok(stat_settings_parse(pool, (const char *[]){ "--no-summary" }, 1, request.settings, &err),
			  &err);
		if (perfdata_input_of_memory(pool, "it", pool_copy(pool, bytes.data, length, 1), length, &input,
					     &err) &&
		    playback_run(recording, &request, &err))
			assert_contains(recording_warning(recording) ?: "", "cut short");
		else
			assert_contains(err.what, "cut short before its first");
		assert_memory_equal(buffer_text(&part.text), whole.text.data, part.text.length);
		assert_true(part.n_intervals >= n_intervals);
		n_intervals = part.n_intervals;
		pool_free(pool);
	}
	assert_int_equal(n_intervals, sample->n_intervals);
}

static void damage_gives_a_report_or_an_error(void **state)
{
	const struct sample *sample = *state;
	struct buffer bytes = load(sample->name);
	size_t n_refused = 0;
	for (size_t i = 0; i < bytes.length; i += sample->stride * test_stride()) {
		struct pool *pool = pool_new(test_pool());
		struct transcript transcript;
		struct error err;
		char kept = bytes.data[i];
		bytes.data[i] = (char)(i % 3 ? kept + 1 : ~kept);
		if (!play(pool, &bytes, &transcript, &err)) {
			assert_contains(err.what, "the recording");
			n_refused++;
		}
		bytes.data[i] = kept;
		pool_free(pool);
	}
	assert_true(n_refused > 0);
}

/* perf 7.3 warns about a shorter one. */
static void a_supplement_takes_at_least_80_bytes(void **state UNUSED)
{
	struct buffer out = { .pool = test_pool() }, piece = out;
	buffer_put(&piece, "x");
	supplement_put(&out, SUPPLEMENT_END, &piece);
	assert_int_equal(out.length, 80);
}

static void a_newer_format_is_refused(void **state UNUSED)
{
	struct buffer bytes = load(SAMPLES "version-1.pipe");
	struct transcript transcript;
	struct error err;
	((char *)memmem(bytes.data, bytes.length, SUPPLEMENT_MARK, sizeof SUPPLEMENT_MARK))[sizeof SUPPLEMENT_MARK] = 9;
	assert_false(play(test_pool(), &bytes, &transcript, &err));
	assert_contains(err.what, "format 9");
}

int main(void)
{
	ADD_TEST(every_case_plays_as_it_ran);
	ADD_TEST(more_threads_than_a_thread_map_holds);
	ADD_TABLE(cut_anywhere_it_gives_what_it_holds_and_says_so, samples);
	ADD_TABLE(damage_gives_a_report_or_an_error, samples);
	ADD_TEST(a_supplement_takes_at_least_80_bytes);
	ADD_TEST(a_newer_format_is_refused);
	return run_added_tests("perfdata");
}
