#include "lab/reduce/reducer.h"

/* If none of this many pieces can be cut, smaller pieces are not tried. A row may need all its CPUs. */
enum { MOST_PIECES = 128 };

struct reduce_size search_size(const struct search *search)
{
	const struct trial *trial = search->trial;
	return (struct reduce_size){ trial->keep.model->cpus.n, trial->keep.events.n,
				     trial->has_intervals ? trial->stamps.n : 0 };
}

static struct cutting start_cutting(const struct search *search)
{
	struct pool *pool = pool_new(search->pool);
	return (struct cutting){ pool, search->best, &search->trial->keep, { .pool = pool } };
}

/* A fixture that does not load, or cannot be run, means that the cut is not kept. */
static bool finish_cutting(struct search *search, struct cutting *cutting, bool has_cut)
{
	struct error ignored;
	struct trial *trial = NULL;
	if (has_cut) {
		search->request->progress(search->n_trials++, search_size(search));
		trial = trial_of(search->pool, &search->setup, &cutting->testcase, NULL, search->trial, &ignored);
	}
	if (!trial || !trial_fails_alike(&search->setup, search->trial, trial)) {
		pool_free(trial ? trial->pool : NULL);
		pool_free(cutting->pool);
		return false;
	}
	pool_free(search->trial->pool);
	search->trial = trial;
	search->best = cutting->testcase;
	search->n_kept++;
	return true;
}

static bool try_without(struct search *search, const struct cutter *cutter, const char *const *names, size_t n)
{
	struct cutting cutting = start_cutting(search);
	for (size_t i = 0; i < n; i++)
		map_intern_text(&cutting.parts, names[i], i);
	array_each (edit, cutter->edits)
		if (edit->section)
			cutting.testcase.root =
				edit_each(cutting.pool, cutting.testcase.root, edit->section, edit->editor, &cutting);
	if (cutter->cut_rest)
		cutter->cut_rest(&cutting);
	return finish_cutting(search, &cutting, true);
}

/* All the parts at once, then each half, each quarter, and so on. */
static void cut_parts(struct search *search, const struct cutter *cutter)
{
	struct cutting listing = start_cutting(search);
	string_vec names = { 0 };
	if (!cutter->needs_free_events || keep_set_frees_events(listing.keep))
		cutter->list(&listing, &names);
	for (size_t piece = names.n; piece && names.n; piece = piece > 1 ? (piece + 1) / 2 : 0) {
		size_t n_left = 0, n_before = names.n;
		for (size_t first = 0; first < n_before; first += piece) {
			size_t n = MIN(n_before - first, piece);
			if (try_without(search, cutter, names.at + first, n))
				continue;
			memmove((void *)(names.at + n_left), (const void *)(names.at + first), n * sizeof *names.at);
			n_left += n;
		}
		names.n = n_left;
		if (n_left == n_before && n_before / piece >= MOST_PIECES / 2)
			break;
	}
	pool_free(listing.pool);
}

#define TRY(search, cut, ...)                                                                               \
	({                                                                                                  \
		struct cutting cutting_ = start_cutting(search);                                            \
		finish_cutting(search, &cutting_, cut(&cutting_, &(search)->trial->stamps, ##__VA_ARGS__)); \
	})

/* Most faults need one interval, or two; otherwise as many as possible are cut. */
static void cut_intervals(struct search *search)
{
	if (search->trial->has_intervals) {
		TRY(search, cut_later_intervals);
		if (!TRY(search, cut_to_long_intervals, 1))
			TRY(search, cut_to_long_intervals, 2);
	}
	for (size_t kept = 1; kept < search->trial->stamps.n; kept *= 2) {
		size_t n = search->trial->stamps.n - kept;
		if (TRY(search, cut_earlier_intervals, n, true) || TRY(search, cut_earlier_intervals, n, false))
			break;
	}
	TRY(search, cut_unseen_readings);
}

void search_run(struct search *search)
{
	static const struct cutter *const cutters[] = {
		&event_cutter, &entry_cutter,  &pmu_cutter,   &cgroup_cutter, &task_cutter,
		&cpu_cutter,   &metric_cutter, &alias_cutter, &option_cutter, &setting_cutter,
	};
	for (size_t kept_before = SIZE_MAX; kept_before != search->n_kept;) {
		kept_before = search->n_kept;
		cut_intervals(search);
		array_each (cutter, cutters)
			cut_parts(search, *cutter);
	}
}
