#include "engine/event/literals.h"
#include "support/events.h"
#include "support/test.h"

#include <errno.h>

static struct sysfs *server_without_uncore(void)
{
	struct sysfs *sysfs = sysfs_new();
	strcpy(sysfs->identity.cpuid, "GenuineIntel-6-55-4");
	sysfs_put_all(sysfs, SYSFS_PMUS, "software/type=1");
	return sysfs;
}

static struct sysfs *without_small_cores(void)
{
	struct sysfs *sysfs = sysfs_hybrid();
	sysfs_put_all(sysfs, SYSFS_PMUS "/cpu_atom", "cpus=; events/small=event=1");
	return sysfs;
}

static const struct text_row {
	const char *name;
	struct sysfs *(*machine)(void);
	const char *text, *what, *hint;
} rows[] = {
	{ "nothing", sysfs_new, "", "an event is missing" },
	{ "a comma at the end", sysfs_new, "cs,", "an event is missing, at column 4 of 'cs,'" },
	{ "no comma", sysfs_new, "cs faults", "expected a comma before 'faults'" },
	{ "an open group", sysfs_new, "{cs,faults", "the '}' that ends the group is missing" },
	{ "an empty group", sysfs_new, "{}", "expected an event before '}'" },
	{ "a group in a group", sysfs_new, "{cs,{faults}}", "cannot hold another group, at column 5" },
	{ "open terms", sysfs_server, "cpu/event=1", "the '/' that ends the terms is missing" },
	{ "an open quote", sysfs_server, "cpu/name='a/", "a closing quote is missing" },
	{ "an empty term", sysfs_server, "cpu/event=1,,edge/", "expected a term" },
	{ "an empty value", sysfs_server, "cpu/event=/", "'event' has no value" },
	{ "a name with no value", sysfs_server, "cpu/name/", "'name' has no value" },
	{ "an unknown modifier", sysfs_new, "cycles:ux", "unknown modifier 'x', at column 8" },
	{ "an unknown modifier on a group", sysfs_new, "{cs}:z", "unknown modifier 'z'" },
	{ "a modifier twice", sysfs_new, "cs:uu", "'u' is given twice" },
	{ "too precise", sysfs_new, "cs:pppp", "at most 3 times" },
	{ "a weak event", sysfs_new, "cs:W", "is for a group" },
	{ "a mistyped generic name", sysfs_new, "cs,cyles", "unknown event 'cyles', at column 4 of 'cs,cyles'",
	  "did you mean 'cycles'?" },
	{ "a mistyped tool event", sysfs_new, "num_cpu", "unknown event", "did you mean 'num_cpus'?" },
	{ "an unknown tool event", sysfs_server, "tool/weather/", "no event 'tool/weather/'", "list tool" },
	{ "an unknown sensor", sysfs_server, "hwmon_x/temp1/", "no sensor 'hwmon_x/temp1/'", "list hwmon" },
	{ "cpu= with no value", sysfs_server, "cs/cpu/", "the term 'cpu' has no value" },
	{ "cpu= with an absent CPU", sysfs_hybrid, "cs/cpu=9/", "cpu=9 is neither a PMU nor CPUs", "its CPUs are 0-7" },
	{ "cpu= with an absent PMU", sysfs_hybrid, "cs/cpu=cpu_tiny/", "cpu=cpu_tiny is neither" },
	{ "cpu= on a time", sysfs_hybrid, "duration_time/cpu=1/", "is for events that the kernel counts" },
	{ "a generic event's number on another PMU", sysfs_server, "msr/legacy-hardware-config=1/",
	  "is for a core PMU" },
	{ "ratio-to-prev", sysfs_server, "cpu/event=1,ratio-to-prev=2/", "is for sampling" },
	{ "a cache that has no such operation", sysfs_new, "iTLB-stores", "iTLB has no stores" },
	{ "no stores to the instruction cache", sysfs_new, "l1i-write", "L1-icache has no stores" },
	{ "two operations", sysfs_new, "LLC-load-store", "unknown event" },
	{ "a bare raw code with 0x", sysfs_new, "r0x1a8", "unknown event" },
	{ "a mistyped alias", sysfs_server, "mem-laods", "unknown event", "did you mean 'mem-loads'?" },
	{ "a mistyped generic name in a core PMU", sysfs_server, "cpu/branch-mises/", "has no event or term",
	  "did you mean 'branch-misses'?" },
	{ "a mistyped alias in a PMU", sysfs_server, "cpu/slot/", "the PMU cpu has no event or term 'slot'",
	  "did you mean 'slots'?" },
	{ "a mistyped vendor's event", sysfs_server, "inst_retired.amy", "unknown event",
	  "did you mean 'INST_RETIRED.ANY'?" },
	{ "an unknown name", sysfs_server, "zzzzzzzz:u", "unknown event 'zzzzzzzz'", "pmulab tables import" },
	{ "a vendor's name with colons", sysfs_server, "OFFCORE:request=A:u", "unknown event 'OFFCORE:request=A'" },
	{ "a mistyped PMU", sysfs_server, "uncore_icm/rd/", "unknown PMU or event 'uncore_icm'",
	  "did you mean 'uncore_imc'?" },
	{ "a box that is not there", sysfs_server, "imc_1/rd/", "unknown PMU or event 'imc_1'" },
	{ "a mistyped term", sysfs_server, "cpu/evnt=1/", "the PMU cpu has no term 'evnt'", "did you mean 'event'?" },
	{ "an unknown term", sysfs_server, "msr/zzzzzz=2/", "has no term", "its terms are event, config," },
	{ "two events in one", sysfs_server, "cpu/slots,mem-loads/", "names two events, 'slots' and 'mem-loads'" },
	{ "a format on a generic event", sysfs_server, "cpu/cycles,cmask=1/", "this event takes no term 'cmask'" },
	{ "a term for sampling", sysfs_server, "cs/freq=9/", "'freq' is for sampling" },
	{ "a value too wide", sysfs_server, "cpu/event=256/", "maximum is 255" },
	{ "a value too wide for a split field", sysfs_server, "hv/split=0x100/", "maximum is 255" },
	{ "a value past 64 bits", sysfs_server, "cpu/config=0x10000000000000000/", "at most 64 bits" },
	{ "a negative value", sysfs_server, "cpu/event=-1/", "needs a number" },
	{ "percore=2", sysfs_server, "cpu/percore=2/", "is 0 or 1" },
	{ "a question mark left open", sysfs_server, "ticks", "needs a value for 'chip'", "hv/ticks,chip=NUMBER/" },
	{ "a vendor's event whose format the kernel lacks", sysfs_server, "offcore.reads", "'OFFCORE.READS' stands for",
	  "its terms are" },
	{ "a vendor's event whose PMU is absent", server_without_uncore, "unc_m_cas_count.rd",
	  "needs the PMU uncore_imc" },
	{ "an event of a PMU with no CPUs", without_small_cores, "small", "needs the PMU cpu_atom, which has no CPUs" },
	{ "a PMU while /sys is masked", sysfs_new, "cpu/event=0x3c/", "it is masked or not mounted", "mount sysfs" },
	{ "a mistyped tracepoint", sysfs_server, "sched:sched_swich", "unknown tracepoint",
	  "did you mean 'sched:sched_switch'?" },
	{ "a tracepoint for ftrace alone", sysfs_server, "ftrace:bprint", "unknown tracepoint" },
	{ "no tracefs", sysfs_new, "sched:sched_switch", "looks like a tracepoint", "mount tracefs" },
	{ "a breakpoint with no address", sysfs_new, "mem:", "an address is missing" },
	{ "a breakpoint at a word", sysfs_new, "mem:main", "is not a breakpoint" },
	{ "a breakpoint of no length", sysfs_new, "mem:1/0", "is not a breakpoint" },
	{ "a breakpoint's access twice", sysfs_new, "mem:1:rr", "is not a breakpoint" },
};

static void refuses_as_listed(void **state)
{
	const struct text_row *row = *state;
	struct event_context *context = test_context(row->machine());
	struct event_list list = { .pool = test_pool() };
	struct error err;
	assert_false(events_parse(context, row->text, &list, &err));
	assert_true(err.usage);
	assert_contains(err.what, row->what);
	assert_contains(err.hint, row->hint ? row->hint : "");
	assert_int_equal(list.events.n + list.n_origins + list.n_groups, 0);
	assert_false(events_resolve(context, row->text, NULL));
}

static void a_long_argument_is_shown_around_the_place(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	struct event_list list = { .pool = test_pool() };
	struct error err;
	for (int i = 0; i < 2000; i++)
		buffer_put(&text, i == 1000 ? "oops," : "cs,");
	buffer_put(&text, "cs");
	assert_false(events_parse(test_context(sysfs_new()), buffer_text(&text), &list, &err));
	assert_contains(err.what, "at column 3001 of '...");
	assert_contains(err.what, "cs,oops,cs");
}

static void too_many_events_are_refused(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	struct event_list list = { .pool = test_pool() };
	struct event_context *context = test_context(sysfs_new());
	struct error err;
	for (int i = 0; i < EVENT_LIMIT; i++)
		buffer_put(&text, i ? ",r1" : "r1");
	assert_ok(events_parse(context, buffer_text(&text), &list, &err), &err);
	assert_false(events_parse(context, "cs", &list, &err));
	assert_contains(err.what, "limit of 65536 events");
}

static void missing_tables_are_named(void **state UNUSED)
{
	struct event_context context = { .machine = sysfs_server()->machine };
	struct event_list list = { .pool = test_pool() };
	struct error err;
	assert_false(events_resolve(&context, "inst_retired.any", NULL));
	assert_false(context.tables_missed);
	assert_false(events_parse(&context, "inst_retired.any", &list, &err));
	assert_true(context.tables_missed);
	assert_contains(err.hint, "needs its tables: run `pmulab tables import");
}

static void closed_tracefs_says_how_to_open_it(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	struct event_list list = { .pool = test_pool() };
	struct error err;
	sysfs_fail(sysfs, "/sys/kernel/tracing/events", EACCES);
	assert_false(events_parse(test_context(sysfs), "irq:entry", &list, &err));
	assert_int_equal(err.cause, EACCES);
	assert_contains(err.hint, "run as root");
}

static void a_pmu_filter_reports_unreadable_sysfs(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	struct error err;
	sysfs_fail(sysfs, SYSFS_PMUS, EIO);
	assert_false(events_filter_pmus(test_context(sysfs), "imc", &err));
	assert_int_equal(err.cause, EIO);
}

static void the_slots_report_unreadable_sysfs(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	struct error err;
	double slots;
	sysfs_fail(sysfs, SYSFS_PMUS, EIO);
	assert_false(literal_read(sysfs->machine, LITERAL_SLOTS, &slots, &err));
	assert_int_equal(err.cause, EIO);
}

int main(void)
{
	ADD_TABLE(refuses_as_listed, rows);
	ADD_TEST(a_long_argument_is_shown_around_the_place);
	ADD_TEST(too_many_events_are_refused);
	ADD_TEST(missing_tables_are_named);
	ADD_TEST(closed_tracefs_says_how_to_open_it);
	ADD_TEST(a_pmu_filter_reports_unreadable_sysfs);
	ADD_TEST(the_slots_report_unreadable_sysfs);
	return run_added_tests("event errors");
}
