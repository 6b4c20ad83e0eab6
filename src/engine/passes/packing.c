#include "engine/passes/schedule.h"

/* The search for a better packing ends after so many tries of a set in a bin, or so many rounds. */
enum { MOST_TRIES = 100000, MOST_ROUNDS = 12 };

struct packer {
	const id_sets *sets;
	struct bin_rule *rule;
	VEC(size_t) order; /* in which the sets are placed */
	size_t *bin_of;
	size_t tries;
};

id_set id_set_union(struct pool *pool, const id_set *a, const id_set *b)
{
	id_set both = { 0 };
	for (size_t i = 0, j = 0; i < a->n || j < b->n;) {
		uint32_t next = MIN(i < a->n ? a->at[i] : UINT32_MAX, j < b->n ? b->at[j] : UINT32_MAX);
		i += i < a->n && a->at[i] == next;
		j += j < b->n && b->at[j] == next;
		vec_add(pool, &both, next);
	}
	return both;
}

static size_t count_missing(const id_set *wanted, const id_set *present)
{
	size_t missing = 0, pos = 0;
	vec_each (id, wanted) {
		while (pos < present->n && present->at[pos] < *id)
			pos++;
		missing += pos == present->n || present->at[pos] != *id;
	}
	return missing;
}

/* The first of the bins that it fits in with the fewest new members; or the number of bins. */
static size_t best_bin(struct pool *pool, struct packer *packer, const id_sets *bins, const id_set *set)
{
	size_t best = bins->n, fewest = SIZE_MAX;
	for (size_t i = 0; i < bins->n; i++) {
		size_t n_new = count_missing(set, &bins->at[i]);
		if (n_new >= fewest)
			continue;
		id_set both = id_set_union(pool, &bins->at[i], set);
		packer->tries++;
		if (!n_new || packer->rule->fits(packer->rule, &both)) {
			best = i;
			fewest = n_new;
		}
		pool_release(both.at);
	}
	return best;
}

static size_t place_in_order(struct pool *parent, struct packer *packer)
{
	SCRATCH_POOL(pool, parent);
	id_sets bins = { pool_array(pool, packer->order.n, id_set) };
	vec_each (pos, &packer->order) {
		const id_set *set = &packer->sets->at[*pos];
		size_t bin = packer->bin_of[*pos] = best_bin(pool, packer, &bins, set);
		bins.n += bin == bins.n;
		bins.at[bin] = id_set_union(pool, &bins.at[bin], set);
	}
	return bins.n;
}

/* By descending bin, and within one the largest first. */
static int by_bin_and_size(const void *a, const void *b, void *context)
{
	const struct packer *packer = context;
	size_t i = *(const size_t *)a, j = *(const size_t *)b;
	return COMPARE(packer->bin_of[j], packer->bin_of[i])
		       ?: COMPARE(packer->sets->at[j].n, packer->sets->at[i].n) ?: COMPARE(i, j);
}

static void shuffle_bins(struct pool *pool, struct packer *packer, size_t n_bins, unsigned short *random)
{
	size_t *new_number = pool_array(pool, n_bins, size_t);
	for (size_t i = 0; i < n_bins; i++) {
		size_t other = (size_t)nrand48(random) % (i + 1);
		new_number[i] = new_number[other];
		new_number[other] = i;
	}
	vec_each (pos, &packer->order)
		packer->bin_of[*pos] = new_number[packer->bin_of[*pos]];
	pool_release(new_number);
}

/* A set that another one contains need not be placed: it goes where that one does. Returns each set's host. */
static const size_t *drop_subsets(struct pool *pool, struct packer *packer)
{
	const id_set *sets = packer->sets->at;
	size_t *host = pool_array(pool, packer->sets->n, size_t), n_kept = 0;
	vec_each (pos, &packer->order) {
		size_t kept = 0, set = *pos;
		while (kept < n_kept && count_missing(&sets[set], &sets[packer->order.at[kept]]))
			kept++;
		if (kept == n_kept)
			packer->order.at[n_kept++] = set;
		host[set] = packer->order.at[kept];
	}
	packer->order.n = n_kept;
	return host;
}

static void sort_sets(struct packer *packer)
{
	qsort_r(packer->order.at, packer->order.n, sizeof *packer->order.at, by_bin_and_size, packer);
}

/* The first round places the largest sets first. Each later one places them bin by bin, in a new order of the bins, so
 * that sets move into gaps and a bin may become empty. This is Culberson's iterated greedy method. */
size_t pack_sets(struct pool *pool, const id_sets *sets, struct bin_rule *rule, size_t *bin_of)
{
	SCRATCH_POOL(scratch, pool);
	struct packer packer = { sets, rule, .bin_of = pool_array(scratch, sets->n, size_t) };
	unsigned short random[3] = { 0 }; /* the same sets always get the same bins */
	size_t fewest = SIZE_MAX;
	packer.order.at = pool_array(scratch, sets->n, size_t);
	for (size_t i = 0; i < sets->n; i++)
		packer.order.at[packer.order.n++] = i;
	sort_sets(&packer);
	const size_t *host = drop_subsets(scratch, &packer);
	for (int round = 0; round < MOST_ROUNDS && packer.tries < MOST_TRIES && fewest > 2; round++) {
		size_t n_bins = place_in_order(scratch, &packer);
		for (size_t i = 0; n_bins < fewest && i < sets->n; i++)
			bin_of[i] = packer.bin_of[host[i]];
		fewest = MIN(fewest, n_bins);
		shuffle_bins(scratch, &packer, n_bins, random);
		sort_sets(&packer);
	}
	return fewest;
}
