/* The two kernels, each brought into the state that a clause needs. */
#include "backend/real/real.h"
#include "contract/contract.h"
#include "support/fake.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PARANOID_FILE "/proc/sys/kernel/perf_event_paranoid"
#define LOOP "i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done"

enum { NOBODY = 65534, FEW = 64, FAKE_ZOMBIE = 70, FAKE_CGROUP_REMOVED_MS = 10000 };

const char *const busy_command[] = { "sh", "-c", LOOP, NULL };
const char *const forking_command[] = { "sh", "-c", "(" LOOP "); :", NULL };
const char *const sleeping_command[] = { "sleep", "30", NULL };
const char *const missing_command[] = { "/no/such/program", NULL };
const char *const failing_command[] = { "sh", "-c", "exit 7", NULL };

static const char x86_server[] =
	"  sockets: 2\n  cores: 2\n  threads: 2\n  nmi_watchdog: true\n"
	"pmus:\n"
	"  cpu: {type: 4, slots: 4, driver: topdown, format: {event: 'config:0-7', umask: 'config:8-15'},\n"
	"        events: {slots: 'event=0,umask=4', topdown-retiring: 'event=0,umask=0x80'}}\n"
	"  msr: {type: 9, driver: msr, format: {event: 'config:0-63'}, events: {tsc: event=0x00}}\n"
	"  uncore_iio_0: {type: 20, cpumask: '0,2', slots: 4}\n"
	"  uncore_iio_1: {type: 21, cpumask: '0,2', slots: 4}\n";

static const char x86_hybrid[] =
	"  cores: 4\npmus: {cpu_core: {type: 4, cpus: 0-1}, cpu_atom: {type: 10, cpus: 2-3}}\n";

static const char big_little[] = "  cores: 4\n  arch: arm64\n"
				 "pmus:\n"
				 "  armv8_cortex_a53: {type: 8, cpus: 0-1, driver: arm, slots: 7}\n"
				 "  armv8_cortex_a57: {type: 9, cpus: 2-3, driver: arm, slots: 7}\n";

static const char software[] = "tracepoints: [sched:sched_switch]\n"
			       "tasks:\n"
			       "  - {pid: 1, owner: other}\n"
			       "  - {pid: 70, exits: 0}\n"
			       "  - {pid: 70, tid: 71}\n"
			       "  - {pid: workload, tid: 900, starts: 0.001}\n"
			       "cgroups: [{path: empty, removed: 10}, {path: empty, created: 11}]\n"
			       "workload:\n"
			       "  - {seconds: 0.01}\n"
			       "  - {command: sleep, seconds: 30}\n"
			       "  - {command: /no/such, exec: ENOENT}\n"
			       "  - {command: exit 7, exit: 7}\n"
			       "hooks: [{command: exit 7, exit: 7}]\n"
			       "counters:\n"
			       "  - {event: page-faults, rate: 10000}\n"
			       "  - {event: task-clock, task: 900, enabled: 0}\n"
			       "  - {event: task-clock, task: 900, command: '); :'}\n"
			       "  - {event: cpu-clock, cgroup: empty, enabled: 0}\n";

struct subject fake_subject(const struct clause *clause)
{
	unsigned needs = clause->needs;
	if (clause->machine)
		return (struct subject){ .backend = test_fake(clause->machine) };
	const char *text = pool_printf(
		test_pool(),
		"machine:\n  breakpoints: 4\n  privileged: %d\n  paranoid: %d\n  descriptors: {soft: %d}\n%s%s",
		!(needs & AS_USER), needs & AS_USER ? clause->paranoid : 2, needs & FEW_DESCRIPTORS ? FEW : 1024,
		needs & ON_ARM          ? big_little
		: needs & ON_X86_HYBRID ? x86_hybrid
					: x86_server,
		software);
	return (struct subject){ .backend = test_fake(text) };
}

void skip_for_want_of(const struct subject *subject, const char *what)
{
	if (!subject->is_real)
		fail_with("the fake lacks %s", what);
	print_message("skipped: this needs %s\n", what);
	skip();
	__builtin_unreachable();
}

static bool is_in_guest(void)
{
	return text_same(getenv("PMULAB_CONTRACT_VM"), "1");
}

static void restore_paranoid(void *level)
{
	FILE *file = fopen(PARANOID_FILE, "w");
	if (!file || fputs(level, file) < 0 || fclose(file))
		abort();
}

static void restore_root(void *unused UNUSED)
{
	if (setresuid(0, 0, 0))
		abort();
}

static void become_user(struct subject *subject, int paranoid)
{
	const char *level = file_text(subject, PARANOID_FILE), *wanted = pool_printf(test_pool(), "%d", paranoid);
	if (!text_same(level, wanted)) {
		if (!is_in_guest())
			skip_for_want_of(subject, pool_printf(test_pool(), "perf_event_paranoid at %d", paranoid));
		pool_defer(test_pool(), restore_paranoid, (void *)level);
		assert_int_equal(files_call(subject->backend, write_file, PARANOID_FILE, wanted), 0);
	}
	if (geteuid() == 0) {
		/* The real id decides whose tasks are ours; the saved one is the way back. */
		if (setresuid(NOBODY, NOBODY, 0))
			skip_for_want_of(subject, "a second user");
		pool_defer(test_pool(), restore_root, NULL);
	}
	const char *status = file_text(subject, "/proc/self/status");
	if (!strstr(status, "CapEff:\t0000000000000000"))
		skip_for_want_of(subject, "a user with no capabilities");
}

static void restore_limit(void *limit)
{
	setrlimit(RLIMIT_NOFILE, limit);
}

static void lower_descriptor_limit(void)
{
	struct rlimit *limit = pool_one(test_pool(), struct rlimit);
	assert_int_equal(getrlimit(RLIMIT_NOFILE, limit), 0);
	pool_defer(test_pool(), restore_limit, limit);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ FEW, limit->rlim_max }), 0);
}

struct subject real_subject(const struct clause *clause)
{
	if (clause->needs & FEW_DESCRIPTORS)
		lower_descriptor_limit();
	struct subject subject = { real_backend_new(test_pool()), .is_real = true };
	int refusal = try_open(&subject, task_clock());
	if (refusal && text_same(getenv("CI"), "true"))
		fail_with("CI must be able to count software events: %s", strerror(refusal));
	if (refusal)
		skip_for_want_of(&subject, pool_printf(test_pool(), "perf_event_open (%s)", strerror(refusal)));
	if (clause->needs & DESTRUCTIVE && !is_in_guest())
		skip_for_want_of(&subject, "a machine that may be changed: PMULAB_CONTRACT_VM=1");
	if (clause->needs & SYSTEM_WIDE && try_open(&subject, on_cpu(task_clock(), online_cpu(&subject, 0))))
		skip_for_want_of(&subject, "the right to count system-wide");
	/* valgrind only pretends to lower the limit. */
	if (clause->needs & FEW_DESCRIPTORS && !strstr(file_text(&subject, "/proc/self/limits"),
						       pool_printf(test_pool(), "open files            %d ", FEW)))
		skip_for_want_of(&subject, "a descriptor limit that can be lowered");
	if (clause->needs & AS_USER)
		become_user(&subject, clause->paranoid);
	return subject;
}

static void reap(void *pid)
{
	waitpid(*(pid_t *)pid, NULL, 0);
}

pid_t make_zombie(struct subject *subject)
{
	if (!subject->is_real)
		return FAKE_ZOMBIE;
	pid_t *pid = pool_one(test_pool(), pid_t);
	*pid = fork();
	if (*pid == 0) {
		execlp("true", "true", NULL);
		_exit(0);
	}
	assert_true(*pid > 0);
	pool_defer(test_pool(), reap, pid);
	siginfo_t info;
	assert_int_equal(waitid(P_PID, *pid, &info, WEXITED | WNOWAIT), 0);
	return *pid;
}

static void remove_folder(void *folder)
{
	rmdir(folder);
}

const char *make_cgroup(struct subject *subject)
{
	char *folder = pool_printf(test_pool(), "%s/empty", cgroup_root(subject));
	if (subject->is_real) {
		assert_int_equal(mkdir(folder, 0755), 0);
		pool_defer(test_pool(), remove_folder, folder);
	} else if (counters_call(subject->backend, now_ns) >= FAKE_CGROUP_REMOVED_MS * NS_PER_MS) {
		pass_time(subject, 1000);
	}
	return folder;
}

void remove_cgroup(struct subject *subject, const char *folder)
{
	if (subject->is_real)
		assert_int_equal(rmdir(folder), 0);
	/* The real kernel takes a cgroup down a little after its folder. */
	pass_time(subject, subject->is_real ? 500 : FAKE_CGROUP_REMOVED_MS);
}
