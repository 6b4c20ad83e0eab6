/* Whole runs of stat with small tables of our own. */
#include "support/run.h"

#define FORMAT "format: {event: 'config:0-7', any: 'config:21'}"

/* `table` is JSON with ' for ". */
static struct shell_result stat_with_table(const char *machine, const char *table, const char *args)
{
	const char *folder = test_folder();
	test_write(folder, "x86/mapfile.csv", "GenuineIntel-6-11,v1,model,core\n");
	test_write(folder, "x86/model/all.json", test_json(table));
	test_write(folder, "machine.yaml", text_concat(test_pool(), "pmulab: 1\n", machine));
	return test_shell("cd '%s' && PMULAB_TABLES=. pmulab stat --fixture machine.yaml %s", folder, args);
}

#define DEFAULT(name, expression, heading)                                                      \
	"{'MetricName': '" name "', 'MetricExpr': '" expression "', 'MetricGroup': 'Default', " \
	"'DefaultMetricgroupName': '" heading "'}"

static void a_heading_over_several_groups_is_printed_once(void **state UNUSED)
{
	struct shell_result result = stat_with_table(
		"machine: {cpuid: GenuineIntel-6-11-1}\n"
		"pmus: {cpu: {type: 4, " FORMAT ", events: {a: event=1, b: event=2, c: event=3, d: event=4}}}\n",
		"[" DEFAULT("m1", "a + b + c",
			    "First") "," DEFAULT("m2", "b + d", "First") "," DEFAULT("m3", "a + c + d", "Second") "]",
		"true");
	assert_status(result, 0);
	const char *first = strstr(result.err, "First");
	assert_non_null(first);
	assert_null(strstr(first + 1, "First"));
	assert_non_null(strstr(first, "m2"));
	assert_contains(strstr(first, "m2"), "Second");
}

static void a_retire_latency_is_the_mean_of_the_table(void **state UNUSED)
{
	struct shell_result result =
		stat_with_table("machine: {cpuid: GenuineIntel-6-11-1}\npmus: {cpu: {type: 4, " FORMAT
				"}}\ncounters: [{event: r9, rate: 100}]\n",
				"[{'EventName': 'slow', 'EventCode': '9', 'RetirementLatencyMean': 2.46},"
				" {'MetricName': 'lost', 'MetricExpr': 'slow * slow:R'}]",
				"-v -x, -e slow:R -M lost true");
	assert_status(result, 0);
	assert_contains(result.err, "2.46,,slow:R,");
	assert_contains(result.err, ",246.00,lost");
	assert_contains(result.err, "not measured here");
}

int main(void)
{
	ADD_TEST(a_heading_over_several_groups_is_printed_once);
	ADD_TEST(a_retire_latency_is_the_mean_of_the_table);
	return run_added_tests("stat with tables");
}
