/* Reading /sys and /proc, and the file systems that /proc/mounts leads to. */
#include "engine/machine/cgroup.h"
#include "engine/machine/hwmon.h"
#include "support/events.h"
#include "support/test.h"

#include <errno.h>
#include <limits.h>

static struct error err;

/* A file holds its own path, with no newline. */
static int read_own_path(struct backend *backend UNUSED, const char *path, struct buffer *out)
{
	buffer_put(out, path);
	return 0;
}

static struct machine *echoing_machine(void)
{
	static const struct file_ops files = { .read_file = read_own_path };
	struct sysfs *sysfs = sysfs_new();
	sysfs->backend.files = &files;
	return sysfs->machine;
}

static void a_file_with_no_newline_is_read_whole(void **state UNUSED)
{
	char *text;
	assert_int_equal(machine_read(echoing_machine(), &text, "/a/b"), 0);
	assert_string_equal(text, "/a/b");
}

static void a_long_path_is_refused_and_not_cut(void **state UNUSED)
{
	char *text;
	assert_int_equal(machine_read(echoing_machine(), &text, "%*s", PATH_MAX - 1, "a"), 0);
	assert_int_equal(machine_read(echoing_machine(), &text, "%*s", PATH_MAX, "a"), -ENAMETOOLONG);
}

static const struct mount_row {
	const char *name, *written, *want;
} mount_rows[] = {
	{ "an escaped backslash in a mount point", "/a\\134b", "/a\\b" },
	{ "digits in a mount point are no escape", "/a040", "/a040" },
	{ "two digits after a backslash are no escape", "/a\\04b", "/a\\04b" },
};

static void finds_mount(void **state)
{
	const struct mount_row *row = *state;
	struct sysfs *sysfs = sysfs_new();
	const char *point;
	sysfs_put(sysfs, pool_printf(test_pool(), "none %s tracefs rw 0 0", row->written), "/proc/mounts");
	assert_ok(machine_find_mount(sysfs->machine, "tracefs", NULL, &point, &err), &err);
	assert_string_equal(point, row->want);
}

#define IN_DEBUGFS "/sys/kernel/debug/tracing/events"
#define RUN_AS_ROOT "\n  run as root, or open tracefs to all: sudo mount -o remount,mode=755 /sys/kernel/tracing"

static const struct tracefs_row {
	const char *name, *failing;
	int cause;
	const char *want;
} tracefs_rows[] = {
	{ "tracefs is found below debugfs", "/elsewhere", EIO, "sched:sched_switch" },
	{ "a locked tracefs needs root", IN_DEBUGFS, EPERM,
	  "cannot list " IN_DEBUGFS ": Operation not permitted" RUN_AS_ROOT },
	{ "root is no help with a broken tracefs", IN_DEBUGFS, EIO, "cannot list " IN_DEBUGFS ": Input/output error" },
	{ "tracefs is not sought without the mounts", "/proc/mounts", EIO,
	  "cannot read /proc/mounts: Input/output error" },
};

static void finds_tracepoints(void **state)
{
	const struct tracefs_row *row = *state;
	struct sysfs *sysfs = sysfs_new();
	struct buffer got = { .pool = test_pool() };
	tracepoint_list found = { 0 };
	sysfs_put(sysfs, "300", IN_DEBUGFS "/sched/sched_switch/id");
	sysfs_fail(sysfs, row->failing, row->cause);
	if (!tracepoint_matching(sysfs->machine, "*", "*", test_pool(), &found, &err))
		buffer_put(&got, describe_error(&err));
	vec_each (tracepoint, &found)
		buffer_printf(&got, "%s:%s", tracepoint->system, tracepoint->name);
	assert_string_equal(buffer_text(&got), row->want);
}

/* The names of the cgroups, or the error. */
static const char *expand(struct sysfs *sysfs, const char *list)
{
	struct buffer got = { .pool = test_pool() };
	cgroup_list cgroups = { 0 };
	if (!cgroup_expand(sysfs->machine, list, true, false, test_pool(), &cgroups, &err))
		return describe_error(&err);
	vec_each (cgroup, &cgroups)
		buffer_printf(&got, "%s;", cgroup->name);
	return buffer_text(&got);
}

/* The root is one of them. */
static struct sysfs *with_cgroups(int count)
{
	struct sysfs *sysfs = sysfs_new();
	sysfs_put(sysfs, "none /cg cgroup2 rw 0 0", "/proc/mounts");
	for (int i = 1; i < count; i++)
		sysfs_put(sysfs, "", "/cg/job%d/cgroup.procs", i);
	return sysfs;
}

static void says_how_to_mount_cgroups(void **state UNUSED)
{
	assert_string_equal(expand(sysfs_new(), "^web"), "no cgroup file system for perf events is mounted\n"
							 "  mount one: sudo mount -t cgroup2 none /sys/fs/cgroup");
}

static void says_what_a_cgroup_pattern_is(void **state UNUSED)
{
	assert_string_equal(
		expand(with_cgroups(2), "^/job"),
		"no cgroup matches '^/job'\n"
		"  a pattern is a basic regular expression for a path with no leading slash, as in '^web/.*'");
}

static void patterns_times_cgroups_may_reach_their_limit(void **state UNUSED)
{
	struct sysfs *sysfs = with_cgroups(1000);
	struct buffer list = { .pool = test_pool() };
	buffer_put(&list, "^job7$");
	for (int i = 1; i < 5000; i++)
		buffer_put_char(&list, ',');
	assert_string_equal(expand(sysfs, buffer_text(&list)), "job7;");
	buffer_put_char(&list, ',');
	assert_contains(expand(sysfs, buffer_text(&list)), "5001 patterns on 1000 cgroups pass the limit of 5000000");
}

static void a_sensor_chip_with_no_name_is_passed_over(void **state UNUSED)
{
	struct sysfs *sysfs = sysfs_new();
	const sensor_list *sensors;
	sysfs_put_all(sysfs, "/sys/class/hwmon", "hwmon0/temp1_input=1; hwmon1/name=board; hwmon1/fan1_input=2");
	assert_ok(hwmon_sensors(sysfs->machine, &sensors, &err), &err);
	assert_int_equal(sensors->n, 1);
	assert_string_equal(sensors->at[0].path, "/sys/class/hwmon/hwmon1/fan1_input");
}

int main(void)
{
	ADD_TEST(a_file_with_no_newline_is_read_whole);
	ADD_TEST(a_long_path_is_refused_and_not_cut);
	ADD_TABLE(finds_mount, mount_rows);
	ADD_TABLE(finds_tracepoints, tracefs_rows);
	ADD_TEST(says_how_to_mount_cgroups);
	ADD_TEST(says_what_a_cgroup_pattern_is);
	ADD_TEST(patterns_times_cgroups_may_reach_their_limit);
	ADD_TEST(a_sensor_chip_with_no_name_is_passed_over);
	return run_added_tests("machine files");
}
