/* Which events each pass of --exact counts, and how the passes are compared. */
#include "engine/event/parse.h"
#include "engine/passes/passes.h"
#include "engine/passes/probe.h"
#include "support/events.h"
#include "support/fake.h"
#include "support/run.h"

#include <errno.h>

#define FORMAT "format: {event: 'config:0-7', umask: 'config:8-15'}"
#define TWO_COUNTERS "general_counters: 2, fixed_counters: [instructions], " FORMAT
#define PLAIN "pmus: {cpu: {type: 4, " TWO_COUNTERS "}}\n"
/* Top-down events that take general counters, so that nothing but their bond keeps them in one pass. */
#define TOPDOWN                                     \
	"pmus: {cpu: {type: 4, " TWO_COUNTERS ",\n" \
	"  events: {slots: 'event=0,umask=4', topdown-retiring: 'event=0,umask=0x80'}}}\n"
#define HYBRID(counters)                                                                                 \
	"machine: {cores: 2}\nworkload: {runs_on: [{cpu: 0, seconds: 0.25}, {cpu: 1, seconds: 0.75}]}\n" \
	"pmus: {cpu_atom: {type: 10, cpus: 0, " counters "}, cpu_core: {type: 4, cpus: 1, " counters "}}\n"

static struct event_list *parse(struct machine **machine, struct backend *backend, const char *events)
{
	struct pool *pool = test_pool();
	struct event_list *list = pool_make(pool, (struct event_list){ pool });
	struct error err;
	*machine = machine_new(pool, backend, pool_make(pool, (struct notes){ .pool = pool }));
	assert_ok(events_parse(&(struct event_context){ *machine }, events, list, &err), &err);
	return list;
}

/* The events of each pass, with " | " between passes; or the error. */
static const char *passes_of(struct machine *machine, struct event_list *list)
{
	struct pool *pool = test_pool();
	struct session_config config = { { TARGET_COMMAND }, "app" };
	struct pass_plan plan = { pool };
	struct passes passes;
	struct buffer out = { .pool = pool };
	struct error err;
	if (!passes_new(pool, machine, session_new(pool, machine, list, &config), &config, &plan, &passes, &err))
		return describe_error(&err);
	vec_each (pass, &plan.schedule.passes) {
		buffer_put(&out, out.length ? " |" : "");
		vec_each (event, &pass->events.events) {
			assert_true(event->origin.id < pass->events.n_origins);
			buffer_printf(&out, "%s%s", out.length ? " " : "", event->unique_name);
		}
	}
	return buffer_text(&out);
}

#define BOTH "cpu_atom/instructions/ cpu_core/instructions/"

static const struct schedule_row {
	const char *name, *machine, *events, *passes;
} schedule_rows[] = {
	{ "a ratio whose divisor is the first event", PLAIN, "branches,r1,branch-misses",
	  "instructions branches branch-misses | instructions r1" },
	{ "a ratio that is shown on the first event", PLAIN, "branch-misses,r1,branches",
	  "instructions branch-misses branches | instructions r1" },
	{ "ratios are counted in the order of their rows", PLAIN,
	  "branch-misses,cache-misses,cache-references,branches",
	  "instructions branch-misses branches | instructions cache-misses cache-references" },
	{ "the pass with cycles goes first, and the others follow in turn", PLAIN, "cycles,{r1,r2},r3,r4",
	  "instructions cycles r3 | instructions r4 | instructions r1 r2" },
	{ "one event on two kinds of core stays in one pass", HYBRID(TWO_COUNTERS),
	  "branches,{cpu_core/r2/,cpu_core/r3/}",
	  BOTH " cpu_atom/branches/ cpu_core/branches/ | " BOTH " cpu_core/r2/ cpu_core/r3/" },
	{ "a kind's own name for instructions takes no further counter", HYBRID("general_counters: 2, " FORMAT),
	  "cpu_core/event=0xc0,name=inst_retired/,cpu_core/r1/,cpu_core/r2/",
	  BOTH " cpu_core/r1/ | " BOTH " cpu_core/r2/" },
	{ "top-down events stay with slots when their group is split", TOPDOWN, "r1,{slots,topdown-retiring,r2}",
	  "instructions slots topdown-retiring | instructions r1 r2" },
	{ "slots that lead nothing have no bond", TOPDOWN, "slots:u,r1,slots:k",
	  "instructions slots:u r1 | instructions slots:k" },
};

static void schedules(void **state)
{
	const struct schedule_row *row = *state;
	struct machine *machine;
	struct event_list *list = parse(&machine, test_fake(row->machine), row->events);
	assert_string_equal(passes_of(machine, list), row->passes);
}

static void repeats_and_software_events_do_not_count_toward_the_limit(void **state UNUSED)
{
	struct buffer events = { .pool = test_pool() };
	struct machine *machine;
	for (int i = 1; i <= SCHEDULE_LIMIT; i++)
		buffer_printf(&events, "r%x,", i);
	buffer_put(&events, "r1,faults");
	struct event_list *list = parse(&machine, test_fake("pmus: {cpu: {type: 4}}"), buffer_text(&events));
	assert_contains(passes_of(machine, list), " r3ff r400 faults");
}

static const struct refusal_row {
	const char *name;
	int failure;
} refusal_rows[] = { { "EINVAL" }, { "ENOSPC" }, { "E2BIG" }, { "EMFILE", EMFILE } };

/* r2 is refused with the row's errno, and later r3 with EIO. */
static void tells_a_full_pmu_from_a_failure(void **state)
{
	const struct refusal_row *row = *state;
	const char *yaml = pool_printf(
		test_pool(), PLAIN "counters: [{event: r2, fail: {open: %s}}, {event: r3, fail: {open: EIO}}]",
		row->name);
	struct machine *machine;
	const struct event *events = parse(&machine, test_fake(yaml), "r1,r2,r3")->events.at;
	const struct event *refs[] = { &events[0], &events[1], &events[2] };
	struct probe probe;
	struct error err;
	assert_ok(probe_init(&probe, test_pool(), machine, NULL, &err), &err);
	assert_false(probe_fits(&probe, &(event_refs){ .at = refs, .n = 2 }));
	assert_int_equal(probe.failure, row->failure);
	assert_false(probe_fits(&probe, &(event_refs){ .at = refs + 2, .n = 1 }));
	assert_int_equal(probe.failure, row->failure ?: EIO);
}

struct watched_opens {
	struct counter_ops ops;
	const struct counter_ops *fake;
	struct buffer log;
};

static int log_open(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct watched_opens *opens = CONTAINER_OF(backend->counters, struct watched_opens, ops);
	buffer_put(&opens->log, request->attr.base.disabled ? "off " : "on ");
	return opens->fake->open_counter(backend, request, out);
}

/* A driver checks only the members that are enabled. */
static void a_trial_group_never_counts(void **state UNUSED)
{
	struct backend *backend = test_fake(PLAIN);
	struct machine *machine;
	const struct event *events = parse(&machine, backend, "r1,r2")->events.at;
	const struct event *refs[] = { &events[0], &events[1] };
	struct watched_opens opens = { *backend->counters, backend->counters, { .pool = test_pool() } };
	struct probe probe;
	struct error err;
	opens.ops.open_counter = log_open;
	backend->counters = &opens.ops;
	assert_ok(probe_init(&probe, test_pool(), machine, NULL, &err), &err);
	bool fits = probe_fits(&probe, &(event_refs){ .at = refs, .n = 2 });
	backend->counters = opens.fake;
	assert_true(fits);
	assert_string_equal(buffer_text(&opens.log), "off on ");
}

static void a_stand_in_that_is_unknown_gets_no_suggestion(void **state UNUSED)
{
	struct machine *machine;
	struct event_list *list = parse(&machine, test_fake(PLAIN), "r1");
	struct probe probe;
	struct error err;
	assert_ok(probe_init(&probe, test_pool(), machine, NULL, &err), &err);
	assert_false(probe_add_generic(&probe, "cyclez", NULL, list, &err));
	assert_null(strstr(describe_error(&err), "cycles"));
}

#define DIFFER(from, to)                                                                                      \
	"warning: the passes differ: they counted from " #from " to " #to " of instructions, so counts from " \
	"different passes may not agree\n"

static const struct reference_row {
	const char *name, *machine, *args, *warning;
} reference_rows[] = {
	{ "a reference that was multiplexed is scaled",
	  "pmus: {cpu: {type: 4, slots: 2}}\n"
	  "counters: [{event: instructions, rate: 1000, running: 0.5}, {event: instructions, run: 2, rate: 2000}]",
	  "", DIFFER(1000, 2000) },
	{ "the reference is added up over the CPUs",
	  "machine: {cores: 2}\n" PLAIN
	  "counters: [{event: instructions, rate: 1000}, {event: instructions, cpu: 0, run: 2, rate: 2000}]",
	  "-a", DIFFER(2000, 3000) },
	{ "and over the kinds of core, without scaling",
	  HYBRID(TWO_COUNTERS) "counters: [{event: instructions, rate: 1000}, {event: instructions, run: 2, rate: "
			       "2000}]",
	  "", DIFFER(1000, 2000) },
	{ "only the first run whose passes differ is warned of",
	  PLAIN "counters: [{event: instructions, rate: 1000}, {event: instructions, run: 2, rate: 2000},\n"
		"  {event: instructions, run: 4, rate: 3000}]",
	  "-r 2", DIFFER(1000, 2000) },
};

static void compares_the_passes(void **state)
{
	const struct reference_row *row = *state;
	struct result result =
		test_stat(row->machine, pool_printf(test_pool(), "--exact -e r1,r2,r3 %s app", row->args));
	assert_contains(result.messages, row->warning);
	assert_null(strstr(strstr(result.messages, "warning") + 1, "warning"));
}

static void the_first_event_is_unknown_if_its_pass_never_came(void **state UNUSED)
{
	struct result result = test_stat(PLAIN "timeline: [{at: 0.5, signal: INT}]", "--exact -e {r1,r2},cycles app");
	assert_string_equal(result.rows.at[0].state, "invalid");
	assert_string_equal(result.rows.at[2].state, "exact");
}

int main(void)
{
	ADD_TABLE(schedules, schedule_rows);
	ADD_TEST(repeats_and_software_events_do_not_count_toward_the_limit);
	ADD_TABLE(tells_a_full_pmu_from_a_failure, refusal_rows);
	ADD_TEST(a_trial_group_never_counts);
	ADD_TEST(a_stand_in_that_is_unknown_gets_no_suggestion);
	ADD_TABLE(compares_the_passes, reference_rows);
	ADD_TEST(the_first_event_is_unknown_if_its_pass_never_came);
	return run_added_tests("schedule");
}
