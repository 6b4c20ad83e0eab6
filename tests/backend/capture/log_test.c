/* The log as people keep it: of an earlier release, saved by an editor, cut short, or damaged. */
#include "base/words.h"
#include "lab/check/check.h"
#include "lab/replay/replay.h"
#include "support/test.h"

#define SAMPLES "tests/data/captures/"
#define ARGS "-a -A -I 1000 -x, -e cs,vendor.loads"

static const char *replace_all(const char *text, const char *old, const char *new)
{
	struct buffer out = { .pool = test_pool() };
	assert_contains(text, old);
	for (const char *at; (at = strstr(text, old)); text = at + strlen(old)) {
		buffer_add(&out, text, (size_t)(at - text));
		buffer_put(&out, new);
	}
	buffer_put(&out, text);
	return buffer_text(&out);
}

static const char *sample(void)
{
	return test_read(SAMPLES "version-1.yaml");
}

static struct result replay_with(const char *path, const char *args)
{
	struct error err;
	struct result result;
	struct pool *pool = pool_new(test_pool());
	struct replay_request request = { fixture_load(pool, path, &err) };
	if (!request.fixture)
		return (struct result){ EXIT_TROUBLE, "", pool_strdup(test_pool(), err.what) };
	assert_ok(words_split(pool, args, &request.args, &err), &err);
	assert_ok(replay(test_pool(), &request, &result, &err), &err);
	pool_free(pool);
	return result;
}

static struct result replay_file(const char *path)
{
	return replay_with(path, ARGS);
}

static void passes_its_cases(const char *path)
{
	struct error err;
	const struct fixture *fixture = fixture_load(test_pool(), path, &err);
	assert_ok(fixture, &err);
	assert_true(fixture->cases.n >= 2);
	vec_each (wanted, &fixture->cases) {
		struct verdict verdict = check_case(test_pool(), fixture, wanted, (string_vec){ 0 });
		if (verdict.kind != VERDICT_PASSED)
			fail_with("%s: %s", wanted->name, verdict.details);
	}
}

static void version_1_replays(void **state UNUSED)
{
	passes_its_cases(SAMPLES "version-1.yaml");
	passes_its_cases(SAMPLES "version-1-tasks.yaml");
	passes_its_cases(SAMPLES "version-1-short-steps.yaml");
}

static const struct edit {
	const char *name, *old, *new;
	const char *message; /* NULL if it changes nothing */
} edits[] = {
	{ "CRLF", "\n", "\r\n" },
	{ "spaces at the ends of lines", "\n", "  \n" },
	{ "empty lines", "\n", "\n\n" },
	{ "a byte-order mark", "# A capture", "\xef\xbb\xbf# A capture" },
	{ "no last newline", " end\n", " end" },
	{ "comments", " tick 500\n", " tick 500 # late\n # and more\n" },
	{ "a key after the log", " end\n", " end\nabout: more\n" },
	{ "a block that YAML has to read", "capture: |\n", "capture: |- # the log\n" },
	{ "an errno by number", "ENOENT", "2" },
	{ "a bad key after the log", " end\n", " end\nabuot: more\n", "c.yaml:79:1: unknown key 'abuot'" },
	{ "counters beside it", " end\n", " end\ncounters: []\n", "'counters'" },
	{ "a word that is unknown", " close 5", " shut 5", "c.yaml:66: the capture is damaged: wanted a word that" },
	{ "a count that is no number", "~3,11", "~3,1l", "wanted a whole number" },
	{ "no count", " 3 100\n", " 3\n", "wanted counts" },
	{ "a counter that was never opened", " 6 300", " 9 300", "a counter that has been opened" },
	{ "one count too many", " 6 300", " 6 300,1", "a counter that has been opened" },
	{ "counters out of order", "open 6", "open 7", "the next number" },
	{ "a reading that is missing", " 3 100 0 500000000\n", "", "has no reading of vendor.loads" },
	{ "a round that is missing", " read\n", "", "holds no reading at 2.500 seconds" },
	{ "an open quote", "\"cpu 1\" 4", "\"cpu 1 4", "in whole quotes" },
	{ "an unknown escape", "\"cpu 1\" 4", "\"cpu\\q1\" 4", "no escape but" },
	{ "an unknown errno", "EIO", "EWHAT", "an errno such as" },
	{ "an unknown cause", "woke cpu 1", "woke up", "a cause such as" },
	{ "a word too many", " done", " done now", "the end of the line" },
	{ "a word too few", "signal 2 1", "signal", "another word" },
	{ "time that goes back", "now 499999500", "now -5", "in range" },
	{ "a wake-up before its deadline", " tick 500\n", " woke deadline\n now 1\n read\n",
	  "not before the deadline" },
	{ "no command line", "given args", "given more", "`given args` is missing" },
	{ "a command line that is none", "given args -a", "given args --what", "the capture is damaged" },
	{ "an event with no terms", "terms=event", "turms=event", "needs name= and terms=" },
	{ "a counter that cannot be started", " now 1000\n", " now 1000\n enable 3 EBUSY\n", "cannot enable" },
};

static void reads_as_edited(void **state)
{
	const struct edit *row = *state;
	const char *path = test_write(test_folder(), "c.yaml", replace_all(sample(), row->old, row->new));
	if (!row->message) {
		passes_its_cases(path);
		return;
	}
	struct result got = replay_file(path);
	assert_int_equal(got.status, EXIT_TROUBLE);
	assert_contains(got.messages, row->message);
}

static const struct edit short_step_edits[] = {
	{ "a short step with a comment", "~0,21\n", "~0,21 # one; two\n" },
	{ "a short step with spaces", ";", " ; " },
	{ "a short step with no time", "+500 ~0,11", "+ ~0,11", "wanted a whole number" },
	{ "a short step with a reading too many", "~0,21\n", "~0,21;5\n", "a counter that has been opened" },
	{ "a short step with an empty part", "~0,11;", "~0,11;;", "wanted counts" },
	{ "a short step with a word too many", "~0,11;", "~0,11 0 0 0;", "the end of the" },
	{ "a short step that is cut off",
	  "~0,11;~0,21\n +20000000 ~500,12;~500,22 -2000000\n tick 500\n"
	  " 1 ~0,13\n 3 ~0,23\n done\n end\n",
	  "~0,11;~0,2", "was cut short" },
};

static void reads_short_steps_as_edited(void **state)
{
	const struct edit *row = *state;
	const char *text = replace_all(test_read(SAMPLES "version-1-short-steps.yaml"), row->old, row->new);
	const char *path = test_write(test_folder(), "c.yaml", text);
	if (!row->message) {
		passes_its_cases(path);
		return;
	}
	struct result got = replay_with(path, "-a -A -I 1000 -x, -e cs");
	assert_contains(got.messages, row->message);
	assert_null(strstr(got.output, "2.000000500"));
}

/* Wherever a disk fills, what replays is whole intervals of the whole report, and says that it is not all. */
static void cut_at_any_byte(void **state UNUSED)
{
	const char *text = sample(), *folder = test_folder();
	const char *whole = replay_file(SAMPLES "version-1.yaml").output;
	size_t n_lengths = 0, last_length = 0;
	for (size_t cut = (size_t)(strstr(text, " given args") - text); cut < strlen(text) - strlen("d\n"); cut++) {
		struct result got = replay_file(test_write(folder, "c.yaml", pool_strndup(test_pool(), text, cut)));
		assert_contains(got.messages, "was cut short");
		assert_true(text_after(whole, got.output));
		assert_int_equal(got.status, *got.output ? 0 : EXIT_TROUBLE);
		n_lengths += strlen(got.output) != last_length;
		last_length = strlen(got.output);
	}
	assert_int_equal(n_lengths, 2);
}

static void a_log_may_pass_the_limit_of_a_fixture(void **state UNUSED)
{
	enum { LINE_BYTES = 100000, LINES = 700 };
	struct buffer padding = { .pool = test_pool() };
	for (int i = 0; i < LINES; i++) {
		buffer_fill(&padding, ' ', LINE_BYTES);
		buffer_put_char(&padding, '\n');
	}
	buffer_put(&padding, " run\n");
	const char *path = test_write(test_folder(), "c.yaml", replace_all(sample(), " run\n", buffer_text(&padding)));
	assert_string_equal(replay_file(path).output, replay_file(SAMPLES "version-1.yaml").output);
}

int main(void)
{
	ADD_TEST(version_1_replays);
	ADD_TABLE(reads_as_edited, edits);
	ADD_TABLE(reads_short_steps_as_edited, short_step_edits);
	ADD_TEST(cut_at_any_byte);
	ADD_TEST(a_log_may_pass_the_limit_of_a_fixture);
	return run_added_tests("a capture's log");
}
