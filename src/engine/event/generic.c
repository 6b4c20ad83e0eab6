#include "engine/event/generic.h"

#include "base/text.h"

#include <strings.h>

#define HARDWARE(id) SOURCE_COUNTER, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) SOURCE_COUNTER, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const struct generic_event named_events[] = {
	{ "cpu-cycles", "cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS) },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES) },
	{ "branch-instructions", "branches", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK) },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS) },
	{ "dummy", NULL, SOFTWARE(DUMMY) },
	{ "bpf-output", NULL, SOFTWARE(BPF_OUTPUT) },
	{ "cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES) },
	{ "duration_time", NULL, SOURCE_DURATION_TIME, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
	{ "user_time", NULL, SOURCE_USER_TIME, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
	{ "system_time", NULL, SOURCE_SYSTEM_TIME, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
};

/* A cache event's name is a cache, then an operation and a result, each optional, in either order.
 * The tables below are indexed by the kernel's ids, and the usual spelling comes first. */
enum { MOST_SPELLINGS = 5 };
typedef const char *const spellings[MOST_SPELLINGS];

static spellings caches[PERF_COUNT_HW_CACHE_MAX] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "branches", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

static spellings operations[PERF_COUNT_HW_CACHE_OP_MAX] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read", "speculative-load" },
};

static spellings results[PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "Reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

enum { PLURAL = 1 };

struct cache_event {
	unsigned cache, operation, result;
};

static bool cache_event_exists(struct cache_event event)
{
	if (event.cache == PERF_COUNT_HW_CACHE_ITLB || event.cache == PERF_COUNT_HW_CACHE_BPU)
		return event.operation == PERF_COUNT_HW_CACHE_OP_READ;
	return event.cache != PERF_COUNT_HW_CACHE_L1I || event.operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

static struct generic_event from_cache_event(struct cache_event event)
{
	return (struct generic_event){ .type = PERF_TYPE_HW_CACHE,
				       .config = event.cache | event.operation << 8 | event.result << 16 };
}

typedef int name_comparison(const char *a, const char *b, size_t length);

/* Moves *cursor past a whole word of the table, to the dash or the end after it. */
static bool take_word(name_comparison *compare, const char **cursor, spellings *table, unsigned n_ids, unsigned *id)
{
	for (unsigned i = 0; i < n_ids; i++) {
		array_each (word, table[i]) {
			const char *rest =
				*word && !compare(*cursor, *word, strlen(*word)) ? *cursor + strlen(*word) : NULL;
			if (rest && (!*rest || *rest == '-')) {
				*cursor = rest;
				*id = i;
				return true;
			}
		}
	}
	return false;
}

static bool parse_cache_name(name_comparison *compare, const char *name, struct cache_event *event)
{
	bool has_operation = false, has_result = false;
	*event = (struct cache_event){ 0 };
	if (!take_word(compare, &name, caches, ARRAY_LENGTH(caches), &event->cache))
		return false;
	while (*name++) {
		if (!has_operation &&
		    take_word(compare, &name, operations, ARRAY_LENGTH(operations), &event->operation))
			has_operation = true;
		else if (!has_result && take_word(compare, &name, results, ARRAY_LENGTH(results), &event->result))
			has_result = true;
		else
			return false;
	}
	return true;
}

static bool find(name_comparison *compare, const char *name, struct generic_event *event)
{
	array_each (named, named_events) {
		if (!compare(name, named->name, strlen(name) + 1) ||
		    (named->other_name && !compare(name, named->other_name, strlen(name) + 1))) {
			*event = *named;
			return true;
		}
	}
	struct cache_event cache_event;
	if (!parse_cache_name(compare, name, &cache_event) || !cache_event_exists(cache_event))
		return false;
	*event = from_cache_event(cache_event);
	return true;
}

bool generic_find(const char *name, struct generic_event *event)
{
	return find(strncmp, name, event);
}

bool generic_find_in_any_case(const char *name, struct generic_event *event)
{
	return find(strncasecmp, name, event);
}

bool generic_raw(const char *name, bool prefixed, uint64_t *config)
{
	return *name == 'r' && (prefixed || !strpbrk(name, "xX")) && text_to_u64(name + 1, 16, config);
}

generic_events generic_all(struct pool *pool)
{
	generic_events all = { 0 };
	array_each (named, named_events)
		vec_add(pool, &all, *named);
	for (unsigned cache = 0; cache < ARRAY_LENGTH(caches); cache++) {
		for (unsigned operation = 0; operation < ARRAY_LENGTH(operations); operation++) {
			struct cache_event accesses = { cache, operation, PERF_COUNT_HW_CACHE_RESULT_ACCESS };
			struct cache_event misses = { cache, operation, PERF_COUNT_HW_CACHE_RESULT_MISS };
			if (!cache_event_exists(accesses))
				continue;
			vec_add(pool, &all, from_cache_event(accesses))->name =
				pool_printf(pool, "%s-%s", caches[cache][0], operations[operation][PLURAL]);
			vec_add(pool, &all, from_cache_event(misses))->name =
				pool_printf(pool, "%s-%s-misses", caches[cache][0], operations[operation][0]);
		}
	}
	return all;
}

const char *generic_why_not(struct pool *pool, const char *name)
{
	struct cache_event event;
	if (!parse_cache_name(strncasecmp, name, &event) || cache_event_exists(event))
		return NULL;
	return pool_printf(pool, "%s has no %s", caches[event.cache][0], operations[event.operation][PLURAL]);
}
