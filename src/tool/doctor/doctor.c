#include "tool/doctor/doctor.h"

#include "backend/processes.h"
#include "engine/event/tables/tables.h"
#include "engine/machine/cgroup.h"
#include "engine/machine/machine.h"
#include "engine/machine/topology.h"
#include "engine/session/refusal.h"

#include <errno.h>
#include <inttypes.h>

enum { MOST_COUNTERS = 64, MOST_NAMES = 6 };

struct doctor {
	struct event_context *context;
	struct machine *machine;
	struct pool *pool;
	struct buffer *out;
	int paranoid;
	struct cpu first_cpu;
	int whole_cpus; /* 0, or the -errno of counting one */
};

/* `remedy` is NULL for what can be counted, and "" if there is nothing to do about it. */
static void find(struct doctor *doctor, const char *what, const char *detail, const char *remedy)
{
	buffer_printf(doctor->out, "%-4s%s%s", remedy ? "no" : "yes", what, *detail ? ": " : "");
	text_put_line(doctor->out, detail);
	if (remedy && *remedy)
		text_put_line(doctor->out, text_concat(doctor->pool, "      ", remedy));
}

static struct counter_request request_for(union counter_attr attr, pid_t tid, struct cpu cpu)
{
	attr.base.size = sizeof attr;
	attr.base.disabled = true;
	return (struct counter_request){ attr, tid, cpu, NO_HANDLE, NO_HANDLE };
}

static struct counter_request clock_request(pid_t tid, struct cpu cpu, bool user_only)
{
	union counter_attr attr = { 0 };
	attr.base.type = PERF_TYPE_SOFTWARE;
	attr.base.exclude_kernel = attr.base.exclude_hv = user_only;
	return request_for(attr, tid, cpu);
}

static int try_open(struct doctor *doctor, struct counter_request request)
{
	struct handle handle;
	int rc = counters_call(doctor->machine->backend, open_counter, &request, &handle);
	if (rc == 0)
		counters_call(doctor->machine->backend, close, handle);
	return rc;
}

static void find_access(struct doctor *doctor, const char *what, int rc, int level_needed)
{
	if (rc == 0)
		find(doctor, what, "", NULL);
	else if (rc == -EACCES && doctor->paranoid > level_needed)
		find(doctor, what, pool_printf(doctor->pool, "perf_event_paranoid is %d", doctor->paranoid),
		     pool_printf(doctor->pool, "sudo sysctl kernel.perf_event_paranoid=%d", level_needed));
	else if (refusal_is_forbidden(-rc))
		find(doctor, what, "a sandbox or a security module forbids it",
		     "in a container: docker run --cap-add=PERFMON ...; else run pmulab with sudo");
	else
		find(doctor, what, strerror(-rc), rc == -ENOSYS ? "boot a kernel with CONFIG_PERF_EVENTS=y" : "");
}

/* Grows a group until the kernel refuses it. Arm counts a disabled leader only if an exec would enable it. */
static int count_counters(struct doctor *doctor, struct counter_request request, int *n)
{
	struct backend *backend = doctor->machine->backend;
	struct handle handles[MOST_COUNTERS];
	int rc = 0;
	request.attr.base.enable_on_exec = true;
	for (*n = 0; *n < MOST_COUNTERS && (rc = counters_call(backend, open_counter, &request, &handles[*n])) == 0;
	     ++*n) {
		request.leader = handles[0];
		request.attr.base.disabled = request.attr.base.enable_on_exec = false;
	}
	for (int i = *n; i-- > 0;)
		counters_call(backend, close, handles[i]);
	return *n ? 0 : rc;
}

static bool examine_hardware(struct doctor *doctor, struct error *err)
{
	const pmu_list *cores;
	struct event_list events = { .pool = doctor->pool };
	if (!pmu_cores(doctor->machine, &cores, err) || !events_parse(doctor->context, "instructions:u", &events, err))
		return false;
	if (!cores->n && !pmu_folder_is_hidden(doctor->machine)) {
		find(doctor, "hardware events", "this machine has no core PMU",
		     "in a virtual machine the host must pass it through: with QEMU, -enable-kvm -cpu host");
		return true;
	}
	vec_each (event, &events.events) {
		int n, rc = count_counters(doctor, request_for(event->attr, OWN_TASK, ANY_CPU), &n);
		const char *what = event->pmu ? pool_printf(doctor->pool, "hardware events of %s", event->pmu->name)
					      : "hardware events";
		if (rc < 0)
			find_access(doctor, what, rc, 2);
		else
			find(doctor, what,
			     pool_printf(doctor->pool, "%d%s in a group", n, n == MOST_COUNTERS ? " or more" : ""),
			     NULL);
	}
	enum watchdog watchdog = watchdog_state(doctor->machine);
	if (watchdog != WATCHDOG_OFF)
		find(doctor, "every hardware counter",
		     watchdog == WATCHDOG_ON_PMU ? "the NMI watchdog holds one"
						 : "the lockup watchdog holds one, if this kernel's uses the PMU",
		     "sudo sysctl kernel.nmi_watchdog=0");
	return true;
}

static bool examine_uncore(struct doctor *doctor, struct error *err)
{
	const pmu_list *all;
	string_vec names = { 0 };
	if (!pmu_all(doctor->machine, &all, err))
		return false;
	vec_each (pmu, all)
		if ((*pmu)->kind == PMU_UNCORE)
			vec_add(doctor->pool, &names, (*pmu)->name);
	size_t shown = MIN(names.n, MOST_NAMES);
	if (pmu_folder_is_hidden(doctor->machine))
		find(doctor, "events of named PMUs", "/sys lists no PMUs, so it is masked or not mounted",
		     "mount sysfs on /sys; it may be read-only");
	else if (!names.n)
		find(doctor, "uncore events", "this machine has no uncore PMU", "");
	else if (doctor->whole_cpus < 0)
		find_access(doctor, "uncore events", doctor->whole_cpus, 0);
	else
		find(doctor, "uncore events",
		     pool_printf(doctor->pool, "%s%s", text_join(doctor->pool, names.at, shown, ", "),
				 shown < names.n ? pool_printf(doctor->pool, " and %zu more", names.n - shown) : ""),
		     NULL);
	return true;
}

static void examine_cgroups(struct doctor *doctor)
{
	struct counter_request request = clock_request(ANY_TASK, doctor->first_cpu, false);
	struct error why;
	if (!cgroup_open(doctor->machine, "/", &request.cgroup, &why)) {
		find(doctor, "cgroups", why.what, why.hint);
		return;
	}
	find_access(doctor, "cgroups", try_open(doctor, request), 0);
	counters_call(doctor->machine->backend, close, request.cgroup);
}

static void examine_tracepoints(struct doctor *doctor)
{
	tracepoint_list found = { 0 };
	struct error why;
	if (tracepoint_matching(doctor->machine, "*", "*", doctor->pool, &found, &why))
		find(doctor, "tracepoints", pool_printf(doctor->pool, "%zu", found.n), found.n ? NULL : "");
	else
		find(doctor, "tracepoints", why.what, why.hint);
}

static void examine_tables(struct doctor *doctor)
{
	struct tables *tables;
	const vendor_events *events;
	struct error why;
	if (!events_tables(doctor->context, &tables, &why) || !tables_all_events(tables, &events, &why))
		find(doctor, "vendor events", why.what, why.hint);
	else if (events->n)
		find(doctor, "vendor events", pool_printf(doctor->pool, "%zu", events->n), NULL);
	else
		find(doctor, "vendor events",
		     tables_installed(tables) ? "the tables do not know this CPU" : "no tables are installed",
		     "sudo apt install linux-source && pmulab tables import /usr/src/linux-source-*.tar.xz");
}

bool doctor_examine(struct event_context *context, struct buffer *out, struct error *err)
{
	struct machine *machine = context->machine;
	struct doctor doctor = { context, machine, machine->pool, out, refusal_paranoid_level(machine) };
	struct cpu_identity identity = { 0 };
	const cpuset *online;
	if (!topology_online(machine, &online, err))
		return false;
	if (!online->n)
		return error_set(err, 0, "no CPU is online");
	files_call(machine->backend, identify_cpu, ANY_CPU, &identity);
	buffer_printf(out, "CPUs online: %s%s", cpuset_text(doctor.pool, online), *identity.cpuid ? ", " : "");
	text_put_printable(out, identity.cpuid);
	buffer_printf(out,
		      "\nperf_event_paranoid: %d\nDescriptors, one for each counter: %" PRIu64 "\n\nYou can count:\n",
		      doctor.paranoid, processes_call(machine->backend, raise_descriptor_limit));

	doctor.first_cpu = online->at[0];
	doctor.whole_cpus = try_open(&doctor, clock_request(ANY_TASK, doctor.first_cpu, false));
	find_access(&doctor, "your own tasks, in user mode", try_open(&doctor, clock_request(OWN_TASK, ANY_CPU, true)),
		    2);
	find_access(&doctor, "your own tasks, in kernel mode",
		    try_open(&doctor, clock_request(OWN_TASK, ANY_CPU, false)), 1);
	find_access(&doctor, "whole CPUs", doctor.whole_cpus, 0);
	examine_cgroups(&doctor);
	if (!examine_hardware(&doctor, err) || !examine_uncore(&doctor, err))
		return false;
	examine_tracepoints(&doctor);
	examine_tables(&doctor);
	return true;
}
