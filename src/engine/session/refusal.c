#include "engine/session/refusal.h"

#include "base/text.h"
#include "engine/session/internal.h"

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

bool refusal_is_for_descriptors(int cause)
{
	return cause == EMFILE || cause == ENFILE;
}

int refusal_paranoid_level(struct machine *machine)
{
	int level;
	return machine_read_int(machine, &level, "/proc/sys/kernel/perf_event_paranoid") ? DEFAULT_PARANOID : level;
}

/* Intel's AnyThread bit counts what the core's other thread does, too. */
static bool counts_whole_core(struct machine *machine, const struct event *event)
{
	const struct pmu *pmu = event->pmu;
	const struct pmu_format *any = NULL;
	struct error ignored;
	uint32_t type = event->attr.base.type;
	if (!event_is_core(event) || type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
		return false;
	return (pmu || (pmu_find(machine, "cpu", &pmu, &ignored) && pmu)) &&
	       pmu_format(machine, pmu, "any", &any, &ignored) && any && (event->attr.base.config & any->bits);
}

/* The highest level of perf_event_paranoid that allows the counter. *what gets the reason. */
static int paranoid_level_for(struct session *session, const struct counter *counter, const char **what)
{
	const struct event *event = event_of(session, counter);
	*what = "counting whole CPUs";
	if (!cpu_is_any(counter->cpu) || event_is_uncore(event))
		return 0;
	*what = "counting both threads of a core";
	if (counts_whole_core(session->machine, event))
		return 0;
	*what = "counting kernel mode";
	if (!event->attr.base.exclude_kernel && (event->modes_chosen || !event_knows_modes(event)))
		return 1;
	*what = "counting anything";
	return 2;
}

static bool hint_at_privilege(struct session *session, const struct counter *counter, int cause, struct error *err)
{
	const char *what;
	int level = refusal_paranoid_level(session->machine), needed = paranoid_level_for(session, counter, &what);
	if (level <= needed && needed == 2 && counter->target)
		return error_hint(err, "another user's task cannot be counted at any level of perf_event_paranoid; run "
				       "as its owner, or with sudo");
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

static bool hint_at_descriptors(struct session *session, struct error *err)
{
	size_t needed = 0;
	vec_each (counter, &session->set.counters)
		needed +=
			event_of(session, counter)->source == SOURCE_COUNTER && !log_of(session, counter)->unsupported;
	if (!session->config.descriptor_limit)
		return error_hint(err, "%zu counters are needed, each a descriptor; raise `ulimit -n`, or count less",
				  needed);
	return error_hint(err,
			  "%zu counters are needed, each a descriptor, and the hard limit is %" PRIu64
			  "; raise it with `ulimit -n %zu` as root, or count less",
			  needed, session->config.descriptor_limit, needed + SPARE_DESCRIPTORS);
}

bool refusal_error(struct session *session, const struct counter *counter, int cause, struct error *err)
{
	struct buffer where = { .pool = session->pool };
	if (!cpu_is_any(counter->cpu))
		buffer_printf(&where, " on CPU %d", counter->cpu.number);
	else if (counter->target)
		buffer_printf(&where, " for thread %d", counter->target->tid);
	if (cgroup_of(session, counter))
		buffer_printf(&where, " in cgroup %s", cgroup_of(session, counter));
	error_set(err, cause, "cannot open %s%s", event_of(session, counter)->unique_name, buffer_text(&where));
	pool_release(where.data);
	if (refusal_is_forbidden(cause))
		return hint_at_privilege(session, counter, cause, err);
	if (refusal_is_for_descriptors(cause))
		return hint_at_descriptors(session, err);
	if (cause == E2BIG && (event_of(session, counter)->attr.config3 || event_of(session, counter)->attr.config4))
		return error_hint(err,
				  "this kernel is too old for config3 or config4; leave out the terms that use them");
	if (cause == EBUSY)
		return error_hint(err, "another program has its PMU to itself; stop that one first");
	if (cause == ENOSPC)
		return error_hint(err, "no hardware breakpoint is free; set fewer");
	if (cause == ENODEV && !cpu_is_any(counter->cpu))
		return error_option_hint(err, "the CPU may have gone offline; try again, or leave it out with -C");
	return error_option_hint(err,
				 "`pmulab doctor` says what can be counted here, and -vv shows what was asked for");
}

static bool lacks_core_pmu(struct machine *machine)
{
	const pmu_list *cores;
	struct error ignored;
	return pmu_cores(machine, &cores, &ignored) && !cores->n;
}

static bool group_spans_cgroups(const struct session *session, const struct event *event)
{
	vec_each (other, &session->set.events->events)
		if (other->group.id == event->group.id && other->source == SOURCE_COUNTER &&
		    !text_same(other->cgroup, event->cgroup))
			return true;
	return false;
}

const char *refusal_reason(struct session *session, struct event_pos pos)
{
	const struct event *event = &session->set.events->events.at[pos.pos];
	const struct target_spec *spec = &session->config.target;
	int cause = session->set.logs[pos.pos].open_errno;
	bool in_cgroup = event->cgroup || spec->each_cgroup;
	if (event->source != SOURCE_COUNTER)
		return "the kernel keeps this time for CPUs and tasks, not for cgroups";
	if (cause == ENOSYS)
		return "this kernel, or the sandbox around us, has no perf events";
	if (event_is_core(event) && pmu_folder_is_hidden(session->machine))
		return "the kernel refuses it; /sys lists no PMUs here, so whether this machine has one is unknown";
	if (event_is_core(event) && lacks_core_pmu(session->machine))
		return "this machine has no hardware PMU; a virtual machine has one only if its host passes it through";
	if (event_is_uncore(event) && (spec->kind != TARGET_CPUS || in_cgroup))
		return spec->kind == TARGET_SELF || session->config.has_no_options
			       ? "its PMU counts only whole CPUs, not tasks or cgroups"
			       : "its PMU counts only whole CPUs, not tasks or cgroups; count it with -a";
	if (cause == EINVAL && event->group.id && group_spans_cgroups(session, event))
		return "a group's events must be in one cgroup; split the group, or use --for-each-cgroup";
	if (cause == EINVAL && event->group.id)
		return "its group does not fit the PMU's counters; split the group, or add :W to let it fall apart";
	if (cause == ENOENT && in_cgroup && !event_is_core(event))
		return "the kernel does not count in this cgroup; on cgroup2, some controller must be enabled at the "
		       "root";
	if (cause == ENOENT)
		return "this CPU or kernel has no such event";
	return pool_printf(session->pool, "the kernel refuses it, or one of its modifiers (%s)", strerror(cause));
}
