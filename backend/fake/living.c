/* Which tasks and cgroups exist now, so that listing them costs nothing for those that are gone or still to come. */
#include "backend/fake/kernel.h"

static struct living new_living(struct pool *pool, size_t n_parents, size_t n_members)
{
	return (struct living){ .of = pool_array(pool, n_parents, index_vec),
				.places = pool_array(pool, n_members, size_t) };
}

void living_boot(struct kernel *kernel)
{
	const struct fake_model *model = kernel->model;
	kernel->living_tasks = new_living(kernel->pool, model->processes.n, model->tasks.n);
	kernel->living_cgroups = new_living(kernel->pool, model->cgroups.n, model->cgroups.n);
}

static void set_alive(struct pool *pool, struct living *living, size_t parent, size_t member, bool is_alive)
{
	index_vec *members = &living->of[parent];
	size_t place = living->places[member];
	if (is_alive && !place) {
		vec_add(pool, members, member);
		living->places[member] = members->n;
		living->n++;
	} else if (!is_alive && place) {
		size_t last = members->at[--members->n];
		members->at[place - 1] = last;
		living->places[last] = place;
		living->places[member] = 0;
		living->n--;
	}
}

static void update_task(struct kernel *kernel, size_t index)
{
	const struct fake_model *model = kernel->model;
	const struct model_task *task = &model->tasks.at[index], *newest = kernel->newest_task;
	set_alive(kernel->pool, &kernel->living_tasks, (size_t)(model_process(model, task->pid) - model->processes.at),
		  index, span_has(task->life, kernel->now));
	if (!newest || (COMPARE(task->life.from, newest->life.from) ?: COMPARE(task->tid, newest->tid)) > 0)
		kernel->newest_task = task;
}

void living_update(struct kernel *kernel)
{
	const struct fake_model *model = kernel->model;
	while (kernel->next_life_change < model->life_changes.n &&
	       model->life_changes.at[kernel->next_life_change].time <= kernel->now) {
		const struct life_change *change = &model->life_changes.at[kernel->next_life_change++];
		if (change->kind == TASK_CHANGES) {
			update_task(kernel, change->index);
			continue;
		}
		const struct model_cgroup *cgroup = &model->cgroups.at[change->index];
		set_alive(kernel->pool, &kernel->living_cgroups, cgroup->parent, change->index,
			  cgroup_life_at(cgroup, kernel->now));
		kernel->folders_changed |= kernel->watched_folders[cgroup->parent];
	}
}
