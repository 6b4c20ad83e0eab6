/* Which sets share a bin, and how often the rule is asked, since each answer may cost system calls. */
#include "engine/passes/schedule.h"
#include "support/test.h"

struct counting_rule {
	struct bin_rule rule;
	size_t room, n_asked;
};

static bool fits_by_size(struct bin_rule *rule, const id_set *members)
{
	struct counting_rule *counting = CONTAINER_OF(rule, struct counting_rule, rule);
	counting->n_asked++;
	return members->n <= counting->room;
}

/* A set is a word, whose letters are its members. */
static const struct packing_row {
	const char *name, *sets;
	size_t room, n_bins;
	const char *bins; /* a digit for each set; NULL if several packings are as good */
	size_t n_asked;   /* 0 for any number */
} rows[] = {
	{ "a subset follows its set, even one that is too large", "abcd ab cd", 3, 1, "000" },
	{ "the rule is not asked about subsets", "abc def de d", 3, 2, "0111", 1 },
	{ "a new set after a subset is placed", "abc ab de", 3, 2, "001" },
	{ "one member in common makes no subset", "bce ae", 3, 2, "01" },
	{ "of equally good bins a set takes the first", "ab cd e", 3, 2, "010" },
	{ "a set takes the bin that lacks the fewest of its members", "abcd efgh ijkl lm", 6, 3, "0122" },
	{ "a later round empties a bin", "abc def gh ij kl mn", 7, 2 },
	{ "two bins end the search", "a b", 1, 2, "01", 1 },
	{ "twelve rounds end the search", "a b c", 1, 3, "012", 36 },
};

static void packs_sets(void **state)
{
	const struct packing_row *row = *state;
	struct counting_rule rule = { { fits_by_size }, row->room };
	string_vec words = text_split(test_pool(), row->sets, ' ');
	id_sets sets = { 0 };
	vec_each (word, &words) {
		id_set *set = vec_add(test_pool(), &sets, (id_set){ 0 });
		for (const char *letter = *word; *letter; letter++)
			vec_add(test_pool(), set, (uint32_t)*letter);
	}
	size_t *bin_of = pool_array(test_pool(), sets.n, size_t);
	assert_int_equal(pack_sets(test_pool(), &sets, &rule.rule, bin_of), row->n_bins);
	for (size_t i = 0; row->bins && i < sets.n; i++)
		assert_int_equal(bin_of[i], row->bins[i] - '0');
	if (row->n_asked)
		assert_int_equal(rule.n_asked, row->n_asked);
}

enum { N_APART = 447, PARTNER = 318 };

static bool fits_one_pair(struct bin_rule *rule, const id_set *members)
{
	CONTAINER_OF(rule, struct counting_rule, rule)->n_asked++;
	return members->at[0] == PARTNER && members->at[1] == N_APART;
}

/* 447 sets that share no bin take 447 * 446 / 2 = 99,681 tries, and the last set takes 319. */
static void no_round_begins_after_100000_tries(void **state UNUSED)
{
	struct counting_rule rule = { { fits_one_pair } };
	size_t bin_of[N_APART + 1];
	id_sets sets = { 0 };
	for (uint32_t i = 0; i <= N_APART; i++) {
		id_set *set = vec_add(test_pool(), &sets, (id_set){ 0 });
		vec_add(test_pool(), set, i);
	}
	assert_int_equal(pack_sets(test_pool(), &sets, &rule.rule, bin_of), N_APART);
	assert_int_equal(rule.n_asked, 100000);
}

int main(void)
{
	ADD_TABLE(packs_sets, rows);
	ADD_TEST(no_round_begins_after_100000_tries);
	return run_added_tests("packing");
}
