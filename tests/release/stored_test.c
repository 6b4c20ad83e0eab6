/* What an earlier release stored still opens, and gives the rows that it gave then. */
#include "support/run.h"

#define SAMPLES "tests/data/release"

struct example {
	const char *command;
	struct buffer output;
};

static void prints_what_the_release_did(void **state)
{
	struct example *example = *state;
	struct shell_result result = test_shell(
		"cd " SAMPLES "; export XDG_DATA_HOME=\"$PWD/share\"; set -o pipefail; %s", example->command);
	assert_status(result, 0);
	assert_string_equal(result.out, buffer_text(&example->output));
}

static bool run_examples(struct pool *pool, void *status, struct error *err UNUSED)
{
	string_vec lines = text_split(pool, test_read(SAMPLES "/expected.txt"), '\n');
	struct example *example = NULL;
	lines.n--; /* what follows the last newline */
	vec_each (line, &lines) {
		if (text_after(*line, "$ ")) {
			example = pool_one(pool, struct example);
			*example = (struct example){ *line + 2, { .pool = pool } };
			add_test(example->command, prints_what_the_release_did, example);
		} else if (example && !text_after(*line, "# pmulab ")) {
			buffer_printf(&example->output, "%s\n", *line);
		}
	}
	*(int *)status = example ? run_added_tests("stored files") : 1;
	return true;
}

int main(void)
{
	int status = 1;
	struct error err;
	pool_run(run_examples, &status, &err);
	return status;
}
