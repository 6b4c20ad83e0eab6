/* tables.h: the vendor event tables of one CPU, read at run time from a folder in the format of perf's pmu-events/arch.
 * Knows nothing of the machine: the caller says which CPU it has. Files are read only when they are needed. */
#pragma once

#include "base/notes.h"
#include "base/text.h"
#include "engine/metric/definition.h"

struct vendor_event {
	const char *name; /* as the table spells it */
	/* The PMU that counts it, as sysfs names it without any number: "uncore_imc", "cpu_atom", "amd_l3".
	 * NULL for the core PMU of a machine that is not a hybrid. */
	const char *pmu;
	const char *compat; /* for a system PMU: a pattern that its `identifier` file must match. Else NULL */
	const char *terms;  /* "event=0xd1,umask=0x20", as an alias in sysfs would give them */
	const char *unit;   /* or "" */
	double scale;
	double retire_latency; /* the mean, in cycles; 0 if the table has none */
	bool per_package, deprecated;
	const char *topic, *description, *long_description; /* the last two may be NULL */
	const char *source;                                 /* its file */
};

typedef VEC(const struct vendor_event *) vendor_events;

/* The folder, beside those of the architectures, whose metrics are for every CPU. It has no mapfile. */
#define TABLES_COMMON "common"

/* The folders to look in, best first: PMULAB_TABLES alone if it is set, else those below the XDG data folders. */
string_vec tables_folders(struct pool *pool);

/* One kind of core of a machine whose kinds have different cpuids, as on big.LITTLE. */
struct core_kind {
	const char *pmu;
	const char *cpuid;
};

/* Never NULL: where no folder covers this CPU the tables are empty. `arch` and `cpuid` are a backend's.
 * An entry that is broken is noted and left out; a file that is broken fails the call that needs it.
 * Each kind gets a table. The core events and the metrics of that table name the kind's PMU. */
struct tables *tables_of_kinds(struct pool *pool, const char *const *folders, size_t n_folders, const char *arch,
			       const struct core_kind *kinds, size_t n_kinds, struct notes *notes);
/* Tables that hold just these, and read no file. Their strings are borrowed. */
struct tables *tables_of_entries(struct pool *pool, vendor_events events, metric_definitions metrics,
				 struct notes *notes);
/* Whether some folder has tables for this architecture at all. */
bool tables_installed(const struct tables *tables);

/* Appends the events of that name, in any case: one for each PMU that has it. Vectors grow in the tables' pool. */
bool tables_find_events(struct tables *tables, const char *name, vendor_events *found, struct error *err);
bool tables_all_events(struct tables *tables, const vendor_events **events, struct error *err);
/* The model's, then those of the folder `common`. The events of that folder are not loaded: they are all built in. */
bool tables_all_metrics(struct tables *tables, const metric_definitions **metrics, struct error *err);

/* What a metric group is for. *description is NULL if the tables do not say. */
bool tables_group_description(struct tables *tables, const char *group, const char **description, struct error *err);

/* Whether a vendor_event's `pmu` means this PMU of sysfs: "uncore_imc" means uncore_imc_3, "imx8_ddr" imx8_ddr0,
 * "ali_drw" ali_drw_2a000, and "hisi_sccl,ddrc" hisi_sccl1_ddrc0. */
bool tables_pmu_matches(const char *pmu, const char *sysfs_name);
/* Whether a vendor_event's `compat` matches the whole of a PMU's `identifier`, given without its newline. */
bool tables_compat_matches(struct pool *pool, const char *compat, const char *identifier);
/* Whether a pattern of mapfile.csv covers a CPU. On arm64 it is a MIDR, which covers that revision and later ones. */
bool tables_cpuid_matches(struct pool *pool, const char *arch, const char *pattern, const char *cpuid);

/* For going through a whole folder: appends each model that an architecture's mapfile names, once ("skylakex"). */
bool tables_models(struct pool *pool, const char *folder, const char *arch, struct notes *notes, string_vec *models,
		   struct error *err);
/* As tables_of_kinds(), for one of those. */
struct tables *tables_of_model(struct pool *pool, const char *folder, const char *arch, const char *model,
			       struct notes *notes);
/* The folder of this user's own tables, or NULL if the environment names no home. */
const char *tables_user_folder(struct pool *pool);

/* mapfile.c: an architecture's mapfile.csv, which says what folder holds the tables of a CPU. */

#define MAPFILE_NAME "mapfile.csv"

struct mapfile_row {
	const char *pattern;
	const char *model; /* a folder below the architecture's */
	size_t line;
};

typedef VEC(struct mapfile_row) mapfile_rows;

/* Appends the rows in order; the first that matches a CPU is used. One that is broken is noted and left out. */
bool mapfile_read(struct pool *pool, const char *path, struct notes *notes, mapfile_rows *rows, struct error *err);
