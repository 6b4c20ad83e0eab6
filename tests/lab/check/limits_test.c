/* Input that is too large, or reaches outside its fixture, is refused with its file and its limit. */
#include "base/pattern.h"
#include "support/run.h"

#define V1 "pmulab: 1\n"
#define CASE(args) "cases: [{name: c, message: never, args: '" args "'}]\n"
#define TIMES_10(text) text text text text text text text text text text
#define TIMES_100(text) TIMES_10(TIMES_10(text))
#define STEPS "the run passes the limit of 4000000 steps, such as readings and intervals"
#define FORESEEN STEPS ", going by what is still to come"
#define REACHED STEPS "\n"
#define ALPHABET "a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/q/r/s/t/u/v/w/x/y/z"
#define ENDLESS V1 "workload: {seconds: forever}\n"
#define METRIC(expression) "metrics: [{name: m, group: g, expr: '" expression "'}, {name: good, group: g, expr: cs}]\n"

/* In `text`, "@" stands for `count` times `piece`. */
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
	/* Parsing would stumble on the stray bracket first, so these show that it has not begun. */
	{ "lines that end in CR", V1 "about: ]\r@", "limit of 4000000 values", "- 1\r", 4000000 },
	{ "sequences in sequences", V1 "about: ]\n@", "limit of 4000000 values", "- - - - - 1\n", 800000 },
	{ "tasks, one to a line", V1 "about: ]\ntasks:\n@", "3:1: this passes the limit of 250000 tasks",
	  "- {pid: 1}\n", 250001 },
	{ "hooks of two lines", V1 "about: ]\nhooks: # all\r\n@", "limit of 10000 hooks",
	  "  - exit: 1\r\n\r\n# next\r\n    seconds: 2\r\n", 10001 },
	{ "workloads in JSON", "{\"about\": ], \"workload\": [@{}]}", "limit of 10000 workloads",
	  "{\"command\": \"a\\\"]\", \"exit\": 1}, ", 10000 },
	{ "PMUs", V1 "about: ]\npmus:\n@", "limit of 4096 PMUs", "  p:\n    type: 9\n", 4097 },
	{ "listed CPUs", V1 "about: ]\nmachine: {cpus: [@{}]}", "limit of 65536 CPUs", "{cpu: 1}, # ]\n", 65536 },
	{ "a timeline behind an alias", V1 "cases: &a [@{}]\ntimeline: *a", "limit of 10000 entries", "{},", 10000 },
	{ "words in args", V1 CASE("@"), "limit of 2000000 words", "a ", 2000001 },
	{ "a long alias in many entries",
	  V1 "pmus: {p: {type: 9, events: {a: '" TIMES_100("config=1,") "'}}}\ncounters: [@]",
	  "limit of 8000000 characters", "{event: p/a/},", 10000 },
	{ "numbers that swell", V1 "cases: [{name: c, expect: [@]}]", "limit of 8000000 characters",
	  "{event: a, value: 1e400},", 20000 },
	{ "many directives", "@---\n" V1, "limit of 100 %TAG", "%TAG !a! b\n", 101 },
	{ "many events", V1 CASE("-e @cs true"), "limit of 65536 events", "cs,", 65536 },
	{ "many events over many options", V1 CASE("@true"), "limit of 65536 events", "-e cs,cs,cs,cs ", 16385 },
	{ "endless intervals", ENDLESS CASE("-n -I 1 true"), FORESEEN },
	{ "two billion runs", V1 CASE("-n -r 2000000000 true"), FORESEEN },
	{ "runs until a late signal", V1 "timeline: [{at: 1e9, signal: INT}]\n" CASE("-n -r 0 true"), FORESEEN },
	{ "runs times CPUs", V1 "machine: {cores: 256}\n" CASE("-a -e cs -r 50000 true"), FORESEEN },
	{ "a few intervals too many", V1 CASE("-a -n -I 1 --interval-count 4010000"), FORESEEN },
	{ "a long workload", V1 "workload: [{command: x, seconds: 5000}]\n" CASE("-n -I 1 x"), FORESEEN },
	{ "a long-lived process", V1 "tasks: [{pid: 1, exits: 5000}]\n" CASE("-n -I 1 -p 1"), FORESEEN },
	{ "intervals times CPUs", V1 "machine: {cores: 256}\n" CASE("-a -e cs -I 1 --interval-count 20000"), FORESEEN },
	{ "intervals times rows", V1 "machine: {cores: 256}\n" CASE("-a -A -e cs -I 1 --interval-count 8000"),
	  FORESEEN },
	{ "intervals while counters still open",
	  ENDLESS "machine: {cores: 4096}\ncounters: [{event: cs, cpu: 4095, fail: {open: EACCES}}]\n" CASE(
		  "-a -I 1 -e @cs true"),
	  FORESEEN, "cs,", 31 },
	{ "endless intervals on a machine that changes",
	  ENDLESS "machine: {cores: 2}\ntimeline: [{at: 1, offline: 1}]\n" CASE("-a -e cs -I 1 true"), FORESEEN },
	{ "endless looks for threads", ENDLESS CASE("--follow-threads -e cs true"), FORESEEN },
	{ "a long metric on each CPU", V1 "machine: {cores: 4096}\n" METRIC("@1") CASE("-a -A -M m true"), FORESEEN,
	  "cs+", 100000 },
	{ "intervals that a stop may end", ENDLESS "timeline: [{at: 3999, control: ping}]\n" CASE("-n -I 1 true"),
	  "limit of 4000000 steps" },
	{ "expectations times rows", V1 "cases: [{name: c, args: -a -e cs -I 1 --interval-count 5000, expect: [@]}]",
	  "comparing the rows: the run passes the limit of 4000000 steps", "{event: cs},", 1000 },
	{ "entries times counters", V1 "machine: {cores: 4096}\ncounters: [@]\n" CASE("-a -e cs true"), REACHED,
	  "{event: cs, run: 2},", 20000 },
	{ "workloads times a long command", V1 "workload: [@]\n" CASE("-n -r 1000 " TIMES_100("0123456789")), REACHED,
	  "{command: x},", 10000 },
	{ "offline CPUs times a long cpumask",
	  V1 "machine: {cores: 65536, offline: 0-65534}\npmus: {u: {type: 9, cpumask: 0-30000}}\n" CASE("true"),
	  REACHED },
	{ "control commands times counters",
	  V1 "machine: {cores: 4096}\ntimeline: [@]\n" CASE("-a -e cs,cs,cs,cs true"), REACHED,
	  "{at: 0, control: \"" TIMES_10("enable\\n") "\"},", 1000 },
	{ "a long name in each interval", ENDLESS CASE("-I 1 -e cs/name=@/ true"), "limit of 4000000 steps", "n",
	  100000 },
	{ "a long metric in each interval", ENDLESS METRIC("@1") CASE("-M m -I 1 true"), "limit of 4000000 steps",
	  "cs+", 1000 },
	{ "CPUs times events", V1 "machine: {cores: 65536}\n" CASE("-a -e @cs true"),
	  "counters, past the limit of 1500000", "cs,", 30 },
	{ "CPUs times events that stand alone", V1 "machine: {cores: 65536}\n" CASE("-a -e @cs true"),
	  "at least 1507328 counters", "cycles,", 60000 },
	{ "CPUs times cgroups",
	  V1 "machine: {cores: 65536}\ncgroups: [" ALPHABET "]\n" CASE("-a -e cs --for-each-cgroup ^ true"),
	  "counters, past the limit of 1500000" },
	{ "the memory of many runs", V1 "machine: {cores: 64}\n" CASE("-a -e @cs -r 1200 true"),
	  "768 MiB for its counters and rows, going by", "cs,", 31 },
	{ "a deep metric beside a good one", V1 METRIC("@") CASE("-M g true"), "limit of 256 levels", "(", 300 },
	{ "a long metric", V1 METRIC("@1") CASE("-M m true"), "limit of 1048576 bytes", "cs+", 400000 },
	{ "a cgroup pattern that swells", V1 CASE("-a --for-each-cgroup \"\\(a\\{255\\}\\)\\{255\\}\" true"),
	  "limit of 1024 characters" },
	{ "cgroup patterns times cgroups", V1 "cgroups: [" ALPHABET "]\n" CASE("-a --for-each-cgroup @ true"),
	  "limit of 5000000 matches", "^,", 200000 },
};

static struct shell_result check(const struct refusal *row)
{
	struct buffer text = { .pool = test_pool() };
	size_t head = strcspn(row->text, "@");
	buffer_add(&text, row->text, head);
	for (size_t i = 0; i < row->count; i++)
		buffer_put(&text, row->piece);
	buffer_put(&text, row->text + head + (row->count > 0));
	return test_shell("pmulab check %s", test_write(test_folder(), "big.yaml", buffer_text(&text)));
}

static void is_refused_by_name(void **state)
{
	const struct refusal *row = *state;
	struct shell_result result = check(row);
	assert_status(result, 255);
	assert_contains(result.err, "big.yaml:");
	assert_contains(result.err, row->words);
}

#define PASSES(args) "cases: [{name: c, expect: [{event: none, value: absent}], args: '" args "'}]\n"

/* Each is within the limits, though a rough count or its first moments say otherwise. */
static const struct refusal near_misses[] = {
	{ "hooks at the limit", V1 "hooks:\n@" PASSES("true"), NULL, "- exit: 0\n\n# - no\n  seconds: 1\n", 10000 },
	{ "a last comma", V1 "hooks: [@]\n" PASSES("true"), NULL, "{command: 'a,''],', exit: 0}, # a, b\n ", 10000 },
	{ "a section's name in a comment", V1 "# hooks:\n# hooks: [@]\n" PASSES("true"), NULL, "a,", 10002 },
	{ "a short section before a long one", V1 "hooks:\n- exit: 0\ncgroups:\n@" PASSES("true"), NULL, "- a\n",
	  10002 },
	{ "a count ends the intervals", V1 PASSES("-a -I 1 --interval-count 5") },
	{ "a timeout ends the looks", ENDLESS PASSES("--follow-threads --timeout 100 true") },
	{ "a stop ends them", ENDLESS "timeline: [{at: 0.1, control: \"stop\\n\"}]\n" PASSES("-I 1 true") },
	{ "a stop that the workload ignores",
	  V1 "workload: {seconds: 5000, on_signal: ignore}\ntimeline: [{at: 0, control: \"stop\\n\"}]\n" PASSES(
		  "-I 1 true") },
	{ "the process ends them", V1 "tasks: [{pid: 1, exits: 0.1}]\n" PASSES("-I 1 -p 1") },
	{ "a signal ends the runs", V1 "timeline: [{at: 5000, signal: INT}]\n"
				       "cases: [{name: c, exit: 130, message: cut short, args: -r 2000000000 true}]" },
	{ "a signal ends them, but the workload lingers",
	  V1 "machine: {cores: 4096}\nworkload: {on_signal: ignore}\ntimeline: [{at: 0.1, signal: INT}]\n" PASSES(
		  "-a -e @cs -r 1000 true"),
	  NULL, "cs,", 31 },
	{ "an error ends the runs", V1 "workload: [{}, {}, {exec: ENOENT}]\n"
				       "cases: [{name: c, exit: 255, message: cannot run, args: -r 2000000000 true}]" },
	{ "late wakes skip ticks",
	  V1 "machine: {wake_late_ns: 1e9}\nworkload: {seconds: 5000}\n" PASSES("-n -I 1 true") },
	{ "listed wakes skip ticks",
	  V1 "machine: {wakes: [1, 5000]}\nworkload: {seconds: 5000}\n" PASSES("-n -I 1 true") },
	{ "a delay takes most of the time", V1
	  "workload: {seconds: 5000}\ntimeline: [{at: 1, control: \"ping\\n\"}]\n" PASSES("-n -D 4999000 -I 1 true") },
	{ "the CPUs go offline", V1 "machine: {cores: 256}\ntimeline: [{at: 0.1, offline: 1-255}]\n" PASSES(
					 "-a -e cs -I 1 --interval-count 20000") },
	{ "the cgroups go", V1 "machine: {cores: 256}\ncgroups: [{path: a, removed: 0.1}]\n" PASSES(
				    "-a -e cs --for-each-cgroup ^a -I 1 --interval-count 20000") },
	{ "unsupported events are not read",
	  V1 "machine: {cores: 256}\n" PASSES("-a -e cycles -I 1 --interval-count 20000") },
};

static void is_taken(void **state)
{
	struct shell_result result = check(*state);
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
	bool is_refused;
} outreaches[] = {
	{ "the command", "touch mark" },
	{ "a hook before", "--pre \"touch mark\" true", true },
	{ "a hook after, cut short", "--pos=\"touch mark\" true", true },
	{ "a report file among letters", "-aomark true", true },
	{ "a descriptor", "--log-fd 3 true", true },
	{ "a control channel", "--control fd:3,3 true", true },
	{ "a page", "--html mark true", true },
	{ "an export", "--prometheus mark true", true },
	{ "a capture", "--capture mark true", true },
	{ "a metric file", "--metric-file f.yaml true", true },
	{ "another fixture", "--fixture f.yaml true", true },
	{ "a library", "--pfm-events cycles true", true },
	{ "before a bad option", "-o mark --nonsense", true },
	{ "record", "record -o mark true" },
	{ "report", "report -i f.yaml" },
	{ "help", "--help" },
	{ "a file of sysfs", "--smi-cost true" },
	{ "the list of ports", "--iostat=list" },
};

static void a_case_stays_inside(void **state)
{
	const struct outreach *row = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml", pool_printf(test_pool(), V1 CASE("%s"), row->args));
	struct shell_result result =
		test_shell("cd %s; pmulab check f.yaml 3>&1 >/dev/null; status=$?; ls; exit $status", folder);
	assert_status(result, row->is_refused ? 255 : 1);
	assert_string_equal(result.out, "f.yaml\n");
	assert_contains(result.err, row->is_refused ? "is refused" : "");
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
	ADD_TABLE(is_taken, near_misses);
	ADD_TEST(stat_refuses_too_many_counters_before_it_makes_them);
	ADD_TEST(metrics_that_name_a_long_one_have_a_limit);
	ADD_TABLE(a_case_stays_inside, outreaches);
	ADD_TABLE(is_weighed_before_it_is_compiled, patterns);
	return run_added_tests("limits");
}
