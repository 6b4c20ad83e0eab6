#include "lab/reduce/reducer.h"

#include "engine/rows/reporter.h"

void keep_set_take_report(struct keep_set *keep, const struct report *report)
{
	const struct counter_set *set = report->source->set;
	const struct expected_row *wanted = keep->wanted;
	if (keep->events.n)
		return;
	vec_each (event, &set->events->events) {
		const struct perf_event_attr *attr = &event->attr.base;
		struct kept_event kept = {
			.type = attr->type,
			.config = { attr->config, attr->config1, attr->config2 },
			.pmu = event->pmu ? pool_strdup(keep->pool, event->pmu->name) : NULL,
			.is_counter = event->source == SOURCE_COUNTER,
			.is_core = event_is_core(event),
			.percore = event->percore,
			.feeds_row = wanted && (wanted->metric || text_equal(wanted->event, event->name) ||
						text_equal(wanted->event, event->unique_name)),
		};
		keep->knows_events |= vec_add(keep->pool, &keep->events, kept)->feeds_row;
	}
	keep->chosen = cpuset_intersect(keep->pool, &set->cpus, &set->cpus);
	keep->counts_tasks = !set->cpus.n || !wanted;
	keep->has_cgroups = report->has_cgroups || !wanted;
}

/* The number after `mark` in a label such as S1-D0-C3, if it has one. */
static bool id_in(const char *label, const char *mark, int *id)
{
	const char *found = strstr(label, mark);
	char *end = NULL;
	if (found)
		*id = (int)strtol(found + strlen(mark), &end, 10);
	return found && end > found + strlen(mark);
}

static bool has_id(const struct model_cpu *cpu, enum sharing level, int id)
{
	return cpu->id[level] == id || cpu->id[level] < 0;
}

/* With `exactly`, the part of the label below the die counts too. */
static bool is_at(const struct keep_set *keep, const struct model_cpu *cpu, bool percore, bool exactly)
{
	const char *label = keep->wanted->at;
	int id = 0, level = 0;
	if (!label)
		return true;
	if (id_in(label, "CPU", &id)) {
		const struct model_cpu *named = model_cpu(keep->model, (struct cpu){ id });
		return named == cpu || (named && percore && named->first[SHARE_CORE] == cpu->first[SHARE_CORE]);
	}
	if (*label == 'N' && id_in(label, "N", &id))
		return has_id(cpu, SHARE_NODE, id);
	if ((id_in(label, "S", &id) && !has_id(cpu, SHARE_SOCKET, id)) ||
	    (id_in(label, "-D", &id) && !has_id(cpu, SHARE_DIE, id)))
		return false;
	if (exactly && id_in(label, "-L", &level) && id_in(label, "-ID", &id)) {
		const struct model_cpu *lowest = model_cpu(keep->model, (struct cpu){ id });
		enum sharing cache = level == 3 ? SHARE_L3 : level == 2 ? SHARE_L2 : SHARE_CORE;
		return lowest && lowest->first[cache] == cpu->first[cache];
	}
	if (exactly && id_in(label, "-CLS", &id))
		return has_id(cpu, SHARE_CLUSTER, id);
	return !exactly || !id_in(label, "-C", &id) || has_id(cpu, SHARE_CORE, id);
}

/* A core that was renumbered cannot be found by its id, so then its whole die is taken. */
static cpuset cpus_at(struct pool *pool, const struct keep_set *keep, bool percore)
{
	cpuset cpus = { 0 };
	for (int exactly = 1; exactly >= 0 && !cpus.n; exactly--)
		vec_each (cpu, &keep->model->cpus)
			if (is_at(keep, cpu, percore, exactly))
				vec_add(pool, &cpus, cpu->cpu);
	return cpus;
}

/* An entry may name a generic event with its PMU or without. */
static size_t find_event(const struct fake_model *model, const struct kept_event *event, uint64_t type, bool with_pmu)
{
	struct event_numbers numbers = {
		type, { with_pmu ? event->config[0] : (uint32_t)event->config[0], event->config[1], event->config[2] }
	};
	return map_find(&model->event_index, &numbers, sizeof numbers);
}

static bool has_entry(const struct fake_model *model, const struct kept_event *event, enum target_kind kind, int id)
{
	for (int with_pmu = 0; with_pmu < 2; with_pmu++) {
		size_t index = find_event(model, event, event->type, with_pmu);
		for (enum counting_mode mode = MODE_ALL; index != MAP_ABSENT && mode <= MODE_KERNEL; mode++) {
			struct coverage coverage = { (uint32_t)index, 0, mode, kind, id };
			if (map_find(&model->coverage_index, &coverage, sizeof coverage) != MAP_ABSENT)
				return true;
		}
	}
	return false;
}

/* A counter that no entry covers adds 0, so it does not matter to an expectation that checks only the count. */
static bool adds_nothing(const struct keep_set *keep, const struct kept_event *event, enum target_kind kind, int id)
{
	const struct expected_row *wanted = keep->wanted;
	bool is_clock = event->type == PERF_TYPE_SOFTWARE && event->config[0] <= PERF_COUNT_SW_TASK_CLOCK;
	bool only_count =
		wanted->outcome == EXPECT_NUMBER && !wanted->cpus.digits && !wanted->running.digits && !wanted->state;
	return only_count && keep->has_row && !keep->has_cgroups && !is_clock &&
	       !has_entry(keep->model, event, TARGET_ALL, 0) && !has_entry(keep->model, event, kind, id);
}

static void add_cpus_of(struct pool *pool, const struct keep_set *keep, const struct kept_event *event, cpuset *kept)
{
	const struct model_pmu *pmu = event->pmu ? model_pmu_named(keep->model, event->pmu) : NULL;
	cpuset aggr = cpus_at(pool, keep, event->percore);
	cpuset cpus = cpuset_intersect(pool, &aggr, &keep->chosen);
	if (pmu && pmu->is_uncore) {
		cpuset listed = cpuset_intersect(pool, &pmu->cpus, &keep->chosen),
		       here = cpuset_intersect(pool, &listed, &aggr);
		/* A CPU of the cpumask that is not counted is replaced by another, which may be any. */
		bool has_stand_ins = listed.n < pmu->cpus.n;
		cpus = has_stand_ins || !here.n ? cpus : here;
		for (size_t i = 0; has_stand_ins && i < pmu->cpus.n; i++)
			cpuset_add(pool, kept, pmu->cpus.at[i]);
	} else if (pmu && pmu->has_cpus && keep->has_row) {
		cpus = cpuset_intersect(pool, &cpus, &pmu->cpus);
	}
	vec_each (cpu, &cpus)
		if ((pmu && pmu->is_uncore) || !adds_nothing(keep, event, TARGET_CPU, cpu->number))
			cpuset_add(pool, kept, *cpu);
}

cpuset keep_set_cpus(struct pool *pool, const struct keep_set *keep)
{
	cpuset kept = { 0 };
	if (keep->is_empty || (keep->knows_events && keep->counts_tasks))
		return kept;
	if (!keep->knows_events)
		return keep->wanted ? cpus_at(pool, keep, true) : keep->model->present;
	vec_each (event, &keep->events)
		if (event->feeds_row && event->is_counter)
			add_cpus_of(pool, keep, event, &kept);
	return kept;
}

bool keep_set_has_task(const struct keep_set *keep, pid_t tid)
{
	if (keep->is_empty || !keep->counts_tasks)
		return false;
	const char *dash = keep->wanted && keep->wanted->at ? strrchr(keep->wanted->at, '-') : NULL;
	int named;
	if (dash && text_to_int(dash + 1, &named))
		return tid == named;
	return !keep->knows_events ||
	       vec_any(event, &keep->events, event->feeds_row && !adds_nothing(keep, event, TARGET_TASK, tid));
}

bool keep_set_has_cgroup(const struct keep_set *keep, const char *path)
{
	const char *named = keep->wanted ? keep->wanted->cgroup : NULL;
	return !keep->is_empty && keep->has_cgroups &&
	       (!named || text_equal(named + (*named == '/'), path + (*path == '/')));
}

/* uncore_imc_0 and uncore_imc_1 are of one kind. */
static bool are_of_one_kind(const char *a, const char *b)
{
	const char *a_end = strrchr(a, '_'), *b_end = strrchr(b, '_');
	return text_equal(a, b) ||
	       (a_end && b_end && a_end - a == b_end - b && strncmp(a, b, (size_t)(a_end - a)) == 0 &&
		!a_end[1 + strspn(a_end + 1, "0123456789abcdef")]);
}

bool keep_set_has_pmu(const struct keep_set *keep, const struct model_pmu *pmu)
{
	bool feeds = !keep->knows_events;
	vec_each (event, &keep->events)
		feeds |= event->feeds_row &&
			 (event->is_core ? pmu->is_core : event->pmu && are_of_one_kind(event->pmu, pmu->name));
	return feeds && !keep->is_empty;
}

bool keep_set_frees_events(const struct keep_set *keep)
{
	return keep->is_empty || (keep->knows_events && (keep->wanted->event || keep->has_row));
}

/* Counts the events of `keep` that feed the row and count what this one does. */
static size_t count_alike(const struct keep_set *keep, const struct kept_event *event)
{
	return vec_count(other, &keep->events,
			 other->feeds_row && other->type == event->type && other->config[0] == event->config[0]);
}

static bool keeps_entries(const struct keep_set *before, const struct keep_set *after, const struct kept_event *event,
			  uint64_t type)
{
	for (int with_pmu = 0; with_pmu < 2; with_pmu++)
		if (find_event(before->model, event, type, with_pmu) != MAP_ABSENT &&
		    find_event(after->model, event, type, with_pmu) == MAP_ABSENT)
			return false;
	return true;
}

bool keep_set_is_kept(const struct keep_set *before, const struct keep_set *after)
{
	if (before->is_empty)
		return true;
	vec_each (event, &before->events) {
		size_t n_left = count_alike(after, event);
		/* A metric does not need every event. But events that could stand for each other in it all stay, or
		 * none. */
		if (!event->feeds_row || (before->wanted->metric && !n_left))
			continue;
		if (n_left != count_alike(before, event) || !keeps_entries(before, after, event, event->type))
			return false;
		vec_each (pmu, &before->model->pmus)
			if (event->pmu && are_of_one_kind(event->pmu, pmu->name) &&
			    !keeps_entries(before, after, event, pmu->type))
				return false;
	}
	return true;
}
