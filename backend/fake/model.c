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
