#include "engine/session/refusal.h"

#include "base/text.h"

#include <errno.h>
#include <inttypes.h>

enum { DEFAULT_PARANOID = 2, SPARE_DESCRIPTORS = 12 };

bool refusal_is_unsupported(int cause)
{
	return cause == ENOENT || cause == EINVAL || cause == ENOSYS || cause == ENXIO || cause == EOPNOTSUPP;
}

bool refusal_is_forbidden(int cause)
{
	return cause == EACCES || cause == EPERM;
}

int refusal_paranoid_level(struct machine *machine)
{
	int level;
	return machine_read_int(machine, &level, "/proc/sys/kernel/perf_event_paranoid") ? DEFAULT_PARANOID : level;
}

static bool hint_at_privilege(struct counters *counters, const struct slot *slot, int cause, struct error *err)
{
	int level = refusal_paranoid_level(counters->machine);
	bool system_wide = !cpu_is_any(slot->cpu), user_only = slot_event(counters, slot)->attr.base.exclude_kernel;
	bool tried_user_mode = user_only || !slot_event(counters, slot)->modes_chosen;
	int needed = system_wide ? 0 : 1;
	const char *what = system_wide ? "counting whole CPUs" : "counting kernel mode";
	if (!system_wide && tried_user_mode && level > 2) {
		needed = 2;
		what = "counting anything";
	} else if (!system_wide && tried_user_mode && slot->subject && !slot_event(counters, slot)->pmu) {
		return error_hint(err, "another user's task cannot be counted at any level of perf_event_paranoid; run "
				       "as its owner, or with sudo");
	}
	if (level > needed && cause == EACCES)
		return error_hint(err,
				  "perf_event_paranoid is %d, and %s needs %d or less: run with sudo, or `sudo sysctl "
				  "kernel.perf_event_paranoid=%d`",
				  level, what, needed, needed);
	return error_hint(err,
			  "perf_event_paranoid is %d; run with sudo, and in a container add CAP_PERFMON and a seccomp "
			  "profile that allows perf_event_open",
			  level);
}

static bool hint_at_descriptors(struct counters *counters, struct error *err)
{
	size_t needed = 0;
	vec_each (slot, &counters->slots)
		needed += slot_event(counters, slot)->source == SOURCE_COUNTER &&
			  !counters->logs[slot->event.pos].unsupported;
	return error_hint(err,
			  "%zu counters are needed, each a descriptor, and the hard limit is %" PRIu64
			  "; raise it with `ulimit -n %zu` as root, or count less",
			  needed, processes_call(counters->backend, raise_descriptor_limit),
			  needed + SPARE_DESCRIPTORS);
}

bool refusal_error(struct counters *counters, const struct slot *slot, int cause, struct error *err)
{
	struct buffer where = { .pool = counters->pool };
	if (!cpu_is_any(slot->cpu))
		buffer_printf(&where, " on CPU %d", slot->cpu.number);
	else if (slot->subject)
		buffer_printf(&where, " for thread %d", slot->subject->tid);
	if (slot_cgroup(counters, slot))
		buffer_printf(&where, " in cgroup %s", slot_cgroup(counters, slot));
	error_set(err, cause, "cannot open %s%s", slot_event(counters, slot)->unique_name, buffer_text(&where));
	pool_release(where.data);
	if (refusal_is_forbidden(cause))
		return hint_at_privilege(counters, slot, cause, err);
	if (cause == EMFILE || cause == ENFILE)
		return hint_at_descriptors(counters, err);
	if (cause == EBUSY)
		return error_hint(err, "another program has its PMU to itself; stop that one first");
	if (cause == ENOSPC)
		return error_hint(err, "no hardware breakpoint is free; set fewer");
	if (cause == ENODEV)
		return error_hint(err, "the CPU may have gone offline; try again, or leave it out with -C");
	return error_hint(err, "`pmulab doctor` says what can be counted here, and -vv shows what was asked for");
}

static bool lacks_core_pmu(struct machine *machine)
{
	const pmu_list *cores;
	struct error ignored;
	return pmu_cores(machine, &cores, &ignored) && !cores->n;
}

static bool group_spans_cgroups(const struct counters *counters, const struct event *event)
{
	vec_each (other, &counters->events->events)
		if (other->group.id == event->group.id && other->source == SOURCE_COUNTER &&
		    !text_same(other->cgroup, event->cgroup))
			return true;
	return false;
}

const char *refusal_reason(struct counters *counters, struct event_pos pos)
{
	const struct event *event = &counters->events->events.at[pos.pos];
	const struct target *target = &counters->request->target;
	int cause = counters->logs[pos.pos].open_errno;
	bool in_cgroup = event->cgroup || target->each_cgroup;
	if (event->source != SOURCE_COUNTER)
		return "the kernel keeps this time for CPUs and tasks, not for cgroups";
	if (cause == ENOSYS)
		return "this kernel, or the sandbox around us, has no perf events";
	if (event_is_core(event) && pmu_folder_is_hidden(counters->machine))
		return "the kernel refuses it; /sys lists no PMUs here, so whether this machine has one is unknown";
	if (event_is_core(event) && lacks_core_pmu(counters->machine))
		return "this machine has no hardware PMU; a virtual machine has one only if its host passes it through";
	if (event_is_uncore(event) && (target->kind != TARGET_CPUS || in_cgroup))
		return "its PMU counts only whole CPUs, not tasks or cgroups; count it with -a";
	if (cause == EINVAL && event->group.id && group_spans_cgroups(counters, event))
		return "a group's events must be in one cgroup; split the group, or use --for-each-cgroup";
	if (cause == EINVAL && event->group.id)
		return "its group does not fit the PMU's counters; split the group, or add :W to let it fall apart";
	if (cause == ENOENT && in_cgroup && !event_is_core(event))
		return "the kernel does not count in this cgroup; on cgroup2, some controller must be enabled at the "
		       "root";
	if (cause == ENOENT)
		return "this CPU or kernel has no such event";
	return pool_printf(counters->pool, "the kernel refuses it, or one of its modifiers (%s)", strerror(cause));
}
