/* What the drivers of core, hybrid, uncore and msr PMUs do. */
#include "contract/contract.h"

enum { TOPDOWN_SLOTS = 0x0400, TOPDOWN_RETIRING = 0x8000, X86_EDGE = 1 << 18 };

void need_arch(struct subject *subject, const char *arch)
{
	core_pmu(subject, 0);
	if (!arch_is(subject, arch))
		skip_for_want_of(subject, arch);
}

struct counter_request cycles_of(const struct found_pmu *pmu)
{
	return event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES | (uint64_t)pmu->type << 32);
}

/* Adds members until one is refused, and returns how many the group then has. */
static int fill_group(struct subject *subject, struct counter_request request, struct handle leader)
{
	struct handle member;
	request.leader = leader;
	int size = 1, result;
	while (!(result = counters_call(subject->backend, open_counter, &request, &member)))
		assert_true(++size < 64);
	assert_int_equal(result, -EINVAL);
	return size;
}

static void generic_event_opens_only_with_a_core_pmu(struct subject *subject)
{
	folder_listing names = { 0 };
	bool has_core = false;
	assert_int_equal(files_call(subject->backend, list_folder, PMU_FOLDER, test_pool(), &names), 0);
	vec_each (pmu, &names)
		has_core |= text_equal(pmu->name, "cpu") || file_text(subject, PMU_FOLDER "/%s/cpus", pmu->name);
	assert_int_equal(try_open(subject, cycles()), has_core ? 0 : ENOENT);
}

static void generic_or_cache_id_out_of_range(struct subject *subject)
{
	core_pmu(subject, 0);
	assert_int_equal(try_open(subject, event(PERF_TYPE_HARDWARE, 99)), EINVAL);
	assert_int_equal(try_open(subject, event(PERF_TYPE_HW_CACHE, 99)), EINVAL);
}

static void cache_event_that_x86_calls_meaningless(struct subject *subject)
{
	need_arch(subject, "x86");
	uint64_t stores_to_code = PERF_COUNT_HW_CACHE_L1I | PERF_COUNT_HW_CACHE_OP_WRITE << 8;
	assert_int_equal(try_open(subject, event(PERF_TYPE_HW_CACHE, stores_to_code)), EINVAL);
}

static void raw_code_that_the_hardware_lacks_counts_0(struct subject *subject)
{
	need_arch(subject, "arm64");
	struct handle counter = must_open(subject, event(PERF_TYPE_RAW, 0x3fe));
	pass_time(subject, 1);
	assert_int_equal(show(subject, counter).value, 0);
}

static void arm_refuses_exclude_idle(struct subject *subject)
{
	need_arch(subject, "arm64");
	struct counter_request request = cycles();
	request.attr.base.exclude_idle = 1;
	assert_int_equal(try_open(subject, request), EOPNOTSUPP);
}

static void member_that_makes_a_group_too_large(struct subject *subject)
{
	core_pmu(subject, 0);
	struct handle leader = must_open(subject, cycles());
	assert_true(fill_group(subject, cycles(), leader) >= 2);
	assert_int_equal(try_open(subject, led_by(task_clock(), leader)), 0);
}

static void assert_never_runs(struct subject *subject, struct handle leader)
{
	assert_int_equal(counters_call(subject->backend, enable, leader), 0);
	pass_time(subject, 20);
	struct shown shown = show(subject, leader);
	assert_true(shown.enabled > 0);
	assert_int_equal(shown.running, 0);
}

static void arm_overlooks_a_disabled_leader(struct subject *subject)
{
	need_arch(subject, "arm64");
	struct counter_request request = on_cpu(cycles(), online_cpu(subject, 0));
	int size = fill_group(subject, request, must_open(subject, from_exec(request)));
	struct handle leader = must_open(subject, disabled(request));
	assert_int_equal(fill_group(subject, request, leader), size + 1);
	assert_never_runs(subject, leader);
}

static void full_group_never_runs_beside_the_watchdog(struct subject *subject)
{
	need_arch(subject, "x86");
	if (!text_same(file_text(subject, "/proc/sys/kernel/nmi_watchdog"), "1"))
		skip_for_want_of(subject, "the NMI watchdog");
	struct counter_request request = on_cpu(cycles(), online_cpu(subject, 0));
	struct handle leader = must_open(subject, disabled(request));
	fill_group(subject, request, leader);
	assert_never_runs(subject, leader);
}

static void topdown_metric_needs_slots_as_leader(struct subject *subject)
{
	if (!file_text(subject, PMU_FOLDER "/cpu/events/slots"))
		skip_for_want_of(subject, "Intel's top-down metrics");
	struct counter_request retiring = event(PERF_TYPE_RAW, TOPDOWN_RETIRING);
	struct handle slots = must_open(subject, event(PERF_TYPE_RAW, TOPDOWN_SLOTS));
	assert_int_equal(try_open(subject, retiring), EINVAL);
	assert_int_equal(try_open(subject, led_by(retiring, must_open(subject, cycles()))), EINVAL);
	assert_int_equal(try_open(subject, led_by(event(PERF_TYPE_RAW, TOPDOWN_RETIRING | X86_EDGE), slots)), EINVAL);
	struct handle metric = must_open(subject, led_by(retiring, slots));
	struct shown shown = show(subject, metric);
	counters_call(subject->backend, close, slots);
	assert_int_equal(counters_call(subject->backend, read_counter, metric, &shown, sizeof shown), 0);
}

static void extended_type_picks_the_pmu(struct subject *subject)
{
	struct found_pmu one = core_pmu(subject, 0), other = core_pmu(subject, 1);
	assert_int_equal(try_open(subject, on_cpu(cycles_of(&one), one.cpus.at[0])), 0);
	assert_int_equal(try_open(subject, on_cpu(cycles_of(&one), other.cpus.at[0])), ENOENT);
	assert_int_equal(try_open(subject, cycles_of(&(struct found_pmu){ .type = PERF_TYPE_TRACEPOINT })), ENOENT);
	assert_int_equal(try_open(subject, cycles_of(&(struct found_pmu){ .type = 1000000 })), 0);
}

static void plain_generic_event_on_arm_takes_the_cpus_pmu(struct subject *subject)
{
	need_arch(subject, "arm64");
	for (size_t kind = 0; kind < 2; kind++) {
		struct found_pmu pmu = core_pmu(subject, kind);
		struct handle leader = must_open(subject, on_cpu(cycles_of(&pmu), pmu.cpus.at[0]));
		assert_int_equal(try_open(subject, led_by(on_cpu(cycles(), pmu.cpus.at[0]), leader)), 0);
	}
}

static void plain_generic_event_on_x86_means_cpu_core(struct subject *subject)
{
	assert_int_equal(try_open(subject, on_cpu(cycles(), named_pmu(subject, "cpu_core").cpus.at[0])), 0);
	assert_int_equal(try_open(subject, on_cpu(cycles(), named_pmu(subject, "cpu_atom").cpus.at[0])), ENOENT);
}

static void two_core_pmus_in_a_group(struct subject *subject)
{
	struct found_pmu one = core_pmu(subject, 0), other = core_pmu(subject, 1);
	assert_int_equal(try_open(subject, led_by(cycles_of(&other), must_open(subject, cycles_of(&one)))), EINVAL);
}

static void two_uncore_boxes_in_a_group(struct subject *subject)
{
	struct found_pmu one = uncore_pmu(subject, 0), other = uncore_pmu(subject, 1);
	struct cpu cpu = one.cpus.at[0];
	struct handle leader = must_open(subject, uncore_event(&one, cpu));
	assert_int_equal(try_open(subject, led_by(uncore_event(&other, cpu), leader)), EINVAL);
	assert_int_equal(try_open(subject, led_by(on_cpu(task_clock(), cpu), leader)), 0);
}

static void assert_refuses_excludes(struct subject *subject, struct counter_request plain)
{
	struct counter_request user = plain, host = plain;
	user.attr.base.exclude_kernel = 1;
	host.attr.base.exclude_guest = 1;
	assert_int_equal(try_open(subject, plain), 0);
	assert_int_equal(try_open(subject, user), EINVAL);
	assert_int_equal(try_open(subject, host), EINVAL);
}

static void uncore_refuses_excludes(struct subject *subject)
{
	struct found_pmu pmu = uncore_pmu(subject, 0);
	assert_refuses_excludes(subject, uncore_event(&pmu, pmu.cpus.at[0]));
}

static void uncore_for_a_task_or_a_cgroup(struct subject *subject)
{
	struct found_pmu pmu = uncore_pmu(subject, 0);
	struct counter_request request = uncore_event(&pmu, pmu.cpus.at[0]);
	assert_int_equal(try_open(subject, on_task(request, OWN_TASK)), EINVAL);
	assert_int_equal(counters_call(subject->backend, open_cgroup, cgroup_root(subject), &request.cgroup), 0);
	assert_int_equal(try_open(subject, request), EINVAL);
}

static void uncore_moves_to_the_listed_cpu(struct subject *subject)
{
	struct found_pmu pmu = uncore_pmu(subject, 0);
	struct cpu unlisted = unlisted_cpu(subject, &pmu);
	struct handle leader = must_open(subject, uncore_event(&pmu, unlisted));
	assert_int_equal(try_open(subject, led_by(on_cpu(task_clock(), unlisted), leader)), EINVAL);
	assert_int_equal(try_open(subject, led_by(on_cpu(task_clock(), *vec_last(&pmu.cpus)), leader)), 0);
}

static struct counter_request tsc(struct subject *subject)
{
	struct counter_request request = event(named_pmu(subject, "msr").type, 0);
	request.attr.base.exclude_kernel = 0;
	return request;
}

static void msr_counts_per_task_but_refuses_excludes(struct subject *subject)
{
	assert_refuses_excludes(subject, tsc(subject));
}

static void unknown_msr(struct subject *subject)
{
	struct counter_request request = tsc(subject);
	request.attr.base.config = 99;
	assert_int_equal(try_open(subject, request), EINVAL);
}

static void msr_joins_a_software_group(struct subject *subject)
{
	assert_int_equal(try_open(subject, led_by(tsc(subject), must_open(subject, task_clock()))), 0);
}

static void msr_at_paranoid_2_gives_eacces_then_einval(struct subject *subject)
{
	struct counter_request request = tsc(subject);
	assert_int_equal(try_open(subject, request), EACCES);
	request.attr.base.exclude_kernel = 1;
	assert_int_equal(try_open(subject, request), EINVAL);
}

const struct clause pmu_clauses[] = {
	CLAUSE(generic_event_opens_only_with_a_core_pmu),
	CLAUSE(generic_or_cache_id_out_of_range),
	CLAUSE(cache_event_that_x86_calls_meaningless),
	CLAUSE(raw_code_that_the_hardware_lacks_counts_0, ON_ARM),
	CLAUSE(arm_refuses_exclude_idle, ON_ARM),
	CLAUSE(member_that_makes_a_group_too_large),
	CLAUSE(arm_overlooks_a_disabled_leader, ON_ARM | SYSTEM_WIDE),
	CLAUSE(full_group_never_runs_beside_the_watchdog, SYSTEM_WIDE),
	CLAUSE(topdown_metric_needs_slots_as_leader),
	CLAUSE(extended_type_picks_the_pmu, ON_ARM | SYSTEM_WIDE),
	CLAUSE(plain_generic_event_on_arm_takes_the_cpus_pmu, ON_ARM | SYSTEM_WIDE),
	CLAUSE(plain_generic_event_on_x86_means_cpu_core, ON_X86_HYBRID | SYSTEM_WIDE),
	CLAUSE(two_core_pmus_in_a_group, ON_ARM),
	CLAUSE(two_uncore_boxes_in_a_group, SYSTEM_WIDE),
	CLAUSE(uncore_refuses_excludes, SYSTEM_WIDE),
	CLAUSE(uncore_for_a_task_or_a_cgroup, SYSTEM_WIDE),
	CLAUSE(uncore_moves_to_the_listed_cpu, SYSTEM_WIDE),
	CLAUSE(msr_counts_per_task_but_refuses_excludes, SYSTEM_WIDE),
	CLAUSE(unknown_msr, SYSTEM_WIDE),
	CLAUSE(msr_joins_a_software_group, SYSTEM_WIDE),
	CLAUSE(msr_at_paranoid_2_gives_eacces_then_einval, AS_USER, 2),
	{ 0 },
};
