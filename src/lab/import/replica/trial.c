#include "lab/import/replica/trial.h"

#include "base/text.h"

static bool are_alike(const struct result_row *a, const struct result_row *b)
{
	return a->outcome == b->outcome && a->count == b->count && a->scale == b->scale && a->running == b->running &&
	       a->cpus == b->cpus;
}

struct row_key trial_key_of(const struct result_row *row)
{
	return (struct row_key){ row->when == REPORT_INTERVAL ? row->stamp_ns : 0, row->at, row->cgroup, row->name,
				 .is_metric = row->kind != RESULT_EVENT };
}

void trial_open_expectation(struct yaml_writer *yaml, struct row_key key, bool has_intervals, bool has_cgroups)
{
	yaml_open_map(yaml, NULL, YAML_FLOW);
	if (key.time)
		yaml_seconds(yaml, "time", key.time);
	else if (has_intervals)
		yaml_text(yaml, "time", "summary");
	yaml_text(yaml, "at", *key.aggr ? key.aggr : NULL);
	/* An expectation that names no cgroup would select the rows of every cgroup. */
	yaml_text(yaml, "cgroup", key.cgroup || !has_cgroups ? key.cgroup : "");
	yaml_text(yaml, key.is_metric ? "metric" : "event", key.name);
}

void args_add(struct pool *pool, string_vec *args, const char *option, const char *value)
{
	vec_add(pool, args, option);
	if (value)
		vec_add(pool, args, value);
}

void args_add_if(struct pool *pool, string_vec *args, bool applies, const char *option, const char *value)
{
	if (applies)
		args_add(pool, args, option, value);
}

void args_add_aggregation(struct pool *pool, string_vec *args, enum aggr_mode mode, int cache_level)
{
	if (mode == AGGR_CACHE && cache_level)
		vec_add(pool, args, pool_printf(pool, "--per-cache=L%d", cache_level));
	else if (mode != AGGR_GLOBAL)
		vec_add(pool, args, mode == AGGR_CPU ? "-A" : text_concat(pool, "--", aggr_specs[mode].option));
}

bool trial_run(struct pool *pool, const struct fixture *fixture, const string_vec *args, struct trial *trial,
	       struct error *err)
{
	*trial = (struct trial){ .index = row_index_new(pool) };
	const struct result *result = &trial->result;
	if (!replay(pool, &(struct replay_request){ .fixture = fixture, .args = *args }, &trial->result, err))
		return false;
	if (result->status)
		return error_set(err, 0, "%s", text_trim(pool_strdup(pool, result->messages)));
	for (size_t i = 0; i < result->rows.n; i++) {
		const struct result_row *row = &result->rows.at[i];
		row_positions *list = row_index_list(&trial->index, trial_key_of(row));
		if (!list->n || !are_alike(&result->rows.at[list->at[0]], row))
			vec_add(pool, list, (uint32_t)i);
	}
	return true;
}

const struct result_row *trial_find(struct trial *trial, struct row_key key)
{
	const row_positions *list = row_index_find(&trial->index, key);
	return list && list->n == 1 ? &trial->result.rows.at[list->at[0]] : NULL;
}
