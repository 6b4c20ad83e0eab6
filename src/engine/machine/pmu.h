/* pmu.h: the PMUs of /sys/bus/event_source/devices. */
#pragma once

#include "engine/machine/machine.h"

struct pmu {
	const char *name;
	uint32_t type;
	enum pmu_kind {
		PMU_CORE,   /* "cpu", or one with a `cpus` file */
		PMU_UNCORE, /* has a `cpumask`: counts only system-wide, one counter for each CPU listed */
		PMU_OTHER,  /* counts on any CPU and for any task: software, tracepoint, msr */
	} kind;
	bool has_cpus; /* it covers only `cpus`, which may be empty */
	cpuset cpus;   /* its `cpus` or `cpumask` file */
	bool hybrid;   /* one of several core PMUs */
	bool unused;   /* a core PMU with no CPUs, as cpu_atom is on a processor with no small cores */
	struct pmu_details *details;
};

typedef VEC(const struct pmu *) pmu_list;

/* The core PMUs that are not `unused`, in order of name: none in many virtual machines, several on a hybrid. The list
 * is the machine's. */
bool pmu_cores(struct machine *machine, const pmu_list **cores, struct error *err);
/* True if sysfs lists no PMU at all. Every kernel with perf events has some, so /sys is masked or not mounted. */
bool pmu_folder_is_hidden(struct machine *machine);
/* Reads the `cpus` and `cpumask` files of the PMUs loaded so far again, after a CPU has come or gone. */
bool pmu_refresh_cpus(struct machine *machine, struct error *err);

/* Lists of several PMUs are in order of name, where a number at the end counts as a number. */

/* Every PMU. The list is the machine's. */
bool pmu_all(struct machine *machine, const pmu_list **all, struct error *err);
/* The PMU of exactly this name, or NULL. */
bool pmu_find(struct machine *machine, const char *name, const struct pmu **pmu, struct error *err);
typedef bool pmu_name_test(const char *pattern, const char *name);
/* Appends the PMUs whose name passes the test or, if there are none, those whose `alias` file does. */
bool pmu_select(struct machine *machine, pmu_name_test *matches, const char *pattern, struct pool *pool,
		pmu_list *found, struct error *err);
/* Appends the PMUs that `pattern/.../` stands for: the one of that name, or else those that pmu_name_matches(). */
bool pmu_matching(struct machine *machine, const char *pattern, struct pool *pool, pmu_list *found, struct error *err);
/* Appends the PMUs that have an alias of this name, in any case. */
bool pmu_with_alias(struct machine *machine, const char *alias, struct pool *pool, pmu_list *found, struct error *err);

/* Reads one of its files, such as "caps/slots". *text is NULL if that is absent, and valid until the next read. */
bool pmu_read(struct machine *machine, const struct pmu *pmu, const char *file, char **text, struct error *err);

/* Whether `name` is `pattern`, with or without "uncore_" before it and a box's number or address after it.
 * The pattern may be a glob. */
bool pmu_name_matches(const char *pattern, const char *name);
/* Whether --cputype takes the core PMU of this name, with or without its "cpu_". NULL takes all. */
bool pmu_name_is_cputype(const char *cputype, const char *name);
/* The length of the name without a box's suffix, such as "_3" or "_87e1b0000000". */
size_t pmu_name_stem(const char *name);
/* As strcmp, but uncore_imc_2 comes before uncore_imc_10. */
int pmu_name_compare(const char *a, const char *b);

/* A file of format/: the bits of the attr that a term fills. */
struct pmu_format {
	const char *name;
	unsigned word; /* 0 for config, 1 for config1... */
	uint64_t bits;
};

enum { CONFIG_WORDS = 5 };

/* "config", "config1"... */
extern const char *const pmu_config_names[CONFIG_WORDS];

/* A file of events/, with its .unit, .scale, .per-pkg and .snapshot. */
struct pmu_alias {
	const char *name, *terms;
	const char *unit; /* or "" */
	double scale;
	bool per_package, snapshot;
	double retire_latency; /* only a vendor's table gives one; else 0 */
};

/* The machine owns the results. A format or alias that the PMU lacks is NULL; aliases are found in any case. */
bool pmu_format_names(struct machine *machine, const struct pmu *pmu, const string_vec **names, struct error *err);
bool pmu_alias_names(struct machine *machine, const struct pmu *pmu, const string_vec **names, struct error *err);
bool pmu_format(struct machine *machine, const struct pmu *pmu, const char *name, const struct pmu_format **format,
		struct error *err);
bool pmu_alias(struct machine *machine, const struct pmu *pmu, const char *name, const struct pmu_alias **alias,
	       struct error *err);
