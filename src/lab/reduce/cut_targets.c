/* Takes out CPUs, tasks and cgroups. Those that stay keep their numbers and ids, and so do the labels of rows. */
#include "lab/reduce/reducer.h"

#include <stdio.h>

static const char *name_of(struct pool *pool, int number)
{
	return pool_printf(pool, "%d", number);
}

/* A list such as "100-103,workload", less the numbers that are cut. NULL if none is left. */
static const char *numbers_left(struct cutting *cutting, const char *list)
{
	struct buffer left = { .pool = cutting->pool };
	string_vec items = text_split(cutting->pool, list, ',');
	vec_each (item, &items) {
		char *end, name[16];
		long first = strtol(*item, &end, 10),
		     last = strchr(end, '-') ? strtol(strchr(end, '-') + 1, NULL, 10) : first;
		if (end == *item)
			buffer_printf(&left, ",%s", *item);
		for (long from = first, number = first; end != *item && number <= last + 1; number++) {
			snprintf(name, sizeof name, "%d", (int)number);
			if (number <= last && !cutting_takes(cutting, name))
				continue;
			if (from < number)
				buffer_printf(&left, from + 1 < number ? ",%ld-%ld" : ",%ld", from, number - 1);
			from = number + 1;
		}
	}
	return left.length > 1 ? buffer_text(&left) + 1 : NULL;
}

/* The mapping with what is left of its list under `key`; the key goes if nothing is. */
static node_ref with_numbers_left(struct cutting *cutting, node_ref mapping, const char *key)
{
	node_ref list = tree_get(mapping, key);
	if (!list)
		return mapping;
	const char *before = node_list(cutting->pool, list), *left = numbers_left(cutting, before);
	if (text_same(left, before))
		return mapping;
	return edit_set(cutting->pool, mapping, key, left ? edit_scalar(cutting->pool, left) : NULL);
}

/* An entry with neither `cpu` nor `task` covers everything, so one that loses its last is removed. */
static node_ref entry_left(struct cutting *cutting, node_ref entry, const char *key)
{
	node_ref left = with_numbers_left(cutting, entry, key);
	return left == entry || tree_get(left, "cpu") || tree_get(left, "task") ? left : NULL;
}

/* An option that would be left with nothing stays as it is, and the trial fails. */
static void cut_from_number_option(struct cutting *cutting, const char *name)
{
	const char *list = testcase_option(cutting->pool, &cutting->testcase, name);
	if (list)
		testcase_set_option(cutting->pool, &cutting->testcase, name, numbers_left(cutting, list) ?: list);
}

/* CPUs */

static void list_cpus(struct cutting *cutting, string_vec *names)
{
	cpuset kept = keep_set_cpus(cutting->pool, cutting->keep);
	const cpuset *present = &cutting->keep->model->present;
	for (size_t i = present->n; i-- > 0;)
		if (!cpuset_has(&kept, present->at[i]))
			vec_add(cutting->pool, names, name_of(cutting->pool, present->at[i].number));
}

static node_ref with_number(struct pool *pool, node_ref mapping, const char *key, int number)
{
	return edit_set(pool, mapping, key, edit_scalar(pool, name_of(pool, number)));
}

/* The ids of clusters count up by default, so they are written down where a label has one. */
static bool needs_cluster_ids(const struct cutting *cutting)
{
	const struct expected_row *wanted = testcase_expectation(&cutting->testcase);
	return !wanted || (wanted->at && strstr(wanted->at, "-CLS"));
}

/* A regular machine becomes a list, of the CPUs that stay. */
static node_ref listed_machine(struct cutting *cutting, node_ref machine)
{
	static const char *const counts[] = { "sockets", "dies", "cores", "threads" };
	static const struct tree_node block_list = { TREE_SEQUENCE }, flow_mapping = { TREE_MAPPING, .is_flow = true };
	struct pool *pool = cutting->pool;
	struct tree_node *list = edit_emptied(pool, &block_list), *listed = edit_emptied(pool, machine);
	vec_each (cpu, &cutting->keep->model->cpus) {
		if (cutting_takes(cutting, name_of(pool, cpu->cpu.number)))
			continue;
		node_ref item = with_number(pool, &flow_mapping, "cpu", cpu->cpu.number);
		item = with_number(pool, item, "socket", cpu->id[SHARE_SOCKET]);
		item = cpu->id[SHARE_DIE] ? with_number(pool, item, "die", cpu->id[SHARE_DIE]) : item;
		edit_append(pool, list, with_number(pool, item, "core", cpu->id[SHARE_CORE]));
	}
	listed->items = machine->items;
	listed->is_flow = false;
	machine = listed;
	array_each (count, counts)
		machine = edit_set(pool, machine, *count, NULL);
	return edit_set(pool, machine, "cpus", list);
}

static node_ref cpu_left(void *context, UNUSED const char *key, node_ref item)
{
	struct cutting *cutting = context;
	struct cpu cpu = { (int)node_number(tree_get(item, "cpu"), 1, 0) };
	if (cutting_takes(cutting, name_of(cutting->pool, cpu.number)))
		return NULL;
	if (needs_cluster_ids(cutting) && !tree_get(item, "cluster"))
		item = with_number(cutting->pool, item, "cluster",
				   model_cpu(cutting->keep->model, cpu)->id[SHARE_CLUSTER]);
	return with_numbers_left(cutting, item, "siblings");
}

static node_ref file_left(void *context, const char *path, node_ref text)
{
	struct cutting *cutting = context;
	const char *rest = text_after(path, "/sys/devices/system/cpu/cpu");
	return rest && cutting_takes(cutting, pool_strndup(cutting->pool, rest, strcspn(rest, "/"))) ? NULL : text;
}

/* A PMU with no CPU left keeps its list, so the trial fails. Without the list it would be another kind of PMU. */
static node_ref pmu_left(void *context, UNUSED const char *name, node_ref pmu)
{
	node_ref left = with_numbers_left(context, with_numbers_left(context, pmu, "cpumask"), "cpus");
	return left->items.n == pmu->items.n ? left : pmu;
}

static node_ref timeline_event_left(void *context, UNUSED const char *key, node_ref event)
{
	node_ref left = with_numbers_left(context, with_numbers_left(context, event, "offline"), "online");
	return left->items.n == event->items.n ? left : NULL;
}

static node_ref cpu_entry_left(void *context, UNUSED const char *key, node_ref entry)
{
	return entry_left(context, entry, "cpu");
}

static void cut_cpus(struct cutting *cutting)
{
	static const struct tree_node no_machine = { TREE_MAPPING };
	struct pool *pool = cutting->pool;
	node_ref root = cutting->testcase.root, machine = tree_get(root, "machine") ?: &no_machine;
	if (!tree_get(machine, "cpus"))
		machine = listed_machine(cutting, machine);
	machine = edit_each(pool, machine, "cpus", cpu_left, cutting);
	if (!tree_get(machine, "cpus"))
		machine =
			edit_set(pool, machine, "cpus", edit_scalar(pool, "none")); /* a machine needs one: refuse it */
	machine = edit_each(pool, with_numbers_left(cutting, machine, "offline"), "files", file_left, cutting);
	cutting->testcase.root = edit_each(pool, edit_set(pool, root, "machine", machine), "pmus", pmu_left, cutting);
	cut_from_number_option(cutting, "cpu");
}

const struct cutter cpu_cutter = { list_cpus,
				   { { "timeline", timeline_event_left }, { "counters", cpu_entry_left } },
				   cut_cpus };

/* Tasks */

static void list_tasks(struct cutting *cutting, string_vec *names)
{
	vec_each (task, &cutting->keep->model->tasks)
		if (!keep_set_has_task(cutting->keep, task->tid))
			vec_add(cutting->pool, names, name_of(cutting->pool, task->tid));
}

static node_ref task_left(void *context, UNUSED const char *key, node_ref task)
{
	struct cutting *cutting = context;
	int tid = (int)node_number(tree_get(task, "tid") ?: tree_get(task, "pid"), 1, 0);
	return cutting_takes(cutting, name_of(cutting->pool, tid)) ? NULL : task;
}

static node_ref task_entry_left(void *context, UNUSED const char *key, node_ref entry)
{
	return entry_left(context, entry, "task");
}

static void cut_task_options(struct cutting *cutting)
{
	cut_from_number_option(cutting, "pid");
	cut_from_number_option(cutting, "tid");
}

const struct cutter task_cutter = { list_tasks,
				    { { "tasks", task_left }, { "counters", task_entry_left } },
				    cut_task_options };

/* Cgroups */

static const char *path_of(node_ref cgroup)
{
	return node_text(cgroup, "path") ?: cgroup->text;
}

static void list_cgroups(struct cutting *cutting, string_vec *names)
{
	node_ref cgroups = tree_get(cutting->testcase.root, "cgroups");
	for (size_t i = 0; cgroups && i < cgroups->items.n; i++)
		if (!keep_set_has_cgroup(cutting->keep, path_of(cgroups->items.at[i])))
			vec_add(cutting->pool, names, path_of(cgroups->items.at[i]));
}

static node_ref cgroup_left(void *context, UNUSED const char *key, node_ref cgroup)
{
	return cutting_takes(context, path_of(cgroup)) ? NULL : cgroup;
}

static node_ref cgroup_entry_left(void *context, UNUSED const char *key, node_ref entry)
{
	return cutting_takes(context, node_text(entry, "cgroup")) ? NULL : entry;
}

static void cut_cgroup_option(struct cutting *cutting)
{
	cut_from_option(cutting, "for-each-cgroup");
}

const struct cutter cgroup_cutter = { list_cgroups,
				      { { "cgroups", cgroup_left }, { "counters", cgroup_entry_left } },
				      cut_cgroup_option };
