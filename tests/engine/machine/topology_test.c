#include "engine/machine/topology.h"
#include "support/events.h"
#include "support/test.h"

#define CORE(cpu, socket, id, siblings)                                                                       \
	"cpu/cpu" #cpu "/topology/physical_package_id=" #socket "; cpu/cpu" #cpu "/topology/core_id=" #id ";" \
	"cpu/cpu" #cpu "/topology/thread_siblings_list=" siblings ";"
#define CACHE(cpu, index, level, sharers)                         \
	"cpu/cpu" #cpu "/cache/index" #index "/level=" #level ";" \
	"cpu/cpu" #cpu "/cache/index" #index "/shared_cpu_list=" sharers ";"

static struct sysfs *machine_of(const char *files)
{
	struct sysfs *sysfs = sysfs_new();
	sysfs_put_all(sysfs, "/sys/devices/system", files);
	return sysfs;
}

/* "socket.die.cache level.id" for each online CPU, or the error. */
static const char *locate_all(struct sysfs *sysfs, enum topology_level level, int cache_level)
{
	struct buffer out = { .pool = test_pool() };
	const cpuset *online;
	struct location at;
	struct error err;
	if (!topology_online(sysfs->machine, &online, &err))
		return describe_error(&err);
	vec_each (cpu, online) {
		if (!topology_locate(sysfs->machine, *cpu, level, cache_level, &at, &err))
			return describe_error(&err);
		buffer_printf(&out, "%s%d.%d.%d.%d", out.length ? " " : "", at.socket, at.die, at.cache_level, at.id);
	}
	return buffer_text(&out);
}

static const struct place_row {
	const char *name, *files;
	enum topology_level level;
	int cache_level;
	const char *want;
	bool renumbered;
} rows[] = {
	{ "socket ids are the kernel's", "cpu/online=1-3;" CORE(1, 8442, 0, "1") CORE(2, -1, 0, "2"), LEVEL_SOCKET, 0,
	  "8442.0.0.0 -1.0.0.0 -1.0.0.0" },
	{ "an unknown die is 0", "cpu/online=0-2; cpu/cpu0/topology/die_id=-1; cpu/cpu1/topology/die_id=2", LEVEL_DIE,
	  0, "-1.0.0.0 -1.2.0.0 -1.0.0.0" },
	{ "an unknown cluster is 0", "cpu/online=0-1; cpu/cpu0/topology/cluster_id=138", LEVEL_CLUSTER, 0,
	  "-1.0.0.138 -1.0.0.0" },
	{ "threads share a core", "cpu/online=0-2;" CORE(0, 0, 17, "0,2") CORE(1, 1, 17, "1") CORE(2, 0, 17, "0,2"),
	  LEVEL_CORE, 0, "0.0.0.17 1.0.0.17 0.0.0.17" },
	{ "only the die whose ids repeat is renumbered",
	  "cpu/online=0-3;" CORE(0, 0, 5, "0") CORE(1, 0, 9, "1") CORE(2, 0, 5, "2") CORE(3, 1, 5, "3"), LEVEL_CORE, 0,
	  "0.0.0.0 0.0.0.1 0.0.0.2 1.0.0.5", true },
	{ "siblings with different ids are two cores", "cpu/online=0-1;" CORE(0, 0, 0, "0-1") CORE(1, 0, 1, "0-1"),
	  LEVEL_CORE, 0, "0.0.0.0 0.0.0.1" },
	{ "one id on two dies", "cpu/online=0-1; cpu/cpu1/topology/die_id=1;" CORE(0, 0, 3, "0-1") CORE(1, 0, 3, "0-1"),
	  LEVEL_CORE, 0, "0.0.0.3 0.1.0.3" },
	{ "siblings in two sockets are two cores",
	  "cpu/online=0-2;" CORE(0, 0, 5, "0,2") CORE(1, 1, 5, "1") CORE(2, 1, 5, "0,2"), LEVEL_CORE, 0,
	  "0.0.0.5 1.0.0.0 1.0.0.1", true },
	{ "one id in two clusters",
	  "cpu/online=0-1; cpu/cpu1/topology/cluster_id=1;" CORE(0, 0, 3, "0-1") CORE(1, 0, 3, "0-1"), LEVEL_CORE, 0,
	  "0.0.0.0 0.0.0.1", true },
	{ "with no sibling list the ids decide",
	  "cpu/online=0-1; cpu/cpu0/topology/core_id=4; cpu/cpu1/topology/core_id=4", LEVEL_CORE, 0,
	  "-1.0.0.4 -1.0.0.4" },
	{ "with nothing known each CPU is a core", "cpu/online=0-1", LEVEL_CORE, 0, "-1.0.0.0 -1.0.0.1", true },
	{ "a cache is named by its lowest online CPU",
	  "cpu/online=1-3; cpu/cpu1/cache/uevent=;" CACHE(1, 0, 1, "1") CACHE(1, 1, 3, "0-2") CACHE(2, 1, 3, "0-2")
		  CACHE(3, 0, 2, "3"),
	  LEVEL_CACHE, 0, "-1.0.3.1 -1.0.3.1 -1.0.2.3" },
	{ "a CPU does not take its neighbour's last level",
	  "cpu/online=0-1;" CACHE(0, 0, 2, "0-1") CACHE(0, 1, 3, "0") CACHE(1, 0, 2, "0-1"), LEVEL_CACHE, 0,
	  "-1.0.3.0 -1.0.2.0" },
	{ "a cache by level",
	  "cpu/online=0-1; cpu/cpu0/cache/index2/size=1K;" CACHE(0, 0, 1, "0") CACHE(0, 1, 2, "0-1"), LEVEL_CACHE, 1,
	  "-1.0.1.0 -1.0.-1.-1" },
	{ "a level that no cache has", "cpu/online=0", LEVEL_CACHE, 99, "-1.0.-1.-1" },
	{ "nodes by list, by link, and unknown",
	  "cpu/online=0-2; node/online=33; node/node33/cpulist=1; node/node4/x=; cpu/cpu2/node7/x=", LEVEL_NODE, 0,
	  "0.0.0.-1 0.0.0.33 0.0.0.7" },
};

static void locates_as_listed(void **state)
{
	const struct place_row *row = *state;
	struct sysfs *sysfs = machine_of(row->files);
	assert_string_equal(locate_all(sysfs, row->level, row->cache_level), row->want);
	assert_int_equal(sysfs->notes.lines.n, row->renumbered);
	size_t n_reads = sysfs->n_reads;
	assert_string_equal(locate_all(sysfs, row->level, row->cache_level), row->want);
	assert_int_equal(sysfs->n_reads, n_reads);
	for (size_t read = 1; read <= n_reads; read++) {
		sysfs = machine_of(row->files);
		sysfs->fail_at = read;
		assert_contains(locate_all(sysfs, row->level, row->cache_level), "Input/output error");
	}
}

static const struct place_row bad_rows[] = {
	{ "no sysfs", "", LEVEL_SOCKET, 0, "mount sysfs" },
	{ "no CPU online", "cpu/online=", LEVEL_SOCKET, 0, "not a list with a CPU in it" },
	{ "a broken list", "cpu/online=x", LEVEL_SOCKET, 0, "cpu/online: 'x' is not a CPU list" },
	{ "a broken id", "cpu/online=0;" CORE(0, two, 0, "0"), LEVEL_SOCKET, 0, "physical_package_id holds 'two'" },
	{ "a broken cache level", "cpu/online=0;" CACHE(0, 0, L1, "0"), LEVEL_CACHE, 0, "level holds 'L1'" },
	{ "a broken list of sharers", "cpu/online=0;" CACHE(0, 0, 1, "x"), LEVEL_CACHE, 0, "shared_cpu_list: 'x'" },
	{ "a broken node", "cpu/online=0; node/node0/cpulist=x", LEVEL_NODE, 0, "cpulist: 'x'" },
};

static void names_the_bad_file(void **state)
{
	const struct place_row *row = *state;
	assert_contains(locate_all(machine_of(row->files), row->level, 0), row->want);
}

static void go_online(struct sysfs *sysfs, const char *files)
{
	struct error err;
	bool changed;
	sysfs_put_all(sysfs, "/sys/devices/system", files);
	assert_ok(topology_refresh(sysfs->machine, &changed, &err), &err);
	assert_true(changed);
	assert_ok(topology_refresh(sysfs->machine, &changed, &err), &err);
	assert_false(changed);
}

static void a_late_cpu_joins_its_neighbours(void **state UNUSED)
{
	struct sysfs *sysfs = machine_of("cpu/online=1-2;" CORE(1, 0, 4, "1") CORE(2, 0, 6, "2") CACHE(1, 0, 3, "1-2"));
	assert_string_equal(locate_all(sysfs, LEVEL_CORE, 0), "0.0.0.4 0.0.0.6");
	assert_string_equal(locate_all(sysfs, LEVEL_CACHE, 0), "0.0.3.1 0.0.3.1");
	/* CPU 3 is the twin of CPU 2, which has gone; CPU 4 is another core with an id that is taken. */
	go_online(sysfs, "cpu/online=0-1,3-4;" CORE(0, 0, 4, "0-1") CORE(3, 0, 6, "3") CORE(4, 0, 4, "4")
				 CACHE(0, 0, 3, "0-1,3-4"));
	assert_string_equal(locate_all(sysfs, LEVEL_CORE, 0), "0.0.0.4 0.0.0.4 0.0.0.6 0.0.0.7");
	assert_string_equal(locate_all(sysfs, LEVEL_CACHE, 0), "0.0.3.1 0.0.3.1 0.0.3.1 0.0.3.1");
}

static void present_cpus_default_to_the_online(void **state UNUSED)
{
	const cpuset *cpus;
	struct error err;
	assert_ok(topology_present(machine_of("cpu/online=0,2")->machine, &cpus, &err), &err);
	assert_string_equal(cpuset_text(test_pool(), cpus), "0,2");
	struct sysfs *sysfs = machine_of("cpu/online=0; cpu/present=0-3");
	sysfs->fail_at = 1;
	assert_false(topology_present(sysfs->machine, &cpus, &err));
	assert_ok(topology_present(sysfs->machine, &cpus, &err) && topology_present(sysfs->machine, &cpus, &err), &err);
	assert_string_equal(cpuset_text(test_pool(), cpus), "0-3");
	assert_int_equal(sysfs->n_reads, 2);
}

static void a_shared_list_is_read_once(void **state UNUSED)
{
	enum { N_CPUS = 4096 };
	struct sysfs *sysfs = machine_of("cpu/online=0-4095; node/node0/cpulist=0-4095;" CACHE(0, 0, 3, "0-4095"));
	assert_true(text_ends_with(locate_all(sysfs, LEVEL_CACHE, 0), " -1.0.3.0"));
	assert_true(text_ends_with(locate_all(sysfs, LEVEL_NODE, 0), " 0.0.0.0"));
	/* A socket and a die for each CPU, then `online`, three for the cache and two for the node. */
	assert_int_equal(sysfs->n_reads, 2 * N_CPUS + 6);
}

int main(void)
{
	ADD_TABLE(locates_as_listed, rows);
	ADD_TABLE(names_the_bad_file, bad_rows);
	ADD_TEST(a_late_cpu_joins_its_neighbours);
	ADD_TEST(present_cpus_default_to_the_online);
	ADD_TEST(a_shared_list_is_read_once);
	return run_added_tests("topology");
}
