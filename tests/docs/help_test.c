/* Each subcommand's --help is short, and begins with examples whose options exist. */
#include "support/run.h"

enum { MOST_LINES = 30, MOST_LINES_OF_COMPARE = 45, MOST_LINES_OF_STAT = 100, MOST_COLUMNS = 100 };

/* Returns how many lines it has. */
static size_t check_help(const char *subcommand)
{
	struct shell_result help = test_shell("pmulab %s --help", subcommand);
	assert_status(help, 0);
	string_vec lines = text_split(test_pool(), help.out, '\n');
	assert_true(lines.n > 3);
	assert_string_equal(lines.at[0], "Examples:");
	assert_contains(lines.at[1], pool_printf(test_pool(), "pmulab %s", subcommand));
	vec_each (line, &lines)
		if (strlen(*line) > MOST_COLUMNS)
			fail_with("the help of '%s' has a line of over %d columns: %s", subcommand, MOST_COLUMNS,
				  *line);
	for (size_t i = 1; *lines.at[i]; i++) {
		const char *command = strstr(lines.at[i], "pmulab ");
		if (!command)
			continue;
		command += strlen("pmulab ");
		struct shell_result parsed = test_shell("pmulab help %.*s", (int)strcspn(command, "|<>;&"), command);
		assert_status(parsed, 0);
	}
	return lines.n;
}

static void overview_is_short_and_begins_with_examples(void **state UNUSED)
{
	assert_in_range(check_help(""), 1, MOST_LINES);
}

static void each_help_is_short_and_begins_with_examples(void **state UNUSED)
{
	struct shell_result overview =
		test_shell("pmulab --help | sed -nE '/^Usage/,$s/^  ([a-z]+( [a-z]+)?)  .*/\\1/p'");
	string_vec names = text_split(test_pool(), text_trim(pool_strdup(test_pool(), overview.out)), '\n');
	assert_true(names.n >= 9);
	vec_each (name, &names) {
		size_t n_lines = check_help(*name);
		size_t most = text_equal(*name, "compare") ? MOST_LINES_OF_COMPARE : MOST_LINES;
		bool has_stats_options = text_after(*name, "stat") || text_equal(*name, "watch");
		if (n_lines > (has_stats_options ? MOST_LINES_OF_STAT : most))
			fail_with("the help of '%s' has %zu lines", *name, n_lines);
	}
}

int main(void)
{
	ADD_TEST(overview_is_short_and_begins_with_examples);
	ADD_TEST(each_help_is_short_and_begins_with_examples);
	return run_added_tests("help");
}
