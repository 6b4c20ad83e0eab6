/* group.c: turns the group that was asked for into groups that the kernel takes, and that count what they should. */
#include "base/text.h"
#include "engine/event/resolver.h"

/* Intel's top-down events: event 0, with these umasks. */
enum { SLOTS_CODE = 0x0400, FIRST_METRIC_CODE = 0x8000, LAST_METRIC_CODE = 0x8700, CODE_BITS = 0xffff };

static uint64_t code_of(const struct event *event)
{
	return event->attr.base.config & CODE_BITS;
}

/* Atom's top-down events are ordinary ones, and so are these codes on other vendors' PMUs: those have no `slots`. */
bool group_find_topdown_role(struct machine *machine, struct event *event, struct error *err)
{
	uint32_t type = event->attr.base.type;
	uint64_t code = code_of(event);
	bool is_metric = code >= FIRST_METRIC_CODE && code <= LAST_METRIC_CODE && !(code & 0xff);
	const struct pmu *pmu = event->pmu;
	const struct pmu_alias *slots = NULL;
	if (!event_is_core(event) || type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE ||
	    (!is_metric && code != SLOTS_CODE))
		return true;
	if ((!pmu && !pmu_find(machine, "cpu", &pmu, err)) || (pmu && !pmu_alias(machine, pmu, "slots", &slots, err)))
		return false;
	if (slots)
		event->topdown = is_metric ? TOPDOWN_METRIC : TOPDOWN_SLOTS;
	return true;
}

static void move_up(struct event *events, size_t from, size_t to)
{
	struct event moved = events[from];
	memmove(&events[to + 1], &events[to], (from - to) * sizeof moved);
	events[to] = moved;
}

/* Appends a `slots` that counts in the same modes as the event that needs it. */
static void add_slots(struct event_list *list, struct event slots)
{
	const struct pmu *pmu = slots.pmu;
	slots.name = "slots";
	slots.unique_name = event_is_hybrid(&slots) ? pool_printf(list->pool, "%s/slots/", pmu->name) : slots.name;
	slots.origin = (struct origin){ list->n_origins++ };
	slots.attr.base.config = SLOTS_CODE;
	slots.unit = "";
	slots.scale = 1;
	slots.named = false;
	slots.topdown = TOPDOWN_SLOTS;
	vec_add(list->pool, &list->events, slots);
}

static size_t find_role(const struct event_list *list, size_t first, size_t end, enum topdown_role role)
{
	while (first < end && list->events.at[first].topdown != role)
		first++;
	return first;
}

/* Puts `slots` first among the events from `first` to *end, if one of them needs it. */
static void lead_with_slots(struct event_list *list, size_t first, size_t *end)
{
	size_t follower = find_role(list, first, *end, TOPDOWN_METRIC),
	       leader = find_role(list, first, *end, TOPDOWN_SLOTS);
	if (follower == *end)
		return;
	if (leader == *end) {
		add_slots(list, list->events.at[follower]);
		leader = list->events.n - 1;
		++*end;
	}
	move_up(list->events.at, leader, first);
}

/* A group is split into parts: one for each box, one for each kind of core, and one for all that runs on any CPU. */
struct member {
	struct event event;
	size_t rank;             /* the index of the first member of its part */
	const char *hybrid_name; /* hybrid PMUs share one rank, and come in order of name. Else "" */
	size_t index;
};

static int by_part(const struct member *a, const struct member *b)
{
	return a->rank != b->rank ? COMPARE(a->rank, b->rank) : strcmp(a->hybrid_name, b->hybrid_name);
}

static int by_part_and_index(const void *a, const void *b)
{
	return by_part(a, b) ?: COMPARE(((const struct member *)a)->index, ((const struct member *)b)->index);
}

/* A software event may join a group that runs on every CPU. In any other it would miss what happens elsewhere. */
static const char *part_of(struct pool *pool, const struct event *event)
{
	const char *pmus = event_is_hybrid(event) ? "/hybrid" : event_is_uncore(event) ? event->pmu->name : "/any CPU";
	return event->cpus ? text_concat(pool, pmus, "/", cpuset_text(pool, event->cpus)) : pmus;
}

/* X keeps an event with the member before it. A name that stands for several PMUs must be split all the same. */
static bool follows_previous(const struct event *events, size_t i, size_t n)
{
	return i && events[i].stays_in_group && events[i - 1].origin.id != events[i].origin.id &&
	       (i + 1 == n || events[i + 1].origin.id != events[i].origin.id);
}

static struct member *sort_members(struct pool *pool, const struct event *events, size_t n)
{
	struct member *members = pool_array(pool, n, struct member);
	struct map ranks = { .pool = pool };
	for (size_t i = 0; i < n; i++) {
		if (follows_previous(events, i, n))
			members[i] = (struct member){ events[i], members[i - 1].rank, members[i - 1].hybrid_name, i };
		else
			members[i] = (struct member){ events[i], map_intern_text(&ranks, part_of(pool, &events[i]), i),
						      event_is_hybrid(&events[i]) ? events[i].pmu->name : "", i };
	}
	qsort(members, n, sizeof *members, by_part_and_index);
	return members;
}

static size_t count_origins(struct pool *pool, const struct event *events, size_t n)
{
	struct map origins = { .pool = pool };
	for (size_t i = 0; i < n; i++)
		if (events[i].source == SOURCE_COUNTER)
			map_add(&origins, &events[i].origin, sizeof events[i].origin);
	return origins.n;
}

static void make_group(struct event_list *list, size_t first, size_t end, bool alone, const struct modifiers *modifiers)
{
	struct group_id group = { alone ? 0 : ++list->n_groups };
	bool led = false;
	for (struct event *event = &list->events.at[first]; event < list->events.at + end; event++) {
		event->group = group;
		event->weak = modifiers->weak && !alone;
		if (!led && event->source == SOURCE_COUNTER) {
			event->attr.base.pinned = event->attr.base.pinned || modifiers->pinned;
			event->attr.base.exclusive = event->attr.base.exclusive || modifiers->exclusive;
			led = true;
		}
	}
}

bool group_form(struct event_list *list, size_t first, const struct modifiers *modifiers)
{
	size_t n = list->events.n - first;
	bool split = false;
	SCRATCH_POOL(scratch, list->pool);
	size_t n_origins = count_origins(scratch, &list->events.at[first], n);
	const struct member *members = sort_members(scratch, &list->events.at[first], n);
	list->events.n = first;
	for (size_t next = 0; next < n;) {
		size_t start = list->events.n;
		for (const struct member *head = &members[next]; next < n && by_part(head, &members[next]) == 0; next++)
			vec_add(list->pool, &list->events, members[next].event);
		size_t end = list->events.n, n_counters = count_origins(scratch, &list->events.at[start], end - start);
		bool is_partial = n_counters < n_origins;
		split = split || (is_partial && n_counters);
		lead_with_slots(list, start, &end);
		make_group(list, start, end, !n_counters || (is_partial && end - start == 1), modifiers);
	}
	return split;
}

void events_group(struct event_list *list, size_t first, bool weak)
{
	if (first < list->events.n)
		group_form(list, first, &(struct modifiers){ .weak = weak });
}

static bool can_share_slots(const struct event *a, const struct event *b)
{
	const struct perf_event_attr *x = &a->attr.base, *y = &b->attr.base;
	return !b->group.id && event_is_topdown(b) && x->type == y->type && x->exclude_user == y->exclude_user &&
	       x->exclude_kernel == y->exclude_kernel && events_share_cpus(a, b);
}

/* Moves the events that can be in one group with `like` up to the first of them. Each code has one counter, so an
 * event that is named twice goes into another group. */
static void gather_topdown(struct event_list *list, struct event like, size_t *start, size_t *end)
{
	bool taken[(CODE_BITS >> 8) + 1] = { false };
	while (!can_share_slots(&like, &list->events.at[*start]))
		++*start;
	*end = *start;
	for (size_t i = *start; i < list->events.n; i++) {
		const struct event *event = &list->events.at[i];
		if (can_share_slots(&like, event) && !taken[code_of(event) >> 8]) {
			taken[code_of(event) >> 8] = true;
			move_up(list->events.at, i, (*end)++);
		}
	}
}

void events_lead_topdown(struct event_list *list, size_t first)
{
	for (size_t i = first; i < list->events.n; i++) {
		if (list->events.at[i].group.id || list->events.at[i].topdown != TOPDOWN_METRIC)
			continue;
		size_t start = first, end;
		gather_topdown(list, list->events.at[i], &start, &end);
		lead_with_slots(list, start, &end);
		make_group(list, start, end, false, &(struct modifiers){ 0 });
		i = start;
	}
}
