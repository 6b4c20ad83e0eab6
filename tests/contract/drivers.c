/* The scheduler, and rules that only one vendor's driver has. */
#include "contract/contract.h"

#include <sys/utsname.h>

enum { INTEL_ANY_THREAD = 1 << 21, INTEL_CYCLES = 0x3c, TOO_MANY = 24 };

static void too_many_events_take_turns(struct subject *subject)
{
	core_pmu(subject, 0);
	struct handle counters[TOO_MANY];
	array_each (counter, counters)
		*counter = must_open(subject, on_cpu(cycles(), online_cpu(subject, 0)));
	pass_time(subject, 1000);
	array_each (counter, counters) {
		struct shown shown = show(subject, *counter);
		assert_in_range(shown.running, 1, shown.enabled - 1);
	}
}

static void pinned_event_with_no_counter_reads_nothing(struct subject *subject)
{
	core_pmu(subject, 0);
	struct counter_request request = on_cpu(cycles(), online_cpu(subject, 0));
	request.attr.base.pinned = 1;
	struct handle counters[TOO_MANY];
	array_each (counter, counters)
		*counter = must_open(subject, request);
	pass_time(subject, 20);
	struct shown first = show(subject, counters[0]);
	assert_int_equal(first.running, first.enabled);
	assert_int_equal(counters_call(subject->backend, read_counter, counters[TOO_MANY - 1], &first, sizeof first),
			 0);
}

static void x86_pmu_with_no_cpus_refuses_a_task(struct subject *subject)
{
	struct found_pmu pmu = named_pmu(subject, "cpu_atom");
	if (pmu.cpus.n)
		skip_for_want_of(subject, "a core PMU with no CPUs");
	assert_int_equal(try_open(subject, cycles_of(&pmu)), ENOMEM);
}

static void x86_refuses_precise_ip_without_sampling(struct subject *subject)
{
	need_arch(subject, "x86");
	struct counter_request request = cycles();
	request.attr.base.precise_ip = 1;
	bool is_precise = !text_same(file_text(subject, PMU_FOLDER "/cpu/caps/max_precise"), "0");
	assert_int_equal(try_open(subject, request), is_precise ? EINVAL : EOPNOTSUPP);
}

static void any_thread_needs_paranoid_0(struct subject *subject)
{
	if (!file_text(subject, PMU_FOLDER "/cpu/format/any"))
		skip_for_want_of(subject, "Intel's AnyThread bit");
	assert_int_equal(try_open(subject, event(PERF_TYPE_RAW, INTEL_CYCLES)), 0);
	assert_int_equal(try_open(subject, event(PERF_TYPE_RAW, INTEL_CYCLES | INTEL_ANY_THREAD)), EACCES);
}

static void arm_in_linux_6_1_takes_no_extended_type(struct subject *subject)
{
	need_arch(subject, "arm64");
	struct utsname system;
	assert_int_equal(uname(&system), 0);
	if (subject->is_real && !text_after(system.release, "6.1."))
		skip_for_want_of(subject, "Linux 6.1");
	struct found_pmu pmu = core_pmu(subject, 0);
	assert_int_equal(try_open(subject, cycles_of(&pmu)), ENOENT);
	assert_int_equal(try_open(subject, cycles()), 0);
}

static void apple_demands_exclude_guest(struct subject *subject)
{
	struct found_pmu pmu = named_pmu(subject, "apple_icestorm_pmu");
	struct counter_request request = cycles_of(&pmu);
	assert_int_equal(try_open(subject, request), EOPNOTSUPP);
	request.attr.base.exclude_guest = 1;
	assert_int_equal(try_open(subject, request), 0);
}

static void s390_counts_cycles_on_cpum_cf(struct subject *subject)
{
	named_pmu(subject, "cpum_cf");
	struct counter_request request = on_cpu(cycles(), online_cpu(subject, 0));
	assert_int_equal(try_open(subject, request), 0);
	request.attr.base.config = PERF_COUNT_HW_BRANCH_MISSES;
	assert_int_equal(try_open(subject, request), ENOENT);
}

static void cgroup_that_is_made_again_is_another(struct subject *subject)
{
	const char *folder = make_cgroup(subject);
	struct counter_request request = on_cpu(task_clock(), online_cpu(subject, 0));
	assert_int_equal(counters_call(subject->backend, open_cgroup, folder, &request.cgroup), 0);
	remove_cgroup(subject, folder);
	make_cgroup(subject);
	assert_int_equal(try_open(subject, request), ENOENT);
	assert_int_equal(counters_call(subject->backend, open_cgroup, folder, &request.cgroup), 0);
	assert_int_equal(try_open(subject, request), 0);
}

const struct clause driver_clauses[] = {
	CLAUSE(too_many_events_take_turns, SYSTEM_WIDE, .machine = "extends: ampere-altra"),
	CLAUSE(pinned_event_with_no_counter_reads_nothing, SYSTEM_WIDE, .machine = "extends: ampere-altra"),
	CLAUSE(x86_pmu_with_no_cpus_refuses_a_task, .machine = "extends: core-i5-12400"),
	CLAUSE(x86_refuses_precise_ip_without_sampling, .machine = "extends: xeon-gold-6140"),
	CLAUSE(any_thread_needs_paranoid_0, AS_USER, 1,
	       "extends: xeon-gold-6140\nmachine: {privileged: false, paranoid: 1}"),
	CLAUSE(arm_in_linux_6_1_takes_no_extended_type, .machine = "extends: rk3588\nmachine: {kernel: '6.1'}"),
	CLAUSE(apple_demands_exclude_guest, .machine = "extends: apple-m1"),
	CLAUSE(s390_counts_cycles_on_cpum_cf, SYSTEM_WIDE,
	       .machine = "machine: {arch: s390}\npmus: {cpum_cf: {type: 8}}"),
	CLAUSE(cgroup_that_is_made_again_is_another, SYSTEM_WIDE | DESTRUCTIVE),
	{ 0 },
};
