/* The fuzzer finds nothing in pmulab, and does find the faults that these tests put between the two. */
#include "lab/fuzz/finding.h"
#include "lab/fuzz/fuzz.h"
#include "lab/fuzz/laws.h"
#include "lab/fuzz/spell.h"

#include "backend/fake/model.h"
#include "lab/check/check.h"
#include "support/run.h"

#include <stdio.h>

struct collector {
	struct fuzz_listener listener;
	VEC(struct fuzz_finding) findings;
};

static void progress(UNUSED struct fuzz_listener *listener, UNUSED uint64_t run, UNUSED bool shrinking)
{
}

static bool found(struct fuzz_listener *listener, const struct fuzz_finding *finding, UNUSED struct error *err)
{
	struct fuzz_finding kept = *finding;
	kept.description = kept.description ? pool_strdup(test_pool(), kept.description) : NULL;
	vec_add(test_pool(), &CONTAINER_OF(listener, struct collector, listener)->findings, kept);
	return true;
}

static struct collector search(struct bench bench, uint64_t runs, const char *folder)
{
	struct collector collector = { { progress, found } };
	struct error err;
	assert_ok(fuzz(test_pool(), &(struct fuzz_request){ 1, runs, folder, bench, &collector.listener }, &err), &err);
	return collector;
}

static const struct fixture *load(const char *path)
{
	struct error err;
	const struct fixture *fixture = fixture_load(test_pool(), path, &err);
	assert_ok(fixture, &err);
	return fixture;
}

static void pmulab_keeps_every_law(UNUSED void **state)
{
	struct shell_result result = test_shell("pmulab fuzz --seed 1 --runs 600 -o %s/new/folder", test_folder());
	assert_status(result, 0);
	assert_string_equal(result.out, "runs: 600, findings: 0, new: 0\n");
}

static const char *spelled(uint64_t seed, uint64_t run)
{
	struct scenario scenario = scenario_generate(seed, run);
	struct buffer text = { .pool = test_pool() };
	string_vec args = spell_args(test_pool(), &scenario);
	spell_fixture(&(struct yaml_writer){ .out = &text }, &scenario);
	buffer_put(&text, text_join(test_pool(), args.at, args.n, " "));
	return buffer_text(&text);
}

static void the_seed_decides(UNUSED void **state)
{
	assert_string_equal(spelled(7, 3), spelled(7, 3));
	assert_string_not_equal(spelled(7, 3), spelled(8, 3));
	assert_string_not_equal(spelled(7, 3), spelled(7, 4));
}

static void a_short_search_meets_every_trait(UNUSED void **state)
{
	bool met[8 * sizeof(trait_set)] = { false }, passes_64_bits = false;
	for (uint64_t run = 1; run <= 500; run++) {
		struct scenario scenario = scenario_generate(1, run);
		for (size_t trait = 0; trait < traits_count(); trait++) {
			struct scenario plainer = scenario;
			met[trait] |= trait_remove(&plainer, trait);
		}
		struct result truth = truth_of(test_pool(), &scenario);
		vec_each (row, &truth.rows)
			passes_64_bits |= row->count > UINT64_MAX;
	}
	for (size_t trait = 0; trait < traits_count(); trait++)
		if (!met[trait])
			fail_with("no scenario has the trait '%s'", trait_name(trait));
	assert_true(passes_64_bits);
}

/* Two sockets of one CPU each. With round rates, CPU n counts (n + 1) million a second, and each further uncore PMU
 * 100,000 more. */
static void the_truth_is_as_worked_out_by_hand(UNUSED void **state)
{
	struct scenario scenario = {
		.cpus = { { { 0 } }, { { 18 }, { 0, 1, 1, 1, 1, 1 } } },
		.n_cpus = 2,
		.l3 = OF_DIE,
		.node = OF_SOCKET,
		.domain = OF_SOCKET,
		.boxes = 2,
		.events = { { EVENT_UNCORE } },
		.n_events = 1,
		.aggr_mode = AGGR_SOCKET,
		.turns = 1,
		.turn_ms = 500,
		.runs = 1,
	};
	struct result truth = truth_of(test_pool(), &scenario);
	assert_int_equal(truth.rows.n, 2);
	assert_string_equal(truth.rows.at[1].at, "S1");
	assert_int_equal(truth.rows.at[0].count, (1000000 + 1100000) / 2);
	assert_int_equal(truth.rows.at[1].count, (2000000 + 2100000) / 2);
	assert_int_equal(truth.rows.at[1].cpus, 1);
}

/* Faults in the counting */

static void books_uncore_on_socket_0(struct result_row *row)
{
	if (spell_kind_of(row->name) == EVENT_UNCORE && text_equal(row->at, "S1"))
		row->at = "S0";
}

static void rounds_to_a_double(struct result_row *row)
{
	row->count = (uint128)(double)row->count;
}

static void counts_one_cpu(struct result_row *row)
{
	row->cpus = row->cpus > 0;
}

static void truncates_the_share(struct result_row *row)
{
	row->running = (int)row->running;
}

static void has_no_spread(struct result_row *row)
{
	row->spread = 0;
}

static void hides_partial_sums(struct result_row *row)
{
	row->state = text_equal(row->state, "partial") ? "exact" : row->state;
}

static void shows_starved_as_0(struct result_row *row)
{
	row->outcome = text_equal(row->state, "starved") ? RESULT_NUMBER : row->outcome;
}

static void stamps_late(struct result_row *row)
{
	row->stamp_ns++;
}

static void takes_the_clock_of_every_kind(struct result_row *row)
{
	if (text_equal(row->name, "GHz") && text_after(row->beside, "cpu_atom/"))
		row->scale /= 4;
}

static void doubles_a_metric(struct result_row *row)
{
	row->scale *= 2;
}

static const struct fault {
	const char *name;
	void (*spoil)(struct result_row *row);
	const char *file, *description;
	size_t most_cpus;
	uint64_t runs; /* 0 for 60 */
	unsigned kind; /* of the rows that it spoils */
} faults[] = {
	{ "uncore on the wrong socket", books_uncore_on_socket_0, "truth-missing-uncore-places",
	  "on S1, pmulab gives no row", 1, 150 },
	{ "counts as doubles", rounds_to_a_double, "truth-count-huge", "; right is ", 1 },
	{ "the column of CPUs", counts_one_cpu, "truth-cpus-places", "gives cpus 1; right is cpus 2", 2 },
	{ "a share that is cut", truncates_the_share, "truth-running-", ".00% running; right is ", 3 },
	{ "no spread", has_no_spread, "truth-spread-repeat", "gives a spread of 0.00%", 1 },
	{ "a partial sum called exact", hides_partial_sums, "truth-state-", "gives exact; right is partial", 2, 300 },
	{ "0 for unknown", shows_starved_as_0, "truth-counted-", "; right is not counted", 1 },
	{ "late stamps", stamps_late, "truth-time-intervals", "gives the time 1.000000001", 1 },
	{ "a small core that looks slow", takes_the_clock_of_every_kind, "ratios-figure-", "for GHz", 2, 400,
	  RESULT_RATIO },
	{ "a wrong metric", doubles_a_metric, "ratios-figure-metric", "gives 100.00; right is 50.000", 1, 200,
	  RESULT_METRIC },
};

static const struct fault *fault_at_hand;

static bool count_with_fault(struct pool *pool, const struct fixture *fixture, string_vec args, struct result *result,
			     struct error *err)
{
	if (!laws_replay(pool, fixture, args, result, err))
		return false;
	vec_each (row, &result->rows)
		if (row->kind == fault_at_hand->kind)
			fault_at_hand->spoil(row);
	return true;
}

static void is_found_and_shrunk(void **state)
{
	fault_at_hand = *state;
	struct collector got = search((struct bench){ count_with_fault }, fault_at_hand->runs ?: 60, test_folder());
	const struct fuzz_finding *finding = NULL;
	vec_each (other, &got.findings)
		if (!finding && strstr(other->path, fault_at_hand->file))
			finding = other;
	if (!finding)
		fail_with("none of the %zu findings is named %s", got.findings.n, fault_at_hand->file);
	assert_contains(finding->description, fault_at_hand->description);
	const struct fixture *fixture = load(finding->path);
	assert_in_range(fixture->model->cpus.n, 1, fault_at_hand->most_cpus);

	/* Its case holds the right value: pmulab passes it, and the faulty one does not. */
	struct result spoiled;
	struct error err;
	assert_int_equal(check_case(test_pool(), fixture, fixture->cases.at, (string_vec){ 0 }).kind, VERDICT_PASSED);
	assert_ok(count_with_fault(test_pool(), fixture, fixture->cases.at->args, &spoiled, &err), &err);
	assert_false(judge(fixture->cases.at, &spoiled, &(struct buffer){ .pool = test_pool() }));
}

static void a_finding_is_kept_once(UNUSED void **state)
{
	const char *folder = test_folder();
	const char *mine = test_write(folder, "truth-count-huge.yaml", "# finding: of my own\n");
	fault_at_hand = &faults[1];
	struct collector first = search((struct bench){ count_with_fault }, 100, folder);
	assert_int_equal(first.findings.n, 1);
	assert_true(text_ends_with(first.findings.at[0].path, "/truth-count-huge-2.yaml"));
	assert_string_equal(test_read(mine), "# finding: of my own\n");

	const char *renamed = pool_printf(test_pool(), "%s/doubles.yaml", folder);
	assert_int_equal(rename(first.findings.at[0].path, renamed), 0);
	struct collector second = search((struct bench){ count_with_fault }, 100, folder);
	assert_int_equal(second.findings.n, 1);
	assert_string_equal(second.findings.at[0].path, renamed);
	assert_null(second.findings.at[0].description);
}

static void doubles_and_no_spread(struct result_row *row)
{
	rounds_to_a_double(row);
	has_no_spread(row);
}

static void one_fault_does_not_hide_another(UNUSED void **state)
{
	static const struct fault both = { .spoil = doubles_and_no_spread };
	fault_at_hand = &both;
	assert_int_equal(search((struct bench){ count_with_fault }, 100, test_folder()).findings.n, 2);
}

/* The truth is tried on the first run alone. Each later one is for another law to judge. */
static int runs_until_fault;

static bool count_wrongly_once(struct pool *pool, const struct fixture *fixture, string_vec args, struct result *result,
			       struct error *err)
{
	if (!laws_replay(pool, fixture, args, result, err))
		return false;
	if (runs_until_fault-- != 0)
		return true;
	vec_each (row, &result->rows)
		row->count += 1000;
	char *output = pool_strdup(pool, result->output);
	for (char *c = output; (c = strchr(c, '7'));)
		*c = '8';
	result->output = output;
	return true;
}

static void every_law_can_be_broken(UNUSED void **state)
{
	bool broken[N_LAWS] = { false };
	for (uint64_t run = 1; run <= 20; run++)
		for (int spoiled = 0; spoiled < 7; spoiled++) {
			struct scenario scenario = scenario_generate(1, run);
			struct breach breach;
			struct error err;
			runs_until_fault = spoiled;
			assert_ok(
				laws_try(test_pool(), &(struct bench){ count_wrongly_once }, &scenario, &breach, &err),
				&err);
			broken[breach.law] |= breach.mismatch.symptom != NO_SYMPTOM;
		}
	/* A wrong count breaks `truth` before `ratios` is tried, so two of the faults above show that one. */
	for (enum law law = 0; law < LAW_PEER; law++)
		if (!broken[law] && law != LAW_RATIOS)
			fail_with("nothing breaks the law '%s'", law_name(law));
}

static bool print_a_stray_line(struct pool *pool, const struct fixture *fixture, string_vec args, struct result *result,
			       struct error *err)
{
	bool ran = laws_replay(pool, fixture, args, result, err);
	if (ran && *result->output == '{')
		result->output = pool_printf(pool, "%s{\"counter-value\" : \"12\n%s", result->output, result->output);
	return ran;
}

static void a_fault_in_printing_fails_its_case(UNUSED void **state)
{
	struct collector got = search((struct bench){ print_a_stray_line }, 1, test_folder());
	assert_int_equal(got.findings.n, 1);
	assert_contains(got.findings.at[0].path, "/formats-");
	const struct fixture *fixture = load(got.findings.at[0].path);
	assert_int_equal(check_case(test_pool(), fixture, fixture->cases.at, (string_vec){ 0 }).kind, VERDICT_FAILED);
}

static bool refuse_to_count(UNUSED struct pool *pool, UNUSED const struct fixture *fixture, UNUSED string_vec args,
			    struct result *result, UNUSED struct error *err)
{
	*result = (struct result){ 255, "", "cannot open\nhint\n" };
	return true;
}

static void a_refusal_is_a_finding(UNUSED void **state)
{
	struct collector got = search((struct bench){ refuse_to_count }, 10, test_folder());
	assert_int_equal(got.findings.n, 1);
	assert_string_equal(got.findings.at[0].description, "pmulab exits with 255: cannot open");
}

static void findings_against_perf_fail_only_there(UNUSED void **state)
{
	const char *folder = test_folder();
	if (test_shell("perf --version").status != 0)
		fail_with("this test needs Debian's perf: run `make setup`");
	struct shell_result result = test_shell("pmulab fuzz --runs 3 --with perf -o %s", folder);
	assert_status(result, 1);
	assert_contains(result.out, ".yaml\n  run ");
	assert_status(test_shell("pmulab check %s", folder), 0);
	assert_contains(test_shell("pmulab check --with perf %s", folder).out, "# 0 passed, ");
	result = test_shell("pmulab fuzz --runs 3 --with perf -o %s", folder);
	assert_status(result, 1);
	assert_contains(result.out, "found before\n");
	assert_contains(result.out, "new: 0\n");
}

static const struct refusal {
	const char *name, *args;
	int status;
	const char *message;
} refusals[] = {
	{ "no folder", "--runs 1", 129, "fuzz needs -o DIR" },
	{ "an operand", "-o found machine.yaml", 129, "takes no operands" },
	{ "a seed that is no number", "-o found --seed x", 129, "--seed needs a whole number" },
	{ "no runs", "-o found --runs 0", 129, "--runs" },
	{ "a file for a folder", "-o file", 255, "cannot write findings to file" },
	{ "a folder below a file", "-o file/found", 255, "cannot make the folder file/found" },
	{ "a perf that is none", "-o found --with false", 255, "does not work as perf" },
};

static void is_refused(void **state)
{
	const struct refusal *row = *state;
	struct shell_result result = test_shell("cd %s && touch file && pmulab fuzz %s", test_folder(), row->args);
	assert_status(result, row->status);
	assert_contains(result.err, row->message);
}

int main(void)
{
	ADD_TEST(pmulab_keeps_every_law);
	ADD_TEST(the_seed_decides);
	ADD_TEST(a_short_search_meets_every_trait);
	ADD_TEST(the_truth_is_as_worked_out_by_hand);
	for (size_t i = 0; i < ARRAY_LENGTH(faults); i += test_stride())
		add_test(faults[i].name, is_found_and_shrunk, &faults[i]);
	ADD_TEST(a_finding_is_kept_once);
	ADD_TEST(one_fault_does_not_hide_another);
	ADD_TEST(every_law_can_be_broken);
	ADD_TEST(a_fault_in_printing_fails_its_case);
	ADD_TEST(a_refusal_is_a_finding);
	ADD_TEST(findings_against_perf_fail_only_there);
	ADD_TABLE(is_refused, refusals);
	return run_added_tests("fuzz");
}
