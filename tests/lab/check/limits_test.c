/* Input that is too large, or reaches outside its fixture, is refused with its file and its limit. */
#include "base/pattern.h"
#include "lab/replay/replay.h"
#include "support/run.h"

#define V1 "pmulab: 1\n"
#define CASE(args) "cases: [{name: c, message: never, args: '" args "'}]\n"
#define TIMES_10(text) text text text text text text text text text text
#define TIMES_100(text) TIMES_10(TIMES_10(text))
#define STEPS "the run passes the limit of 4000000 steps, such as readings and intervals"
#define CPU_TIME "the run passes the limit of 1 s of CPU time"
#define ALPHABET "a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/q/r/s/t/u/v/w/x/y/z"
#define ENDLESS V1 "workload: {seconds: forever}\n"
#define METRIC(expression) "metrics: [{name: m, group: g, expr: '" expression "'}, {name: good, group: g, expr: cs}]\n"

/* In `text`, "@" stands for `count` times `piece`, in which "$" stands for a serial number. */
static const struct refusal {
	const char *name, *text, *words;
	const char *piece;
	size_t count;
} refusals[] = {
	{ "nested brackets", "@", "limit of 64 levels", "[", 200000 },
	{ "four billion CPUs", V1 "machine: {sockets: 65536, cores: 65536}", "limit of 65536 CPUs" },
	{ "a range of four billion", V1 "machine: {offline: 0-4294967295}", "limit of 65536 CPUs" },
	{ "an empty file", "", "the file is empty" },
	{ "a negative rate", V1 "counters: [{event: cs, rate: -1}]", "not negative" },
	{ "a newer format", "pmulab: 2", "upgrade pmulab" },
	{ "millions of values", V1 "about: [@]", "limit of 4000000 values", "1,", 4000000 },
	{ "tasks", V1 "tasks:\n@", "3:1: this passes the limit of 250000 tasks", "- {}\n", 250001 },
	{ "hooks", V1 "hooks:\n@", "limit of 10000 hooks", "- exit: 1\n", 10001 },
	{ "workloads", V1 "workload: [@{}]", "limit of 10000 workloads", "{},", 10000 },
	{ "listed CPUs", V1 "machine: {cpus: [@{}]}", "limit of 65536 CPUs", "{},", 65536 },
	{ "a timeline behind an alias", V1 "cases: &a [@{}]\ntimeline: *a", "limit of 10000 entries", "{},", 10000 },
	{ "words in args", V1 CASE("@"), "limit of 2000000 words", "a ", 2000001 },
	{ "a long alias in many entries",
	  V1 "pmus: {p: {type: 9, events: {a: '" TIMES_100("config=1,") "'}}}\ncounters: [@]",
	  "limit of 8000000 characters", "{event: p/a/},", 10000 },
	{ "numbers that swell", V1 "cases: [{name: c, expect: [@]}]", "limit of 8000000 characters",
	  "{event: a, value: 1e400},", 20000 },
	{ "many directives", "@---\n" V1, "limit of 100 %TAG", "%TAG !a$! b\n", 200000 },
	{ "one directive too many", "@---\n" V1, "limit of 100 %TAG", "%TAG !a$! b\n", 101 },
	{ "PMUs", V1 "pmus:\n@", "limit of 4096 PMUs", "  p$: {}\n", 4097 },
	{ "many events", V1 CASE("-e @cs true"), "limit of 65536 events", "cs,", 65536 },
	{ "many events over many options", V1 CASE("@true"), "limit of 65536 events", "-e cs,cs,cs,cs ", 16385 },
	{ "endless intervals", ENDLESS CASE("-n -I 1 true"), STEPS },
	{ "intervals times CPUs", V1 "machine: {cores: 256}\n" CASE("-a -e cs -I 1 --interval-count 20000"), STEPS },
	{ "endless looks for threads", ENDLESS CASE("--follow-threads -n true"), STEPS },
	{ "a long name in each interval", ENDLESS CASE("-I 1 -e cs/name=@/ true"), "limit of 768 MiB of memory", "n",
	  100000 },
	{ "CPUs times events", V1 "machine: {cores: 65536}\n" CASE("-a -e @cs true"),
	  "counters, past the limit of 1500000", "cs,", 30 },
	{ "CPUs times events that stand alone", V1 "machine: {cores: 65536}\n" CASE("-a -e @cs true"),
	  "at least 1507328 counters", "cycles,", 60000 },
	{ "CPUs times cgroups",
	  V1 "machine: {cores: 65536}\ncgroups: [" ALPHABET "]\n" CASE("-a -e cs --for-each-cgroup ^ true"),
	  "counters, past the limit of 1500000" },
	{ "a deep metric beside a good one", V1 METRIC("@") CASE("-M g true"), "limit of 256 levels", "(", 300 },
	{ "a long metric", V1 METRIC("@1") CASE("-M m true"), "limit of 1048576 bytes", "cs+", 400000 },
	{ "a cgroup pattern that swells", V1 CASE("-a --for-each-cgroup \"\\(a\\{255\\}\\)\\{255\\}\" true"),
	  "limit of 1024 characters" },
	{ "cgroup patterns times cgroups", V1 "cgroups: [" ALPHABET "]\n" CASE("-a --for-each-cgroup @ true"),
	  "limit of 5000000 matches", "^,", 200000 },
};

static struct shell_result check(const struct refusal *row, int seconds)
{
	struct buffer text = { .pool = test_pool() };
	size_t head = strcspn(row->text, "@");
	buffer_add(&text, row->text, head);
	for (size_t i = 0; i < row->count; i++) {
		const char *serial = strchrnul(row->piece, '$');
		buffer_add(&text, row->piece, (size_t)(serial - row->piece));
		if (*serial)
			buffer_printf(&text, "%zu%s", i, serial + 1);
	}
	buffer_put(&text, row->text + head + (row->count > 0));
	return test_shell("PMULAB_CASE_SECONDS=%d pmulab check %s", seconds,
			  test_write(test_folder(), "big.yaml", buffer_text(&text)));
}

static void is_refused_by_name(void **state)
{
	const struct refusal *row = *state;
	struct shell_result result = check(row, 600);
	assert_status(result, 255);
	assert_contains(result.err, "big.yaml:");
	assert_contains(result.err, row->words);
}

#define GOOD_CASE "{name: good, args: -e cs true, expect: [{event: cs}]}"

/* Each takes few steps, and minutes of CPU time. */
static const struct refusal slow_cases[] = {
	{ "expectations times rows",
	  V1 "cases: [{name: c, args: -a -e cs -I 1 --interval-count 50000, expect: [@]}, " GOOD_CASE "]", NULL,
	  "{event: cs},", 50000 },
	{ "entries times counters",
	  V1 "machine: {cores: 65536}\ncounters: [@]\ncases: [{name: c, args: -a -e cs true, message: m}, " GOOD_CASE
	     "]",
	  NULL, "{event: cs, run: 2},", 50000 },
};

static void stops_a_slow_case_and_runs_the_next(void **state)
{
	struct shell_result result = check(*state, 1);
	assert_status(result, 255);
	assert_contains(result.err, "big.yaml:");
	assert_contains(result.err, CPU_TIME);
	assert_contains(result.out, "not ok 1 ");
	assert_contains(result.out, "\nok 2 ");
}

/* glibc keeps a state for each arrangement of the last 31 letters that it meets. */
static void stops_a_pattern_that_swells_while_it_matches(void **state UNUSED)
{
	struct buffer names = { .pool = test_pool() };
	unsigned seed = 1;
	for (int i = 1; i <= 500 * 200; i++)
		buffer_printf(&names, "%c%s", "ab"[rand_r(&seed) >> 8 & 1], i % 200 ? "" : ",");
	const char *text = V1 "cgroups: [@]\ncases: [{name: c, message: m, args: '-a -e cs --for-each-cgroup "
			      ".*a..............................c$ true'}, " GOOD_CASE "]";
	stops_a_slow_case_and_runs_the_next(&(void *){ &(struct refusal){ "", text, NULL, buffer_text(&names), 1 } });
}

static void counts_the_bytes_of_the_output(void **state UNUSED)
{
	struct error err;
	struct result result;
	struct replay_request request = { fixture_parse(test_pool(), "f", ENDLESS, strlen(ENDLESS), &err) };
	const char *args[] = { "-I1", "-ecs", pool_printf(test_pool(), "-x%100000s", ""), "true" };
	array_each (word, args)
		vec_add(test_pool(), &request.args, *word);
	assert_false(replay(test_pool(), &request, &result, &err));
	assert_contains(err.what, "limit of 512 MiB for its rows and output");
}

#define PASSES "cases: [" GOOD_CASE "]\n"

static const struct refusal near_misses[] = {
	{ "hooks at the limit", V1 "hooks:\n@" PASSES, NULL, "- exit: 0\n", 10000 },
	{ "directives at the limit", "@---\n" V1 PASSES, NULL, "%TAG !a$! b\n", 100 },
	{ "directives in comments", "@" V1 PASSES, NULL, "# %TAG !a! b\n", 101 },
	{ "a section's name in a text", V1 "about: |\n  pmus:\n@" PASSES, NULL, "    p$: 1\n", 5000 },
};

static void is_taken(void **state)
{
	struct shell_result result = check(*state, 600);
	assert_status(result, 0);
}

static void stat_refuses_too_many_counters_before_it_makes_them(void **state UNUSED)
{
	const char *path = test_write(test_folder(), "f.yaml", V1 "machine: {cores: 65536}");
	struct shell_result result = test_shell("pmulab stat --fixture %s -a -e " TIMES_100("cs,cs,") "cs true", path);
	assert_status(result, 255);
	assert_contains(result.err, "f.yaml: the run needs at least 13172736 counters, past the limit of 8388608");
}

/* Each would leave a file named `mark`, or write to descriptor 3, if it were obeyed. */
static const struct outreach {
	const char *name, *args;
	const char *wanted; /* keys of a case that passes only on the fixture's own answer */
} refused_outreaches[] = {
	{ "a hook before", "--pre \"touch mark\" true" },  { "a hook after, cut short", "--pos=\"touch mark\" true" },
	{ "a report file among letters", "-aomark true" }, { "a descriptor", "--log-fd 3 true" },
	{ "a control channel", "--control fd:3,3 true" },  { "a page", "--html mark true" },
	{ "an export", "--prometheus mark true" },         { "a capture", "--capture mark true" },
	{ "a metric file", "--metric-file f.yaml true" },  { "another fixture", "--fixture f.yaml true" },
	{ "a library", "--pfm-events cycles true" },       { "before a bad option", "-o mark --nonsense" },
};

static void is_not_obeyed(void **state)
{
	const struct outreach *row = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml", pool_printf(test_pool(), V1 CASE("%s"), row->args));
	struct shell_result result =
		test_shell("cd %s; pmulab check f.yaml 3>&1 >/dev/null; status=$?; ls; exit $status", folder);
	assert_status(result, 255);
	assert_string_equal(result.out, "f.yaml\n");
	assert_contains(result.err, "is refused");
}

#define RAN_ON_THE_FAKE "expect: [{event: task-clock, value: 7000.00}]"

static const struct outreach contained_outreaches[] = {
	{ "the command", "touch mark", RAN_ON_THE_FAKE },
	{ "record", "record -o mark true", RAN_ON_THE_FAKE },
	{ "report", "report -i f.yaml", RAN_ON_THE_FAKE },
	{ "help", "--help true", RAN_ON_THE_FAKE },
	/* No kernel has this in the file, so only the fixture can have refused it. */
	{ "a file of sysfs", "--smi-cost true", "exit: 255, message: 'freeze_on_smi: Invalid argument'" },
	{ "the list of ports", "--iostat=list", "exit: 129, message: is not a root port" },
};

static void stays_inside_the_fixture(void **state)
{
	const struct outreach *row = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml",
		   pool_printf(test_pool(),
			       V1 "machine:\n"
				  "  files: {/sys/devices/cpu/freeze_on_smi: neither,\n"
				  "          /sys/bus/event_source/devices/uncore_iio_0/die0: '0000:17'}\n"
				  "pmus:\n"
				  "  cpu: {type: 4}\n"
				  "  msr: {type: 9, events: {smi: config=4, aperf: config=1}}\n"
				  "  uncore_iio_0: {type: 20, cpumask: 0}\n"
				  "workload: {seconds: 7}\n"
				  "counters: [{event: task-clock, rate: 1e9}]\n"
				  "cases: [{name: c, args: '%s', %s}]\n",
			       row->args, row->wanted));
	struct shell_result result = test_shell("cd %s; pmulab check f.yaml 2>&1; ls", folder);
	assert_string_equal(result.out, "ok 1 - f.yaml: c\n1..1\n# 1 passed, 0 failed, 0 skipped\nf.yaml\n");
}

static const struct pattern {
	const char *name, *text;
	int flags;
	const char *words; /* of the refusal; NULL if it is taken */
} patterns[] = {
	{ "a pod's cgroup", "^kubepods.*/pod\\([0-9a-f]\\{4,8\\}_\\)\\{4\\}[0-9a-f]\\{12\\}/.\\{64\\}$" },
	{ "a CPU's model", "AuthenticAMD-25-([245][[:xdigit:]]|[[:xdigit:]]{1,2})+", REG_EXTENDED },
	{ "signs in a set are plain", "[^]{999}[:alpha:]((((((((((((((]{9}", REG_EXTENDED },
	{ "signs with no backslash are plain", "((((((((((((((a{999}{999}" },
	{ "at the limit of length", "(a{127}){8}", REG_EXTENDED },
	{ "past it", "(a{128}){,8}", REG_EXTENDED, "limit of 1024" },
	{ "a count over 64 bits", "a{18446744073709551617}", REG_EXTENDED, "limit of 1024" },
	{ "each plus doubles", "a+++++++++++++++++++++++++++++++", REG_EXTENDED, "limit of" },
	{ "stars on stars", "a**************", REG_EXTENDED, "limit of 12" },
	{ "deep groups", "((((((((((((((a))))))))))))))", REG_EXTENDED, "limit of 12" },
	{ "repeated boundaries", "\\(\\b\\|\\B\\)\\{5\\}", 0, "limit of 12" },
	{ "anchors in loops", "(^|$)*(^|$)*(^|$)*(^|$)*(^|$)*", REG_EXTENDED, "limit of 12" },
	{ "a reference back", "\\(a*\\)*\\1b", 0, "refers back" },
	{ "an open set", "[[:alpha", 0, "not a regular expression" },
	{ "an open count", "a\\{1", 0, "not a regular expression" },
	{ "a last backslash", "a\\", 0, "not a regular expression" },
};

static void is_weighed_before_it_is_compiled(void **state)
{
	const struct pattern *row = *state;
	struct error err;
	const regex_t *regex = pattern_compile(test_pool(), row->text, row->flags, &err);
	if (!row->words) {
		assert_ok(regex, &err);
		return;
	}
	assert_null(regex);
	assert_contains(err.what, row->words);
}

static void metrics_that_name_a_long_one_have_a_limit(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	buffer_put(&text, V1 CASE("-M g true") "metrics:\n- name: long\n  expr: 1");
	for (int i = 0; i < 10000; i++)
		buffer_put(&text, "+1");
	for (int i = 0; i < 50; i++)
		buffer_printf(&text, "\n- {name: m%d, group: g, expr: long}", i);
	is_refused_by_name(&(void *){ &(struct refusal){ "", buffer_text(&text), "limit of 500000 terms" } });
}

int main(void)
{
	ADD_TABLE(is_refused_by_name, refusals);
	ADD_TABLE(stops_a_slow_case_and_runs_the_next, slow_cases);
	ADD_TEST(stops_a_pattern_that_swells_while_it_matches);
	ADD_TEST(counts_the_bytes_of_the_output);
	ADD_TABLE(is_taken, near_misses);
	ADD_TEST(stat_refuses_too_many_counters_before_it_makes_them);
	ADD_TEST(metrics_that_name_a_long_one_have_a_limit);
	ADD_TABLE(is_not_obeyed, refused_outreaches);
	ADD_TABLE(stays_inside_the_fixture, contained_outreaches);
	ADD_TABLE(is_weighed_before_it_is_compiled, patterns);
	return run_added_tests("limits");
}
