#include "lab/reduce/stake.h"

#include "engine/session/plan.h"

static bool learn(struct report_sink *sink, const struct report *report, UNUSED struct error *err)
{
	struct stake *stake = CONTAINER_OF(sink, struct stake, sink);
	const struct plan_request *request = &report->plan->request;
	const struct expected_row *wanted = stake->wanted;
	if (stake->events.n)
		return true;
	vec_each (event, &request->events->events) {
		const struct perf_event_attr *attr = &event->attr.base;
		struct staked_event staked = {
			.type = attr->type,
			.config = { attr->config, attr->config1, attr->config2 },
			.pmu = event->pmu ? pool_strdup(stake->pool, event->pmu->name) : NULL,
			.is_counter = event->source == SOURCE_COUNTER,
			.is_core = event_is_core(event),
			.percore = event->percore,
			.feeds_row = wanted && (wanted->metric || text_equal(wanted->event, event->name) ||
						text_equal(wanted->event, event->unique_name)),
		};
		stake->knows_events |= vec_add(stake->pool, &stake->events, staked)->feeds_row;
	}
	stake->chosen = cpuset_intersect(stake->pool, request->cpus, request->cpus);
	stake->counts_tasks = !request->cpus->n || !wanted;
	stake->has_cgroups = report->has_cgroups || !wanted;
	return true;
}

void stake_start(struct stake *stake, struct pool *pool, const struct fake_model *model,
		 const struct expected_row *wanted)
{
	*stake = (struct stake){ pool, model, wanted, .sink = { learn }, .counts_tasks = true, .has_cgroups = true };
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
static bool is_at(const struct stake *stake, const struct model_cpu *cpu, bool percore, bool exactly)
{
	const char *label = stake->wanted->at;
	int id = 0, level = 0;
	if (!label)
		return true;
	if (id_in(label, "CPU", &id)) {
		const struct model_cpu *named = model_cpu(stake->model, (struct cpu){ id });
		return named == cpu || (named && percore && named->first[SHARE_CORE] == cpu->first[SHARE_CORE]);
	}
	if (*label == 'N' && id_in(label, "N", &id))
		return has_id(cpu, SHARE_NODE, id);
	if ((id_in(label, "S", &id) && !has_id(cpu, SHARE_SOCKET, id)) ||
	    (id_in(label, "-D", &id) && !has_id(cpu, SHARE_DIE, id)))
		return false;
	if (exactly && id_in(label, "-L", &level) && id_in(label, "-ID", &id)) {
		const struct model_cpu *lowest = model_cpu(stake->model, (struct cpu){ id });
		enum sharing cache = level == 3 ? SHARE_L3 : level == 2 ? SHARE_L2 : SHARE_CORE;
		return lowest && lowest->first[cache] == cpu->first[cache];
	}
	if (exactly && id_in(label, "-CLS", &id))
		return has_id(cpu, SHARE_CLUSTER, id);
	return !exactly || !id_in(label, "-C", &id) || has_id(cpu, SHARE_CORE, id);
}

/* A core that was renumbered cannot be found by its id, so then its whole die is taken. */
static cpuset cpus_at(struct pool *pool, const struct stake *stake, bool percore)
{
	cpuset cpus = { 0 };
	for (int exactly = 1; exactly >= 0 && !cpus.n; exactly--)
		vec_each (cpu, &stake->model->cpus)
			if (is_at(stake, cpu, percore, exactly))
				vec_add(pool, &cpus, cpu->cpu);
	return cpus;
}

/* An entry may name a generic event with its PMU or without. */
static size_t find_event(const struct fake_model *model, const struct staked_event *event, uint64_t type, bool with_pmu)
{
	struct event_numbers numbers = {
		type, { with_pmu ? event->config[0] : (uint32_t)event->config[0], event->config[1], event->config[2] }
	};
	return map_find(&model->event_index, &numbers, sizeof numbers);
}

static bool has_entry(const struct fake_model *model, const struct staked_event *event, enum target_kind kind, int id)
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

/* A counter that no entry covers adds 0, which is nothing to an expectation that is only about a count. */
static bool adds_nothing(const struct stake *stake, const struct staked_event *event, enum target_kind kind, int id)
{
	const struct expected_row *wanted = stake->wanted;
	bool is_clock = event->type == PERF_TYPE_SOFTWARE && event->config[0] <= PERF_COUNT_SW_TASK_CLOCK;
	bool only_count =
		wanted->outcome == EXPECT_NUMBER && !wanted->cpus.digits && !wanted->running.digits && !wanted->state;
	return only_count && stake->has_row && !stake->has_cgroups && !is_clock &&
	       !has_entry(stake->model, event, TARGET_ALL, 0) && !has_entry(stake->model, event, kind, id);
}

static void add_cpus_of(struct pool *pool, const struct stake *stake, const struct staked_event *event, cpuset *staked)
{
	const struct model_pmu *pmu = event->pmu ? model_pmu_named(stake->model, event->pmu) : NULL;
	cpuset aggr = cpus_at(pool, stake, event->percore);
	cpuset cpus = cpuset_intersect(pool, &aggr, &stake->chosen);
	if (pmu && pmu->is_uncore) {
		cpuset listed = cpuset_intersect(pool, &pmu->cpus, &stake->chosen),
		       here = cpuset_intersect(pool, &listed, &aggr);
		/* A listed CPU that is not chosen has a stand-in, which may be any. */
		bool has_stand_ins = listed.n < pmu->cpus.n;
		cpus = has_stand_ins || !here.n ? cpus : here;
		for (size_t i = 0; has_stand_ins && i < pmu->cpus.n; i++)
			cpuset_add(pool, staked, pmu->cpus.at[i]);
	} else if (pmu && pmu->has_cpus && stake->has_row) {
		cpus = cpuset_intersect(pool, &cpus, &pmu->cpus);
	}
	vec_each (cpu, &cpus)
		if ((pmu && pmu->is_uncore) || !adds_nothing(stake, event, TARGET_CPU, cpu->number))
			cpuset_add(pool, staked, *cpu);
}

cpuset stake_cpus(struct pool *pool, const struct stake *stake)
{
	cpuset staked = { 0 };
	if (stake->nothing || (stake->knows_events && stake->counts_tasks))
		return staked;
	if (!stake->knows_events)
		return stake->wanted ? cpus_at(pool, stake, true) : stake->model->present;
	vec_each (event, &stake->events)
		if (event->feeds_row && event->is_counter)
			add_cpus_of(pool, stake, event, &staked);
	return staked;
}

bool stake_has_task(const struct stake *stake, pid_t tid)
{
	if (stake->nothing || !stake->counts_tasks)
		return false;
	const char *dash = stake->wanted && stake->wanted->at ? strrchr(stake->wanted->at, '-') : NULL;
	int named;
	if (dash && text_to_int(dash + 1, &named))
		return tid == named;
	bool adds = !stake->knows_events;
	vec_each (event, &stake->events)
		adds |= event->feeds_row && !adds_nothing(stake, event, TARGET_TASK, tid);
	return adds;
}

bool stake_has_cgroup(const struct stake *stake, const char *path)
{
	const char *named = stake->wanted ? stake->wanted->cgroup : NULL;
	return !stake->nothing && stake->has_cgroups &&
	       (!named || text_equal(named + (*named == '/'), path + (*path == '/')));
}

/* uncore_imc_0 and uncore_imc_1 are kin. */
static bool are_kin(const char *a, const char *b)
{
	const char *a_end = strrchr(a, '_'), *b_end = strrchr(b, '_');
	return text_equal(a, b) ||
	       (a_end && b_end && a_end - a == b_end - b && strncmp(a, b, (size_t)(a_end - a)) == 0 &&
		!a_end[1 + strspn(a_end + 1, "0123456789abcdef")]);
}

bool stake_has_pmu(const struct stake *stake, const struct model_pmu *pmu)
{
	bool feeds = !stake->knows_events;
	vec_each (event, &stake->events)
		feeds |= event->feeds_row &&
			 (event->is_core ? pmu->is_core : event->pmu && are_kin(event->pmu, pmu->name));
	return feeds && !stake->nothing;
}

bool stake_frees_events(const struct stake *stake)
{
	return stake->nothing || (stake->knows_events && (stake->wanted->event || stake->has_row));
}

/* Counts the events of `stake` that feed the row and count what this one does. */
static size_t count_alike(const struct stake *stake, const struct staked_event *event)
{
	size_t n = 0;
	vec_each (other, &stake->events)
		n += other->feeds_row && other->type == event->type && other->config[0] == event->config[0];
	return n;
}

static bool keeps_entries(const struct stake *before, const struct stake *after, const struct staked_event *event,
			  uint64_t type)
{
	for (int with_pmu = 0; with_pmu < 2; with_pmu++)
		if (find_event(before->model, event, type, with_pmu) != MAP_ABSENT &&
		    find_event(after->model, event, type, with_pmu) == MAP_ABSENT)
			return false;
	return true;
}

bool stake_is_kept(const struct stake *before, const struct stake *after)
{
	if (before->nothing)
		return true;
	vec_each (event, &before->events) {
		size_t n_left = count_alike(after, event);
		/* A figure does not need every event. But of rivals for a place in it, all stay or none. */
		if (!event->feeds_row || (before->wanted->metric && !n_left))
			continue;
		if (n_left != count_alike(before, event) || !keeps_entries(before, after, event, event->type))
			return false;
		vec_each (pmu, &before->model->pmus)
			if (event->pmu && are_kin(event->pmu, pmu->name) &&
			    !keeps_entries(before, after, event, pmu->type))
				return false;
	}
	return true;
}
