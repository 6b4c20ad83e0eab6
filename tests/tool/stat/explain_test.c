#include "support/run.h"

#include <json-c/json.h>

#define REGRESSIONS "fixtures/regressions/"

static const struct scene {
	const char *name, *fixture, *args;
	const char *shows[4], *hides;
} rows[] = {
	{ "each reading is scaled by its own times",
	  "perf-6.12/multiplexing.yaml",
	  "-a -e cycles,instructions --explain true",
	  { "cpu on CPU 1\n    read    value 1575000000, enabled 1000000000 ns, running 750000000 ns\n",
	    "1575000000 * 1000000000 / 750000000 = 2100000000: scaled by its own times",
	    "insn per cycle = instructions / cycles\n    = 6000000000 / 6870000000\n    = 0.87" } },
	{ "identical readings are shown once",
	  "../machines/skylake-x.yaml",
	  "-a -e cycles,uncore_imc/cas_count_read/ --explain true",
	  { "  cpu on CPUs 0-17,36-53, each of the 36\n    read    value 2400000000,",
	    "uncore_imc_4, uncore_imc_5 on CPU 18, each of the 6\n    read    value 16384000," },
	  "cpu on CPU 1" },
	{ "--no-scale",
	  "perf-6.12/multiplexing.yaml",
	  "-C 0 -e cycles --no-scale --explain true",
	  { "adds    250000000: not scaled, because of --no-scale" } },
	{ "a socket that is spoiled",
	  "perf-6.12/multiplexing.yaml",
	  "-a --per-socket -e cache-misses --explain=S1 true",
	  { "S1 cache-misses = <not counted> (starved)", "left out: it was enabled but never ran", "spoils the row" },
	  "on CPU 0" },
	{ "an interval's delta",
	  "perf-6.12/intervals.yaml",
	  "-C 3 -e instructions -I 1000 --interval-count 2 --summary --explain",
	  { "before  value 1000000000,", "delta   value 700000000, enabled 1000000000 ns, running 200000000 ns",
	    "summary instructions = 2833333333" } },
	{ "a metric with its inputs",
	  "reports/uncore-metric-merge.yaml",
	  "-a --per-socket -M mem_bw --explain=mem_bw true",
	  { "uncore_imc_1 on CPU 2", "(2400000 + 50000) * 64", "= 78.4 MB/s" },
	  "S1 lines_written =" },
	{ "a metric with no value",
	  "reports/group-limits.yaml",
	  "-M work_per_cycle --explain true",
	  { "for the command", "has no value: it divides by zero" } },
	{ "a place is matched whole",
	  "perf-6.12/aggregation-modes.yaml",
	  "-a -A -e cycles --explain=CPU1 true",
	  { "CPU1 cycles = 1000200006" },
	  "CPU10 cycles =" },
	{ "a part of a name",
	  "perf-6.12/ratios.yaml",
	  "--explain=FAULT true",
	  { "K/sec = 1000000 * page-faults / task-clock" },
	  "cycles =" },
	{ "a package counts once",
	  "perf-6.12/per-package-and-snapshot.yaml",
	  "-a -A -e pkg/energy/ --explain true",
	  { "another CPU speaks for this package", "total 41500 * scale 0.001 = 41.50 Joules",
	    "the row is not shown" } },
	{ "a level",
	  "counting/failed-reads.yaml",
	  "-a -e box/heat/,box/wraps/,box/huge/ -I 1000 --interval-count 2 --explain",
	  { "a level, which is neither", "no valid level", "it went backwards", "does not fit 64 bits" } },
	{ "failed reads",
	  "counting/failed-reads.yaml",
	  "-a -e cycles,major-faults -I 1000 --explain true",
	  { "it could not be read", "its start is unknown", "the sum of the rest", "the kernel would not open it" } },
	{ "a hybrid's task",
	  "counting/hybrid-tasks.yaml",
	  "-e instructions,cycles,cpu_core/event=7/ --explain true",
	  { "30000 * 1000000000 / 800000000 = 37500: scaled by the running time of all kinds",
	    "ran only on other kinds of core", "not scaled: without every kind of core" } },
	{ "an idle thread",
	  "perf-6.12/idle-threads.yaml",
	  "-p 100 --per-thread -e cycles --explain=sleeper true",
	  { "for thread 102", "adds    0: nothing ran for it to count, or it was switched off" } },
	{ "threads that were not found",
	  "counting/new-threads.yaml",
	  "-p 100 --follow-threads -e cycles --explain=other",
	  { "for thread 100 and its descendants", "less the rows of those that were found" } },
	{ "a mean",
	  "perf-6.12/repeat.yaml",
	  "-r 4 -e cycles,duration_time --explain true",
	  { "the mean of 4 runs", "mean 2100000000", "holds for every place" } },
	{ "a cgroup, beside CSV",
	  "perf-6.12/cgroups.yaml",
	  "-a -x, -e cycles -G web --explain true",
	  { "\n# cycles in web = 3760000000 (exact)\n#   takes" } },
	{ "a broken group, on a core",
	  "perf-6.12/groups.yaml",
	  "-a -A -e {cycles/percore=1/,instructions,branches,branch-misses} --explain true",
	  { "another member of its group is not supported", "percore=1: the readings of the chosen CPUs" } },
};

static struct result run(const struct scene *row, const char *more)
{
	const char *fixture = test_read(pool_printf(test_pool(), REGRESSIONS "%s", row->fixture));
	struct result result = test_stat(fixture, pool_printf(test_pool(), "%s %s", more, row->args));
	assert_int_equal(result.status, 0);
	return result;
}

static void check_sum(struct json_object *explained)
{
	struct json_object *readings = json_object_object_get(explained, "readings");
	struct json_object *count = json_object_object_get(explained, "count");
	const char *at = json_object_get_string(json_object_object_get(explained, "at"));
	uint64_t sum = 0;
	assert_true(json_object_array_length(readings) > 0);
	for (size_t i = 0; i < json_object_array_length(readings); i++)
		sum += json_object_get_uint64(json_object_object_get(json_object_array_get_idx(readings, i), "adds"));
	if (count && json_object_get_int(json_object_object_get(explained, "runs")) == 1 && at[0] != '(')
		assert_int_equal(json_object_get_uint64(count), sum);
}

static void explains(void **state)
{
	const struct scene *row = *state;
	const char *text = run(row, "").output;
	array_each (part, row->shows)
		assert_contains(text, *part ?: "");
	if (row->hides)
		assert_null(strstr(text, row->hides));

	/* As JSON every line parses, and each row's readings add up to its count. */
	string_vec lines = text_split(test_pool(), run(row, "-j").output, '\n');
	size_t n_explained = 0;
	vec_each (line, &lines) {
		if (!**line)
			continue;
		struct json_object *object = json_tokener_parse(*line);
		assert_non_null(object);
		if (json_object_object_get(object, "explain") && ++n_explained)
			check_sum(object);
		json_object_put(object);
	}
	assert_true(n_explained > 0);
}

static void a_filter_that_matches_nothing_is_noted(void **state UNUSED)
{
	assert_contains(test_stat("", "-e cs --explain=S9 true").messages,
			"no row's place, event or metric matches 'S9'");
}

static void a_name_stays_text(void **state UNUSED)
{
	struct result result =
		test_stat("tasks: [{pid: 5, comm: \"a\\e[2J\\nb\"}]", "-p 5 --per-thread -e cs --explain true");
	assert_contains(result.output, "a\\x1b[2J\\x0ab-5 cs = 0");
}

int main(void)
{
	ADD_TABLE(explains, rows);
	ADD_TEST(a_filter_that_matches_nothing_is_noted);
	ADD_TEST(a_name_stays_text);
	return run_added_tests("explain");
}
