#include "engine/rows/aggr_map.h"

#include <limits.h>

static const char *label_of(struct pool *pool, struct aggr_key key)
{
	struct location at = key.location;
	struct buffer label = { .pool = pool };
	for (const char *c = aggr_specs[key.kind].label; *c; c++) {
		if (*c != '%') {
			buffer_put_char(&label, *c);
			continue;
		}
		c++;
		buffer_printf(&label, "%d",
			      *c == 's'   ? at.socket
			      : *c == 'd' ? at.die
			      : *c == 'l' ? at.cache_level
					  : at.id);
	}
	return buffer_text(&label);
}

struct aggr_map aggr_map_new(struct pool *pool, struct machine *machine, const struct aggregation *aggregation)
{
	return (struct aggr_map){ .pool = pool, .machine = machine, .aggregation = aggregation, .by_key.pool = pool };
}

/* Returns the unit if it is new, for the caller to describe. */
static struct aggr_id *intern(struct aggr_map *aggrs, struct aggr_key key, struct aggr_pos *pos)
{
	pos->pos = (uint32_t)map_intern(&aggrs->by_key, &key, sizeof key, aggrs->entries.n);
	if (pos->pos < aggrs->entries.n)
		return NULL;
	struct aggr_entry *entry = pool_one(aggrs->pool, struct aggr_entry);
	*entry = (struct aggr_entry){ .aggr = { .kind = key.kind, .label = "", .cpu = ANY_CPU }, .key = key };
	vec_add(aggrs->pool, &aggrs->entries, entry);
	return &entry->aggr;
}

struct aggr_pos aggr_map_global(struct aggr_map *aggrs)
{
	struct aggr_pos pos;
	intern(aggrs, (struct aggr_key){ .kind = AGGR_GLOBAL }, &pos);
	return pos;
}

bool aggr_map_of_cpu(struct aggr_map *aggrs, enum aggr_mode kind, struct cpu cpu, struct aggr_pos *pos,
		     struct error *err)
{
	struct aggr_key key = { kind, { .id = cpu.number } };
	if (kind != AGGR_CPU && !topology_locate(aggrs->machine, cpu, aggr_specs[kind].level,
						 aggrs->aggregation->cache_level, &key.location, err))
		return false;
	if (kind == AGGR_CACHE && key.location.id < 0 && aggrs->aggregation->cache_level) {
		key.location.cache_level = aggrs->aggregation->cache_level;
		notes_add(aggrs->machine->notes, "sysfs shows no L%d cache for the CPUs of the rows with ID-1",
			  key.location.cache_level);
	}
	struct aggr_id *aggr = intern(aggrs, key, pos);
	if (!aggr)
		return true;
	aggr->label = label_of(aggrs->pool, key);
	aggr->cpu = cpu;
	struct location core = { 0 };
	if (aggrs->aggregation->with_geometry && !topology_locate(aggrs->machine, cpu, LEVEL_CORE, 0, &core, err))
		return false;
	aggr->socket = core.socket;
	aggr->die = core.die;
	aggr->core = core.id;
	return true;
}

struct aggr_pos aggr_map_find_cpu(const struct aggr_map *aggrs, struct cpu cpu)
{
	struct aggr_key key = { AGGR_CPU, { .id = cpu.number } };
	return (struct aggr_pos){ (uint32_t)map_find(&aggrs->by_key, &key, sizeof key) };
}

struct aggr_pos aggr_map_of_thread(struct aggr_map *aggrs, const struct target *thread)
{
	static const struct target others = { .name = "(other)", .pid = INT_MAX };
	thread = thread ?: &others;
	/* Processes come by rising pid, and their threads likewise. The kernel may give an id out again. */
	struct location order = { .socket = thread->pid, .die = thread->tid, .id = (int)thread->arrival };
	struct aggr_pos pos;
	struct aggr_id *aggr = intern(aggrs, (struct aggr_key){ AGGR_THREAD, order }, &pos);
	if (aggr) {
		aggr->comm = thread->name;
		aggr->tid = thread->tid;
		aggr->arrival = thread->arrival;
		aggr->label = pool_printf(aggrs->pool, "%s-%d", thread->name, thread->tid);
	}
	return pos;
}

struct aggr_pos aggr_map_of_port(struct aggr_map *aggrs, const struct root_port *port)
{
	struct aggr_pos pos;
	struct aggr_id *aggr = intern(aggrs, (struct aggr_key){ AGGR_PORT, { .id = port->turn } }, &pos);
	if (aggr)
		aggr->label = port->label;
	return pos;
}

static int by_key(const void *a, const void *b)
{
	const struct aggr_key *x = &(*(struct aggr_entry *const *)a)->key, *y = &(*(struct aggr_entry *const *)b)->key;
	return COMPARE(y->kind, x->kind) ?: COMPARE(x->location.socket, y->location.socket) ?:
		COMPARE(x->location.die, y->location.die) ?: COMPARE(x->location.cache_level, y->location.cache_level) ?:
		COMPARE(x->location.id, y->location.id);
}

struct aggr_pos aggr_map_rank(struct aggr_map *aggrs)
{
	size_t n = aggrs->entries.n;
	struct aggr_entry **sorted = pool_copy(aggrs->pool, aggrs->entries.at, n, sizeof *sorted);
	qsort(sorted, n, sizeof *sorted, by_key);
	for (uint32_t rank = 0; rank < n; rank++)
		sorted[rank]->rank = rank;
	/* The only units of another kind are the cores of percore events, which sort after the CPUs. */
	struct aggr_pos first = { (uint32_t)map_find(&aggrs->by_key, &sorted[0]->key, sizeof sorted[0]->key) };
	pool_release(sorted);
	return first;
}
