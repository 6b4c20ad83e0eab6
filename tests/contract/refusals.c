/* What perf_event_open refuses whatever the hardware. */
#include "contract/contract.h"

#include <linux/hw_breakpoint.h>

enum { NO_SUCH_TYPE = 1000000, NO_SUCH_TASK = 4194304 + 1, NO_SUCH_CPU = 60000, NO_SUCH_HANDLE = 999, INIT = 1 };

static void unknown_read_format_bit(struct subject *subject)
{
	assert_int_equal(try_open(subject, with_format(task_clock(), UINT64_C(1) << 40)), EINVAL);
}

static void attr_shorter_than_the_first(struct subject *subject)
{
	struct counter_request request = task_clock();
	request.attr.base.size = PERF_ATTR_SIZE_VER0 - 8;
	assert_int_equal(try_open(subject, request), E2BIG);
	request.attr.base.size = PERF_ATTR_SIZE_VER0;
	assert_int_equal(try_open(subject, request), 0);
}

static void paranoid_3_refuses_everything(struct subject *subject)
{
	const char *version = file_text(subject, "/proc/version");
	if (version && !strstr(version, "Debian"))
		skip_for_want_of(subject, "Debian's kernel");
	assert_int_equal(try_open(subject, task_clock()), EACCES);
}

static void paranoid_2_refuses_kernel_mode_even_of_no_event(struct subject *subject)
{
	struct counter_request request = event(NO_SUCH_TYPE, 0);
	assert_int_equal(try_open(subject, task_clock()), 0);
	assert_int_equal(try_open(subject, request), ENOENT);
	request.attr.base.exclude_kernel = 0;
	assert_int_equal(try_open(subject, request), EACCES);
}

static void paranoid_2_refuses_system_wide_and_other_users(struct subject *subject)
{
	struct counter_request request = on_cpu(task_clock(), online_cpu(subject, 0));
	request.attr.base.exclude_kernel = 1;
	assert_int_equal(try_open(subject, request), EACCES);
	if (!subject->is_real || strstr(file_text(subject, "/proc/1/status"), "Uid:\t0\t"))
		assert_int_equal(try_open(subject, on_task(task_clock(), INIT)), EACCES);
}

static void paranoid_1_allows_kernel_mode_but_not_system_wide(struct subject *subject)
{
	struct counter_request request = task_clock();
	request.attr.base.exclude_kernel = 0;
	assert_int_equal(try_open(subject, request), 0);
	assert_int_equal(try_open(subject, on_cpu(request, online_cpu(subject, 0))), EACCES);
}

static void paranoid_0_allows_system_wide_but_not_other_users(struct subject *subject)
{
	assert_int_equal(try_open(subject, on_cpu(task_clock(), online_cpu(subject, 0))), 0);
	assert_int_equal(try_open(subject, on_task(task_clock(), INIT)), EACCES);
}

static struct counter_request in_cgroup(struct subject *subject, const char *folder)
{
	struct counter_request request =
		on_cpu(event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK), online_cpu(subject, 0));
	assert_int_equal(counters_call(subject->backend, open_cgroup, folder, &request.cgroup), 0);
	return request;
}

static void cgroup_with_no_cpu(struct subject *subject)
{
	struct counter_request request = in_cgroup(subject, cgroup_root(subject));
	request.cpu = ANY_CPU;
	assert_int_equal(try_open(subject, request), EINVAL);
}

static void cgroup_handle_that_is_closed_or_a_counter(struct subject *subject)
{
	struct counter_request request = on_cpu(task_clock(), online_cpu(subject, 0));
	request.cgroup = (struct handle){ NO_SUCH_HANDLE };
	assert_int_equal(try_open(subject, request), EBADF);
	request.cgroup = must_open(subject, task_clock());
	assert_int_equal(try_open(subject, request), EBADF);
}

static void member_in_another_cgroup(struct subject *subject)
{
	struct handle leader = must_open(subject, in_cgroup(subject, cgroup_root(subject)));
	assert_int_equal(try_open(subject, led_by(in_cgroup(subject, make_cgroup(subject)), leader)), EINVAL);
}

static void removed_cgroup_refuses_opens_but_reads_go_on(struct subject *subject)
{
	const char *folder = make_cgroup(subject);
	struct counter_request request = in_cgroup(subject, folder);
	struct handle counter = must_open(subject, request), again;
	remove_cgroup(subject, folder);
	assert_int_equal(try_open(subject, request), ENOENT);
	assert_int_equal(counters_call(subject->backend, open_cgroup, folder, &again), -ENOENT);
	struct shown idle = show(subject, counter);
	assert_int_equal(idle.value | idle.enabled | idle.running, 0);
}

static void no_descriptor_even_for_no_event(struct subject *subject)
{
	struct counter_request request = disabled(task_clock());
	struct handle handle;
	int result = 0;
	for (int i = 0; i < 100 && !result; i++)
		result = counters_call(subject->backend, open_counter, &request, &handle);

	assert_int_equal(result, -EMFILE);
	assert_int_equal(try_open(subject, event(NO_SUCH_TYPE, 0)), EMFILE);
	assert_true(processes_call(subject->backend, raise_descriptor_limit) > 100);
	assert_int_equal(try_open(subject, request), 0);
}

static void leader_that_is_no_counter(struct subject *subject)
{
	assert_int_equal(try_open(subject, led_by(task_clock(), (struct handle){ NO_SUCH_HANDLE })), EBADF);
}

static void leader_whose_task_has_exited(struct subject *subject)
{
	pid_t pid = hold(subject, busy_command);
	struct handle leader = must_open(subject, on_task(task_clock(), pid));
	run(subject, busy_command);
	int refusal = try_open(subject, led_by(on_task(task_clock(), pid), leader));
	/* Linux 6.1 looks for the task first. */
	assert_true(refusal == ENODEV || (subject->is_real && (refusal == ESRCH || refusal == EINVAL)));
}

static void task_that_is_gone(struct subject *subject)
{
	assert_int_equal(try_open(subject, on_task(task_clock(), NO_SUCH_TASK)), ESRCH);
	assert_int_equal(try_open(subject, on_task(event(NO_SUCH_TYPE, 0), NO_SUCH_TASK)), ESRCH);
}

static void zombie_that_is_still_in_proc(struct subject *subject)
{
	pid_t pid = make_zombie(subject);
	assert_contains(file_text(subject, "/proc/%d/stat", pid), ") Z ");
	assert_int_equal(try_open(subject, on_task(task_clock(), pid)), ESRCH);
}

static void member_whose_inherit_differs(struct subject *subject)
{
	struct counter_request member = led_by(task_clock(), must_open(subject, task_clock()));
	member.attr.base.inherit = 1;
	assert_int_equal(try_open(subject, member), EINVAL);
}

static void cpu_that_is_not_possible(struct subject *subject)
{
	struct counter_request request = task_clock();
	request.cpu.number = NO_SUCH_CPU;
	assert_int_equal(try_open(subject, request), EINVAL);
}

static void neither_task_nor_cpu(struct subject *subject)
{
	assert_int_equal(try_open(subject, on_task(task_clock(), ANY_TASK)), EINVAL);
}

static void unknown_type_or_software_event(struct subject *subject)
{
	assert_int_equal(try_open(subject, event(NO_SUCH_TYPE, 0)), ENOENT);
	assert_int_equal(try_open(subject, event(PERF_TYPE_SOFTWARE, 99)), ENOENT);
}

static void unknown_tracepoint(struct subject *subject)
{
	assert_int_equal(try_open(subject, event(named_pmu(subject, "tracepoint").type, 999999)), EINVAL);
}

static void filter_only_on_a_tracepoint_and_only_once(struct subject *subject)
{
	const char *id = file_text(subject, "/sys/kernel/tracing/events/sched/sched_switch/id");
	assert_int_equal(counters_call(subject->backend, set_filter, must_open(subject, task_clock()), "prev_pid == 0"),
			 -EINVAL);
	if (!id)
		skip_for_want_of(subject, "tracefs");
	struct handle counter = must_open(subject, event(PERF_TYPE_TRACEPOINT, strtoull(id, NULL, 10)));
	assert_int_equal(counters_call(subject->backend, set_filter, counter, "prev_pid == 0"), 0);
	assert_int_equal(counters_call(subject->backend, set_filter, counter, "prev_pid == 1"), -EEXIST);
}

static void breakpoints_are_aligned_and_few(struct subject *subject)
{
	struct counter_request request = event(named_pmu(subject, "breakpoint").type, 0);
	request.attr.base.bp_type = HW_BREAKPOINT_W;
	request.attr.base.bp_len = 4;
	request.attr.base.bp_addr = 0x1001;
	if (arch_is(subject, "x86"))
		assert_int_equal(try_open(subject, request), EINVAL);
	request.attr.base.bp_addr = 0x1000;
	struct handle first = must_open(subject, request), handle;
	int result = 0;
	for (int i = 0; i < 64 && !result; i++)
		result = counters_call(subject->backend, open_counter, &request, &handle);
	assert_int_equal(result, -ENOSPC);
	counters_call(subject->backend, close, first);
	assert_int_equal(try_open(subject, request), 0);
}

static void member_on_another_cpu(struct subject *subject)
{
	struct handle leader = must_open(subject, on_cpu(task_clock(), online_cpu(subject, 0)));
	assert_int_equal(try_open(subject, led_by(on_cpu(task_clock(), online_cpu(subject, 1)), leader)), EINVAL);
}

static void member_on_another_task(struct subject *subject)
{
	pid_t pid = hold(subject, busy_command);
	assert_int_equal(try_open(subject, led_by(on_task(task_clock(), pid), must_open(subject, task_clock()))),
			 EINVAL);
}

static void pinned_member(struct subject *subject)
{
	struct counter_request member = led_by(task_clock(), must_open(subject, task_clock()));
	member.attr.base.pinned = 1;
	assert_int_equal(try_open(subject, member), EINVAL);
}

static void leader_that_is_a_member(struct subject *subject)
{
	struct handle member = must_open(subject, led_by(task_clock(), must_open(subject, task_clock())));
	assert_int_equal(try_open(subject, led_by(task_clock(), member)), EINVAL);
}

static void group_whose_read_would_pass_16_kib(struct subject *subject)
{
	struct counter_request request = disabled(event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS));
	request.attr.base.read_format |= PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	if (processes_call(subject->backend, raise_descriptor_limit) < 1100)
		skip_for_want_of(subject, "1,100 descriptors");
	struct handle leader = must_open(subject, request);
	for (int size = 2; size <= 1022; size++)
		must_open(subject, led_by(request, leader));
	assert_int_equal(try_open(subject, led_by(request, leader)), E2BIG);
}

const struct clause refusal_clauses[] = {
	CLAUSE(unknown_read_format_bit),
	CLAUSE(attr_shorter_than_the_first),
	CLAUSE(paranoid_3_refuses_everything, AS_USER, 3),
	CLAUSE(paranoid_2_refuses_kernel_mode_even_of_no_event, AS_USER, 2),
	CLAUSE(paranoid_2_refuses_system_wide_and_other_users, AS_USER, 2),
	CLAUSE(paranoid_1_allows_kernel_mode_but_not_system_wide, AS_USER, 1),
	CLAUSE(paranoid_0_allows_system_wide_but_not_other_users, AS_USER, 0),
	CLAUSE(cgroup_with_no_cpu, SYSTEM_WIDE),
	CLAUSE(cgroup_handle_that_is_closed_or_a_counter, SYSTEM_WIDE),
	CLAUSE(member_in_another_cgroup, SYSTEM_WIDE | DESTRUCTIVE),
	CLAUSE(removed_cgroup_refuses_opens_but_reads_go_on, SYSTEM_WIDE | DESTRUCTIVE),
	CLAUSE(no_descriptor_even_for_no_event, FEW_DESCRIPTORS),
	CLAUSE(leader_that_is_no_counter),
	CLAUSE(leader_whose_task_has_exited),
	CLAUSE(task_that_is_gone),
	CLAUSE(zombie_that_is_still_in_proc),
	CLAUSE(member_whose_inherit_differs),
	CLAUSE(cpu_that_is_not_possible),
	CLAUSE(neither_task_nor_cpu),
	CLAUSE(unknown_type_or_software_event),
	CLAUSE(unknown_tracepoint),
	CLAUSE(filter_only_on_a_tracepoint_and_only_once),
	CLAUSE(breakpoints_are_aligned_and_few),
	CLAUSE(member_on_another_cpu, SYSTEM_WIDE),
	CLAUSE(member_on_another_task),
	CLAUSE(pinned_member),
	CLAUSE(leader_that_is_a_member),
	CLAUSE(group_whose_read_would_pass_16_kib),
	{ 0 },
};
