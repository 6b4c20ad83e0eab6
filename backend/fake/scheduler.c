/* The event scheduler: for how long each group is on the hardware while the clock moves on.
 *
 * Programs open, enable and close counters only between two moves of the clock. So each move builds the lists of
 * enabled groups anew, and books the result in the counters. Once a list's rotation repeats itself, all further cycles
 * are added in one step. */
#include "backend/fake/kernel.h"

/* What repeats: the ticks of the rotation timer while all tasks stay where they are, and the tasks' routes. */
enum cycle { CYCLE_OF_TICKS, CYCLE_OF_ROUTES, N_CYCLES };

/* Whose list a group is in. A CPU's own has only `pmu` and `cpu`. It is a map's key. */
struct list_owner {
	const struct model_pmu *pmu;
	const struct model_task *task;
	const struct run *run;
	const struct span *cgroup_life;
	int cpu; /* -1 for a task */
	pid_t real_tid;
};

/* An enabled group, as it counts on one CPU or task. */
struct group {
	struct counter *leader;
	struct counter_part *part;
	bool placed;
	uint64_t running, marked_running[N_CYCLES];
};

struct rotation {
	uint64_t turns; /* how often the first group has moved to the end */
	uint64_t clock; /* since the last tick */
};

struct list {
	struct list_owner owner;
	VEC(struct group) pinned, flexible;
	struct span span;           /* in which its task or cgroup lives */
	struct itinerary itinerary; /* of a task */
	bool has_bound_group;       /* a task's group that counts on one CPU only */
	struct cpu cpu;             /* where it is now; ANY_CPU while it is on none of its PMU's */
	bool left_out;              /* a group found no counter */
	struct rotation rotation, marked[N_CYCLES];
};

/* Lists of one PMU that must be followed together, since they can meet on a CPU. */
struct simulation {
	const struct kernel *kernel;
	const struct model_pmu *pmu;
	struct {
		struct list *at;
		size_t n;
	} lists;
	struct list **cpu_lists; /* as the model's `cpus`; NULL for a list that meets no other */
	uint64_t now;
	size_t n_errors, marked_errors[N_CYCLES]; /* pinned groups that found no counter */
	struct constraint watchdog;
};

static bool is_cpu_list(const struct list *list)
{
	return list->owner.cpu >= 0 && !list->owner.cgroup_life;
}

static struct list **cpu_list_on(const struct simulation *simulation, struct cpu cpu)
{
	const struct fake_model *model = simulation->kernel->model;
	return &simulation->cpu_lists[model_cpu(model, cpu) - model->cpus.at];
}

static bool place_group(struct placement *placement, const struct counter *leader)
{
	struct taken_counters before = placement->taken;
	bool fits = !before.exclusive && !(leader->attr.base.exclusive && before.any);
	for (const struct counter *member = leader; fits && member; member = member->next_member)
		fits = !member->enabled || placement_add(placement, &member->constraint);
	if (fits)
		placement->taken.exclusive = leader->attr.base.exclusive;
	else
		placement->taken = before;
	return fits;
}

static bool is_eligible(const struct list *list, const struct group *group)
{
	return !list->has_bound_group || cpu_is_any(group->leader->cpu) || cpu_equal(group->leader->cpu, list->cpu);
}

static void place_pinned(struct simulation *simulation, struct placement *placement, struct list *list)
{
	vec_each (group, &list->pinned) {
		bool tried = !group->part->in_error && is_eligible(list, group);
		group->placed = tried && place_group(placement, group->leader);
		if (tried && !group->placed) {
			group->part->in_error = true;
			simulation->n_errors++;
		}
	}
}

/* The kernel stops at the first group that does not fit, even if a later one would. */
static void place_flexible(struct placement *placement, struct list *list)
{
	list->left_out = false;
	size_t n = list->flexible.n, first = n ? list->rotation.turns % n : 0;
	for (size_t i = first; i < first + n; i++) {
		struct group *group = &list->flexible.at[i < n ? i : i - n];
		bool eligible = is_eligible(list, group);
		group->placed = eligible && !list->left_out && place_group(placement, group->leader);
		list->left_out |= eligible && !group->placed;
	}
}

/* Fills the counters of the list's CPU. A task or a cgroup shares them with that CPU's own list. */
static void place_list(struct simulation *simulation, struct list *list)
{
	struct list *host = simulation->cpu_lists && !is_cpu_list(list) ? *cpu_list_on(simulation, list->cpu) : NULL;
	struct placement placement;
	placement.pmu = simulation->pmu;
	placement.taken = (struct taken_counters){ 0 };
	if (!placement_add(&placement, &simulation->watchdog))
		placement.taken = (struct taken_counters){ 0 };
	if (host)
		place_pinned(simulation, &placement, host);
	place_pinned(simulation, &placement, list);
	if (host)
		place_flexible(&placement, host);
	place_flexible(&placement, list);
}

static void run_list(struct list *list, uint64_t duration)
{
	vec_each (group, &list->pinned)
		group->running += group->placed ? duration : 0;
	vec_each (group, &list->flexible)
		group->running += group->placed ? duration : 0;
	list->rotation.clock = (uint64_t)(((uint128)list->rotation.clock + duration) % list->owner.pmu->rotation);
	list->rotation.turns += list->left_out && !list->rotation.clock;
}

/* Goes from tick to tick, while no task moves. */
static void run_ticks(struct simulation *simulation, uint64_t duration)
{
	while (duration) {
		vec_each (list, &simulation->lists)
			if (!cpu_is_any(list->cpu))
				place_list(simulation, list);
		uint64_t step = duration;
		vec_each (list, &simulation->lists)
			if (!cpu_is_any(list->cpu) && list->left_out)
				step = earlier(step, simulation->pmu->rotation - list->rotation.clock);
		vec_each (list, &simulation->lists)
			if (!cpu_is_any(list->cpu))
				run_list(list, step);
		simulation->now += step;
		duration -= step;
	}
}

static void mark(struct simulation *simulation, enum cycle cycle)
{
	simulation->marked_errors[cycle] = simulation->n_errors;
	vec_each (list, &simulation->lists) {
		list->marked[cycle] = list->rotation;
		vec_each (group, &list->pinned)
			group->marked_running[cycle] = group->running;
		vec_each (group, &list->flexible)
			group->marked_running[cycle] = group->running;
	}
}

static bool is_back_at_mark(const struct simulation *simulation, enum cycle cycle)
{
	vec_each (list, &simulation->lists)
		if (list->rotation.clock != list->marked[cycle].clock ||
		    (list->rotation.turns - list->marked[cycle].turns) % (list->flexible.n ?: 1))
			return false;
	return simulation->n_errors == simulation->marked_errors[cycle];
}

/* Adds what has happened since the mark, so many times more. */
static void repeat_since_mark(struct simulation *simulation, enum cycle cycle, uint64_t times)
{
	vec_each (list, &simulation->lists) {
		list->rotation.turns += times * (list->rotation.turns - list->marked[cycle].turns);
		vec_each (group, &list->pinned)
			group->running += times * (group->running - group->marked_running[cycle]);
		vec_each (group, &list->flexible)
			group->running += times * (group->running - group->marked_running[cycle]);
	}
}

/* As run(), where each `period` brings the same ticks or moves. Brent's method finds after how many periods the lists
 * are in the same state again. */
static void run_cycles(struct simulation *simulation, enum cycle cycle, uint64_t period, uint64_t duration,
		       void (*run)(struct simulation *simulation, uint64_t duration))
{
	uint64_t window = simulation->lists.at->flexible.n ?: 1, n_periods = 0;
	mark(simulation, cycle);
	while (duration > period) {
		run(simulation, period);
		duration -= period;
		n_periods++;
		if (is_back_at_mark(simulation, cycle)) {
			uint64_t length = n_periods * period;
			repeat_since_mark(simulation, cycle, duration / length);
			simulation->now += duration - duration % length;
			duration %= length;
			break;
		}
		if (n_periods == window) {
			mark(simulation, cycle);
			window *= 2;
			n_periods = 0;
		}
	}
	run(simulation, duration);
}

/* Sets where the list is now, and returns when its task next moves. */
static uint64_t locate(const struct simulation *simulation, struct list *list)
{
	uint64_t leaves = NEVER;
	list->cpu = (struct cpu){ (int)list->owner.cpu };
	if (!span_has(list->span, simulation->now)) {
		list->cpu = ANY_CPU;
	} else if (cpu_is_any(list->cpu)) {
		struct cpu cpu = itinerary_cpu(simulation->kernel, &list->itinerary, simulation->now, &leaves);
		list->cpu = pmu_covers(simulation->pmu, cpu) ? cpu : ANY_CPU;
	}
	return leaves;
}

/* Goes from one move of a task to the next. */
static void run_moves(struct simulation *simulation, uint64_t duration)
{
	for (uint64_t end = simulation->now + duration; simulation->now < end;) {
		uint64_t next = end;
		vec_each (list, &simulation->lists)
			next = earlier(next, locate(simulation, list));
		run_cycles(simulation, CYCLE_OF_TICKS, simulation->pmu->rotation, next - simulation->now, run_ticks);
	}
}

static uint64_t least_common_multiple(uint64_t a, uint64_t b)
{
	uint64_t divisor = a, product;
	for (uint64_t rest = b; rest;) {
		uint64_t next = divisor % rest;
		divisor = rest;
		rest = next;
	}
	return __builtin_mul_overflow(a / divisor, b, &product) ? NEVER : product;
}

/* Goes from one start or end of a task or cgroup to the next. */
static void run_lives(struct simulation *simulation, struct span span)
{
	for (simulation->now = span.from; simulation->now < span.until;) {
		uint64_t next = span.until, period = 0;
		vec_each (list, &simulation->lists) {
			const struct route *route = list->itinerary.route;
			if (simulation->now < list->span.from) {
				next = earlier(next, list->span.from);
			} else if (simulation->now < list->span.until) {
				next = earlier(next, list->span.until);
				if (route && route->stays.n > 1)
					period = least_common_multiple(period ?: 1, route->period);
			}
		}
		run_cycles(simulation, CYCLE_OF_ROUTES, period ?: NEVER, next - simulation->now, run_moves);
	}
}

static void run_alone(struct simulation simulation, struct list *list)
{
	simulation.lists.at = list;
	simulation.lists.n = 1;
	if (list->owner.cpu >= 0 || list->has_bound_group) {
		run_lives(&simulation, list->span);
		return;
	}
	/* All CPUs of the PMU are alike to this task, so its stays on them can be joined into one. */
	const struct counter *leader = (list->flexible.n ? list->flexible.at : list->pinned.at)->leader;
	list->cpu = first_online_cpu(simulation.kernel, simulation.pmu);
	run_cycles(&simulation, CYCLE_OF_TICKS, simulation.pmu->rotation,
		   itinerary_time_on(simulation.kernel, &list->itinerary, leader, list->span), run_ticks);
}

/* `lists` are all of one PMU, those of CPUs first. */
static void run_pmu(const struct kernel *kernel, struct pool *scratch, struct list *lists, size_t n_lists,
		    struct span span)
{
	const struct model_pmu *pmu = lists->owner.pmu;
	struct simulation simulation = { .kernel = kernel, .pmu = pmu, .lists = { lists, n_lists } };
	if (kernel->nmi_watchdog && pmu->is_core) {
		struct event_numbers cycles = { PERF_TYPE_HARDWARE, { PERF_COUNT_HW_CPU_CYCLES } };
		if (resolve_generic(pmu, &cycles))
			simulation.watchdog = constraint_of(pmu, &cycles);
	}
	if (is_cpu_list(lists) == is_cpu_list(&lists[n_lists - 1])) {
		vec_each (list, &simulation.lists)
			run_alone(simulation, list);
		return;
	}
	simulation.cpu_lists = pool_array(scratch, kernel->model->cpus.n, struct list *);
	for (struct list *list = lists; is_cpu_list(list); list++)
		*cpu_list_on(&simulation, (struct cpu){ (int)list->owner.cpu }) = list;
	run_lives(&simulation, span);
}

/* The part of a member that counts the same task as the leader's part does, or NULL. */
static struct counter_part *same_part(struct counter *member, const struct counter_part *of_leader)
{
	if (of_leader == &member->leader->own)
		return &member->own;
	size_t index = (size_t)(of_leader - member->leader->children.at);
	if (index < member->children.n && member->children.at[index].task == of_leader->task)
		return &member->children.at[index];
	for (size_t i = 1; i < n_parts(member); i++)
		if (part_at(member, i)->task == of_leader->task)
			return part_at(member, i);
	return NULL;
}

static void book(const struct group *group, struct span span)
{
	for (struct counter *member = group->leader; member; member = member->next_member) {
		struct counter_part *part = member->enabled ? same_part(member, group->part) : NULL;
		if (part) {
			part->scheduled_time += span.until - span.from;
			part->placed_time += group->running;
		}
	}
}

/* Also keeps the list's order and clock in its groups, for the next move of the clock. */
static void book_list(struct kernel *kernel, const struct list *list)
{
	uint64_t turns = list->rotation.turns;
	for (uint64_t turn = turns - earlier(turns, list->flexible.n); turn < turns; turn++)
		list->flexible.at[turn % list->flexible.n].part->rank = ++kernel->last_rank;
	vec_each (group, &list->pinned)
		book(group, list->span);
	vec_each (group, &list->flexible) {
		book(group, list->span);
		group->part->rotation_clock = list->rotation.clock;
		group->part->rotation_clock_at = list->span.until;
	}
}

static int by_rank(const void *a, const void *b)
{
	const struct group *left = a, *right = b;
	return COMPARE(left->part->rank, right->part->rank);
}

static void restore_list(struct list *list)
{
	vec_sort(&list->pinned, by_rank);
	vec_sort(&list->flexible, by_rank);
	uint64_t latest = 0;
	vec_each (group, &list->flexible)
		if (group->part->rotation_clock_at > latest) {
			latest = group->part->rotation_clock_at;
			list->rotation.clock = group->part->rotation_clock;
		}
}

struct lists {
	VEC(struct list) all;
	struct map by_owner;
};

static void add_to_list(struct lists *lists, struct group group, struct span span, struct itinerary itinerary)
{
	const struct counter *leader = group.leader;
	struct pool *pool = lists->by_owner.pool;
	bool on_task = leader->kind != TARGET_CPU;
	struct list_owner owner = { leader->group_pmu,
				    group.part->task,
				    leader->run,
				    leader->cgroup_life,
				    on_task ? -1 : leader->cpu.number,
				    leader->real_tid };
	size_t index = map_index(&lists->by_owner, &owner, sizeof owner, pool, &lists->all,
				 (struct list){ .owner = owner, .span = span, .itinerary = itinerary });
	struct list *list = &lists->all.at[index];
	list->has_bound_group |= on_task && !cpu_is_any(leader->cpu);
	vec_add(pool, leader->attr.base.pinned ? &list->pinned : &list->flexible, group);
}

/* Whether the task's CPU decides when a group runs that needs no scheduled PMU. If not, its entry's `running` does. */
static bool follows_itinerary(const struct kernel *kernel, const struct counter *leader,
			      const struct itinerary *itinerary)
{
	bool on_some_cpus = !cpu_is_any(leader->cpu) || (kernel->model->is_hybrid && leader->group_pmu->is_core);
	return itinerary->route->stays.n || (itinerary->affinity.n && on_some_cpus);
}

static void take_group(const struct kernel *kernel, struct lists *lists, struct group group, struct span span)
{
	const struct counter *leader = group.leader;
	struct span life = part_life(leader, group.part);
	span = (struct span){ later(span.from, life.from), earlier(span.until, life.until) };
	if (span.from >= span.until)
		return;
	struct itinerary itinerary = { 0 };
	if (leader->kind != TARGET_CPU)
		itinerary = itinerary_of(kernel, group.part->task, leader->run);
	if (leader->real_tid)
		itinerary.affinity = leader->affinity;
	if (leader->group_pmu->is_scheduled) {
		add_to_list(lists, group, span, itinerary);
	} else if (itinerary.route && follows_itinerary(kernel, leader, &itinerary)) {
		group.running = leader->starved ? 0 : itinerary_time_on(kernel, &itinerary, leader, span);
		book(&group, span);
	}
}

static int by_pmu(const void *a, const void *b)
{
	const struct list *left = a, *right = b;
	return COMPARE(left->owner.pmu, right->owner.pmu) ?: COMPARE(is_cpu_list(right), is_cpu_list(left));
}

void schedule(struct kernel *kernel, struct span span)
{
	if (!kernel->places_tasks)
		return;
	SCRATCH_POOL(scratch, kernel->pool);
	struct lists lists = { .by_owner.pool = scratch };
	vec_each (descriptor, &kernel->descriptors) {
		struct counter *leader = descriptor->counter;
		if (!leader || leader->leader != leader || !leader->enabled)
			continue;
		for (size_t i = 0; i < n_parts_by(leader, span.until); i++)
			take_group(kernel, &lists, (struct group){ leader, part_at(leader, i) }, span);
	}
	vec_sort(&lists.all, by_pmu);
	vec_each (list, &lists.all)
		restore_list(list);
	for (size_t first = 0, end = 0; first < lists.all.n; first = end) {
		while (end < lists.all.n && lists.all.at[end].owner.pmu == lists.all.at[first].owner.pmu)
			end++;
		run_pmu(kernel, scratch, &lists.all.at[first], end - first, span);
	}
	vec_each (list, &lists.all)
		book_list(kernel, list);
}
