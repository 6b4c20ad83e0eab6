#include "lab/fuzz/laws.h"

struct shrinker {
	struct pool *pool;
	const struct bench *bench;
	struct scenario *best;
	struct failure failure;
	bool improved, failed;
	struct error *err;
};

/* Makes it the best, if it still breaks the law. */
static bool offer(struct shrinker *shrinker, struct scenario candidate)
{
	if (shrinker->failed || !scenario_normalize(&candidate))
		return false;
	SCRATCH_POOL(scratch, shrinker->pool);
	struct breach breach;
	shrinker->failed = !laws_try(scratch, shrinker->bench, &candidate, &breach, shrinker->err);
	if (shrinker->failed || !failures_alike(breach_failure(&breach), shrinker->failure))
		return false;
	*shrinker->best = candidate;
	shrinker->improved = true;
	return true;
}

static void shrink_events(struct shrinker *shrinker)
{
	for (enum event_kind kind = 0; kind < N_EVENT_KINDS; kind++) {
		struct scenario candidate = *shrinker->best;
		scenario_drop(event, &candidate, events, event->kind == kind);
		if (candidate.n_events < shrinker->best->n_events)
			offer(shrinker, candidate);
	}
}

static void shrink_threads(struct shrinker *shrinker)
{
	for (int serial = 0; serial < MOST_THREADS; serial++) {
		struct scenario candidate = *shrinker->best;
		scenario_drop(thread, &candidate, threads, thread->serial == serial);
		if (candidate.n_threads < shrinker->best->n_threads)
			offer(shrinker, candidate);
	}
}

/* Whole sockets go first, and single CPUs last. */
static void shrink_cpus(struct shrinker *shrinker)
{
	for (enum level level = OF_SOCKET; level < N_LEVELS; level++) {
		struct scenario before = *shrinker->best;
		uint64_t tried = 0;
		for (size_t i = before.n_cpus; i-- > 0;) {
			int area = before.cpus[i].area[level];
			struct scenario candidate = *shrinker->best;
			scenario_drop(cpu, &candidate, cpus, cpu->area[level] == area);
			size_t n_dropped = shrinker->best->n_cpus - candidate.n_cpus;
			if (!(tried >> area & 1) && n_dropped > (level != OF_CPU))
				offer(shrinker, candidate);
			tried |= UINT64_C(1) << area;
		}
	}
}

/* `number` is a member of *candidate. */
static void shrink_number(struct shrinker *shrinker, struct scenario *candidate, int *number, int least)
{
	*candidate = *shrinker->best;
	int most = *number;
	for (*number = least; *number < most && !offer(shrinker, *candidate);)
		++*number;
}

static void shrink_traits(struct shrinker *shrinker)
{
	for (size_t trait = 0; trait < traits_count(); trait++) {
		struct scenario candidate = *shrinker->best;
		if (trait_remove(&candidate, trait))
			offer(shrinker, candidate);
	}
}

bool shrink(struct pool *pool, const struct bench *bench, struct scenario *scenario, struct failure failure,
	    struct error *err)
{
	struct shrinker shrinker = { pool, bench, scenario, failure, .err = err };
	struct scenario candidate;
	do {
		shrinker.improved = false;
		shrink_events(&shrinker);
		shrink_traits(&shrinker);
		shrink_cpus(&shrinker);
		shrink_threads(&shrinker);
		shrink_number(&shrinker, &candidate, &candidate.turns, 1);
		shrink_number(&shrinker, &candidate, &candidate.runs, 2);
		shrink_number(&shrinker, &candidate, &candidate.boxes, 2);
	} while (shrinker.improved);
	return !shrinker.failed;
}
