#include "backend/fake/write/surveyor.h"

#include "base/text.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

static draft_files read_files(struct surveyor *surveyor, const char *pmu_folder, const char *name)
{
	const char *folder = pool_printf(surveyor->pool, "%s/%s", pmu_folder, name);
	folder_listing entries = survey_folder(surveyor, folder);
	draft_files files = { 0 };
	vec_each (entry, &entries) {
		const char *text = survey_text(surveyor, "%s/%s", folder, entry->name);
		if (text)
			vec_add(surveyor->pool, &files, (struct draft_file){ entry->name, text });
	}
	return files;
}

static void read_aliases(struct surveyor *surveyor, const char *folder, struct pmu_draft *pmu)
{
	draft_files files = read_files(surveyor, folder, "events");
	struct map aliases = { .pool = surveyor->pool };
	/* In order of name, "x" comes before "x.scale". */
	vec_each (file, &files) {
		const char *dot = strrchr(file->name, '.');
		size_t index = dot ? map_find(&aliases, file->name, (size_t)(dot - file->name)) : MAP_ABSENT;
		struct alias_draft *owner = index < pmu->aliases.n ? &pmu->aliases.at[index] : NULL;
		if (owner && text_equal(dot, ".scale"))
			owner->scale = file->text;
		else if (owner && text_equal(dot, ".unit"))
			owner->unit = file->text;
		else if (owner && text_equal(dot, ".per-pkg"))
			owner->per_package = !text_equal(file->text, "0");
		else if (owner && text_equal(dot, ".snapshot"))
			owner->snapshot = !text_equal(file->text, "0");
		else if (map_intern_text(&aliases, file->name, pmu->aliases.n) == pmu->aliases.n)
			vec_add(surveyor->pool, &pmu->aliases,
				(struct alias_draft){ .name = file->name, .terms = file->text });
	}
}

/* Later kernels have more words than the four that an attr of ours has. */
static void drop_unknown_words(struct pmu_draft *pmu, struct notes *notes)
{
	size_t kept = 0;
	vec_each (format, &pmu->formats) {
		const char *word = text_after(format->text, "config");
		if (word && (*word == ':' || (*word >= '1' && *word <= '3' && word[1] == ':')))
			pmu->formats.at[kept++] = *format;
		else
			notes_add(notes, "the term %s of the PMU %s is left out: a fixture cannot hold its bits",
				  format->name, pmu->name);
	}
	pmu->formats.n = kept;
}

/* The fake knows some drivers' rules, and sysfs shows which driver it is only by these signs. */
static const char *driver_of(const struct pmu_draft *pmu)
{
	if (text_equal(pmu->name, "msr"))
		return "msr";
	if (text_after(pmu->name, "armv"))
		return "arm";
	vec_each (alias, &pmu->aliases)
		if (text_equal(alias->name, "slots") && text_after(pmu->name, "cpu"))
			return "topdown";
	return NULL;
}

static void read_pmu(struct surveyor *surveyor, const char *folder, const cpuset *present, struct pmu_draft *pmu)
{
	static const char *const cpu_files[] = { "cpumask", "cpus" };
	array_each (name, cpu_files) {
		const char *text = pmu->cpus_key ? NULL : survey_text(surveyor, "%s/%s", folder, *name);
		if (!text)
			continue;
		cpuset listed = survey_cpus(surveyor, text);
		pmu->cpus_key = *name;
		pmu->cpus = cpuset_intersect(surveyor->pool, &listed, present);
	}
	pmu->identifier = survey_text(surveyor, "%s/identifier", folder);
	pmu->alias = survey_text(surveyor, "%s/alias", folder);
	pmu->formats = read_files(surveyor, folder, "format");
	pmu->caps = read_files(surveyor, folder, "caps");
	read_aliases(surveyor, folder, pmu);
	pmu->driver = driver_of(pmu);
}

bool survey_pmus(struct pool *pool, struct backend *backend, const struct machine_draft *machine, pmu_drafts *pmus,
		 struct notes *notes, struct error *err)
{
	struct surveyor surveyor = { .pool = pool, .backend = backend, .err = err };
	cpuset present = { 0 };
	vec_each (cpu, &machine->cpus)
		vec_add(pool, &present, cpu->cpu);
	vec_each (cpu, &machine->offline)
		cpuset_add(pool, &present, *cpu);

	/* The entries are links, which a copy may have dropped or left dangling. Most point into /sys/devices. */
	folder_listing entries = survey_folder(&surveyor, PMU_FOLDER);
	bool listed = entries.n;
	if (!listed)
		entries = survey_folder(&surveyor, "/sys/devices");
	vec_each (entry, &entries) {
		const char *folder = pool_printf(pool, PMU_FOLDER "/%s", entry->name);
		if (!survey_text(&surveyor, "%s/type", folder))
			folder = pool_printf(pool, "/sys/devices/%s", entry->name);
		int type = survey_id(&surveyor, survey_text(&surveyor, "%s/type", folder));
		if (type < 0 && listed)
			notes_add(notes,
				  "the PMU %s is left out: its folder has no type; copy with `cp -rL`, which follows "
				  "links",
				  entry->name);
		if (type < PERF_TYPE_RAW || type == PERF_TYPE_BREAKPOINT)
			continue;
		struct pmu_draft pmu = { .name = entry->name, .type = (uint32_t)type };
		read_pmu(&surveyor, folder, &present, &pmu);
		drop_unknown_words(&pmu, notes);
		vec_add(pool, pmus, pmu);
	}
	return !surveyor.failed;
}
