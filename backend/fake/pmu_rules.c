/* Which PMU takes an event, and what its driver refuses. */
#include "backend/fake/kernel.h"

#include <linux/hw_breakpoint.h>

enum {
	SOFTWARE_EVENTS = 12, /* up to cgroup-switches, which older headers lack */
	TOPDOWN_SLOTS = 0x0400,
	TOPDOWN_FIRST_METRIC = 0x8000,
	TOPDOWN_METRIC_NUMBER = 0x0700,
	X86_EVENT_AND_UMASK = 0xffff,
	INTEL_ANY_THREAD = 1 << 21,
};

static bool is_generic(const struct perf_event_attr *attr)
{
	return is_generic_type(attr->type);
}

/* Apple's driver is built on the same code as Arm's own. */
static bool has_arm_driver(const struct model_pmu *pmu)
{
	return pmu->driver == DRIVER_ARM || pmu->driver == DRIVER_APPLE;
}

static const struct model_pmu *find_pmu(const struct fake_model *model, const struct counter *counter)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	uint64_t extended_type = is_generic(attr) ? attr->config >> 32 : 0;
	const struct model_pmu *pmu =
		model_pmu_of_type(model, is_generic(attr) ? extended_type ?: PERF_TYPE_RAW : attr->type);
	bool on_arm = pmu && (has_arm_driver(pmu) || text_equal(model->identity.arch, "arm64"));
	if (extended_type && on_arm && model->kernel_version < LINUX_VERSION(6, 6))
		return NULL;
	if (pmu && (pmu->is_core || !is_generic(attr)))
		return pmu;
	/* An extended type that names no PMU at all is as good as none. */
	if ((extended_type && pmu) || (!is_generic(attr) && attr->type != PERF_TYPE_RAW))
		return NULL;
	vec_each (core, &model->core_pmus)
		if (pmu_covers(*core, counter->cpu))
			return *core;
	return NULL;
}

/* Sets `code` and `events`. False if the PMU lacks the event. */
static bool look_up_events(const struct fake_model *model, struct counter *counter)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	struct event_numbers own = { is_generic(attr) ? attr->type : counter->pmu->type,
				     { attr->config, attr->config1, attr->config2, counter->attr.config3,
				       counter->attr.config4 } };
	if (own.type == PERF_TYPE_BREAKPOINT)
		own.config[2] = 0;
	if (!resolve_generic(counter->pmu, &own))
		return false;
	/* An entry names a core PMU's event either for that PMU or for whichever takes it. */
	struct event_numbers any = counter->code = own;
	if (is_generic_type(own.type))
		any.config[0] &= UINT32_MAX;
	else if (counter->pmu->is_core && !model_pmu_of_type(model, PERF_TYPE_RAW))
		any.type = PERF_TYPE_RAW;
	counter->events[0] = map_find(&model->event_index, &own, sizeof own);
	counter->events[1] =
		memcmp(&own, &any, sizeof own) ? map_find(&model->event_index, &any, sizeof any) : MAP_ABSENT;
	/* Of the generic events, s390 has only cycles and instructions. */
	bool s390_has_it = own.type == PERF_TYPE_HARDWARE && any.config[0] <= PERF_COUNT_HW_INSTRUCTIONS;
	return !text_equal(counter->pmu->name, "cpum_cf") || !is_generic_type(own.type) || s390_has_it ||
	       is_named_by_entry(counter);
}

static bool generic_id_is_valid(const struct fake_model *model, const struct counter *counter)
{
	uint32_t config = (uint32_t)counter->attr.base.config;
	if (counter->attr.base.type == PERF_TYPE_HARDWARE)
		return config < PERF_COUNT_HW_MAX;
	uint32_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16 & 0xff;
	if (cache >= PERF_COUNT_HW_CACHE_MAX || operation >= PERF_COUNT_HW_CACHE_OP_MAX ||
	    result >= PERF_COUNT_HW_CACHE_RESULT_MAX)
		return false;
	bool read_only = cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU;
	bool meaningless = (read_only && operation != PERF_COUNT_HW_CACHE_OP_READ) ||
			   (cache == PERF_COUNT_HW_CACHE_L1I && operation == PERF_COUNT_HW_CACHE_OP_WRITE);
	return !meaningless || is_named_by_entry(counter) || !is_generic_type(counter->code.type) ||
	       !text_equal(model->identity.arch, "x86");
}

static bool breakpoint_is_valid(const struct perf_event_attr *attr)
{
	if (attr->bp_type == HW_BREAKPOINT_X)
		return attr->bp_len == sizeof(long);
	bool is_power_of_two = attr->bp_len && !(attr->bp_len & (attr->bp_len - 1));
	return attr->bp_type && attr->bp_type <= HW_BREAKPOINT_RW && is_power_of_two && attr->bp_len <= 8 &&
	       attr->bp_addr % attr->bp_len == 0;
}

static bool is_known_to_msr(const struct counter *counter)
{
	return vec_any(config, &counter->pmu->known_configs, *config == counter->attr.base.config);
}

static bool event_is_valid(const struct fake_model *model, const struct counter *counter)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	uint64_t config = attr->config;
	if (is_generic(attr))
		return generic_id_is_valid(model, counter);
	if (attr->type == PERF_TYPE_TRACEPOINT && model->tracepoints.n)
		return map_find(&model->tracepoint_by_id, &config, sizeof config) != MAP_ABSENT;
	if (attr->type == PERF_TYPE_BREAKPOINT && model->breakpoints)
		return breakpoint_is_valid(attr);
	return counter->pmu->driver != DRIVER_MSR || is_known_to_msr(counter);
}

static bool is_topdown(const struct counter *counter, uint64_t code, uint64_t ignored_bits)
{
	return counter->pmu->driver == DRIVER_TOPDOWN && !is_generic(&counter->attr.base) &&
	       (counter->attr.base.config & X86_EVENT_AND_UMASK & ~ignored_bits) == code;
}

bool is_topdown_metric(const struct counter *counter)
{
	return is_topdown(counter, TOPDOWN_FIRST_METRIC, TOPDOWN_METRIC_NUMBER);
}

static bool topdown_metric_is_valid(const struct counter *counter, const struct counter *leader)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	return leader && is_topdown(leader, TOPDOWN_SLOTS, 0) && attr->config <= X86_EVENT_AND_UMASK &&
	       !attr->config1 && !attr->config2;
}

static bool excludes_anything(const struct perf_event_attr *attr)
{
	return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
	       attr->exclude_host || attr->exclude_guest;
}

static int move_to_holder(const struct kernel *kernel, struct counter *counter)
{
	if (counter->kind != TARGET_CPU)
		return -EINVAL;
	counter->holder = uncore_holder(kernel, counter->pmu, model_cpu(kernel->model, counter->cpu));
	if (!counter->holder)
		return -EINVAL;
	counter->cpu = *counter->holder;
	return 0;
}

static uint64_t max_precise(const struct model_pmu *pmu)
{
	uint64_t level = 3;
	vec_each (cap, &pmu->caps)
		if (text_equal(cap->name, "max_precise"))
			text_to_u64(cap->text, 10, &level);
	return level;
}

static int x86_core_refusal(const struct kernel *kernel, const struct counter *counter)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	if (attr->precise_ip > max_precise(counter->pmu))
		return -EOPNOTSUPP;
	if (attr->precise_ip && !attr->sample_period)
		return -EINVAL;
	/* AnyThread also counts the other thread of the core, and so needs the permission to count a CPU. */
	if (!is_generic(attr) && attr->config & INTEL_ANY_THREAD && !is_amd(kernel->model) && is_denied(kernel, 1))
		return -EACCES;
	/* The driver checks each event on the PMU's first CPU, and takes the lack of one for a lack of memory. */
	return cpu_is_any(first_online_cpu(kernel, counter->pmu)) && cpu_is_any(counter->cpu) ? -ENOMEM : 0;
}

static struct constraint counter_constraint(const struct counter *counter)
{
	/* All top-down metrics are read from the one fixed counter of `slots`. */
	if (is_topdown_metric(counter))
		return (struct constraint){ .kind = NEEDS_NO_COUNTER };
	if (is_topdown(counter, TOPDOWN_SLOTS, 0))
		return (struct constraint){ .fixed = UINT64_C(1) << (MASK_BITS - 1), .kind = ON_LISTED_GENERAL };
	return constraint_of(counter->pmu, &counter->code);
}

static int scheduled_pmu_refusal(const struct kernel *kernel, struct counter *counter)
{
	counter->constraint = counter_constraint(counter);
	bool on_x86_core = counter->pmu->is_core && text_equal(kernel->model->identity.arch, "x86");
	int refusal = on_x86_core ? x86_core_refusal(kernel, counter) : 0;
	return refusal ?: placement_add(&(struct placement){ counter->pmu }, &counter->constraint) ? 0 : -EINVAL;
}

int pmu_accept(struct kernel *kernel, struct counter *counter, const struct counter *leader)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	const struct model_pmu *pmu = counter->pmu = find_pmu(kernel->model, counter);
	if (!pmu || !pmu_covers(pmu, counter->cpu) ||
	    (pmu->type == PERF_TYPE_SOFTWARE && attr->config >= SOFTWARE_EVENTS))
		return -ENOENT;
	if (!look_up_events(kernel->model, counter))
		return -ENOENT;
	if (!event_is_valid(kernel->model, counter))
		return -EINVAL;
	if (pmu->driver == DRIVER_ARM && attr->exclude_idle)
		return -EOPNOTSUPP;
	if (pmu->driver == DRIVER_APPLE && !attr->exclude_guest)
		return -EOPNOTSUPP;
	if (!pmu->slots || (is_topdown_metric(counter) && !topdown_metric_is_valid(counter, leader)))
		return -EINVAL;
	if ((pmu->is_uncore || pmu->driver == DRIVER_MSR) && excludes_anything(attr))
		return -EINVAL;
	int refusal = pmu->is_scheduled ? scheduled_pmu_refusal(kernel, counter) : 0;
	return refusal ?: pmu->is_uncore ? move_to_holder(kernel, counter) : 0;
}

bool is_cpu_probe(const struct kernel *kernel, const struct counter *counter)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	if (!kernel->model->is_hybrid || attr->type != PERF_TYPE_SOFTWARE || attr->config != PERF_COUNT_SW_DUMMY ||
	    counter->kind == TARGET_CPU || cpu_is_any(counter->cpu) || is_named_by_entry(counter))
		return false;
	return vec_any(core, &kernel->model->core_pmus, !(*core)->is_scheduled && (*core)->cpus.n);
}

static bool takes_slot(const struct counter *counter)
{
	return !is_topdown_metric(counter) && !is_topdown(counter, TOPDOWN_SLOTS, 0);
}

int pmu_accept_member(const struct counter *counter, const struct counter *leader)
{
	const struct model_pmu *pmu = counter->pmu;
	if (!pmu_has_counters(pmu) && leader->group_size < pmu->slots)
		return 0;
	uint64_t used = takes_slot(counter);
	struct placement placement = { pmu };
	bool fits = placement_add(&placement, &counter->constraint);
	for (const struct counter *member = leader; member; member = member->next_member) {
		const struct perf_event_attr *attr = &member->attr.base;
		bool overlooked = has_arm_driver(pmu) && member == leader && !member->enabled && !attr->enable_on_exec;
		if (member->pmu != pmu && pmu_has_counters(pmu) && pmu_has_counters(member->pmu))
			return -EINVAL;
		if (member->pmu == pmu && !overlooked) {
			used += takes_slot(member);
			fits = fits && placement_add(&placement, &member->constraint);
		}
	}
	return fits && used <= pmu->slots ? 0 : -EINVAL;
}

bool group_starves(const struct kernel *kernel, const struct counter *leader)
{
	uint64_t used = kernel->nmi_watchdog;
	for (const struct counter *member = leader; member; member = member->next_member)
		if (member->pmu->is_core && takes_slot(member) && ++used > member->pmu->slots)
			return true;
	return false;
}
