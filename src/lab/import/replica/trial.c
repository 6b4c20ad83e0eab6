#include "lab/import/replica/trial.h"

#include <inttypes.h>

static const char *spell_key(struct trial *trial, struct trial_key key)
{
	buffer_clear(&trial->key);
	buffer_printf(&trial->key, "%d %" PRIu64 "\n%s\n%s\n%s", key.is_figure, key.stamp_ns, key.aggr,
		      key.cgroup ?: "", key.name);
	return buffer_text(&trial->key);
}

static bool are_alike(const struct result_row *a, const struct result_row *b)
{
	return a->outcome == b->outcome && a->count == b->count && a->scale == b->scale && a->running == b->running &&
	       a->cpus == b->cpus;
}

bool trial_run(struct pool *pool, const struct fixture *fixture, const string_vec *args, struct trial *trial,
	       struct error *err)
{
	*trial = (struct trial){ .index.pool = pool, .key.pool = pool };
	const struct result *result = &trial->result;
	if (!replay(pool, &(struct replay_request){ .fixture = fixture, .args = *args }, &trial->result, err))
		return false;
	if (result->status)
		return error_set(err, 0, "%s", text_trim(pool_strdup(pool, result->messages)));
	trial->disputed = pool_array(pool, result->rows.n, bool);
	for (size_t i = 0; i < result->rows.n; i++) {
		const struct result_row *row = &result->rows.at[i];
		struct trial_key key = { row->when == REPORT_INTERVAL ? row->stamp_ns : 0, row->at, row->cgroup,
					 row->name, row->kind != RESULT_EVENT };
		size_t first = map_intern_text(&trial->index, spell_key(trial, key), i);
		trial->disputed[first] |= !are_alike(&result->rows.at[first], row);
	}
	return true;
}

const struct result_row *trial_find(struct trial *trial, struct trial_key key)
{
	size_t index = map_find_text(&trial->index, spell_key(trial, key));
	return index == MAP_ABSENT || trial->disputed[index] ? NULL : &trial->result.rows.at[index];
}
