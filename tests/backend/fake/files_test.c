/* The fake's /sys and /proc. */
#include "support/fake.h"

#include <errno.h>

#define CPU "/sys/devices/system/cpu/"
#define PMU "/sys/bus/event_source/devices/"
#define REGULAR "machine: {sockets: 2, dies: 2, cores: 9, threads: 2, offline: 1, memory_nodes: 5}"
#define ODD                                                                                                    \
	"machine: {cpuid: '0x00000000410fd0c0', cpus: [{cpu: 0, core: 0, siblings: 0, die: null, l2: null},\n" \
	"  {cpu: 1, core: 0, siblings: 1, die: null, cpuid: '0x00000000410fd050'}, {cpu: 4, socket: -1, node: null}]}"
#define BOX                                                                                                           \
	"machine: {cores: 2, files: {" PMU "box/freeze: 0, /sys/devices/box/caps/a: null, " CPU "cpu0/cache: null,\n" \
	"  " CPU "cpu1/cache: null, " CPU "cpu1/cache/index9/id: 9, " PMU "new/type: 30}}\n"                          \
	"pmus: {box: {type: 9, cpumask: 1, identifier: v2, alias: other, caps: {a: 1, b: 2},\n"                       \
	"  events: {e.x: {terms: config=1, scale: 2.3283064365386962890625e-10, unit: J, per-pkg: 1, snapshot: on}}}}"
#define TASKS                                                                                                     \
	"tasks: [{pid: 10, comm: \"a\\nb\\\\\", exits: 1}, {pid: 10, tid: 11, exits: 3, user: 0.5, sys: 0.25},\n" \
	"  {pid: 10, tid: 12, starts: 2, exits: 3}, {pid: 20, owner: other}]"
#define CGROUPS "cgroups: [/web/front/, {path: job, created: 1, removed: 2}, job/step]"

/* A path that ends in a slash is listed. `want` is the whole text, or of a file in /proc a part; NULL for nothing. */
static const struct file_row {
	const char *name, *fixture, *path, *want;
	uint64_t seconds;
} file_rows[] = {
	{ "online CPUs", REGULAR, CPU "online", "0,2-71\n" },
	{ "second threads come last", REGULAR, CPU "cpu20/topology/thread_siblings_list", "20,56\n" },
	{ "core ids run on across dies", REGULAR, CPU "cpu27/topology/core_id", "9\n" },
	{ "die ids start again", REGULAR, CPU "cpu27/topology/die_id", "1\n" },
	{ "cache ids count up", REGULAR, CPU "cpu27/cache/index3/id", "3\n" },
	{ "a mask", REGULAR, CPU "cpu0/topology/die_cpus", "00,00001ff0,000001fd\n" },
	{ "SMT", REGULAR, CPU "smt/active", "1\n" },
	{ "an offline CPU keeps its node", REGULAR, CPU "cpu1/", "node0 online" },
	{ "x86's first CPU has no switch", REGULAR, CPU "cpu0/online", NULL },
	{ "nodes", REGULAR, "/sys/devices/system/node/", "has_cpu node0/ node1/ node5/ online possible" },
	{ "nodes with CPUs", REGULAR, "/sys/devices/system/node/has_cpu", "0-1\n" },
	{ "a node with only memory", REGULAR, "/sys/devices/system/node/node5/", "cpulist cpumap meminfo" },
	{ "through two links and a dot", REGULAR, CPU "cpu18/node1/./cpu19/../cpu20/topology/core_id", "2\n" },
	{ "a gap in the CPUs", ODD, CPU, "cpu0/ cpu1/ cpu4/ kernel_max offline online possible present smt/" },
	{ "cores told apart by siblings", ODD, CPU "cpu1/topology/core_cpus_list", "1\n" },
	{ "no SMT", ODD, CPU "smt/active", "0\n" },
	{ "no die id", ODD, CPU "cpu0/topology/die_id", NULL },
	{ "no cache id", ODD, CPU "cpu0/cache/index2/id", NULL },
	{ "a socket of -1", ODD, CPU "cpu4/topology/physical_package_id", "-1\n" },
	{ "no node", ODD, CPU "cpu4/", "cache/ online regs/ topology/" },
	{ "a CPU's own MIDR", ODD, CPU "cpu1/regs/identification/midr_el1", "0x00000000410fd050\n" },
	{ "cpuinfo", "machine: {cpuid: GenuineIntel-6-55-4}", "/proc/cpuinfo", "model\t\t: 85\nstepping\t: 4\n" },
	{ "the switch for SMIs", "pmus: {cpu: {type: 4}}", "/sys/devices/cpu/freeze_on_smi", "0\n" },
	{ "a PMU's folder", BOX, PMU "box/", "alias caps/ cpumask events/ freeze identifier type" },
	{ "an alias's files", BOX, PMU "box/events/", "e.x e.x.per-pkg e.x.scale e.x.snapshot e.x.unit" },
	{ "a scale as written", BOX, PMU "box/events/e.x.scale", "2.3283064365386962890625e-10\n" },
	{ "a laid file at the other path", BOX, "/sys/devices/box/freeze", "0\n" },
	{ "a file taken away", BOX, PMU "box/caps/", "b" },
	{ "a folder taken away", BOX, CPU "cpu0/cache/index0/level", NULL },
	{ "a folder replaced", BOX, CPU "cpu1/cache/", "index9/" },
	{ "a PMU of laid files", BOX, PMU, "box new/ software" },
	{ "processes", TASKS, "/proc/", "10/ 20/ cpuinfo loadavg mounts stat sys/", 2 },
	{ "threads at first", TASKS, "/proc/10/task/", "10/ 11/" },
	{ "threads later", TASKS, "/proc/10/task/", "11/ 12/", 2 },
	{ "a process goes with its last thread", TASKS, "/proc/10/comm", NULL, 3 },
	{ "a thread's own folder", TASKS, "/proc/11/status", "Tgid:\t10\nPid:\t11\n" },
	{ "another process's thread", TASKS, "/proc/20/task/11/comm", NULL },
	{ "a name is escaped in status", TASKS, "/proc/10/status", "Name:\ta\\nb\\\\\n" },
	{ "a thread's ticks", TASKS, "/proc/10/task/11/stat", " -1 0 0 0 0 0 100 50 ", 2 },
	{ "the newest task at first", TASKS, "/proc/loadavg", " 20\n" },
	{ "the newest task later", TASKS, "/proc/loadavg", " 12\n", 2 },
	{ "idle ticks", "", "/proc/stat", "\ncpu0 0 0 0 200 ", 2 },
	{ "a cgroup's parent exists", CGROUPS, "/sys/fs/cgroup/",
	  "cgroup.controllers cgroup.procs cgroup.threads web/" },
	{ "a cgroup appears", CGROUPS, "/sys/fs/cgroup/job/step/cgroup.procs", "", 1 },
	{ "a cgroup goes with its parent", CGROUPS, "/sys/fs/cgroup/job/step/", NULL, 2 },
	{ "tracefs is mounted", "tracepoints: [a:b]", "/proc/mounts", "/sys/kernel/tracing tracefs" },
	{ "a system is listed once", "tracepoints: [a:b, a:c]", "/sys/kernel/tracing/events/", "a/ enable" },
	{ "a tracepoint's id", "tracepoints: {'a:b': 7}", "/sys/kernel/tracing/events/a/b/id", "7\n" },
};

static const char *look_at(struct backend *fake, const char *path)
{
	struct buffer text = { .pool = test_pool() };
	folder_listing listing = { 0 };
	int result = text_ends_with(path, "/") ? files_call(fake, list_folder, path, test_pool(), &listing)
					       : files_call(fake, read_file, path, &text);
	vec_each (entry, &listing)
		buffer_printf(&text, "%s%s%s", text.length ? " " : "", entry->name, entry->is_folder ? "/" : "");
	assert_true(result == 0 || result == -ENOENT);
	return result ? NULL : buffer_text(&text);
}

static void shows_the_file(void **state)
{
	const struct file_row *row = *state;
	struct backend *fake = test_fake(row->fixture);
	fake_advance(fake, row->seconds * NS_PER_SECOND);
	const char *text = look_at(fake, row->path);
	assert_int_equal(text != NULL, row->want != NULL);
	if (text && row->want && text_after(row->path, "/proc/") && !text_ends_with(row->path, "/"))
		assert_contains(text, row->want);
	else if (text && row->want)
		assert_string_equal(text, row->want);
}

static void a_written_file_reads_back(void **state UNUSED)
{
	struct backend *fake = test_fake(BOX);
	assert_int_equal(files_call(fake, write_file, PMU "box/freeze", "2"), 0);
	assert_int_equal(files_call(fake, write_file, PMU "box/freeze", "1\n"), 0);
	assert_string_equal(look_at(fake, "/sys/devices/box/freeze"), "1\n");
	assert_int_equal(files_call(fake, write_file, PMU "box/nothing", "1"), -ENOENT);
	assert_int_equal(files_call(fake, write_file, "/proc/sys/kernel/perf_event_paranoid", "x"), -EINVAL);
	assert_int_equal(files_call(fake, write_file, "/proc/sys/kernel/perf_event_paranoid", "-1"), 0);
	assert_string_equal(look_at(fake, "/proc/sys/kernel/perf_event_paranoid"), "-1\n");
	assert_int_equal(
		files_call(test_fake(ODD "\ntimeline: [{at: 0, offline: 0-1}]"), write_file, CPU "cpu4/online", "0"),
		-EBUSY);
}

static void a_user_may_not_write_or_read_tracefs(void **state UNUSED)
{
	struct backend *fake = test_fake("machine: {privileged: false}\ntracepoints: [a:b]");
	struct buffer text = { .pool = test_pool() };
	assert_int_equal(files_call(fake, write_file, "/proc/sys/kernel/nmi_watchdog", "0"), -EACCES);
	assert_int_equal(files_call(fake, read_file, "/sys/kernel/tracing/events/a/b/id", &text), -EACCES);
}

static void describes_links(void **state UNUSED)
{
	struct backend *fake = test_fake("");
	assert_string_equal(fake_describe_path(fake, PMU "software", false, test_pool()).target,
			    "../../../devices/software");
	assert_int_equal(fake_describe_path(fake, PMU "software", true, test_pool()).kind, FAKE_FOLDER);
	assert_string_equal(fake_describe_path(fake, PMU "software/type", false, test_pool()).real_path,
			    "/sys/devices/software/type");
	assert_int_equal(fake_describe_path(fake, PMU "software/type/x", true, test_pool()).kind, FAKE_ABSENT);
}

static void reports_each_change_of_cgroups_once(void **state UNUSED)
{
	struct backend *fake =
		test_fake("cgroups: [{path: other/a, created: 1}, {path: web/b, created: 2, removed: 3}]");
	assert_int_equal(files_call(fake, watch_folder, "/sys/fs/cgroupweb"), -ENOENT);
	assert_int_equal(files_call(fake, watch_folder, "/sys/fs/cgroup/web"), 0);
	fake_advance(fake, NS_PER_SECOND);
	assert_false(files_call(fake, folders_changed));
	fake_advance(fake, 2 * NS_PER_SECOND);
	assert_true(files_call(fake, folders_changed));
	assert_false(files_call(fake, folders_changed));
	fake_advance(fake, 3 * NS_PER_SECOND);
	assert_true(files_call(fake, folders_changed));
}

static const struct arch_row {
	const char *name, *arch;
} arch_rows[] = { { "AuthenticAMD-25-1-1", "x86" },
		  { "0x00000000410fd0c0", "arm64" },
		  { "0x004e0100", "powerpc" },
		  { "0x489-0x8000000000000007-0x0", "riscv" },
		  { "IBM,3906,704", "s390" } };

static void infers_the_architecture(void **state)
{
	const struct arch_row *row = *state;
	struct cpu_identity identity;
	struct backend *fake = test_fake(
		pool_printf(test_pool(), "machine: {tsc_hz: 2.1e9, cpus: [{cpu: 3, cpuid: '%s'}]}", row->name));
	assert_int_equal(files_call(fake, identify_cpu, (struct cpu){ 0 }, &identity), -ENOENT);
	assert_int_equal(files_call(fake, identify_cpu, ANY_CPU, &identity), 0);
	assert_string_equal(identity.arch, row->arch);
	assert_string_equal(identity.cpuid, row->name);
	assert_int_equal(identity.tsc_hz, 2100000000);
}

int main(void)
{
	ADD_TABLE(shows_the_file, file_rows);
	ADD_TEST(a_written_file_reads_back);
	ADD_TEST(a_user_may_not_write_or_read_tracefs);
	ADD_TEST(describes_links);
	ADD_TEST(reports_each_change_of_cgroups_once);
	ADD_TABLE(infers_the_architecture, arch_rows);
	return run_added_tests("fake files");
}
