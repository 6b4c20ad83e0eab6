/* Which events and metrics a request comes to, on fake machines with small tables of our own. */
#include "backend/fake/fake.h"
#include "engine/event/select/catalogue.h"
#include "engine/event/select/metrics.h"
#include "support/fake.h"

#define FORMAT "format: {event: 'config:0-7', umask: 'config:8-15'}"
#define LETTERS "a: event=1, b: event=2, c: event=3, d: event=4"
#define BOX(n) "box_" #n ": {type: 2" #n ", cpumask: 0, " FORMAT ", events: {u: event=1, v: event=2}}, "
#define PMUS "pmus: {" BOX(0) BOX(1) "cpu: {type: 4, " FORMAT ", events: {" LETTERS "}}}\n"
#define INTEL(more) "machine: {cpuid: GenuineIntel-6-11-1" more "}\n" PMUS
#define HYBRID                                                                      \
	"machine: {cores: 2, cpuid: GenuineIntel-6-22-1}\n"                         \
	"pmus: {cpu_core: {type: 4, cpus: 0, " FORMAT ", events: {" LETTERS "}},\n" \
	"       cpu_atom: {type: 10, cpus: 1, " FORMAT ", events: {a: event=5, b: event=6}}}\n"
#define POWER(files)                                                          \
	"machine: {arch: powerpc, cpuid: '0x00800200', files: {" files "}}\n" \
	"pmus: {hv_24x7: {type: 12, cpumask: 0, format: {event: 'config:0-7', chip: 'config:16-31'}}}\n"
#define HV_FILE(name, text) "/sys/bus/event_source/devices/hv_24x7/interface/" name ": '" text "', "
#define ARM(cpuid, caps, identifier)                                                                       \
	"machine: {arch: arm64, cpuid: '" cpuid "'}\n"                                                     \
	"pmus: {armv8_pmuv3_0: {type: 8, cpus: 0, caps: {" caps "}, " FORMAT ", events: {" LETTERS "}},\n" \
	"       ddr0: {type: 9, cpumask: 0, identifier: " identifier ", " FORMAT ", events: {u: event=1}}}\n"
#define BIG_LITTLE                                                                                               \
	"machine: {cpus: [{cpu: 0, cpuid: '0x410fd050'}, {cpu: 1, cpuid: '0x410fd490'}], cpuid: '0x410fd050'}\n" \
	"pmus: {little: {type: 8, cpus: 0, caps: {slots: '2'}, " FORMAT ", events: {" LETTERS "}},\n"            \
	"       big: {type: 9, cpus: 1, caps: {slots: '5'}, " FORMAT ", events: {" LETTERS "}}}\n"

/* JSON, with ' for ". */
static const struct table_file {
	const char *path, *text;
} table_files[] = {
	{ "x86/mapfile.csv", "Family-model,Version,Filename,EventType\nGenuineIntel-6-11,v1,plain,core\n"
			     "GenuineIntel-6-22,v1,hybrid,core\nGenuineIntel-6-33,v1,broken,core\n" },
	{ "x86/plain/metrics.json",
	  "[{'MetricName': 'ab', 'MetricExpr': 'a / b', 'MetricGroup': 'G;Loose;Default', 'MetricgroupNoGroup': "
	  "'Loose',"
	  "  'MetricThreshold': 'ab > 1 & c > 1', 'DefaultMetricgroupName': 'Second'},"
	  " {'MetricName': 'bcd', 'MetricExpr': 'b + c + d', 'MetricGroup': 'G;Loose', 'MetricgroupNoGroup': 'Loose'},"
	  " {'MetricName': 'ba', 'MetricExpr': '1 / ab', 'MetricGroup': 'Default', 'DefaultMetricgroupName': 'First'},"
	  " {'MetricName': 'lost', 'MetricExpr': 'a / z', 'MetricGroup': 'G;Default;TopdownL1'},"
	  " {'MetricName': 'unjudged', 'MetricExpr': 'a / b', 'MetricThreshold': 'z > 1'},"
	  " {'MetricName': 'misjudged', 'MetricExpr': 'a / b', 'MetricThreshold': 'a >'},"
	  " {'MetricName': 'never', 'MetricExpr': 'a / b', 'MetricConstraint': 'NO_GROUP_EVENTS'},"
	  " {'MetricName': 'nmi', 'MetricExpr': 'a / b', 'MetricConstraint': 'NO_GROUP_EVENTS_NMI'},"
	  " {'MetricName': 'smt', 'MetricExpr': 'a / b', 'MetricConstraint': 'NO_GROUP_EVENTS_SMT'},"
	  " {'MetricName': 'tsx', 'MetricExpr': 'z / a if has_event(z) else 0', 'MetricGroup': 'transaction'},"
	  " {'MetricName': 'deep', 'MetricExpr': 'd', 'MetricGroup': 'TopdownL3'},"
	  " {'MetricName': 'tsc', 'MetricExpr': 'a if #SYSTEM_TSC_FREQ > 2e9 else b'},"
	  " {'MetricName': 'ipc', 'MetricExpr': 'a / d'}]" },
	{ "x86/plain/more.json",
	  "[{'EventName': 'slow', 'EventCode': '9', 'RetirementLatencyMean': 2.5},"
	  " {'MetricName': 'tight', 'MetricExpr': 'a / b', 'MetricConstraint': 'NO_THRESHOLD_AND_NMI'}]" },
	{ "common/common/metrics.json", "[{'MetricName': 'everywhere', 'MetricExpr': 'c / d', 'MetricGroup': "
					"'Default'}, {'MetricName': 'insn_per_cycle', 'MetricExpr': 'a'}]" },
	{ "x86/hybrid/metrics.json",
	  "[{'MetricName': 'm', 'MetricExpr': 'a / n', 'Unit': 'cpu_atom', 'MetricGroup': 'Default',"
	  "  'DefaultMetricgroupName': 'Top'},"
	  " {'MetricName': 'n', 'MetricExpr': 'b', 'Unit': 'cpu_atom'},"
	  " {'MetricName': 'm', 'MetricExpr': 'a / n', 'Unit': 'cpu_core', 'MetricGroup': 'Default',"
	  "  'DefaultMetricgroupName': 'Top'},"
	  " {'MetricName': 'n', 'MetricExpr': 'cpu_core@c@', 'Unit': 'cpu_core'},"
	  " {'MetricName': 'n', 'MetricExpr': 'd', 'Unit': 'cpu_lowpower'}]" },
	{ "x86/broken/metrics.json", "[{'MetricName': 'x', 'MetricExpr': 'a', 'MetricGroup': 'Default'" },
	{ "powerpc/mapfile.csv", "# PVR\n0x0080[[:xdigit:]]{4},1,p,core\n" },
	{ "powerpc/p/metrics.json",
	  "[{'MetricName': 'chip', 'MetricExpr': 'hv_24x7@event=1,chip=?@', 'AggregationMode': 'PerChip'},"
	  " {'MetricName': 'core', 'MetricExpr': 'hv_24x7@event=2,chip=?@', 'AggregationMode': 'PerCore'}]" },
	{ "arm64/mapfile.csv",
	  "# MIDR\n0x00000000410fd490,v1,acme/big,core\n0x00000000410fd050,v1,acme/little,core\n" },
	{ "arm64/acme/little/all.json", "[{'EventName': 'in_order', 'EventCode': '0xe1'}, {'MetricName': 'wide', "
					"'MetricExpr': 'c if #slots > 4 else in_order'}]" },
	{ "arm64/acme/big/events.json", "[{'EventName': 'out_of_order', 'EventCode': '0x48'}]" },
	{ "arm64/acme/big/metrics.json",
	  "[{'MetricName': 'wide', 'MetricExpr': 'a if #slots > 4 else b'},"
	  " {'MetricName': 'fixed', 'MetricExpr': 'a if strcmp_cpuid_str(0x410fd493) else b'}]" },
	{ "arm64/acme/soc/sys/metrics.json",
	  "[{'MetricName': 'dram', 'MetricExpr': 'u', 'Unit': 'ddr', 'Compat': 'v[12]'}]" },
};

static struct event_context *new_context(const char *machine_yaml)
{
	struct pool *pool = test_pool();
	const char *folder = test_folder();
	array_each (file, table_files)
		test_write(folder, file->path, test_json(file->text));
	struct notes *notes = pool_one(pool, struct notes);
	notes->pool = pool;
	struct event_context *context = pool_one(pool, struct event_context);
	context->machine = machine_new(pool, test_fake(machine_yaml), notes);
	context->table_folders = pool_copy(pool, (const void *)&folder, 1, sizeof folder);
	context->n_table_folders = 1;
	return context;
}

/* "{a,b},c": the braces are a weak group's. */
static const char *events_of(const struct event_list *list)
{
	struct buffer out = { .pool = test_pool() };
	for (size_t i = 0; i < list->events.n; i++) {
		const struct event *event = &list->events.at[i];
		bool opens = event->weak && (!i || event[-1].group.id != event->group.id);
		bool closes = event->weak && (i + 1 == list->events.n || event[1].group.id != event->group.id);
		buffer_printf(&out, "%s%s%s%s", i ? "," : "", opens ? "{" : "",
			      event_is_hybrid(event) ? event->unique_name : event->name, closes ? "}" : "");
	}
	return buffer_text(&out);
}

/* "Heading:name(0,1)?": the numbers are where its inputs first stand among the events, and '?' is a threshold. */
static const char *metrics_of(const struct event_list *list)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (use, &list->metrics) {
		const struct metric *metric = use->metric;
		buffer_put(&out, out.length ? " " : "");
		if (metric->style.heading)
			buffer_printf(&out, "%s:", metric->style.heading);
		buffer_put(&out, metric->style.name);
		for (size_t i = 0, position = 0; i < metric->n_inputs; i++, position = 0) {
			while (list->events.at[position].origin.id != use->inputs[i].id)
				position++;
			assert_contains(list->events.at[position].name, metric->input_names[i]);
			buffer_printf(&out, "%c%zu", i ? ',' : '(', position);
		}
		buffer_put(&out, metric->threshold ? ")?" : ")");
	}
	return buffer_text(&out);
}

static const struct select_row {
	const char *name, *machine;
	const char *asked; /* -M's argument */
	const char *events, *metrics;
	const char *own; /* the expression of the user's metric `own` */
	const char *cputype;
	struct metric_request request;
	bool by_default;
	const char *note, *complaint;
	bool tables_closed, tables_missed;
} select_rows[] = {
	{ "nothing is asked for", INTEL(""), NULL, "", "", .tables_closed = true },
	{ "a weak group, with its threshold's events", INTEL(""), "AB", "{a,b,c}", "ab(0,1,2)?" },
	{ "no events for a threshold", INTEL(""), "ab", "{a,b}", "ab(0,1)", .request.no_threshold = true },
	{ "a threshold whose events are there anyway", INTEL(""), "ab,bcd", "b,c,d,a", "ab(0,3,1)? bcd(0,1,2)",
	  .request = { .no_threshold = true, .no_group = true } },
	{ "a threshold whose events are missing", INTEL(""), "unjudged", "{a,b}", "unjudged(0,1)" },
	{ "a threshold that is broken", INTEL(""), "misjudged", "{a,b}", "misjudged(0,1)",
	  .note = "metrics.json: threshold of metric misjudged, column 4" },
	{ "a smaller metric shares a larger one's group", INTEL(""), "ba,ab", "{a,b,c}", "ba(0,1) ab(0,1,2)?" },
	{ "and stands on the topmost of its own events", INTEL(""), "bcd,own", "{b,c,d}", "bcd(0,1,2) own(1,2)",
	  "d / c" },
	{ "unless merging is off", INTEL(""), "ba,ab", "{a,b,c},{a,b}", "ab(0,1,2)? ba(3,4)",
	  .request.no_merge = true },
	{ "groups that only overlap stay apart", INTEL(""), "g", "{a,b,c},{b,c,d}", "ab(0,1,2)? bcd(3,4,5)",
	  .note = "left out: metric lost needs an event that this machine lacks: z" },
	{ "MetricgroupNoGroup", INTEL(""), "loose", "a,b,c,d", "ab(0,1,2)? bcd(1,2,3)" },
	{ "a metric is taken once", INTEL(""), "ba,BA", "{a,b}", "ba(0,1)" },
	{ "never in a group", INTEL(""), "never", "a,b", "never(0,1)" },
	{ "a group beside no watchdog", INTEL(", nmi_watchdog: false"), "nmi", "{a,b}", "nmi(0,1)" },
	{ "no group beside the watchdog", INTEL(", nmi_watchdog: true"), "nmi", "a,b", "nmi(0,1)",
	  .note = "NMI watchdog" },
	{ "a group without SMT", INTEL(", cores: 2"), "smt", "{a,b}", "smt(0,1)" },
	{ "no group with SMT", INTEL(", threads: 2"), "smt", "a,b", "smt(0,1)" },
	{ "SMT as sysfs says", INTEL(", files: {/sys/devices/system/cpu/smt/active: '1'}"), "smt", "a,b", "smt(0,1)" },
	{ "a group for each box, and time last", INTEL(""), "own", "{u,v},{u,v},duration_time", "own(0,4,1)",
	  "duration_time * u / v", .tables_closed = true },
	{ "only time", INTEL(""), "own", "user_time,duration_time", "own(0,1)", "user_time / duration_time" },
	{ "the built-in metric before the vendor's", INTEL(""), "ipc", "{instructions,cycles}", "IPC(0,1)",
	  .tables_closed = true },
	{ "the user's metric names a vendor's", INTEL(""), "own", "{a,b,d}", "own(0,1,2)", "ba * d" },
	{ "a name that is two events", INTEL(""), "own", .own = "a\\,b", .complaint = "one event" },
	{ "a retirement latency", INTEL(""), "own", "{a,b}", "own(0,1)", "a / b * cpu@c@R",
	  .note = "cpu/c/R, which is a retirement" },
	{ "one that the table gives", INTEL(""), "own", "{a}", "own(0)", "a if slow:R > 2 else b",
	  .note = "typical ones" },
	{ "no group for a threshold beside the watchdog", INTEL(", nmi_watchdog: true"), "tight", "a,b", "tight(0,1)",
	  .note = "NMI watchdog" },
	{ "but a group without thresholds", INTEL(", nmi_watchdog: true"), "tight", "{a,b}", "tight(0,1)",
	  .request.no_threshold = true },
	{ "a metric of the folder common", INTEL(""), "everywhere", "{c,d}", "everywhere(0,1)" },
	{ "ours before that folder's", INTEL(""), "insn_per_cycle", "{instructions,cpu-cycles}",
	  "insn_per_cycle(0,1)?" },
	{ "the TSC's rate", INTEL(", tsc_hz: 2500000000"), "tsc", "{a}", "tsc(0)" },
	{ "no TSC rate", INTEL(", tsc_hz: 0"), "tsc", "{a,b}", "tsc(0,1)", .note = "needs #SYSTEM_TSC_FREQ" },
	{ "persistent memory", INTEL(", files: {/sys/firmware/acpi/tables/NFIT: NFIT}"), "own", "{a}", "own(0)",
	  "a if #has_pmem else b" },
	{ "a level of top-down from the tables", INTEL(""), NULL, "{d}", "deep(0)",
	  .request = { .topdown = true, .topdown_level = 3 } },
	{ "and named as a group too", INTEL(""), "TopdownL3", "{d}", "deep(0)",
	  .request = { .topdown = true, .topdown_level = 3 } },
	{ "neither top-down can be counted", INTEL(""), .request.topdown = true,
	  .complaint = "lacks: topdown-be-bound" },
	{ "a vendor's constant 0 is no count of transactions", INTEL(""), .request.transaction = true,
	  .complaint = "lacks: cycles-t" },
	{ "an unknown metric, with tables", INTEL(""), "abc", .complaint = "unknown metric or metric group 'abc'" },
	{ "an unknown metric, with none", "machine: {arch: s390, cpuid: IBM}", "abc", .complaint = "unknown metric",
	  .tables_missed = true },
	{ "an unknown event, with none", "machine: {arch: s390, cpuid: IBM}", "own", .own = "z",
	  .complaint = "lacks: z", .tables_missed = true },
	{ "a broken table", "machine: {cpuid: GenuineIntel-6-33-1}", "x", .complaint = "broken/metrics.json" },

	{ "the default metrics, by heading", INTEL(""), NULL, "{a,b}", "First:ba(0,1) Second:ab(0,1)",
	  .by_default = true },
	{ "no default metrics without a core PMU", "machine: {cpuid: GenuineIntel-6-11-1}", NULL, "", "",
	  .by_default = true, .tables_closed = true },
	{ "none without tables", PMUS, NULL, "", "", .by_default = true },
	{ "none from a broken table", "machine: {cpuid: GenuineIntel-6-33-1}\n" PMUS, NULL, "", "", .by_default = true,
	  .note = "the default metrics are left out" },

	{ "each kind of core has its own metric", HYBRID, "m", "{cpu_atom/a/,cpu_atom/b/},{cpu_core/a/,cpu_core/c/}",
	  "m(0,1) m(2,3)" },
	{ "and its own heading", HYBRID, NULL, "{cpu_atom/a/,cpu_atom/b/},{cpu_core/a/,cpu_core/c/}",
	  "Top (cpu_atom):m(0,1) Top (cpu_core):m(2,3)", .by_default = true },
	{ "the user's metric cannot name one of those", HYBRID, "own", .own = "2 * n",
	  .complaint = "column 5: n is a metric of one kind of core" },
	{ "--cputype", HYBRID, "n", "{cpu_atom/b/}", "n(0)", .cputype = "atom" },
	{ "an event that only one kind has carries the metric", HYBRID, "own", "cpu_atom/a/,{cpu_core/a/,cpu_core/c/}",
	  "own(2,0)", "a / c" },

	{ "a metric for each chip", POWER(HV_FILE("sockets", "1") HV_FILE("chipspersocket", "2")), "chip",
	  "{hv_24x7/event=1,chip=0/},{hv_24x7/event=1,chip=1/}", "chip_0(0) chip_1(1)" },
	{ "a metric for each core", POWER(HV_FILE("sockets", "3") HV_FILE("coresperchip", "2")), "core",
	  "{hv_24x7/event=2,chip=0/},{hv_24x7/event=2,chip=1/}", "core_0(0) core_1(1)" },
	{ "one chip, if the hypervisor does not say", POWER(""), "chip", "{hv_24x7/event=1,chip=0/}", "chip_0(0)" },

	{ "the slots of an Arm core", ARM("0x410fd490", "slots: '0x00000005'", "v1"), "wide", "{a}", "wide(0)" },
	{ "0 slots are unknown", ARM("0x410fd490", "slots: '0x0'", "v1"), "wide", "{a,b}", "wide(0,1)",
	  .note = "needs #slots" },
	{ "an early revision", ARM("0x410fd492", "", "v1"), "fixed", "{b}", "fixed(0)" },
	{ "a later revision", ARM("0x411fd490", "", "v1"), "fixed", "{a}", "fixed(0)" },
	{ "each kind of Arm core has its own table and slots", BIG_LITTLE, "wide", "{big/a/},{little/in_order/}",
	  "wide(0) wide(1)" },
	{ "also if the first kind and the last are the same core",
	  "machine: {cpus: [{cpu: 0}, {cpu: 1, cpuid: '0x410fd490'}, {cpu: 2}], cpuid: '0x410fd050'}\n"
	  "pmus: {p0: {type: 8, cpus: 0}, p1: {type: 9, cpus: 1, " FORMAT ", events: {" LETTERS
	  "}}, p2: {type: 10, cpus: 2}}\n",
	  "fixed", "{p1/b/}", "fixed(0)" },
	{ "and its own revision", BIG_LITTLE, "fixed", "{big/b/}", "fixed(0)" },
	{ "a table's event is not opened on the other kind", BIG_LITTLE, "own", "{big/out_of_order/}", "own(0)",
	  "out_of_order" },
	{ "a system PMU that is compatible", ARM("0x410fd490", "", "v2"), "dram", "{u}", "dram(0)" },
	{ "one that is not", ARM("0x410fd490", "", "v3"), "dram", .complaint = "unknown metric" },
};

static void selects(void **state)
{
	const struct select_row *row = *state;
	struct event_context *context = new_context(row->machine);
	struct event_list list = { .pool = test_pool() };
	struct metric_request request = row->request;
	struct error err;
	context->cputype = row->cputype;
	if (row->asked)
		vec_add(test_pool(), &request.names, row->asked);
	if (row->own)
		vec_add(test_pool(), &request.own, (struct metric_definition){ "own", row->own });

	bool ok = (row->by_default ? metrics_select_default : metrics_select)(context, &request, &list, &err);
	assert_int_equal(context->tables_missed, row->tables_missed);
	if (row->complaint) {
		assert_false(ok);
		assert_contains(err.what, row->complaint);
		return;
	}
	assert_ok(ok, &err);
	assert_string_equal(events_of(&list), row->events);
	assert_string_equal(metrics_of(&list), row->metrics);
	const string_vec *notes = &context->machine->notes->lines;
	assert_int_equal(notes->n, row->note != NULL);
	if (row->note)
		assert_contains(notes->at[0], row->note);
	if (row->tables_closed)
		assert_null(context->tables);
}

static const char *group_of(const struct catalogue_listing *listing, const char *name)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (group, &listing->groups)
		for (size_t i = 0; text_equal(group->name, name) && i < group->metrics.n; i++)
			buffer_printf(&out, "%s ", group->metrics.at[i]->definition.name);
	return buffer_text(&out);
}

static void lists_what_would_be_found(void **state UNUSED)
{
	struct event_context *context = new_context(INTEL(""));
	metric_definitions own = { 0 };
	vec_add(test_pool(), &own, (struct metric_definition){ "BCD", "b", .groups = " Mine ;;loose" });
	vec_add(test_pool(), &own, (struct metric_definition){ "bcd", "c", "own.yaml:9" });
	struct catalogue_listing listing;
	struct error err;
	assert_ok(catalogue_list(context, &own, &listing, &err), &err);

	struct buffer names = { .pool = test_pool() };
	vec_each (metric, &listing.metrics)
		buffer_printf(&names, "%s ", (*metric)->definition.name);
	assert_contains(buffer_text(&names), "ab ba backend_cycles_idle BCD branch_frequency ");
	assert_contains(buffer_text(&names), " IPC itlb_miss_rate ");
	assert_string_equal(group_of(&listing, "Default2"), "l1d_miss_rate llc_miss_rate ");
	assert_string_equal(group_of(&listing, "Mine"), "BCD ");
	assert_string_equal(group_of(&listing, "Loose"), "ab BCD ");
	assert_string_equal(group_of(&listing, "TopdownL1"), "lost ");
	assert_string_equal(group_of(&listing, "smi"), "smi_cycles smi_num ");
	assert_contains(context->machine->notes->lines.at[0], "own.yaml:9: metric bcd is defined twice");
}

int main(void)
{
	ADD_TABLE(selects, select_rows);
	ADD_TEST(lists_what_would_be_found);
	return run_added_tests("select");
}
