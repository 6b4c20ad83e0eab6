#include "plan/places.h"

#include <limits.h>

static const enum topology_level levels[] = {
	[PLACE_SOCKET] = LEVEL_SOCKET, [PLACE_DIE] = LEVEL_DIE,   [PLACE_CLUSTER] = LEVEL_CLUSTER,
	[PLACE_CACHE] = LEVEL_CACHE,   [PLACE_CORE] = LEVEL_CORE, [PLACE_NODE] = LEVEL_NODE,
};

static const char *label_of(struct pool *pool, struct place_key key)
{
	struct location at = key.location;
	switch (key.kind) {
	case PLACE_SOCKET:
		return pool_printf(pool, "S%d", at.socket);
	case PLACE_DIE:
		return pool_printf(pool, "S%d-D%d", at.socket, at.die);
	case PLACE_CLUSTER:
		return pool_printf(pool, "S%d-D%d-CLS%d", at.socket, at.die, at.id);
	case PLACE_CACHE:
		return pool_printf(pool, "S%d-D%d-L%d-ID%d", at.socket, at.die, at.cache_level, at.id);
	case PLACE_CORE:
		return pool_printf(pool, "S%d-D%d-C%d", at.socket, at.die, at.id);
	case PLACE_NODE:
		return pool_printf(pool, "N%d", at.id);
	default:
		return pool_printf(pool, "CPU%d", at.id);
	}
}

bool place_kind_leads(enum place_kind kind)
{
	return kind != PLACE_WHOLE && kind != PLACE_CPU && kind != PLACE_THREAD;
}

struct places places_new(struct pool *pool, struct machine *machine, const struct aggregation *aggregation)
{
	return (struct places){ .pool = pool, .machine = machine, .aggregation = aggregation, .by_key.pool = pool };
}

/* Returns the place if it is new, for the caller to describe. */
static struct place *intern(struct places *places, struct place_key key, struct place_pos *pos)
{
	pos->pos = (uint32_t)map_intern(&places->by_key, &key, sizeof key, places->entries.n);
	if (pos->pos < places->entries.n)
		return NULL;
	struct place_entry *entry = pool_one(places->pool, struct place_entry);
	*entry = (struct place_entry){ .place = { .kind = key.kind, .label = "", .cpu = ANY_CPU }, .key = key };
	vec_add(places->pool, &places->entries, entry);
	return &entry->place;
}

struct place_pos places_whole(struct places *places)
{
	struct place_pos pos;
	intern(places, (struct place_key){ .kind = PLACE_WHOLE }, &pos);
	return pos;
}

bool places_of_cpu(struct places *places, enum place_kind kind, struct cpu cpu, struct place_pos *pos,
		   struct error *err)
{
	struct place_key key = { kind, { .id = cpu.number } };
	if (kind != PLACE_CPU &&
	    !topology_locate(places->machine, cpu, levels[kind], places->aggregation->cache_level, &key.location, err))
		return false;
	if (kind == PLACE_CACHE && key.location.id < 0 && places->aggregation->cache_level) {
		key.location.cache_level = places->aggregation->cache_level;
		notes_add(places->machine->notes, "sysfs shows no L%d cache for the CPUs of the rows with ID-1",
			  key.location.cache_level);
	}
	struct place *place = intern(places, key, pos);
	if (!place)
		return true;
	place->label = label_of(places->pool, key);
	place->cpu = cpu;
	struct location core = { 0 };
	if (places->aggregation->with_geometry && !topology_locate(places->machine, cpu, LEVEL_CORE, 0, &core, err))
		return false;
	place->socket = core.socket;
	place->die = core.die;
	place->core = core.id;
	return true;
}

struct place_pos places_find_cpu(const struct places *places, struct cpu cpu)
{
	struct place_key key = { PLACE_CPU, { .id = cpu.number } };
	return (struct place_pos){ (uint32_t)map_find(&places->by_key, &key, sizeof key) };
}

struct place_pos places_of_thread(struct places *places, const struct subject *thread)
{
	static const struct subject others = { .name = "(other)", .pid = INT_MAX };
	thread = thread ?: &others;
	/* Processes come by rising pid, and their threads likewise. The kernel may give an id out again. */
	struct location order = { .socket = thread->pid, .die = thread->tid, .id = (int)thread->arrival };
	struct place_pos pos;
	struct place *place = intern(places, (struct place_key){ PLACE_THREAD, order }, &pos);
	if (place) {
		place->comm = thread->name;
		place->tid = thread->tid;
		place->label = pool_printf(places->pool, "%s-%d", thread->name, thread->tid);
	}
	return pos;
}

struct place_pos places_of_port(struct places *places, const struct root_port *port)
{
	struct place_pos pos;
	struct place *place = intern(places, (struct place_key){ PLACE_PORT, { .id = port->turn } }, &pos);
	if (place)
		place->label = port->label;
	return pos;
}

static int by_key(const void *a, const void *b)
{
	const struct place_key *x = &(*(struct place_entry *const *)a)->key,
			       *y = &(*(struct place_entry *const *)b)->key;
	return COMPARE(x->kind, y->kind) ?: COMPARE(x->location.socket, y->location.socket) ?:
		COMPARE(x->location.die, y->location.die) ?: COMPARE(x->location.cache_level, y->location.cache_level) ?:
		COMPARE(x->location.id, y->location.id);
}

struct place_pos places_rank(struct places *places)
{
	size_t n = places->entries.n;
	struct place_entry **sorted = pool_copy(places->pool, places->entries.at, n, sizeof *sorted);
	qsort(sorted, n, sizeof *sorted, by_key);
	for (uint32_t rank = 0; rank < n; rank++)
		sorted[rank]->rank = rank;
	/* The only places of another kind are the cores of percore events, which sort after the CPUs. */
	struct place_pos first = { (uint32_t)map_find(&places->by_key, &sorted[0]->key, sizeof sorted[0]->key) };
	pool_release(sorted);
	return first;
}
