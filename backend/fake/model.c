#include "backend/fake/model.h"

#define ITEM_OR_NULL(vec, lookup)                                 \
	({                                                        \
		size_t index_ = (lookup);                         \
		index_ == MAP_ABSENT ? NULL : &(vec)->at[index_]; \
	})

const struct model_cpu *model_cpu(const struct fake_model *model, struct cpu cpu)
{
	struct cpu_pos place;
	return cpuset_find(&model->present, cpu, &place) ? &model->cpus.at[place.pos] : NULL;
}

const struct model_pmu *model_pmu_named(const struct fake_model *model, const char *name)
{
	return ITEM_OR_NULL(&model->pmus, map_find_text(&model->pmu_by_name, name));
}

const struct model_pmu *model_pmu_of_type(const struct fake_model *model, uint64_t type)
{
	return ITEM_OR_NULL(&model->pmus, map_find(&model->pmu_by_type, &type, sizeof type));
}

const struct model_task *model_task(const struct fake_model *model, pid_t tid)
{
	return ITEM_OR_NULL(&model->tasks, map_find(&model->task_index, &tid, sizeof tid));
}

const struct model_process *model_process(const struct fake_model *model, pid_t pid)
{
	return ITEM_OR_NULL(&model->processes, map_find(&model->process_index, &pid, sizeof pid));
}

const struct model_cgroup *model_cgroup(const struct fake_model *model, const char *path)
{
	return ITEM_OR_NULL(&model->cgroups, map_find_text(&model->cgroup_index, path));
}

const struct span *cgroup_life_at(const struct model_cgroup *cgroup, uint64_t time)
{
	return vec_find(life, &cgroup->lives, span_has(*life, time));
}

bool resolve_generic(const struct model_pmu *pmu, struct event_numbers *event)
{
	if (!is_generic_type(event->type))
		return true;
	uint64_t id = event->config[0] & UINT32_MAX;
	event->config[0] = id | (uint64_t)pmu->type << 32;
	vec_each (known, &pmu->generics)
		if (known->generic.type == event->type && known->generic.config[0] == id) {
			*event = known->code;
			return known->exists;
		}
	return true;
}

bool pmu_has_counters(const struct model_pmu *pmu)
{
	return pmu->type != PERF_TYPE_SOFTWARE && pmu->type != PERF_TYPE_TRACEPOINT &&
	       pmu->type != PERF_TYPE_BREAKPOINT && pmu->driver != DRIVER_MSR;
}

bool pmu_covers(const struct model_pmu *pmu, struct cpu cpu)
{
	return !pmu->has_cpus || cpu_is_any(cpu) || cpuset_has(&pmu->cpus, cpu);
}

bool is_amd(const struct fake_model *model)
{
	return text_after(model->identity.cpuid, "AuthenticAMD") || text_after(model->identity.cpuid, "HygonGenuine");
}

string_vec path_parts(struct pool *pool, const char *path)
{
	string_vec parts = text_split(pool, path, '/');
	size_t kept = 0;
	vec_each (part, &parts)
		if (text_equal(*part, ".."))
			kept -= kept > 0;
		else if (**part && !text_equal(*part, "."))
			parts.at[kept++] = *part;
	parts.n = kept;
	return parts;
}
