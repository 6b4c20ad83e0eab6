/* What `pmulab check` says beside its verdicts: reasons, warnings and notes. */
#include "support/run.h"

#define CASE(keys) "cases: [{name: c, " keys "}]\n"
#define ABSENT(args, name) CASE("args: '" args "', expect: [{" name ", value: absent}]")
#define NEVER_ASKED "warning: the case's args never ask for"
#define SLEEP_NOTE "lasts as long as the fixture's workload says"

static const struct saying {
	const char *name, *fixture;
	int status;
	const char *words;
	bool is_said;
} sayings[] = {
	{ "a misspelt event", ABSENT("-e cycles true", "event: cycels"), 0, "f.yaml:3:52: " NEVER_ASKED " 'cycels'",
	  true },
	{ "an event that is not counted", ABSENT("-e cs true", "event: cycles"), 0, NEVER_ASKED, true },
	{ "a misspelt ratio", ABSENT("true", "metric: insn per cylce"), 0, NEVER_ASKED, true },
	{ "a default event", ABSENT("true", "at: CPU9, event: cycles"), 0, NEVER_ASKED, false },
	{ "an event that could fall back", ABSENT("-e cycles true", "event: 'cycles:u'"), 0, NEVER_ASKED, false },
	{ "a ratio", ABSENT("-e instructions true", "metric: insn per cycle"), 0, NEVER_ASKED, false },
	{ "a longer sleep", CASE("args: -e cs sleep 2, message: m"), 1, "`sleep 2` " SLEEP_NOTE, true },
	{ "a sleep that the workload has", "workload: {seconds: 2}\n" CASE("args: -e cs sleep 2, message: m"), 1,
	  SLEEP_NOTE, false },
	{ "no sleep", CASE("args: -e cs true, message: m"), 1, SLEEP_NOTE, false },
	{ "a fixture that does not load", "casse: []", 255, "not ok 1 - f.yaml\n#   f.yaml:3:1: unknown key 'casse'",
	  true },
	{ "JUnit's text", CASE("args: -e cs true, exit: 3, message: m"), 1,
	  "\">wanted: exit status 3&#10;actual: exit status 0&#10;", true },
	{ "JUnit's text for an error", "casse: []", 255, "\">f.yaml:3:1: unknown key", true },
};

static void says_as_listed(void **state)
{
	const struct saying *row = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml", text_concat(test_pool(), "pmulab: 1\npmus: {cpu: {type: 4}}\n", row->fixture));
	struct shell_result result =
		test_shell("cd %s; pmulab check --junit /dev/stdout f.yaml | cat; exit $PIPESTATUS", folder);
	assert_status(result, row->status);
	if (row->is_said)
		assert_contains(result.out, row->words);
	else
		assert_null(strstr(result.out, row->words));
}

static void our_own_fixtures_get_no_warning(void **state UNUSED)
{
	assert_string_equal(test_shell("pmulab check fixtures/regressions").err, "");
}

static void a_capture_of_6000_threads_passes_its_case(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	buffer_put(&text, "pmulab: 1\ncounters: [{event: cs, rate: 1000}]\ntasks:\n- {pid: 1}\n");
	for (int i = 0; i < 6000; i++)
		buffer_printf(&text, "- {pid: 1, tid: %d, starts: %de-2, exits: %de-2}\n", 2 + i, i / 10, i / 10 + 3);
	const char *folder = test_folder();
	test_write(folder, "f.yaml", buffer_text(&text));
	struct shell_result result = test_shell(
		"cd %s; pmulab stat --fixture f.yaml --capture c.yaml -o /dev/null --follow-threads -p 1 "
		"-e cs,faults,migrations,task-clock -I 10 --interval-count 600 --summary && pmulab check c.yaml",
		folder);
	assert_status(result, 0);
}

int main(void)
{
	ADD_TABLE(says_as_listed, sayings);
	ADD_TEST(our_own_fixtures_get_no_warning);
	ADD_TEST(a_capture_of_6000_threads_passes_its_case);
	return run_added_tests("verdicts");
}
