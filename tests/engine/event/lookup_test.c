/* Looking events up for metrics, lists and the default sets, and what an event carries beside its encoding. */
#include "engine/event/generic.h"
#include "engine/event/role.h"
#include "support/events.h"
#include "support/test.h"

#include <errno.h>

/* A context whose vendor table has only these events. */
static struct event_context *with_table(struct sysfs *sysfs, const char *json)
{
	struct event_context *context = test_context(sysfs);
	const char **folder = pool_one(test_pool(), const char *);
	*folder = test_folder();
	test_write(*folder, "x86/mapfile.csv",
		   "Family-model,Version,Filename,EventType\nGenuineIntel-6-.*,v1,own,core\n");
	test_write(*folder, "x86/own/events.json", json);
	context->table_folders = folder;
	return context;
}

/* A kernel that gives one answer to every open. */
struct kernel {
	struct backend backend;
	int answer, n_open;
	struct perf_event_attr asked;
};

static int answer_open(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct kernel *kernel = CONTAINER_OF(backend, struct kernel, backend);
	kernel->asked = request->attr.base;
	kernel->n_open += kernel->answer == 0;
	*out = (struct handle){ 3 };
	return kernel->answer;
}

static void count_close(struct backend *backend, struct handle handle UNUSED)
{
	CONTAINER_OF(backend, struct kernel, backend)->n_open--;
}

static const struct probe_row {
	const char *name;
	int answer;
	bool unknown;
} probe_rows[] = {
	{ "an event that opens is known, and is closed again", 0, false },
	{ "ENOENT means that the kernel lacks an event", -ENOENT, true },
	{ "EINVAL means that the kernel lacks an event", -EINVAL, true },
	{ "EOPNOTSUPP means that the kernel lacks an event", -EOPNOTSUPP, true },
	{ "EACCES does not mean that the kernel lacks an event", -EACCES, false },
};

static void probes_the_kernel(void **state)
{
	static const struct counter_ops ops = { .open_counter = answer_open, .close = count_close };
	const struct probe_row *row = *state;
	struct kernel kernel = { .backend.counters = &ops, .answer = row->answer };
	struct event_list list = test_events(test_context(sysfs_server()), "branches");
	assert_int_equal(event_is_unknown_to_kernel(&kernel.backend, list.events.at), row->unknown);
	assert_int_equal(kernel.n_open, 0);
	/* The probe counts nothing, needs no privilege, and suits a PMU that cannot leave guests out. */
	assert_int_equal(kernel.asked.config, PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
	assert_true(kernel.asked.disabled && kernel.asked.exclude_kernel);
	assert_false(kernel.asked.exclude_guest);
}

static void the_default_set_reports_unreadable_aliases(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	struct event_list list = { .pool = test_pool() };
	struct error err;
	sysfs_fail(sysfs, SYSFS_PMUS "/cpu/events", EIO);
	assert_false(events_add_default(test_context(sysfs), false, &list, &err));
	assert_int_equal(err.cause, EIO);
}

static void the_detailed_set_reports_unreadable_pmus(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	struct event_list list = { .pool = test_pool() };
	struct error err;
	sysfs_fail(sysfs, SYSFS_PMUS, EIO);
	assert_false(events_add_detailed(test_context(sysfs), 1, &list, &err));
	assert_int_equal(err.cause, EIO);
}

static void every_cache_is_listed_with_its_operations(void **state UNUSED)
{
	generic_events all = generic_all(test_pool());
	string_vec names = { 0 };
	vec_each (event, &all)
		if (event->type == PERF_TYPE_HW_CACHE && !text_ends_with(event->name, "-misses"))
			vec_add(test_pool(), &names, event->name);
	assert_string_equal(
		text_join(test_pool(), names.at, names.n, " "),
		"L1-dcache-loads L1-dcache-stores L1-dcache-prefetches L1-icache-loads L1-icache-prefetches "
		"LLC-loads LLC-stores LLC-prefetches dTLB-loads dTLB-stores dTLB-prefetches iTLB-loads "
		"branch-loads node-loads node-stores node-prefetches");
}

static const struct missing_row {
	const char *name;
	int cause;
	const char *notes;
} missing_rows[] = {
	{ "an event whose file has gone is missing without a note", ENOENT, "" },
	{ "an event that we may not read is missing without a note", EACCES, "" },
	{ "an event that fails to be read is missing with a note", EIO,
	  "msr/tsc/ is taken to be missing: cannot read " SYSFS_PMUS "/msr/events/tsc: Input/output error" },
};

static void takes_an_event_to_be_missing(void **state)
{
	const struct missing_row *row = *state;
	struct sysfs *sysfs = sysfs_server();
	sysfs_fail(sysfs, SYSFS_PMUS "/msr/events/tsc", row->cause);
	assert_false(events_resolve(test_context(sysfs), "msr/tsc/", NULL));
	assert_string_equal(sysfs_notes(sysfs), row->notes);
}

static void a_metrics_group_is_split_without_a_note(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	struct event_list list = { .pool = test_pool() };
	struct error err;
	assert_ok(events_parse_as(test_context(sysfs), "{cs,imc_0/wr/}", (struct event_choice){ 0 }, &list, &err),
		  &err);
	assert_string_equal(describe_events(&list), "cs=1:3 | uncore_imc_0/wr/=20:c04");
	assert_string_equal(sysfs_notes(sysfs), "");
}

#define LATENCY(unit, mean)                                                        \
	"{\"EventName\": \"LOADS.ANY\", \"EventCode\": \"0x1\", \"Unit\": \"" unit \
	"\", \"RetirementLatencyMean\": " mean "}"
#define LATENCIES "[" LATENCY("cpu_atom", "7") "," LATENCY("cpu_core", "0.5") "]"

static void a_latency_belongs_to_one_kind_of_core(void **state UNUSED)
{
	struct event_context *context = with_table(sysfs_hybrid(), LATENCIES);
	assert_true(events_retire_latency(context, "cpu_atom/loads.any/", NULL) == 7);
	assert_true(events_retire_latency(context, "loads.any", NULL) == 0);
	assert_true(events_retire_latency(context, "stores.any", NULL) == 0);
}

static void a_latency_may_be_less_than_a_cycle(void **state UNUSED)
{
	struct event_list list = test_events(with_table(sysfs_hybrid(), LATENCIES), "cpu_core/loads.any/R");
	assert_int_equal(list.events.at[0].source, SOURCE_LEVEL);
	assert_true((double)list.events.at[0].constant * list.events.at[0].scale == 0.5);
}

static void a_latency_that_no_table_gives_is_uncountable(void **state UNUSED)
{
	struct event_list list = test_events(test_context(sysfs_server()), "cycles:R");
	assert_true(list.events.at[0].uncountable);
	assert_true(list.events.at[0].optional);
}

static void a_vendors_name_comes_before_a_generic_one_in_capitals(void **state UNUSED)
{
	struct event_context *context =
		with_table(sysfs_server(), "[{\"EventName\": \"BRANCHES\", \"EventCode\": \"0xc4\"}]");
	struct event_list list = test_events(context, "cpu/BRANCHES/,cpu/CYCLES/");
	assert_string_equal(describe_events(&list), "cpu/BRANCHES/=4:c4 -G | cpu/CYCLES/=0:0 -G");
}

static void an_alias_of_every_kind_of_core_needs_no_tables(void **state UNUSED)
{
	struct event_context *context = test_context(sysfs_hybrid());
	assert_int_equal(test_events(context, "mem-loads").events.n, 2);
	assert_null(context->tables);
}

/* The cache event LLC-loads and the software event task-clock have the numbers of two hardware events. */
static void only_a_hardware_events_name_gives_an_alias_its_ratios(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	sysfs_put_all(sysfs, SYSFS_PMUS "/cpu/events", "LLC-loads=event=0x2e; task-clock=event=0x2f");
	struct event_list list = test_events(test_context(sysfs), "cpu/instructions/,cpu/LLC-loads/,cpu/task-clock/");
	assert_int_equal(role_of_event(&list.events.at[0]), ROLE_INSTRUCTIONS);
	assert_int_not_equal(role_of_event(&list.events.at[1]), ROLE_CACHE_REFERENCES);
	assert_int_equal(role_of_event(&list.events.at[2]), ROLE_OTHER);
}

static void added_slots_do_not_take_their_followers_name(void **state UNUSED)
{
	struct event_list list = test_events(test_context(sysfs_server()), "cpu/topdown-retiring,name=x/");
	assert_string_equal(describe_events(&list), "slots=4:400 -G g1 o1 | x=4:8000 -G g1 o0");
	assert_false(list.events.at[0].named);
	assert_true(list.events.at[1].named);
}

static const struct retry_row {
	const char *name, *text, *want;
} retry_rows[] = {
	{ "a refused argument's top-down events need no slots", "cs", "cs=1:3" },
	{ "a refused argument's top-down events join no group", "r8000,cs",
	  "slots=4:400 -G g1 o2 | r8000=4:8000 -G g1 o0 | cs=1:3 o1" },
};

static void forgets_a_refused_argument(void **state)
{
	const struct retry_row *row = *state;
	struct event_context *context = test_context(sysfs_server());
	struct event_list list = { .pool = test_pool() };
	struct error err;
	assert_false(events_parse(context, "r8000,r8100,r8200,zzz", &list, &err));
	assert_ok(events_parse(context, row->text, &list, &err), &err);
	assert_string_equal(describe_events(&list), row->want);
}

static const struct filter_row {
	const char *name, *text;
	bool takes_filter;
} filter_rows[] = {
	{ "a kprobe takes a filter", "kprobe/config=0/", true },
	{ "a core PMU takes no filter", "cpu/r1/", false },
	{ "the breakpoint PMU takes no filter", "breakpoint/config=0/", false },
};

static void takes_a_filter_or_not(void **state)
{
	const struct filter_row *row = *state;
	struct sysfs *sysfs = sysfs_server();
	struct error err;
	sysfs_put_all(sysfs, SYSFS_PMUS, "kprobe/type=6; breakpoint/type=5");
	struct event_list list = test_events(test_context(sysfs), row->text);
	assert_int_equal(events_set_filter(&list, "a", &err), row->takes_filter);
	assert_int_equal(list.events.at[0].filter != NULL, row->takes_filter);
}

static void a_name_of_modifier_letters_falls_back_with_a_colon(void **state UNUSED)
{
	struct event_list list = test_events(test_context(sysfs_server()), "cycles/name=Hub/");
	event_fall_back_to_user(test_pool(), list.events.at);
	assert_string_equal(list.events.at[0].name, "Hub:u");
}

int main(void)
{
	ADD_TABLE(probes_the_kernel, probe_rows);
	ADD_TEST(the_default_set_reports_unreadable_aliases);
	ADD_TEST(the_detailed_set_reports_unreadable_pmus);
	ADD_TEST(every_cache_is_listed_with_its_operations);
	ADD_TABLE(takes_an_event_to_be_missing, missing_rows);
	ADD_TEST(a_metrics_group_is_split_without_a_note);
	ADD_TEST(a_latency_belongs_to_one_kind_of_core);
	ADD_TEST(a_latency_may_be_less_than_a_cycle);
	ADD_TEST(a_latency_that_no_table_gives_is_uncountable);
	ADD_TEST(a_vendors_name_comes_before_a_generic_one_in_capitals);
	ADD_TEST(an_alias_of_every_kind_of_core_needs_no_tables);
	ADD_TEST(only_a_hardware_events_name_gives_an_alias_its_ratios);
	ADD_TEST(added_slots_do_not_take_their_followers_name);
	ADD_TABLE(forgets_a_refused_argument, retry_rows);
	ADD_TABLE(takes_a_filter_or_not, filter_rows);
	ADD_TEST(a_name_of_modifier_letters_falls_back_with_a_colon);
	return run_added_tests("event lookups");
}
