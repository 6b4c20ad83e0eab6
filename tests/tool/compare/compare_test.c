#include "support/fake.h"
#include "support/run.h"
#include "tool/compare/compare.h"

/* From a printed table of Student's t. */
static const struct t_row {
	const char *name;
	double freedom, t;
} t_rows[] = {
	{ "1 degree of freedom", 1, 12.706 }, { "2 degrees", 2, 4.303 },       { "5 degrees", 5, 2.571 },
	{ "30 degrees", 30, 2.042 },          { "1000 degrees", 1000, 1.962 },
};

static void finds_students_t(void **state)
{
	const struct t_row *row = *state;
	assert_within(student_t(row->freedom, 0.95), row->t, 0.001);
}

static const struct change_row {
	const char *name;
	double a[3], b[3];
	struct change want;
} change_rows[] = {
	/* B's error is 1 / sqrt(3) on 2 degrees of freedom: 4.303 * 0.577 is 2.484. */
	{ "a steady baseline", { 100, 100, 100 }, { 109, 110, 111 }, { HIGHER, true, true, 10, 7.516, 12.484 } },
	/* 90 / (100 + 2.484) and 90 / (100 - 2.484). */
	{ "a steady other", { 99, 100, 101 }, { 90, 90, 90 }, { LOWER, true, true, -10, -12.182, -7.707 } },
	{ "within the noise",
	  { 100, 100, 100 },
	  { 101, 102, 103 },
	  { NO_DIFFERENCE_SHOWN, true, true, 2, -0.484, 4.484 } },
	{ "no noise at all", { 5, 5, 5 }, { 5, 5, 5 }, { NO_DIFFERENCE_SHOWN, true, true, 0, 0, 0 } },
	{ "a negative baseline that rises", { -10, -10, -10 }, { -9, -9, -9 }, { HIGHER, true, true, 10, 10, 10 } },
	{ "a baseline of 0", { 0, 0, 0 }, { 7, 7, 7 }, { HIGHER, false, false } },
	{ "a baseline that could be 0", { 0, 0, 3 }, { 50, 50, 50 }, { HIGHER, true, false, 4900 } },
};

static void works_out_the_change(void **state)
{
	const struct change_row *row = *state;
	struct spread a = { 0 }, b = { 0 };
	for (int i = 0; i < 3; i++) {
		spread_add(&a, row->a[i]);
		spread_add(&b, row->b[i]);
	}
	struct change got = change_between(&a, &b, 0.95);
	assert_int_equal(got.direction, row->want.direction);
	assert_int_equal(got.has_percent, row->want.has_percent);
	assert_int_equal(got.has_interval, row->want.has_interval);
	assert_within(got.percent, row->want.percent, 0.001);
	assert_within(got.low, row->want.low, 0.001);
	assert_within(got.high, row->want.high, 0.001);
}

/* Ten runs each, with a standard deviation of 3%. ./new counts 10% more than ./old and ./same. */
static struct change noisy_comparison(int seed, const char *other)
{
	struct pool *pool = pool_new(test_pool());
	struct notes notes = { .pool = pool };
	struct error err;
	const char *text = pool_printf(pool,
				       "pmulab: 1\nseed: %d\ncounters: [{event: faults, rate: 1e6, noise: 0.03},"
				       "{event: faults, command: ./new, rate: 1.1e6, noise: 0.03}]",
				       seed);
	const struct fixture *fixture = fixture_parse(pool, "noisy", text, strlen(text), &err);
	assert_ok(fixture, &err);
	struct stat_context context = { fake_backend_new(pool, fixture->model), &notes };
	struct compare_request request = { text_split(pool, pool_printf(pool, "./old,%s", other), ','),
					   .choice.events = text_split(pool, "faults", ','), .runs = 10 };
	struct comparison comparison;
	struct change change;
	assert_ok(compare_run(pool, &request, &context, &comparison, &err), &err);
	assert_true(quantity_change(&comparison, comparison.quantities.at, 1, 0.95, &change));
	pool_free(pool);
	return change;
}

/* 50 are expected, with a standard deviation of 7. */
static void one_in_twenty_shows_a_difference_that_is_not_there(void **state UNUSED)
{
	int alarms = 0;
	for (int seed = 0; seed < 1000; seed++)
		alarms += noisy_comparison(seed, "./old").direction != NO_DIFFERENCE_SHOWN;
	print_message("%d of 1000 comparisons of a command with itself showed a difference\n", alarms);
	assert_in_range(alarms, 29, 71);
}

static void a_tenth_more_is_found(void **state UNUSED)
{
	int covered = 0;
	for (int seed = 0; seed < 200; seed++) {
		struct change change = noisy_comparison(seed, "./new");
		assert_int_equal(change.direction, HIGHER);
		covered += change.low < 10 && 10 < change.high;
	}
	assert_in_range(covered, 180, 199);
}

static const char fixture[] =
	"pmulab: 1\npmus: {cpu: {type: 4}}\n"
	"workload: [{seconds: 0.1, memory: 1024000}, {command: new, seconds: 0.1, memory: 2048000},\n"
	"  {command: setuid, seconds: 0.1, user: 0.1},\n"
	"  {command: fails, seconds: 0.1, exit: 3}, {command: slow, seconds: 20}, {command: none, exec: ENOENT}]\n"
	"timeline: [{at: 130, signal: INT}]\n"
	"counters: [{event: cycles, rate: 1000}, {event: instructions, rate: 2000},\n"
	"  {event: instructions, command: new, rate: 2200}, {event: branches, rate: 100, running: 0.5},\n"
	"  {event: bus-cycles, fail: {open: ENOENT}}, {event: cs, command: new, rate: 10},\n"
	"  {event: faults, run: 2, rate: 10}, {event: faults, run: 3, rate: 10},\n"
	"  {event: faults, command: new, rate: 1000}, {event: cycles, command: setuid, enabled: 0.0001},\n"
	"  {event: cache-misses, rate: 10}, {event: cache-misses, command: old, run: 5, rate: 9000},\n"
	"  {event: branch-misses, command: new, run: 4, running: 0},\n"
	"  {event: ref-cycles, rate: 1000}, {event: ref-cycles, run: 3, rate: 9000}]\n";

static const struct scene {
	const char *name, *args;
	int status;
	const char *out, *err;
} scenes[] = {
	{ "the table", "-r 3 -e instructions,bus-cycles old new", 0,
	  "A: old (3 runs)\nB: new (3 runs)\n\n"
	  "                          mean       stddev    change          95% interval  verdict\n"
	  "instructions  A          200.0        0.00%\n"
	  "              B          220.0        0.00%   +10.00%    +10.00% to +10.00%  higher\n"
	  "bus-cycles    A  not supported\n"
	  "wall-time     A        100.000 msec   0.00%\n"
	  "              B        100.000 msec   0.00%    +0.00%      +0.00% to +0.00%  no difference shown\n"
	  "peak-memory   A           1000 KiB    0.00%\n"
	  "              B           2000 KiB    0.00%  +100.00%  +100.00% to +100.00%  higher\n" },
	{ "without -r it takes three seconds", "-e cycles old new", 0, "A: old (15 runs)" },
	{ "a metric, as JSON", "-j -r 2 -M IPC old new old", 0,
	  "{\"name\" : \"IPC\", \"unit\" : \"\", \"label\" : \"B\", \"command\" : \"new\", \"runs\" : 2, \"mean\" : "
	  "2.2, "
	  "\"stddev\" : 0, \"change\" : 10.000000, \"low\" : 10.000000, \"high\" : 10.000000, \"verdict\" : "
	  "\"higher\"}\n" },
	{ "a ratio, and an event twice", "-r 2 -e cycles,instructions,cycles new old", 0,
	  "instructions: insn per cycle" },
	{ "what is missing, as JSON", "-j -r 2 -e bus-cycles old new", 0,
	  "\"runs\" : 0, \"missing\" : \"not supported\"}" },
	{ "Markdown keeps a command text", "--markdown -r 2 -e cycles 'old | <b>' new", 0,
	  "- A: old \\| \\<b\\> (2 runs)\n- B: new (2 runs)\n\n|  |  | mean |", "each is run by sh -c" },
	{ "a gate that trips", "-r 2 -e instructions --fail-above instructions=3% old new", 1, "higher",
	  "instructions is more than 3% higher in B" },
	{ "a gate that holds", "-r 2 -e instructions --fail-above instructions=10.5% --fail-above wall-time=0% old new",
	  0 },
	{ "a rise from nothing", "-r 2 -e cs --fail-above cs=1000% old new", 1 },
	/* A has 0 and 1, B always 100: 100 / (0.5 + 3.18 * 0.289) is a rise of 6,949% at least. */
	{ "a rise from nearly nothing", "-r 4 -e faults --fail-above faults=6900% old new", 1 },
	{ "and a gate above that rise", "-r 4 -e faults --fail-above faults=7000% old new", 0 },
	{ "a gate on what user mode never sees", "-r 2 -e migrations:u --fail-above migrations=1% old new", 255, "",
	  "cannot judge migrations:u, which is always 0" },
	{ "a gate on a true 0", "-r 2 -e major-faults:u --fail-above major-faults=1% old new", 0 },
	{ "no count falls by more than all of it", "-r 4 -e cache-misses new old", 0, "  -100.00% to +" },
	{ "a gate on nothing", "-e cycles --fail-above cycle=1% old new", 129, "", "did you mean 'cycles'?" },
	{ "a gate with no limit", "--fail-above cycles old new", 129, "", "a name and a percentage" },
	{ "a gate on what is not supported", "-r 2 -e bus-cycles --fail-above bus-cycles=1% old new", 255, "",
	  "not counted" },
	{ "a gate on a command that lost its counters", "-r 2 -e cycles --fail-above cycles=1% old setuid", 255, "",
	  "not counted" },
	{ "a gate on runs that failed", "-r 2 -e cycles --fail-above cycles=1% old fails", 255, "",
	  "runs that failed" },
	{ "failed runs", "-r 4 -e cycles old fails", 0, "", "4 runs of B failed, the first with status 3" },
	{ "multiplexing", "-r 2 -e branches old new", 0, "", "branches: multiplexed" },
	{ "a count that some runs lack", "-r 5 -e branch-misses old new", 0, "",
	  "branch-misses was counted in only 4 of the 5 runs of B" },
	{ "an outlier", "-r 8 -e ref-cycles old new", 0, "", "A has outliers in ref-cycles" },
	{ "the warm-up is not counted", "-r 8 --warmup 3 -e ref-cycles old new", 0, "A    100.0 " },
	{ "an interruption", "-r 9 -e cycles slow 'slow 2'", 130, "A: slow (2 runs)", "interrupted" },
	{ "one command", "old", 129, "", "from 2 to 26 commands" },
	{ "one run", "-r 1 old new", 129, "", "from 2" },
	{ "an empty command", "old ' '", 129, "", "command B is empty" },
	{ "an open quote", "old \"'new\"", 129, "", "command B: the quote" },
	{ "a command that is not there", "old none", 255, "", "cannot run 'none'" },
};

static void compares(void **state)
{
	const struct scene *scene = *state;
	struct shell_result result =
		test_shell("pmulab compare --fixture %s %s", test_write(test_folder(), "f.yaml", fixture), scene->args);
	assert_status(result, scene->status);
	assert_contains(result.out, scene->out ?: "");
	assert_contains(result.err, scene->err ?: "");
}

int main(void)
{
	ADD_TABLE(finds_students_t, t_rows);
	ADD_TABLE(works_out_the_change, change_rows);
	ADD_TEST(one_in_twenty_shows_a_difference_that_is_not_there);
	ADD_TEST(a_tenth_more_is_found);
	ADD_TABLE(compares, scenes);
	return run_added_tests("compare");
}
