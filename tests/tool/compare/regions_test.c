#include "support/run.h"

/* On the fixture a microsecond is one page fault. In NEW, outer/inner has 50% more and outer 20% more. */
#define OLD "'script +outer advance:150000 +inner advance:100000 -inner -outer'"
#define NEW "'script +outer advance:150000 +inner advance:150000 -inner -outer +added -added'"

static const struct scene {
	const char *name, *script;
	int status;
	const char *out, *err;
} scenes[] = {
	{ "each region has its rows", "compare -j -e faults " OLD " " NEW " | grep '\"B\"' | cut -d, -f1,2,7", 0,
	  "{\"name\" : \"outer: calls\", \"region\" : \"outer\", \"mean\" : 1\n"
	  "{\"name\" : \"outer: faults\", \"region\" : \"outer\", \"mean\" : 300\n"
	  "{\"name\" : \"outer/inner: calls\", \"region\" : \"outer/inner\", \"mean\" : 1\n"
	  "{\"name\" : \"outer/inner: faults\", \"region\" : \"outer/inner\", \"mean\" : 150\n" },
	{ "a metric", "compare -M per_fault " OLD " " NEW, 0, "outer/inner: per_fault" },
	{ "a gate on one region", "compare -e faults --fail-above 'outer: faults=25%' " OLD " " NEW, 0, "passed" },
	{ "and on another, by an alias", "compare -e faults --fail-above outer/inner:page-faults=25% " OLD " " NEW, 1,
	  "", "outer/inner: faults is more than 25% higher" },
	{ "a gate on every region", "compare -e faults --fail-above faults=25% " OLD " " NEW, 1, "",
	  "outer/inner: faults is more" },
	{ "passes over one that is new", "compare -e faults --fail-above faults=50% " OLD " " NEW, 0, "not counted" },
	{ "unless it names it", "compare -e faults --fail-above 'added: faults=50%' " OLD " " NEW, 255, "",
	  "not counted" },
	{ "a gate on calls", "compare -e faults --fail-above calls=0 'script +a -a' 'script +a -a +a -a'", 1 },
	{ "a baseline remembers the option",
	  "compare -e page-faults --name x --save-baseline $TMP/b " OLD " >/dev/null && "
	  "pmulab compare -r 2 -e faults --name x --baseline $TMP/b --fail-above faults=25% " NEW,
	  1, "not in baseline", "outer/inner: faults is more than 25% higher in 'x' than in its baseline" },
	{ "a hybrid's sum",
	  "PMULAB_FIXTURE=tests/api/hybrid.yaml compare -e cycles --fail-above 'a: cycles=16%' "
	  "'script +a advance:30000000 -a' 'script +a advance:40000000 -a'",
	  1, "+16.67%", "a: cycles is more" },
	{ "hooks really run",
	  "compare -e faults --setup 'echo s >$TMP/log' --prepare 'echo p >>$TMP/log' true true "
	  ">/dev/null; xargs <$TMP/log",
	  0, "s p p p p p p\n", "no region was counted" },
	{ "--fixture", "compare --fixture skylake-x true true", 129, "", "set PMULAB_FIXTURE" },
	{ "--exact", "compare --exact true true", 129, "", "cannot be used with --exact" },
};

static struct shell_result run_script(const char *fixture, const char *script)
{
	return test_shell(
		"export PMULAB_FIXTURE=%s TMP=%s PATH=\"$(dirname \"$(command -v pmulab)\")/tests/api:$PATH\"\n"
		"compare() { pmulab compare --regions -r 2 \"$@\"; }; %s",
		fixture, test_folder(), script);
}

static void compares(void **state)
{
	const struct scene *scene = *state;
	struct shell_result result = run_script("tests/api/machine.yaml", scene->script);
	assert_status(result, scene->status);
	assert_contains(result.out, scene->out ?: "");
	assert_contains(result.err, scene->err ?: "");
}

static void finds_more_page_faults_on_this_kernel(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result = run_script("", "compare -r 5 -e faults --fail-above faults=5% "
						    "'script +a pages:2000 -a +b pages:2000 -b' "
						    "'script +a pages:2000 -a +b pages:2200 -b'");
	assert_status(result, 1);
	assert_contains(result.err, "b: faults");
	assert_null(strstr(result.err, "a: faults"));
}

int main(void)
{
	ADD_TABLE(compares, scenes);
	ADD_TEST(finds_more_page_faults_on_this_kernel);
	return run_added_tests("compare --regions");
}
