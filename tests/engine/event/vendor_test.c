/* Vendor tables on machines with several core PMUs. */
#include "support/events.h"
#include "support/test.h"

static struct sysfs *two_arm_pmus(void)
{
	struct sysfs *sysfs = sysfs_new();
	sysfs->identity = (struct cpu_identity){ .arch = "arm64", .cpuid = "0x00000000410fd490" };
	sysfs_put_all(sysfs, SYSFS_PMUS, "armv8_0/type=8; armv8_0/cpus=0; armv8_1/type=9; armv8_1/cpus=1");
	return sysfs;
}

static void cores_with_one_cpuid_share_a_table(void **state UNUSED)
{
	struct tables *tables;
	vendor_events found = { 0 };
	struct error err;
	assert_ok(events_tables(test_context(two_arm_pmus()), &tables, &err), &err);
	assert_ok(tables_find_events(tables, "inst_retired", &found, &err), &err);
	assert_int_equal(found.n, 1);
	assert_true(vec_any(event, &found, !(*event)->pmu));
}

static void no_table_is_chosen_after_a_failed_read(void **state UNUSED)
{
	struct sysfs *sound = two_arm_pmus();
	struct tables *tables;
	struct error err;
	assert_ok(events_tables(test_context(sound), &tables, &err), &err);
	for (size_t read = 1; read <= sound->n_reads; read++) {
		struct sysfs *failing = two_arm_pmus();
		failing->fail_at = read;
		assert_false(events_tables(test_context(failing), &tables, &err));
		assert_contains(describe_error(&err), "Input/output error");
	}
}

static void kinds_of_core_come_by_name_and_not_as_the_table_has_them(void **state UNUSED)
{
	const char *folder = test_folder();
	test_write(folder, "x86/mapfile.csv", "GenuineIntel-6-97,v1,model,core\n");
	test_write(folder, "x86/model/a.json",
		   "[{\"EventName\": \"ev\", \"EventCode\": 1, \"Unit\": \"cpu_core\"},"
		   " {\"EventName\": \"ev\", \"EventCode\": 2, \"Unit\": \"cpu_atom\"}]");
	struct event_context *context = test_context(sysfs_hybrid());
	struct event_list list = { .pool = test_pool() };
	struct error err;
	context->table_folders = &folder;
	assert_ok(events_parse(context, "ev", &list, &err), &err);
	assert_int_equal(list.events.n, 2);
	assert_string_equal(list.events.at[0].unique_name, "cpu_atom/ev/");
	assert_string_equal(list.events.at[1].unique_name, "cpu_core/ev/");
}

int main(void)
{
	ADD_TEST(cores_with_one_cpuid_share_a_table);
	ADD_TEST(no_table_is_chosen_after_a_failed_read);
	ADD_TEST(kinds_of_core_come_by_name_and_not_as_the_table_has_them);
	return run_added_tests("vendor events");
}
