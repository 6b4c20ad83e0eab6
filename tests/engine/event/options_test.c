/* What options other than -e do to events. */
#include "support/events.h"
#include "support/test.h"

#include <dlfcn.h>

static const char *names_of(const struct event_list *list)
{
	string_vec names = { 0 };
	vec_each (event, &list->events)
		vec_add(test_pool(), &names, event->name);
	return text_join(test_pool(), names.at, names.n, " ");
}

static void only_what_is_needed_is_read(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	struct event_context *context = test_context(sysfs);
	test_events(context, "task-clock,{cs,page-faults},duration_time");
	assert_int_equal(sysfs->n_reads, 0);
	/* The list of PMUs, the type and CPUs of `cpu`, and whether `hv` is a core. */
	test_events(context, "cycles,instructions,r1a");
	assert_int_equal(sysfs->n_reads, 4);
	test_events(context, "imc/rd/,tsc");
	assert_null(context->tables);
}

static void merged_names_are_as_typed(void **state UNUSED)
{
	struct event_list list = test_events(test_context(sysfs_server()), "imc_[02]/RD/, cycles:u");
	assert_string_equal(names_of(&list), "imc_[02]/RD/ imc_[02]/RD/ cycles:u");
}

static void default_and_detailed_sets(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	struct event_list list = { .pool = test_pool() };
	struct error err;
	sysfs_put(sysfs, "event=0xb1", SYSFS_PMUS "/cpu/events/stalled-cycles-backend");
	assert_ok(events_add_default(test_context(sysfs), true, &list, &err), &err);
	assert_string_equal(names_of(&list), "cpu-clock context-switches cpu-migrations page-faults cycles "
					     "stalled-cycles-backend instructions branches branch-misses");
	assert_true(list.events.at[4].optional);

	static const size_t counts[] = { 0, 4, 10, 12, 12 };
	for (int level = 0; level < (int)ARRAY_LENGTH(counts); level++) {
		list.events.n = 0;
		assert_ok(events_add_detailed(test_context(sysfs), level, &list, &err), &err);
		assert_int_equal(list.events.n, counts[level]);
	}
	list.events.n = 0;
	assert_ok(events_add_default(test_context(sysfs_new()), false, &list, &err), &err);
	assert_contains(names_of(&list), "task-clock context-switches cpu-migrations page-faults cycles instructions");
}

static const struct cputype_row {
	const char *name, *cputype, *text, *want;
} cputype_rows[] = {
	{ "a short name", "atom", "r1,cs", "cpu_atom/r1/=10:1 -G | cs=1:3" },
	{ "a PMU's name", "cpu_core", "branch.clears", "cpu_core/branch.clears/=4:160 -G" },
	{ "a glob", "core", "cpu_*/r1/", "cpu_core/r1/=4:1 -G" },
	{ "a PMU that is named outright", "atom", "cpu_core/r1/", "cpu_core/r1/=4:1 -G" },
	{ "an event of the other kind", "atom", "slots", "needs the PMU cpu_core, which is absent or ruled out" },
	{ "no such kind", "big", "cs", "no core PMU 'big'\n  it has cpu_atom and cpu_core" },
};

static void cputype_chooses_a_core(void **state)
{
	const struct cputype_row *row = *state;
	struct event_context *context = test_context(sysfs_hybrid());
	struct event_list list = { .pool = test_pool() };
	struct error err;
	context->cputype = row->cputype;
	if (events_parse(context, row->text, &list, &err))
		assert_string_equal(describe_events(&list), row->want);
	else
		assert_contains(describe_error(&err), row->want);
}

static void a_metric_chooses_core_and_name(void **state UNUSED)
{
	struct event_context *context = test_context(sysfs_hybrid());
	struct event_list list = { .pool = test_pool() };
	struct event_choice choice = { .display_name = "RETIRING" };
	struct error err;
	assert_ok(pmu_find(context->machine, "cpu_core", &choice.core, &err), &err);
	assert_ok(events_parse_as(context, "topdown-retiring", choice, &list, &err), &err);
	assert_string_equal(describe_events(&list), "cpu_core/RETIRING/=4:8000 -G");
	assert_true(event_is_topdown(&list.events.at[0]));
	assert_true(events_resolve(context, "cpu_clk_unhalted.thread", choice.core));
	assert_false(events_resolve(context, "cpu_clk_unhalted.core", choice.core));
}

static void filters_go_to_the_last_argument(void **state UNUSED)
{
	struct event_context *context = test_context(sysfs_server());
	struct event_list list = { .pool = test_pool() };
	struct error err;
	assert_false(events_set_filter(&list, "a", &err));
	assert_ok(events_parse(context, "irq:entry", &list, &err), &err);
	assert_ok(events_parse(context, "cs,sched:*", &list, &err), &err);
	assert_ok(events_set_filter(&list, "a", &err) && events_set_filter(&list, "b", &err), &err);
	assert_string_equal(describe_events(&list),
			    "irq:entry=2:4d | cs=1:3 | sched:sched_switch=2:12c if (a) && (b) | "
			    "sched:sched_wakeup=2:12d if (a) && (b)");
	assert_ok(events_parse(context, "software/config=3/", &list, &err), &err);
	assert_false(events_set_filter(&list, "c", &err));
	assert_contains(err.what, "must follow the -e of a tracepoint");
}

static void one_mode_for_all(void **state UNUSED)
{
	struct event_list list = test_events(test_context(sysfs_new()), "cs,faults:k");
	events_keep_to_mode(&list, USER_MODE);
	assert_string_equal(describe_events(&list), "cs=1:3 -k | faults:k=1:2 -k -h");
	assert_true(list.events.at[0].modes_chosen);
	events_keep_to_mode(&list, KERNEL_MODE);
	assert_string_equal(describe_events(&list), "cs=1:3 -u | faults:k=1:2 -u -h");
}

static const struct fallback_row {
	const char *name, *text, *want;
} fallback_rows[] = {
	{ "a plain name", "cs", "cs:u" },
	{ "a name with modifiers", "cycles:p", "cycles:pu" },
	{ "a name with terms", "cpu/event=1/", "cpu/event=1/u" },
	{ "a tracepoint", "sched:sched_wakeup", "sched:sched_wakeup:u" },
	{ "a name with its box", "read", "read:u [uncore_imc_free_running_0]" },
	{ "a name that the user gave", "cs/name=x/", "x:u" },
};

static void falls_back_to_user_mode(void **state)
{
	const struct fallback_row *row = *state;
	struct event *event = test_events(test_context(sysfs_server()), row->text).events.at;
	event_fall_back_to_user(test_pool(), event);
	assert_string_equal(event->unique_name, row->want);
	assert_true(event->attr.base.exclude_kernel && event->attr.base.exclude_hv && !event->attr.base.exclude_user);
}

static void hybrid_names_fall_back_as_in_perf(void **state UNUSED)
{
	struct event_list list = test_events(test_context(sysfs_hybrid()), "cycles,cpu_core/r2/");
	list.events.at[1].optional = true;
	vec_each (event, &list.events)
		event_fall_back_to_user(test_pool(), event);
	assert_string_equal(list.events.at[0].unique_name, "cpu_atom/cycles:u/");
	assert_string_equal(list.events.at[1].unique_name, "cpu_core/cycles/u");
	assert_string_equal(list.events.at[2].unique_name, "cpu_core/r2/u");
}

/* libpfm4 knows the kernel's generic events on any CPU. */
static const struct pfm_row {
	const char *name, *text, *want;
	struct sysfs *(*machine)(void);
} pfm_rows[] = {
	{ "libpfm4's names", "perf::cs, perf::instructions:u", "perf::cs=1:3 | perf::instructions:u=0:1 -k -h -G" },
	{ "a group of them", "{perf::cs,perf::faults},perf::cs",
	  "perf::cs=1:3 g1 | perf::faults=1:2 g1 | perf::cs=1:3" },
	{ "one for each kind of core", "perf::instructions",
	  "cpu_atom/perf::instructions/=0:a00000001 -G | cpu_core/perf::instructions/=0:400000001 -G o0",
	  sysfs_hybrid },
	{ "a name that libpfm4 lacks", "zzz", "libpfm4 cannot encode 'zzz'" },
	{ "an open group of them", "{perf::cs", "'}' that ends the group is missing" },
	{ "a stray brace", "perf::cs}", "is not a list of events" },
};

static void encodes_with_libpfm(void **state)
{
	const struct pfm_row *row = *state;
	struct event_list list = { .pool = test_pool() };
	struct error err;
	bool ok = events_parse_pfm(test_context((row->machine ?: sysfs_server)()), row->text, &list, &err);
	if (!dlopen("libpfm.so.4", RTLD_NOW)) {
		assert_contains(describe_error(&err), "install libpfm4");
		print_message("libpfm4 is not installed\n");
		skip();
	}
	if (ok)
		assert_string_equal(describe_events(&list), row->want);
	else
		assert_contains(err.what, row->want);
}

int main(void)
{
	ADD_TEST(only_what_is_needed_is_read);
	ADD_TEST(merged_names_are_as_typed);
	ADD_TEST(default_and_detailed_sets);
	ADD_TABLE(cputype_chooses_a_core, cputype_rows);
	ADD_TEST(a_metric_chooses_core_and_name);
	ADD_TEST(filters_go_to_the_last_argument);
	ADD_TEST(one_mode_for_all);
	ADD_TABLE(falls_back_to_user_mode, fallback_rows);
	ADD_TEST(hybrid_names_fall_back_as_in_perf);
	ADD_TABLE(encodes_with_libpfm, pfm_rows);
	return run_added_tests("event options");
}
