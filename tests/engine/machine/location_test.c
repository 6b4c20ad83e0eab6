/* Where a CPU is when sysfs has more than the usual files, and when the CPU comes online late. */
#include "engine/machine/topology.h"
#include "support/events.h"
#include "support/test.h"

#define SYSTEM "/sys/devices/system"
#define CORE(cpu, id) "cpu/cpu" #cpu "/topology/core_id=" #id "; cpu/cpu" #cpu "/topology/core_cpus_list=" #cpu ";"
#define CACHE(index, level, sharers) \
	"cpu/cpu1/cache/index" #index "/level=" #level "; cpu/cpu1/cache/index" #index "/shared_cpu_list=" sharers ";"

static struct error err;

static struct sysfs *two_cpus(const char *files)
{
	struct sysfs *sysfs = sysfs_new();
	sysfs_put(sysfs, "0-1", SYSFS_CPUS "/online");
	sysfs_put_all(sysfs, SYSTEM, files);
	return sysfs;
}

static int id_of(struct sysfs *sysfs, int cpu, enum topology_level level, int cache_level)
{
	struct location location;
	assert_ok(topology_locate(sysfs->machine, (struct cpu){ cpu }, level, cache_level, &location, &err), &err);
	return location.id;
}

static bool has_changed(struct sysfs *sysfs)
{
	bool changed;
	assert_ok(topology_refresh(sysfs->machine, &changed, &err), &err);
	return changed;
}

/* `want` is the id for CPU 1. */
static const struct location_row {
	const char *name, *files;
	enum topology_level level;
	int cache_level, want;
} rows[] = {
	{ "another file before the caches", "cpu/cpu1/cache/about=;" CACHE(0, 2, "0-1"), LEVEL_CACHE, 2, 0 },
	{ "a cache with no level before the others", "cpu/cpu1/cache/index0/size=1K;" CACHE(1, 2, "0-1"), LEVEL_CACHE,
	  2, 0 },
	{ "the data cache stands for its level", CACHE(0, 1, "1") CACHE(1, 1, "0-1"), LEVEL_CACHE, 1, 1 },
	{ "the seventh level of cache is the deepest", CACHE(0, 7, "0-1"), LEVEL_CACHE, 7, 0 },
	{ "an eighth level of cache is unknown", CACHE(0, 8, "0-1"), LEVEL_CACHE, 8, -1 },
	{ "another file before the nodes", "node/has_cpu=0-1; node/node3/cpulist=0-1", LEVEL_NODE, 0, 3 },
};

static void locates(void **state)
{
	const struct location_row *row = *state;
	assert_int_equal(id_of(two_cpus(row->files), 1, row->level, row->cache_level), row->want);
}

/* CPU 2 comes online with `later` after CPU 0 has been located. */
static const struct late_row {
	const char *name, *files, *later;
	enum topology_level level;
	int want;
} late_rows[] = {
	{ "a late CPU may bring a node", "node/node0/cpulist=0-1", "node/node1/cpulist=2", LEVEL_NODE, 1 },
	{ "a late core whose id is taken follows the highest", CORE(0, 5) CORE(1, 2), CORE(2, 2), LEVEL_CORE, 6 },
	{ "no core follows the largest number", CORE(0, 5) CORE(1, 2147483647), CORE(2, 5), LEVEL_CORE, 6 },
};

static void locates_late_cpu(void **state)
{
	const struct late_row *row = *state;
	struct sysfs *sysfs = two_cpus(row->files);
	int first = id_of(sysfs, 0, row->level, 0);
	sysfs_put(sysfs, "0-2", SYSFS_CPUS "/online");
	sysfs_put_all(sysfs, SYSTEM, row->later);
	assert_true(has_changed(sysfs));
	assert_int_equal(id_of(sysfs, 2, row->level, 0), row->want);
	assert_int_equal(id_of(sysfs, 0, row->level, 0), first);
}

static void only_another_list_of_cpus_is_a_change(void **state UNUSED)
{
	struct sysfs *sysfs = two_cpus("");
	assert_false(has_changed(sysfs));
	assert_false(has_changed(sysfs));
	sysfs_put(sysfs, "0", SYSFS_CPUS "/online");
	assert_true(has_changed(sysfs));
	assert_false(has_changed(sysfs));
}

static void the_nodes_are_not_read_again_for_each_unlisted_cpu(void **state UNUSED)
{
	struct sysfs *sysfs = two_cpus("node/node0/cpulist=");
	assert_int_equal(id_of(sysfs, 0, LEVEL_NODE, 0), -1);
	size_t n_reads = sysfs->n_reads;
	assert_int_equal(id_of(sysfs, 1, LEVEL_NODE, 0), -1);
	assert_int_equal(sysfs->n_reads - n_reads, 1); /* its own folder */
}

int main(void)
{
	ADD_TABLE(locates, rows);
	ADD_TABLE(locates_late_cpu, late_rows);
	ADD_TEST(only_another_list_of_cpus_is_a_change);
	ADD_TEST(the_nodes_are_not_read_again_for_each_unlisted_cpu);
	return run_added_tests("locations");
}
