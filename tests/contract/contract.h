/* contract.h: one suite for both backends. Each clause is a fact of docs/dev/kernel-contract.md.
 *
 * A clause sees only backend.h. It finds the CPUs and PMUs that it needs through that, and skips with the reason where
 * the real machine has none; on the fake a skip is a failure. What a backend cannot set up, subject.c does. */
#pragma once

#include "backend/files.h"
#include "backend/processes.h"
#include "support/test.h"

#include <errno.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define CPU_FOLDER "/sys/devices/system/cpu"

enum need {
	SYSTEM_WIDE = 1 << 0, /* the right to count a whole CPU */
	DESTRUCTIVE = 1 << 1, /* changes the machine: on the real one only with PMULAB_CONTRACT_VM=1 */
	ON_ARM = 1 << 2,      /* the fake is a big.LITTLE machine in place of an x86 server */
	ON_X86_HYBRID = 1 << 3,
	AS_USER = 1 << 4, /* with no privilege, at the clause's `paranoid` */
	FEW_DESCRIPTORS = 1 << 5,
};

struct subject {
	struct backend *backend;
	bool is_real;
};

struct clause {
	const char *name;
	void (*check)(struct subject *subject);
	unsigned needs;
	int paranoid;
	const char *machine; /* the lines of a fixture that `extends` a ready machine, in place of the usual ones */
};

#define CLAUSE(check, ...)                 \
	{                                  \
#check, check, __VA_ARGS__ \
	}

/* Each ends with a clause that has no name. */
extern const struct clause refusal_clauses[], pmu_clauses[], driver_clauses[], reading_clauses[], hotplug_clauses[],
	machine_clauses[];

/* subject.c */
struct subject real_subject(const struct clause *clause);
struct subject fake_subject(const struct clause *clause);
_Noreturn void skip_for_want_of(const struct subject *subject, const char *what);
pid_t make_zombie(struct subject *subject);
/* The folder of a new cgroup with no task. Both are DESTRUCTIVE. */
const char *make_cgroup(struct subject *subject);
void remove_cgroup(struct subject *subject, const char *folder);

/* Commands that the real machine runs and the fake's fixtures describe. */
extern const char *const busy_command[],
	*const forking_command[], *const sleeping_command[], *const missing_command[], *const failing_command[];

/* probes.c */
struct shown {
	uint64_t value, enabled, running;
};

/* On ourselves, enabled, in user mode, with both times. */
struct counter_request event(uint32_t type, uint64_t config);
struct counter_request task_clock(void);
struct counter_request cycles(void);
/* System-wide, in every mode. */
struct counter_request on_cpu(struct counter_request request, struct cpu cpu);
struct counter_request on_task(struct counter_request request, pid_t tid);
struct counter_request led_by(struct counter_request request, struct handle leader);
struct counter_request disabled(struct counter_request request);
struct counter_request from_exec(struct counter_request request);
struct counter_request with_format(struct counter_request request, uint64_t read_format);

/* 0 or the errno. */
int try_open(struct subject *subject, struct counter_request request);
struct handle must_open(struct subject *subject, struct counter_request request);
struct shown show(struct subject *subject, struct handle counter);
void pass_time(struct subject *subject, uint64_t milliseconds);
/* Holds the command, and waits until it is asleep. */
pid_t hold(struct subject *subject, const char *const *command);
struct workload_end wait_for_workload(struct subject *subject);
struct workload_end run(struct subject *subject, const char *const *command);

/* Without its newline, or NULL. */
PRINTF_LIKE(2) const char *file_text(struct subject *subject, const char *path_format, ...);
PRINTF_LIKE(2) cpuset file_cpus(struct subject *subject, const char *path_format, ...);
/* Skips if fewer CPUs are online. */
struct cpu online_cpu(struct subject *subject, size_t place);
bool arch_is(struct subject *subject, const char *arch);

struct found_pmu {
	const char *name;
	uint32_t type;
	cpuset cpus; /* its `cpumask` or `cpus` */
};

/* Each skips if there are not that many. An uncore PMU is one of Intel's on which uncore_event() opens. */
struct found_pmu named_pmu(struct subject *subject, const char *name);
struct found_pmu core_pmu(struct subject *subject, size_t place);
struct found_pmu uncore_pmu(struct subject *subject, size_t place);
struct counter_request uncore_event(const struct found_pmu *pmu, struct cpu cpu);
/* An online CPU that the cpumask does not list, in the die of its last CPU. */
struct cpu unlisted_cpu(struct subject *subject, const struct found_pmu *pmu);
struct counter_request cycles_of(const struct found_pmu *pmu);
/* Skips unless the machine has a core PMU and this architecture. */
void need_arch(struct subject *subject, const char *arch);
const char *cgroup_root(struct subject *subject);
