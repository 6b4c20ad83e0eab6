/* /sys, apart from the CPUs: PMUs, cgroups and tracepoints. */
#include "backend/fake/view.h"

#include <inttypes.h>

static void describe_alias(struct folder_view events, const struct alias_files *alias)
{
	const struct named_text extras[] = { { "scale", alias->scale },
					     { "unit", alias->unit },
					     { "per-pkg", alias->per_package ? "1" : NULL },
					     { "snapshot", alias->snapshot ? "1" : NULL } };
	view_line(events, alias->name, "%s", alias->terms);
	array_each (extra, extras)
		if (extra->text)
			view_line(events, pool_printf(events.lookup->pool, "%s.%s", alias->name, extra->name), "%s",
				  extra->text);
}

static void describe_aliases(struct folder_view events, const struct model_pmu *pmu)
{
	for (size_t i = 0; view_is_listed(events) && i < pmu->aliases.n; i++)
		describe_alias(events, &pmu->aliases.at[i]);
	const char *sought = view_sought(events);
	if (!sought)
		return;
	const char *dot = strrchr(sought, '.');
	const size_t found[] = { map_find_text(&pmu->alias_index, sought),
				 dot ? map_find(&pmu->alias_index, sought, (size_t)(dot - sought)) : MAP_ABSENT };
	array_each (index, found)
		if (*index != MAP_ABSENT)
			describe_alias(events, &pmu->aliases.at[*index]);
}

static void describe_terms(struct folder_view format, const struct model_pmu *pmu)
{
	for (size_t i = 0; view_is_listed(format) && i < pmu->terms.n; i++)
		view_line(format, pmu->terms.at[i].name, "%s", pmu->terms.at[i].text);
	size_t index = view_sought(format) ? map_find_text(&pmu->term_index, view_sought(format)) : MAP_ABSENT;
	if (index != MAP_ABSENT)
		view_line(format, pmu->terms.at[index].name, "%s", pmu->terms.at[index].text);
}

/* x86 drops offline CPUs from `cpus`, and Arm keeps them. The CPUs of a `cpumask` change with hotplug. */
static void put_pmu_cpus(const struct kernel *kernel, const struct model_pmu *pmu, struct buffer *out)
{
	bool keeps_offline = !text_equal(kernel->model->identity.arch, "x86");
	const struct cpu *holders = kernel->holders[pmu - kernel->model->pmus.at];
	cpuset cpus = { 0 };
	for (size_t i = 0; i < pmu->cpus.n; i++) {
		struct cpu cpu = holders ? holders[i] : pmu->cpus.at[i];
		if (holders ? !cpu_is_any(cpu) : keeps_offline || cpu_is_online(kernel, model_cpu(kernel->model, cpu)))
			cpuset_add(out->pool, &cpus, cpu);
	}
	cpuset_put(out, &cpus);
	buffer_put_char(out, '\n');
}

static void describe_pmu(struct folder_view folder, const struct model_pmu *pmu)
{
	if (!folder.lookup)
		return;
	view_line(folder, "type", "%u", pmu->type);
	struct buffer *out =
		pmu->is_uncore || pmu->has_cpus ? view_open(folder, pmu->is_uncore ? "cpumask" : "cpus") : NULL;
	if (out)
		put_pmu_cpus(folder.lookup->kernel, pmu, out);
	if (text_equal(pmu->name, "cpu"))
		view_line(folder, "freeze_on_smi", "0");
	if (pmu->is_scheduled)
		view_line(folder, "perf_event_mux_interval_ms", "%" PRIu64,
			  (pmu->rotation + NS_PER_MS - 1) / NS_PER_MS);
	if (pmu->identifier)
		view_line(folder, "identifier", "%s", pmu->identifier);
	if (pmu->second_name)
		view_line(folder, "alias", "%s", pmu->second_name);
	if (pmu->terms.n)
		describe_terms(view_folder(folder, "format"), pmu);
	if (pmu->aliases.n)
		describe_aliases(view_folder(folder, "events"), pmu);
	struct folder_view caps = pmu->caps.n ? view_folder(folder, "caps") : (struct folder_view){ 0 };
	for (size_t i = 0; caps.lookup && i < pmu->caps.n; i++)
		view_line(caps, pmu->caps.at[i].name, "%s", pmu->caps.at[i].text);
}

static void describe_cgroup(struct folder_view folder, const struct model_cgroup *cgroup)
{
	if (!folder.lookup)
		return;
	const struct kernel *kernel = folder.lookup->kernel;
	const struct model_cgroup *all = kernel->model->cgroups.at;
	view_line(folder, "cgroup.controllers", "cpu memory pids");
	view_open(folder, "cgroup.procs");
	view_open(folder, "cgroup.threads");
	if (view_is_listed(folder))
		vec_each (index, &kernel->living_cgroups.of[cgroup - all]) {
			view_folder(folder, all[*index].name);
			vec_last(&folder.lookup->listing)->serial =
				(uint64_t)(cgroup_life_at(&all[*index], kernel->now) - all[*index].lives.at);
		}
	if (!view_sought(folder))
		return;
	const struct model_cgroup *child =
		model_cgroup(kernel->model, pool_printf(folder.lookup->pool, "%s%s%s", cgroup->path,
							*cgroup->path ? "/" : "", view_sought(folder)));
	if (child && cgroup_life_at(child, kernel->now))
		describe_cgroup(view_folder(folder, child->name), child);
}

static void describe_tracepoint(struct folder_view folder, const struct model_tracepoint *tracepoint)
{
	view_line(folder, "id", "%" PRIu64, tracepoint->id);
	view_line(folder, "format",
		  "name: %s\nID: %" PRIu64 "\nformat:\n"
		  "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		  "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n\nprint fmt: \"\"",
		  tracepoint->name, tracepoint->id);
}

static void describe_tracefs(struct folder_view tracing, const struct fake_model *model)
{
	struct folder_view events = view_folder(tracing, "events");
	if (!events.lookup)
		return;
	view_line(events, "enable", "0");
	const struct model_tracepoint *first = model->tracepoints.at, *end = first + model->tracepoints.n;
	const char *sought =
		view_sought(events) ? view_sought((struct folder_view){ events.lookup, events.depth + 1 }) : NULL;
	size_t index = sought ? map_find_text(&model->tracepoint_by_name,
					      pool_printf(events.lookup->pool, "%s:%s", view_sought(events), sought))
			      : MAP_ABSENT;
	if (index != MAP_ABSENT) {
		first += index;
		end = first + 1;
	}
	for (const struct model_tracepoint *tracepoint = first; tracepoint < end; tracepoint++) {
		struct folder_view system = view_folder(events, tracepoint->system);
		view_open(system, "enable");
		describe_tracepoint(view_folder(system, tracepoint->name), tracepoint);
	}
}

static void place_pmu(struct folder_view devices, struct folder_view sources, const struct model_pmu *pmu)
{
	describe_pmu(view_folder(devices, pmu->name), pmu);
	view_link(sources, pmu->name, "../../../devices");
}

void describe_sysfs(struct folder_view sys)
{
	if (!sys.lookup)
		return;
	const struct fake_model *model = sys.lookup->kernel->model;
	struct folder_view devices = view_folder(sys, "devices");
	struct folder_view sources = view_folder(view_folder(view_folder(sys, "bus"), "event_source"), "devices");
	describe_cpus(view_folder(devices, "system"));
	const char *sought = view_sought(devices) ?: view_sought(sources);
	const struct model_pmu *pmu = sought ? model_pmu_named(model, sought) : NULL;
	if (pmu)
		place_pmu(devices, sources, pmu);
	for (size_t i = 0; (view_is_listed(devices) || view_is_listed(sources)) && i < model->pmus.n; i++)
		place_pmu(devices, sources, &model->pmus.at[i]);
	describe_cgroup(view_folder(view_folder(sys, "fs"), "cgroup"), model->cgroups.at);
	struct folder_view kernel = view_folder(sys, "kernel");
	if (model->tracepoints.n)
		describe_tracefs(view_folder(kernel, "tracing"), model);
}
