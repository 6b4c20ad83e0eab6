/* Which PMUs are cores, their order, and how little is read to know it. */
#include "engine/machine/pmu.h"
#include "support/events.h"
#include "support/test.h"

#define NO_SMALL_CORES "cpu_atom/type=10; cpu_atom/cpus=; cpu_core/type=4; cpu_core/cpus=0-1"
#define NO_TYPE(text) SYSFS_PMUS "/cpu/type holds '" text "', which is not a PMU's type number"

static struct error err;

/* Whole CPUs are counted. `want` is each core PMU as "name=type;", or the error. */
static const struct core_row {
	const char *name, *pmus, *cpus, *want;
} core_rows[] = {
	{ "the largest type", "cpu/type=4294967295", "", "cpu=4294967295;" },
	{ "a type past 32 bits", "cpu/type=4294967296", "", NO_TYPE("4294967296") },
	{ "a type that is a word", "cpu/type=raw", "", NO_TYPE("raw") },
	{ "a cpus file makes no core of an uncore PMU",
	  "power/type=8; power/cpus=0; uncore_x/type=9; uncore_x/cpus=0; armv8/type=7; armv8/cpus=0", "", "armv8=7;" },
	{ "an empty kind of core is left out if all CPUs are online", NO_SMALL_CORES, "online=0-1; present=0-1",
	  "cpu_core=4;" },
	{ "an empty kind of core is kept if its CPUs may come back", NO_SMALL_CORES, "online=0-1; present=0-3",
	  "cpu_atom=10;cpu_core=4;" },
	{ "an empty kind of core needs the online CPUs", NO_SMALL_CORES,
	  "online=", SYSFS_CPUS "/online holds '', which is not a list with a CPU in it" },
};

static void lists_cores(void **state)
{
	const struct core_row *row = *state;
	struct sysfs *sysfs = sysfs_new();
	struct buffer got = { .pool = test_pool() };
	const pmu_list *cores;
	sysfs_put_all(sysfs, SYSFS_PMUS, row->pmus);
	sysfs_put_all(sysfs, SYSFS_CPUS, row->cpus);
	sysfs->machine->counts_cpus = true;
	if (pmu_cores(sysfs->machine, &cores, &err))
		vec_each (core, cores)
			buffer_printf(&got, "%s=%u;", (*core)->name, (*core)->type);
	else
		buffer_put(&got, describe_error(&err));
	assert_string_equal(buffer_text(&got), row->want);
}

static void names_sort_by_stem_and_then_by_number(void **state UNUSED)
{
	static const char *const names[] = { "breakpoint", "cpu", "imc", "imc_2", "imc_10", "imc_free_0", "msr" };
	array_each (a, names)
		array_each (b, names)
			assert_int_equal(COMPARE(pmu_name_compare(*a, *b), 0), COMPARE(a, b));
}

static void a_second_search_reads_nothing(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	pmu_list found = { 0 };
	assert_ok(pmu_matching(sysfs->machine, "hyper", test_pool(), &found, &err), &err);
	size_t n_reads = sysfs->n_reads;
	assert_ok(pmu_matching(sysfs->machine, "hyper", test_pool(), &found, &err), &err);
	assert_int_equal(found.n, 2);
	assert_int_equal(sysfs->n_reads, n_reads);
}

static void an_alias_reads_only_the_files_that_it_has(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	const struct pmu *pmu;
	const struct pmu_alias *alias;
	assert_ok(pmu_find(sysfs->machine, "uncore_imc_0", &pmu, &err), &err);
	size_t n_reads = sysfs->n_reads;
	assert_ok(pmu_alias(sysfs->machine, pmu, "rd", &alias, &err), &err);
	assert_int_equal(sysfs->n_reads - n_reads, 4); /* the folder, rd, rd.unit and rd.scale */
}

int main(void)
{
	ADD_TABLE(lists_cores, core_rows);
	ADD_TEST(names_sort_by_stem_and_then_by_number);
	ADD_TEST(a_second_search_reads_nothing);
	ADD_TEST(an_alias_reads_only_the_files_that_it_has);
	return run_added_tests("PMU lists");
}
