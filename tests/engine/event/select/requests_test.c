/* What a request for metrics comes to where kinds of core differ, limits are reached or files cannot be read. */
#include "backend/files.h"
#include "engine/event/select/catalogue.h"
#include "engine/event/select/metrics.h"
#include "support/events.h"
#include "support/fake.h"

#include <errno.h>

#define FORMAT "format: {event: 'config:0-7', chip: 'config:16-31'}"
#define LETTERS "events: {a: event=1, b: event=2, c: event=3, d: event=4, e: event=5}"
#define MODEL(more) "machine: {cpuid: GenuineIntel-6-11-1" more "}\n"
#define DDR(n, identifier) "uncore_ddr_" #n ": {type: 2" #n ", cpumask: 0, identifier: " identifier ", " FORMAT "}, "
#define PMUS(more) "pmus: {" DDR(0, "v1") DDR(1, "v9") "cpu: {type: 4, " FORMAT ", " LETTERS more "}}\n"
#define PLAIN MODEL("") PMUS("")
#define TOPDOWN                                                                                      \
	"events: {topdown-retiring: event=1, topdown-bad-spec: event=2, topdown-fe-bound: event=3, " \
	"topdown-be-bound: event=4}"
#define HYBRID                                                            \
	MODEL(", cores: 2")                                               \
	"pmus: {cpu_core: {type: 4, cpus: 0, " FORMAT ", " TOPDOWN "},\n" \
	"       cpu_atom: {type: 10, cpus: 1, " FORMAT ", " TOPDOWN "}}\n"
#define HV_FILE(name, text) "/sys/bus/event_source/devices/hv_24x7/interface/" name ": '" text "', "
#define POWER(files) MODEL(", files: {" files "}") "pmus: {hv_24x7: {type: 12, cpumask: 0, " FORMAT "}}\n"

/* Tables are JSON, with ' for ". */
#define METRIC(name, expression, more) "{'MetricName': '" name "', 'MetricExpr': '" expression "'" more "}"
#define IN(group) ", 'MetricGroup': '" group "'"
#define FOR(pmu) ", 'Unit': '" pmu "'"
#define UNDER(heading) IN("Default") ", 'DefaultMetricgroupName': '" heading "'"
#define CONSTRAINED(constraint) METRIC("m", "a / b", ", 'MetricConstraint': '" constraint "'")
#define FOR_DDR METRIC("m", "a", FOR("ddr") ", 'Compat': 'v1'")
#define PER_CHIP METRIC("m", "hv_24x7@event=1,chip=?@", "")

#define TIMES_4(text) text text text text
#define TOO_DEEP TIMES_4(TIMES_4(TIMES_4(TIMES_4("(("))))
#define UNREADABLE ": Input/output error"
#define TOO_MANY "passes the limit of 65536 events"

struct request_row {
	const char *name, *machine;
	const char *vendor;
	const char *asked;     /* -M's argument */
	const char *metrics;   /* as metrics_of() writes them */
	const char *complaint; /* a part of the error and its hint */
	const char *note;
	const char *common;     /* the table for all CPUs */
	const char *unreadable; /* the end of a path */
	struct metric_definition own[2];
	struct metric_request request;
	enum { BY_REQUEST, BY_DEFAULT, AS_PERF_7, LISTED } how;
	size_t room;        /* for so many more events; 0 for any number */
	const char *events; /* all of them; NULL if they do not matter */
};

struct faulty_files {
	struct file_ops ops;
	const struct file_ops *fake;
	const char *unreadable;
};

static bool is_unreadable(const struct faulty_files *files, const char *path)
{
	return files->unreadable && text_same(strstr(path, files->unreadable), files->unreadable);
}

static int read_file(struct backend *backend, const char *path, struct buffer *out)
{
	const struct faulty_files *files = CONTAINER_OF(backend->files, const struct faulty_files, ops);
	return is_unreadable(files, path) ? -EIO : files->fake->read_file(backend, path, out);
}

static void write_table(const char *folder, const char *path, const char *entries)
{
	test_write(folder, path, test_json(pool_printf(test_pool(), "[%s]", entries ?: "")));
}

static struct event_context *new_context(const struct request_row *row)
{
	struct pool *pool = test_pool();
	const char *folder = test_folder();
	test_write(folder, "x86/mapfile.csv", "GenuineIntel-6-11,v1,model,core\n");
	write_table(folder, "x86/model/metrics.json", row->vendor);
	write_table(folder, "common/common/metrics.json", row->common);
	struct backend *backend = test_fake(row->machine);
	struct faulty_files *files =
		pool_make(pool, (struct faulty_files){ *backend->files, backend->files, row->unreadable });
	files->ops.read_file = read_file;
	backend->files = &files->ops;
	struct event_context *context = pool_one(pool, struct event_context);
	context->machine = machine_new(pool, backend, pool_make(pool, (struct notes){ .pool = pool }));
	context->table_folders = pool_copy(pool, (const void *)&folder, 1, sizeof folder);
	context->n_table_folders = 1;
	return context;
}

/* "a:1 b:1 c": each with its group. A '-' marks one that has no row unless a metric is shown there. */
static const char *events_of(const struct event_list *list)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (event, &list->events) {
		buffer_printf(&out, "%s%s%s", out.length ? " " : "", event->unlisted ? "-" : "", event->name);
		if (event->group.id)
			buffer_printf(&out, ":%u", event->group.id);
	}
	return buffer_text(&out);
}

/* "name@event": the event on whose row it is shown, or on a hybrid its PMU. */
static const char *metrics_of(const struct event_list *list)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (use, &list->metrics) {
		const struct event *event = list->events.at;
		while (event->origin.id != use->inputs[0].id)
			event++;
		buffer_printf(&out, "%s%s@%s", out.length ? " " : "", use->metric->style.name,
			      event_is_hybrid(event) ? event->pmu->name : event->name);
	}
	return buffer_text(&out);
}

#define SOFTWARE_METRICS                                                                                          \
	"cs_per_second@context-switches migrations_per_second@cpu-migrations page_faults_per_second@page-faults " \
	"CPUs_utilized@task-clock"

static const struct request_row rows[] = {
	{ "a group that has only a metric's rarest event is not shared", PLAIN,
	  METRIC("p", "a + b + c", IN("G")) "," METRIC("q", "a + b + d", IN("G")) "," METRIC(
		  "r", "c + d + e", IN("G")) "," METRIC("s", "a + e", IN("G")),
	  "G", "p@a q@a r@c s@a", .events = "a:1 b:1 c:1 a:2 b:2 d:2 c:3 d:3 e:3 a:4 e:4" },
	{ "no time event joins a group", PLAIN, METRIC("m", "user_time + system_time + a + b", ""), "m", "m@a",
	  .events = "a:1 b:1 user_time system_time" },
	{ "a metric is not shown on an event of its threshold", PLAIN,
	  METRIC("p", "a + b + c", "") "," METRIC("q", "b", ", 'MetricThreshold': 'a > 1'"), "p,q", "p@a q@b" },
	{ "the metrics under one heading are neighbours", PLAIN,
	  METRIC("p", "a + b + c", UNDER("One")) "," METRIC("q", "b + d", UNDER("One")) "," METRIC("r", "a + c + d",
												   UNDER("Two")),
	  NULL, "p@a q@b r@a", .how = BY_DEFAULT },
	{ "one compatible PMU among others is enough", PLAIN, FOR_DDR, "m", "m@a" },

	{ "a kind of core that the vendor leaves out gets the built-in metric", HYBRID,
	  METRIC("tma_retiring", "cycles", FOR("cpu_core")), "tma_retiring",
	  "tma_retiring@cpu_atom tma_retiring@cpu_core" },
	{ "but not if the vendor's is for all kinds", HYBRID, METRIC("tma_retiring", "faults", ""), "tma_retiring",
	  "tma_retiring@faults" },
	{ "nor a built-in one that is for all kinds", HYBRID, METRIC("m", "cycles", FOR("cpu_core") IN("smi")), "smi",
	  "m@cpu_core" },
	{ "nor beside a metric of the common table", HYBRID, NULL, "tma_retiring", "tma_retiring@cpu_core",
	  .common = METRIC("tma_retiring", "cycles", FOR("cpu_core")) },
	{ "a kind of core is known by its first CPU",
	  "machine: {cpuid: GenuineIntel-6-11-1, cpus: [{cpu: 0}, {cpu: 1, cpuid: GenuineIntel-6-11-2}]}\n"
	  "pmus: {cpu_core: {type: 4, cpus: 0-1, " FORMAT ", " LETTERS "}}",
	  METRIC("m", "a if strcmp_cpuid_str(GenuineIntel\\\\-6\\\\-11\\\\-1) else b", FOR("cpu_core")), "m", "m@a" },
	{ "the user's metric for all kinds cannot name one kind's", HYBRID, METRIC("m", "cycles", FOR("cpu_core")),
	  "own", .own = { { "own", "m" } }, .complaint = "and yours is for all kinds\n  write out its expression" },
	{ "it passes over the user's own for one kind", HYBRID, METRIC("m", "faults", ""), "own", "own@faults",
	  .own = { { "own", "m" }, { "m", "cycles", .pmu = "cpu_core" } } },

	{ "sockets that are not told count as one", POWER(HV_FILE("chipspersocket", "2")), PER_CHIP, "m",
	  "m_0@hv_24x7/event=1,chip=0/ m_1@hv_24x7/event=1,chip=1/" },
	{ "so do 0 sockets", POWER(HV_FILE("sockets", "0") HV_FILE("chipspersocket", "2")), PER_CHIP, "m",
	  "m_0@hv_24x7/event=1,chip=0/ m_1@hv_24x7/event=1,chip=1/" },
	{ "NO_GROUP_EVENTS_NMI beside the watchdog", MODEL(", nmi_watchdog: true") PMUS(""),
	  CONSTRAINED("NO_GROUP_EVENTS_NMI"), "m", "m@a", .events = "a b", .note = "NMI watchdog" },
	{ "NO_NMI_WATCHDOG beside the watchdog", MODEL(", nmi_watchdog: true") PMUS(""), CONSTRAINED("NO_NMI_WATCHDOG"),
	  "m", "m@a", .events = "a b", .note = "NMI watchdog" },
	{ "a literal that is not told", PLAIN, METRIC("m", "a * #slots", ""), "m", "m@a",
	  .note = "needs #slots, which this machine does not tell" },

	{ "of two metrics that cannot be counted the first is reported", PLAIN,
	  METRIC("p", "y", "") "," METRIC("q", "z", ""), "p,q", .complaint = "metric p needs" },
	{ "unless the second is past a limit", PLAIN, METRIC("p", "y", "") "," METRIC("q", TOO_DEEP, ""), "p,q",
	  .complaint = "metric q, column" },
	{ "a group makes that no error, wherever it is named", PLAIN,
	  METRIC("p", "y", IN("G")) "," METRIC("q", "z", ""), "G,q", "", .note = "left out: metric q" },
	{ "a missing event gets the nearest name", PLAIN, METRIC("m", "cyclez", ""), "m",
	  .complaint = "lacks: cyclez\n  did you mean 'cycles'?" },

	{ "no room for a metric's events", PLAIN, METRIC("m", "a + b", ""), "m", .room = 1, .complaint = TOO_MANY },
	{ "no room for its time", PLAIN, METRIC("m", "a / duration_time", ""), "m", .room = 1, .complaint = TOO_MANY },
	{ "no room for the vendor's default metrics", PLAIN, METRIC("m", "a + b", IN("Default")), .how = BY_DEFAULT,
	  .room = 1, .complaint = TOO_MANY },
	{ "no room for perf's software metrics", PLAIN, .how = AS_PERF_7, .room = 1, .complaint = TOO_MANY },
	{ "no room for perf's hardware metrics", PLAIN, .how = AS_PERF_7, .room = 9, .complaint = TOO_MANY },
	{ "of perf's default metrics that the kernel lacks, only that of cycles stays",
	  MODEL("") PMUS(", generic: {cycles: null, instructions: null, branches: null, branch-misses: null,\n"
			 "  stalled-cycles-frontend: null, stalled-cycles-backend: null}"),
	  .how = AS_PERF_7, .metrics = SOFTWARE_METRICS " cycles_frequency@cpu-cycles",
	  .events = "-context-switches -task-clock -cpu-migrations -task-clock -page-faults -task-clock -task-clock "
		    "-duration_time cpu-cycles -task-clock" },

	{ "an unreadable identifier fails a metric that comes after the vendor's", PLAIN, FOR_DDR, "insn_per_cycle",
	  .unreadable = "ddr_1/identifier", .complaint = "ddr_1/identifier" UNREADABLE },
	{ "and -M all", PLAIN, FOR_DDR, "all", .unreadable = "ddr_1/identifier",
	  .complaint = "ddr_1/identifier" UNREADABLE },
	{ "and --topdown", PLAIN, FOR_DDR, .request.topdown = true, .unreadable = "ddr_1/identifier",
	  .complaint = "ddr_1/identifier" UNREADABLE },
	{ "and the user's metric that names another", PLAIN, FOR_DDR, "own", .own = { { "own", "insn_per_cycle" } },
	  .unreadable = "ddr_1/identifier", .complaint = "ddr_1/identifier" UNREADABLE },
	{ "an unreadable PMU fails the list, if a metric may be for it", PLAIN, FOR_DDR, .how = LISTED,
	  .unreadable = "ddr_1/type", .complaint = "ddr_1/type" UNREADABLE },
	{ "an unreadable core PMU fails the user's metric for it", PLAIN, NULL, "own",
	  .own = { { "own", "faults", .pmu = "cpu" } }, .unreadable = "cpu/type", .complaint = "cpu/type" UNREADABLE },
	{ "and the list", PLAIN, .how = LISTED, .unreadable = "cpu/type", .complaint = "cpu/type" UNREADABLE },
	{ "and the default metrics", PLAIN, .how = BY_DEFAULT, .unreadable = "cpu/type",
	  .complaint = "cpu/type" UNREADABLE },
	{ "unreadable CPUs fail a metric that is grouped only without SMT",
	  MODEL(", files: {/sys/devices/system/cpu/smt: null}") PMUS(""), CONSTRAINED("NO_GROUP_EVENTS_SMT"), "m",
	  .unreadable = "cpu/online", .complaint = "cpu/online" UNREADABLE },
};

static bool carry_out(const struct request_row *row, struct event_context *context, struct event_list *list,
		      struct error *err)
{
	struct metric_request request = row->request;
	struct catalogue_listing listing;
	if (row->asked)
		vec_add(test_pool(), &request.names, row->asked);
	array_each (own, row->own)
		if (own->name)
			vec_add(test_pool(), &request.own, *own);
	return row->how == BY_DEFAULT  ? metrics_select_default(context, &request, list, err)
	       : row->how == AS_PERF_7 ? metrics_select_common(context, &request, 0, list, err)
	       : row->how == LISTED    ? catalogue_list(context, &request.own, &listing, err)
				       : metrics_select(context, &request, list, err);
}

static void comes_to(void **state)
{
	const struct request_row *row = *state;
	struct event_context *context = new_context(row);
	struct event_list list = { .pool = test_pool() };
	struct error err = { 0 };
	while (row->room && list.events.n < EVENT_LIMIT - row->room)
		vec_add(test_pool(), &list.events, (struct event){ "" });
	bool ok = carry_out(row, context, &list, &err);
	if (row->complaint) {
		assert_false(ok);
		assert_contains(describe_error(&err), row->complaint);
		return;
	}
	assert_ok(ok, &err);
	assert_string_equal(metrics_of(&list), row->metrics);
	if (row->events)
		assert_string_equal(events_of(&list), row->events);
	if (row->note)
		assert_contains(test_notes(context->machine->notes), row->note);
	else
		assert_string_equal(test_notes(context->machine->notes), "");
}

static void an_earlier_miss_of_the_tables_is_not_forgotten(void **state UNUSED)
{
	static const struct request_row failures[] = { { .machine = PLAIN, .asked = "unheard_of" },
						       { .machine = PLAIN, .request.topdown = true } };
	array_each (row, failures) {
		struct event_context *context = new_context(row);
		struct error err;
		context->tables_missed = true;
		assert_false(carry_out(row, context, &(struct event_list){ test_pool() }, &err));
		assert_true(context->tables_missed);
	}
}

static void spaces_after_a_group_are_no_part_of_its_name(void **state UNUSED)
{
	assert_true(metric_groups_have("Mine ;Yours", "mine"));
	assert_false(metric_groups_have("Mine too;Yours", "mine"));
}

static bool lacks_b_and_chip_0(void *data UNUSED, const char *event)
{
	return text_equal(event, "b") || strstr(event, "chip=0");
}

static const struct obstacle_row {
	const char *name, *expression, *obstacle, *note;
} obstacle_rows[] = {
	{ "a branch that counts of 1 rule out is no obstacle", "a if a * aggr_nr(a) * source_count(a) else b", "none",
	  "" },
	{ "the first chip stands for all", "ddr_0@event\\=1\\,chip\\=?@", "this machine lacks ddr_0/event=1,chip=0/",
	  "" },
	{ "a broken expression is an obstacle, with no note", "a +", "column 4", "" },
	{ "an unreadable file gets a note too", "a * #slots", "caps/slots", "caps/slots" UNREADABLE },
};

static void finds_the_obstacle(void **state)
{
	const struct obstacle_row *row = *state;
	struct event_context *context =
		new_context(&(struct request_row){ .machine = PLAIN, .unreadable = "caps/slots" });
	struct metric_checker checker = { context, catalogue_new(context, NULL), lacks_b_and_chip_0 };
	struct catalogue_entry entry = { { "m", row->expression } };
	assert_contains(metric_obstacle(&checker, &entry) ?: "none", row->obstacle);
	assert_contains(test_notes(context->machine->notes), row->note);
	assert_int_equal(context->machine->notes->lines.n, *row->note != 0);
}

int main(void)
{
	ADD_TABLE(comes_to, rows);
	ADD_TEST(an_earlier_miss_of_the_tables_is_not_forgotten);
	ADD_TEST(spaces_after_a_group_are_no_part_of_its_name);
	ADD_TABLE(finds_the_obstacle, obstacle_rows);
	return run_added_tests("requests for metrics");
}
