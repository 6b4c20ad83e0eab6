#include "engine/machine/pmu.h"
#include "support/events.h"
#include "support/test.h"

static const struct name_row {
	const char *name, *pattern, *pmu;
	bool matches;
} name_rows[] = {
	{ "a box's number", "uncore_imc", "uncore_imc_11", true },
	{ "no prefix", "imc", "uncore_imc_0", true },
	{ "a prefix that the PMU lacks", "uncore_df", "df_0", true },
	{ "an address", "mrvl_ddr_pmu", "mrvl_ddr_pmu_87e1b0000000", true },
	{ "a number with no underscore", "imx8_ddr", "imx8_ddr0", true },
	{ "a glob", "*mc_?", "uncore_imc_0", true },
	{ "a longer name", "uncore_imc", "uncore_imc_free_running_0", false },
	{ "a longer number", "uncore_imc_1", "uncore_imc_10", false },
	{ "two letters are no address", "cpum", "cpum_cf", false },
	{ "a glob for the uncore", "uncore_*", "msr", false },
	{ "the prefix alone", "uncore_", "7", false },
};

static void matches_names(void **state)
{
	const struct name_row *row = *state;
	assert_int_equal(pmu_name_matches(row->pattern, row->pmu), row->matches);
}

static const char *describe(const pmu_list *pmus)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (pmu, pmus)
		buffer_printf(&out, "%s:%c%s[%s] ", (*pmu)->name, "cuo"[(*pmu)->kind], (*pmu) -> hybrid ? "h" : "",
			      cpuset_text(test_pool(), &(*pmu)->cpus));
	return buffer_text(&out);
}

static void lists_kinds_in_numeric_order(void **state UNUSED)
{
	const pmu_list *all;
	struct error err;
	assert_ok(pmu_all(sysfs_server()->machine, &all, &err), &err);
	assert_string_equal(describe(all),
			    "cpu:c[] hv:u[0] msr:o[] software:o[] uncore_imc_0:u[0,18] uncore_imc_2:u[0,18] "
			    "uncore_imc_10:u[0,18] uncore_imc_free_running_0:u[0,18] ");
}

static const struct core_row {
	const char *name, *files, *want;
} core_rows[] = {
	{ "a virtual machine", "software/type=1", "" },
	{ "a lone Arm PMU is no hybrid", "armv8_pmuv3/type=8; armv8_pmuv3/cpus=0-3", "armv8_pmuv3:c[0-3] " },
	{ "s390", "cpum_cf/type=4; cpum_sf/type=9", "cpum_cf:c[] " },
	{ "hybrids go by plain name", "cortex_a53/type=8; cortex_a53/cpus=1; cortex_a510/type=9; cortex_a510/cpus=0",
	  "cortex_a510:ch[0] cortex_a53:ch[1] " },
	{ "one with no CPUs is left out", "cpu_atom/type=8; cpu_atom/cpus=; cpu_core/type=4; cpu_core/cpus=0",
	  "cpu_core:ch[0] " },
};

static void finds_cores(void **state)
{
	const struct core_row *row = *state;
	struct sysfs *sysfs = sysfs_new();
	const pmu_list *cores;
	struct error err;
	sysfs_put_all(sysfs, SYSFS_PMUS, row->files);
	assert_ok(pmu_cores(sysfs->machine, &cores, &err), &err);
	assert_string_equal(describe(cores), row->want);
}

static void follows_a_moved_cpumask(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_server();
	pmu_list pmus = { 0 };
	struct error err;
	assert_ok(pmu_refresh_cpus(sysfs->machine, &err), &err);
	assert_ok(pmu_matching(sysfs->machine, "imc_[02]", test_pool(), &pmus, &err), &err);
	sysfs_put(sysfs, "1,18", SYSFS_PMUS "/uncore_imc_0/cpumask");
	assert_ok(pmu_refresh_cpus(sysfs->machine, &err), &err);
	assert_string_equal(describe(&pmus), "uncore_imc_0:u[1,18] uncore_imc_2:u[0,18] ");
	sysfs->fail_at = sysfs->n_reads + 1;
	assert_false(pmu_refresh_cpus(sysfs->machine, &err));
}

static const struct bad_row {
	const char *name, *files, *want;
} bad_rows[] = {
	{ "a type that is no number", "type=x", "box/type holds 'x'" },
	{ "a type past 32 bits", "type=4294967296", "not a PMU's type number" },
	{ "a broken cpumask", "cpumask=0x1", "box/cpumask: '0x1' is not a CPU list" },
	{ "a word that the attr lacks", "format/event=config9:0", "format/event holds 'config9:0'" },
	{ "a format with no bits", "format/event=config", "not a field" },
	{ "a bit past 63", "format/event=config:0-64", "not a field" },
	{ "bits that run backwards", "format/event=config:7-0", "not a field" },
	{ "a scale that is no number", "events/x.scale=1,5", "x.scale holds '1,5'" },
	{ "a scale of 0", "events/x.scale=0", "not a number above 0" },
	{ "broken terms", "events/x=event=1/2", "'x' stands for 'event=1/2': expected a comma" },
};

static void names_the_bad_file(void **state)
{
	const struct bad_row *row = *state;
	struct sysfs *sysfs = sysfs_new();
	struct event_list list = { .pool = test_pool() };
	struct error err;
	sysfs_put_all(sysfs, SYSFS_PMUS "/box", "type=20; format/event=config:0-7; events/x=event=1");
	sysfs_put_all(sysfs, SYSFS_PMUS "/box", row->files);
	assert_false(events_parse(test_context(sysfs), "box/x/", &list, &err));
	assert_contains(err.what, row->want);
}

int main(void)
{
	ADD_TABLE(matches_names, name_rows);
	ADD_TEST(lists_kinds_in_numeric_order);
	ADD_TABLE(finds_cores, core_rows);
	ADD_TEST(follows_a_moved_cpumask);
	ADD_TABLE(names_the_bad_file, bad_rows);
	return run_added_tests("pmu");
}
