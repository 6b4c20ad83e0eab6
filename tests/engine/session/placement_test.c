/* On which of the chosen CPUs an uncore event is opened. */
#include "engine/session/placement.h"

#include "engine/event/parse.h"
#include "support/fake.h"

/* One socket. CPUs 0 and 1 share a last-level cache, and so do 2, 3 and 4. CPU 5 has its own. */
#define CACHES                                                                                                  \
	"machine: {cpus: [{cpu: 0, l3: 0}, {cpu: 1, l3: 0}, {cpu: 2, l3: 1}, {cpu: 3, l3: 1}, {cpu: 4, l3: 1}," \
	" {cpu: 5, l3: 2}]}\n"

static const struct placement_case {
	const char *name, *machine, *cpumask, *chosen, *want;
} rows[] = {
	{ "CPUs of different last-level caches each get a counter", CACHES, "0,2", "1,3", "1,3" },
	{ "CPUs of one last-level cache share a counter", CACHES, "0,2", "3,4", "3" },
	{ "where every level has several listed CPUs, the narrowest decides", CACHES, "0,2,3", "0,4", "0,4" },
	{ "the first listed CPU of that level stands for it", CACHES, "0,2,3", "2,4", "2" },
	{ "a CPU that shares only its socket belongs to the first listed one", CACHES, "0,2", "2,5", "2,5" },
	{ "a PMU of another socket is read on the first chosen CPU", "machine: {sockets: 2, cores: 2}\n", "0", "2-3",
	  "2" },
};

static void is_placed_as_listed(void **state)
{
	const struct placement_case *row = *state;
	struct pool *pool = test_pool();
	struct notes notes = { .pool = pool };
	const char *yaml = pool_printf(pool, "%spmus: {box: {type: 20, cpumask: '%s'}}\n", row->machine, row->cpumask);
	struct event_context context = { machine_new(pool, test_fake(yaml), &notes) };
	struct event_list list = { .pool = pool };
	struct error err;
	cpuset chosen, cpus;
	assert_ok(cpuset_parse(pool, row->chosen, &chosen, &err), &err);
	assert_ok(events_parse(&context, "box/config=1/", &list, &err), &err);
	assert_ok(placement_of(context.machine, pool, &list, &list.events.at[0], &chosen, &cpus, &err), &err);
	assert_string_equal(cpuset_text(pool, &cpus), row->want);
}

int main(void)
{
	ADD_TABLE(is_placed_as_listed, rows);
	return run_added_tests("placement");
}
