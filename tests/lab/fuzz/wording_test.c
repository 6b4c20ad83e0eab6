#include "lab/fuzz/finding.h"
#include "support/test.h"

static const struct wording_row {
	const char *name, *words, *known;
} rows[] = {
	{ "perf-count-uncore-boxes-repeat", "a wrong count, with an uncore event, several PMUs and -r",
	  "`-r` with merged PMUs" },
	{ "perf-count-uncore-boxes", "a wrong count, with an uncore event and several PMUs", "new" },
	{ "perf-missing-offline", "a missing row, with an offline CPU", "new" },
	{ "perf-time", "a wrong time stamp", "new" },
	{ "truth-count-huge", "a wrong count, with a count above 2^53", "new" },
};

static void is_worded_as_listed(void **state)
{
	const struct wording_row *row = *state;
	struct signature signature;
	assert_true(signature_parse(test_pool(), row->name, &signature));
	assert_string_equal(signature_in_words(test_pool(), signature), row->words);
	assert_string_equal(signature_known_difference(test_pool(), signature) ?: "new", row->known);
}

static void each_known_difference_is_in_the_docs(void **state UNUSED)
{
	const char *page = test_read("docs/reference/differences.md");
	struct signature signature;
	for (const struct known_difference *difference = known_differences; difference->row; difference++) {
		if (!signature_parse(test_pool(), difference->signature, &signature))
			fail_msg("%s is no signature", difference->signature);
		if (!strstr(page, pool_printf(test_pool(), "| %s |", difference->row)))
			fail_msg("differences.md has no row '%s'; wording.c quotes it", difference->row);
	}
}

int main(void)
{
	ADD_TABLE(is_worded_as_listed, rows);
	ADD_TEST(each_known_difference_is_in_the_docs);
	return run_added_tests("wording");
}
