#include "base/words.h"
#include "support/events.h"
#include "support/fake.h"
#include "support/run.h"
#include "tool/list/list.h"

#include <errno.h>
#include <json-c/json.h>

static const char server[] =
	"machine: {cores: 2, cpuid: GenuineIntel-6-55-4}\n"
	"tracepoints: [sched:sched_switch, irq:entry]\n"
	"pmus:\n"
	"  cpu: {type: 4, format: {event: 'config:0-7', edge: 'config:18', ldlat: 'config1:0-15'}, events: {loads: "
	"event=1}}\n"
	"  uncore_imc_0:\n"
	"    {type: 20, cpumask: 0, format: {event: 'config:0-7'}, events: {rd: {terms: event=4, scale: 64, unit: "
	"B}}}\n"
	"  uncore_imc_1: {type: 21, cpumask: 0, format: {event: 'config:0-7'}, events: {rd: {terms: event=4, scale: "
	"64, unit: B}}}\n"
	"  hv: {type: 22, cpumask: 0, format: {chip: 'config:0-7'}, events: {ticks: 'chip=?'}}\n"
	"counters: [{event: bus-cycles, fail: {open: ENOENT}}, {event: ref-cycles, fail: {open: EACCES}}]\n";

static const char hybrid[] =
	"machine:\n  cores: 2\n  cpuid: GenuineIntel-6-97-2\n"
	"  files: {/sys/class/hwmon/hwmon0/name: board, /sys/class/hwmon/hwmon0/fan1_input: '900',\n"
	"          /sys/class/hwmon/hwmon0/temp1_input: '5', /sys/class/hwmon/hwmon0/temp1_label: Core 0}\n"
	"pmus:\n"
	"  cpu_core: &core {type: 4, cpus: 0, format: {event: 'config:0-7', umask: 'config:8-15'}, events: {loads: "
	"event=1}}\n"
	"  cpu_atom: {<<: *core, type: 10, cpus: 1}\n";

static struct metric_definition own[] = {
	{ .name = "zz_rate",
	  .expression = "cs / 2",
	  .groups = "Yone;Ytwo",
	  .unit = "%",
	  .scale = 100,
	  .threshold = "zz_rate > 1",
	  .description = "Switches \"per\" \033pair",
	  .long_description =
		  "A description that is long enough to need more than one line of the terminal, and so gets two." },
	{ .name = "zz_loose", .expression = "cs" },
};

static struct event_context *context_of(const char *fixture)
{
	struct sysfs *sysfs = sysfs_new();
	sysfs->machine->backend = test_fake(fixture);
	return test_context(sysfs);
}

static const char *list(struct event_context *context, const char *filters, struct list_request request)
{
	struct buffer out = { .pool = test_pool() };
	struct error err;
	request.own_metrics = (metric_definitions){ own, ARRAY_LENGTH(own) };
	assert_ok(words_split(test_pool(), filters, &request.filters, &err), &err);
	return list_write(context, &request, &out, &err) ? buffer_text(&out) : describe_error(&err);
}

#define TEXT .form = LIST_TEXT
#define NAMES .form = LIST_NAMES
#define JSON .form = LIST_JSON

static const struct list_row {
	const char *name, *filters;
	struct list_request request;
	const char *want;
} rows[] = {
	{ "hardware events that the kernel does not deny having",
	  "hw",
	  { NAMES },
	  "branches branch-misses cache-misses cache-references cycles instructions ref-cycles idle-cycles-backend "
	  "idle-cycles-frontend \n" },
	{ "software events",
	  "sw",
	  { NAMES },
	  "alignment-faults bpf-output cgroup-switches cs cpu-clock migrations dummy emulation-faults major-faults "
	  "minor-faults faults task-clock core_wide duration_time has_pmem num_cores num_cpus num_cpus_online num_dies "
	  "num_packages smt_on system_time target_cpu user_time \n" },
	{ "a glob in any case", "itlb-*", { NAMES }, "iTLB-load-misses iTLB-loads \n" },
	{ "a part of a name, and a category",
	  "ticks tracepoint sdt",
	  { NAMES },
	  "hv/ticks,chip=?/ irq:entry sched:sched_switch \n" },
	{ "boxes are listed once",
	  "*/rd/ cpu/l",
	  { TEXT },
	  "  loads OR cpu/loads/                                [Kernel PMU event]\n"
	  "  uncore_imc/rd/                                     [Kernel PMU event]\n" },
	{ "every box", "*/rd/", { NAMES, .long_descriptions = true }, "uncore_imc_0/rd/ uncore_imc_1/rd/ \n" },
	{ "one box", "*/rd/", { NAMES, .pmu = "imc_1" }, "uncore_imc_1/rd/ \n" },
	{ "a PMU's terms",
	  "cpu/e",
	  { TEXT },
	  "  cpu/edge,event=0..255,ldlat=0..0xffff/modifier     [Raw event descriptor]\n" },
	{ "a vendor's event",
	  "ref_tsc",
	  { .descriptions = true, .details = true },
	  "\npipeline:\n  cpu_clk_unhalted.ref_tsc\n       [Cycles at the fixed rate. Unit: cpu]\n        "
	  "cpu/event=0,umask=0x3/\n" },
	{ "no descriptions", "ref_tsc", { TEXT }, "\npipeline:\n  cpu_clk_unhalted.ref_tsc\n" },
	{ "deprecated events are hidden", "uops.o", { NAMES }, "\n" },
	{ "unless asked for", "uops.o", { NAMES, .deprecated = true }, "uops.old \n" },
	{ "a group by its name",
	  "yone",
	  { .descriptions = true, .details = true },
	  "\nMetric Groups:\n\nYone:\n  zz_rate\n       [Switches \"per\" \\x1bpair]\n       [cs / 2]\n       [zz_rate "
	  "> 1]\n" },
	{ "a long description",
	  "yone",
	  { .long_descriptions = true },
	  "\nMetric Groups:\n\nYone:\n  zz_rate\n"
	  "       [A description that is long enough to need more than one line of the\n        terminal, and so gets "
	  "two.]\n" },
	{ "metrics by their names",
	  "zz_",
	  { TEXT },
	  "\nMetrics:\n\n  zz_loose\n\nMetric Groups:\n\nYone:\n  zz_rate\n\nYtwo:\n  zz_rate\n" },
	{ "the groups of a metric come first in its names", "zz_rate", { NAMES }, "Yone zz_rate Ytwo \n" },
	{ "no metrics on a box", "metric metricgroup", { NAMES, .pmu = "hv" }, "\n" },
	{ "JSON names each box",
	  "imc_1/rd irq:*",
	  { JSON },
	  "[\n{\n\t\"Unit\": \"uncore_imc_1\",\n\t\"EventName\": \"uncore_imc_1/rd/\",\n\t\"ScaleUnit\": \"64B\",\n"
	  "\t\"EventType\": \"Kernel PMU event\",\n\t\"Encoding\": \"uncore_imc_1/event=4/\"\n},\n"
	  "{\n\t\"EventName\": \"irq:entry\",\n\t\"EventType\": \"Tracepoint event\",\n\t\"Encoding\": "
	  "\"tracepoint/config=0x12d/\"\n}\n]\n" },
	{ "JSON for a metric in no group",
	  "zz_loose",
	  { JSON },
	  "[\n{\n\t\"MetricGroup\": \"No_group\",\n\t\"MetricName\": \"zz_loose\",\n\t\"MetricExpr\": \"cs\"\n}\n]\n" },
};

static void lists_as_given(void **state)
{
	const struct list_row *row = *state;
	assert_string_equal(list(context_of(server), row->filters, row->request), row->want);
}

static void categories_of_metrics(void **state UNUSED)
{
	const char *groups = list(context_of(server), "metricgroups", (struct list_request){ NAMES });
	assert_contains(groups, " Yone Ytwo ");
	assert_null(strstr(groups, "zz_"));
	const char *metrics = list(context_of(server), "metrics", (struct list_request){ NAMES });
	assert_contains(metrics, " zz_loose zz_rate ");
	assert_contains(metrics, "IPC ");
	assert_null(strstr(metrics, "Yone"));
	assert_contains(list(context_of(server), "metricgroup", (struct list_request){ TEXT }), "\nYone\nYtwo\n");
	assert_contains(list(context_of(server), "metricgroup", (struct list_request){ JSON }),
			"\"ScaleUnit\": \"100%\"");
}

static void everything_is_valid_json(void **state UNUSED)
{
	const char *text = list(context_of(server), "", (struct list_request){ JSON, .deprecated = true });
	struct json_object *all = json_tokener_parse(text);
	bool is_array = json_object_is_type(all, json_type_array);
	json_object_put(all);
	assert_true(is_array);
	assert_contains(
		text,
		"\t\"EventName\": \"uops.old\",\n\t\"EventType\": \"Kernel PMU event\",\n\t\"Deprecated\": \"1\",\n");
}

static void every_listed_event_resolves(void **state UNUSED)
{
	struct event_context *context = context_of(hybrid);
	string_vec names = text_split(test_pool(), list(context, "pmu sw", (struct list_request){ NAMES }), ' ');
	assert_in_range(names.n, 20, 50);
	for (size_t i = 0; i + 1 < names.n; i++)
		if (!events_resolve(context, names.at[i], NULL))
			fail_with("%s is listed but unknown", names.at[i]);
}

static void sensors_are_listed(void **state UNUSED)
{
	assert_string_equal(list(context_of(hybrid), "hwmon", (struct list_request){ .descriptions = true }),
			    "\nhwmon:\n  hwmon_board/fan1/\n       [Fan speed. Unit: hwmon_board]\n"
			    "  temp_core_0 OR hwmon_board/temp1/\n       [Temperature. Unit: hwmon_board]\n");
}

static void metrics_that_cannot_be_counted_are_marked(void **state UNUSED)
{
	const char *text = list(
		context_of("pmus: {cpu: {type: 4}}\ncounters: [{event: stalled-cycles-backend, fail: {open: ENOENT}}]"),
		"metric", (struct list_request){ .descriptions = true });
	assert_contains(text, "  backend_cycles_idle                                [Cannot be counted here]\n");
	assert_contains(text, "[Reason: this machine lacks stalled-cycles-backend]");
	assert_contains(text, "[Reason: this machine lacks msr/smi/]");
	assert_contains(text, "  IPC\n");
	assert_contains(text, "  stalled_cycles_per_instruction\n");
	assert_contains(list(context_of("machine: {cores: 1}"), "IPC", (struct list_request){ TEXT }),
			"[Cannot be counted here]");
}

static void gaps_are_noted(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_new();
	struct event_context context = { .machine = sysfs->machine };
	sysfs_put_all(sysfs, SYSFS_PMUS, "software/type=1");
	sysfs_fail(sysfs, "/sys/kernel/tracing/events", EACCES);
	assert_string_equal(list(&context, "hw qqq", (struct list_request){ TEXT }), "");
	assert_contains(sysfs_notes(sysfs), "nothing on this machine matches 'hw qqq'");
	assert_contains(sysfs_notes(sysfs), "pmulab tables import");
	assert_contains(sysfs_notes(sysfs), "tracepoints are not listed");
	assert_contains(list(&context, "tracepoint", (struct list_request){ TEXT }), "Permission denied");
}

static void a_failed_read_is_reported(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	list(test_context(sysfs), "pmu tracepoint", (struct list_request){ NAMES });
	for (size_t read = 1; read <= sysfs->n_reads; read++) {
		struct sysfs *failing = sysfs_server();
		failing->fail_at = read;
		const char *text = list(test_context(failing), "pmu tracepoint", (struct list_request){ NAMES });
		assert_contains(text_concat(test_pool(), text, sysfs_notes(failing)), "Input/output error");
	}
}

static void a_bad_format_costs_only_itself(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	sysfs_put_all(sysfs, SYSFS_PMUS "/msr", "format/future=config9:0-63");
	struct event_context *context = test_context(sysfs);
	assert_contains(list(context, "msr/", (struct list_request){ TEXT }), "msr/event=0..0xffffffffffffffff/");
	assert_contains(sysfs_notes(sysfs), "format/future holds 'config9:0-63'");
	assert_true(events_resolve(context, "msr/tsc/", NULL));
	assert_false(events_resolve(context, "msr/tsc,future=1/", NULL));
}

static void a_masked_sysfs_is_noted(void **state UNUSED)
{
	struct event_context *context =
		context_of("machine: {files: {/sys/bus/event_source: null}}\npmus: {cpu: {type: 4}}");
	assert_contains(list(context, "hw pmu", (struct list_request){ TEXT }), "instructions");
	assert_contains(context->machine->notes->lines.at[0], "masked or not mounted");
}

static void the_command_lists_a_fixture(void **state UNUSED)
{
	const char *folder = test_folder();
	test_write(folder, "m.yaml", pool_printf(test_pool(), "pmulab: 1\n%s", server));
	test_write(folder, "own.yaml", "- {name: zz_own, expr: cs, description: Mine}\n");
	struct shell_result result = test_shell("cd '%s' && PMULAB_FIXTURE=m.yaml pmulab list --raw-dump pmu && pmulab "
						"list --fixture m.yaml -j -o out irq: && "
						"pmulab list --fixture m.yaml --metric-file own.yaml --no-desc zz_",
						folder);
	assert_status(result, 0);
	assert_string_equal(result.out, "cpu/loads/ hv/ticks,chip=?/ uncore_imc/rd/ \n\nMetrics:\n\n  zz_own\n");
	assert_contains(test_read(pool_printf(test_pool(), "%s/out", folder)), "\"EventName\": \"irq:entry\"");
	result = test_shell("pmulab list --fixture '%s/m.yaml' --metric-file '%s/absent'", folder, folder);
	assert_status(result, EXIT_TROUBLE);
	assert_contains(result.err, "absent");
}

int main(void)
{
	ADD_TABLE(lists_as_given, rows);
	ADD_TEST(categories_of_metrics);
	ADD_TEST(everything_is_valid_json);
	ADD_TEST(every_listed_event_resolves);
	ADD_TEST(sensors_are_listed);
	ADD_TEST(metrics_that_cannot_be_counted_are_marked);
	ADD_TEST(gaps_are_noted);
	ADD_TEST(a_failed_read_is_reported);
	ADD_TEST(a_bad_format_costs_only_itself);
	ADD_TEST(a_masked_sysfs_is_noted);
	ADD_TEST(the_command_lists_a_fixture);
	return run_added_tests("list");
}
