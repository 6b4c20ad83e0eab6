#include "engine/event/literals.h"

#include "base/text.h"
#include "engine/machine/topology.h"

#include <errno.h>
#include <math.h>

const struct tool_event tool_events[N_LITERALS] = {
	[LITERAL_SMT_ON] = { "smt_on", "1 if cores run several threads, else 0" },
	[LITERAL_CORE_WIDE] = { "core_wide", "1 if whole cores are counted, with all their threads, else 0" },
	[LITERAL_NUM_CPUS] = { "num_cpus", "CPUs that are present" },
	[LITERAL_NUM_CPUS_ONLINE] = { "num_cpus_online", "CPUs that are online" },
	[LITERAL_NUM_CORES] = { "num_cores", "Cores with an online CPU" },
	[LITERAL_NUM_DIES] = { "num_dies", "Dies with an online CPU" },
	[LITERAL_NUM_PACKAGES] = { "num_packages", "Sockets with an online CPU" },
	[LITERAL_HAS_PMEM] = { "has_pmem", "1 if the firmware lists persistent memory, else 0" },
	[LITERAL_SLOTS] = { "slots", "Operations that an Arm core can issue in a cycle" },
	[LITERAL_SYSTEM_TSC_FREQ] = { "system_tsc_freq", "The rate of the time stamp counter, in Hz" },
	[LITERAL_TARGET_CPU] = { "target_cpu", "1 if CPUs are counted, 0 if tasks are" },
};

/* How many sockets, dies or cores have an online CPU that is in `only` and not in `except`. Either may be NULL. */
static bool count_units(struct machine *machine, enum topology_level level, const cpuset *only, const cpuset *except,
			double *count, struct error *err)
{
	const cpuset *online;
	if (!topology_online(machine, &online, err))
		return false;
	struct map units = { .pool = machine->pool };
	vec_each (cpu, online) {
		struct location location;
		if ((only && !cpuset_has(only, *cpu)) || (except && cpuset_has(except, *cpu)))
			continue;
		if (!topology_locate(machine, *cpu, level, 0, &location, err))
			return false;
		map_add(&units, &location, sizeof location);
	}
	*count = (double)units.n;
	return true;
}

static bool count_cpus(struct machine *machine, bool only_online, double *count, struct error *err)
{
	const cpuset *cpus;
	if (!(only_online ? topology_online(machine, &cpus, err) : topology_present(machine, &cpus, err)))
		return false;
	*count = (double)cpus->n;
	return true;
}

static bool smt_is_on(struct machine *machine, double *on, struct error *err)
{
	int active;
	double cores, cpus;
	if (machine_read_int(machine, &active, "/sys/devices/system/cpu/smt/active") == 0) {
		*on = active != 0;
		return true;
	}
	if (!count_units(machine, LEVEL_CORE, NULL, NULL, &cores, err) || !count_cpus(machine, true, &cpus, err))
		return false;
	*on = cpus > cores;
	return true;
}

/* Whether every core that is counted is counted with all its threads: then none is both inside -C and outside it. */
static bool counts_whole_cores(struct machine *machine, double *whole, struct error *err)
{
	const cpuset *chosen = machine->chosen_cpus;
	double all, inside, outside;
	*whole = machine->counts_cpus;
	if (!machine->counts_cpus || !chosen)
		return true;
	if (!count_units(machine, LEVEL_CORE, NULL, NULL, &all, err) ||
	    !count_units(machine, LEVEL_CORE, chosen, NULL, &inside, err) ||
	    !count_units(machine, LEVEL_CORE, NULL, chosen, &outside, err))
		return false;
	*whole = inside + outside == all;
	return true;
}

/* Firmware describes persistent memory in the NFIT (ACPI 6.0, section 5.2.25). Only root may read it. */
static bool has_persistent_memory(struct machine *machine)
{
	char *text;
	int result = machine_read(machine, &text, "/sys/firmware/acpi/tables/NFIT");
	return result == 0 || result == -EACCES;
}

bool literal_read_slots(struct machine *machine, const struct pmu *core, double *slots, struct error *err)
{
	char *text;
	uint64_t number;
	if (!pmu_read(machine, core, "caps/slots", &text, err))
		return false;
	*slots = text && text_to_u64(text, 0, &number) && number ? (double)number : NAN;
	return true;
}

/* Where the kinds of core differ, no one number is right for all of them. */
static bool read_slots(struct machine *machine, double *slots, struct error *err)
{
	const pmu_list *cores;
	if (!pmu_cores(machine, &cores, err))
		return false;
	*slots = NAN;
	vec_each (core, cores) {
		double own;
		if (!literal_read_slots(machine, *core, &own, err))
			return false;
		*slots = core == cores->at || own == *slots ? own : NAN;
	}
	return true;
}

static double tsc_frequency(struct machine *machine)
{
	struct cpu_identity identity;
	if (files_call(machine->backend, identify_cpu, ANY_CPU, &identity) < 0 || !identity.tsc_hz)
		return NAN;
	return (double)identity.tsc_hz;
}

bool literal_read(struct machine *machine, enum literal literal, double *value, struct error *err)
{
	switch (literal) {
	case LITERAL_SMT_ON:
		return smt_is_on(machine, value, err);
	case LITERAL_CORE_WIDE:
		return counts_whole_cores(machine, value, err);
	case LITERAL_NUM_CPUS:
	case LITERAL_NUM_CPUS_ONLINE:
		return count_cpus(machine, literal == LITERAL_NUM_CPUS_ONLINE, value, err);
	case LITERAL_NUM_CORES:
		return count_units(machine, LEVEL_CORE, NULL, NULL, value, err);
	case LITERAL_NUM_DIES:
		return count_units(machine, LEVEL_DIE, NULL, NULL, value, err);
	case LITERAL_NUM_PACKAGES:
		return count_units(machine, LEVEL_SOCKET, NULL, NULL, value, err);
	case LITERAL_SLOTS:
		return read_slots(machine, value, err);
	case LITERAL_HAS_PMEM:
		*value = has_persistent_memory(machine);
		return true;
	case LITERAL_SYSTEM_TSC_FREQ:
		*value = tsc_frequency(machine);
		return true;
	default:
		*value = machine->counts_cpus;
		return true;
	}
}
