#include "engine/machine/machine.h"
#include "support/sysfs.h"
#include "support/test.h"

#include <errno.h>

static struct sysfs *machine_of(const char *files)
{
	struct sysfs *sysfs = sysfs_new();
	sysfs_put_all(sysfs, "/proc", files);
	return sysfs;
}

static void ids_rise_as_numbers(void **state UNUSED)
{
	struct machine *machine = machine_of("loadavg=; 100/task/100/comm=; 100/task/99/comm=; 9/comm=")->machine;
	id_list ids = { 0 };
	assert_int_equal(task_list_processes(machine, test_pool(), &ids), 0);
	assert_int_equal(task_list_threads(machine, 100, test_pool(), &ids), 0);
	assert_int_equal(ids.n, 4);
	assert_memory_equal(ids.at, ((pid_t[]){ 9, 100, 99, 100 }), 4 * sizeof(pid_t));
}

static void reads_name_and_newest_id(void **state UNUSED)
{
	struct machine *machine = machine_of("7/comm= a b ;  loadavg=0.1 0.2 0.3 1/80 4242")->machine;
	const char *name;
	pid_t id;
	assert_int_equal(task_name(machine, 7, &name), 0);
	assert_string_equal(name, " a b ");
	assert_int_equal(task_newest_id(machine, &id), 0);
	assert_int_equal(id, 4242);
}

static void gone_is_not_broken(void **state UNUSED)
{
	struct sysfs *sysfs = machine_of("8/status=Name:\tx; 9/status=Tgid:\tx");
	struct machine *machine = sysfs->machine;
	id_list ids = { 0 };
	const char *name;
	pid_t id;
	assert_int_equal(task_list_threads(machine, 7, test_pool(), &ids), -ESRCH);
	assert_int_equal(task_name(machine, 7, &name), -ESRCH);
	assert_int_equal(task_newest_id(machine, &id), -ENOENT);
	sysfs_put(sysfs, "x", "/proc/loadavg");
	assert_int_equal(task_newest_id(machine, &id), -EINVAL);
	sysfs_fail(sysfs, "/proc/8/task", 0);
	assert_int_equal(task_list_threads(machine, 8, test_pool(), &ids), -ESRCH);
	sysfs_fail(sysfs, "/proc/8/task", EACCES);
	assert_int_equal(task_list_threads(machine, 8, test_pool(), &ids), -EACCES);
}

static void reads_numbers(void **state UNUSED)
{
	struct machine *machine = machine_of("level=-1; word=x")->machine;
	int number;
	assert_int_equal(machine_read_int(machine, &number, "/proc/%s", "level"), 0);
	assert_int_equal(number, -1);
	assert_int_equal(machine_read_int(machine, &number, "/proc/word"), -EINVAL);
	assert_int_equal(machine_read_int(machine, &number, "/proc/none"), -ENOENT);
	assert_int_equal(machine_read_int(machine, &number, "/proc/%5000d", 1), -ENAMETOOLONG);
}

int main(void)
{
	ADD_TEST(ids_rise_as_numbers);
	ADD_TEST(reads_name_and_newest_id);
	ADD_TEST(gone_is_not_broken);
	ADD_TEST(reads_numbers);
	return run_added_tests("task");
}
