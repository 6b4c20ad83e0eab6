#include "lab/replay/result.h"

struct row_index row_index_new(struct pool *pool)
{
	return (struct row_index){ .map.pool = pool, .key.pool = pool };
}

static void spell(struct buffer *out, struct row_key key)
{
	const char *const texts[] = { key.aggr, key.cgroup, key.name, key.beside };
	buffer_clear(out);
	buffer_add(out, &key.time, sizeof key.time);
	buffer_put_char(out, (char)(key.is_metric + 2 * key.any_time));
	array_each (text, texts) {
		buffer_put_char(out, *text ? '+' : '-');
		if (*text)
			buffer_add(out, *text, strlen(*text) + 1);
	}
}

row_positions *row_index_list(struct row_index *index, struct row_key key)
{
	spell(&index->key, key);
	size_t pos = map_index(&index->map, index->key.data, index->key.length, index->map.pool, &index->lists,
			       (row_positions){ 0 });
	return &index->lists.at[pos];
}

row_positions *row_index_find(struct row_index *index, struct row_key key)
{
	spell(&index->key, key);
	size_t pos = map_find(&index->map, index->key.data, index->key.length);
	return pos == MAP_ABSENT ? NULL : &index->lists.at[pos];
}

void row_index_add(struct row_index *index, struct row_key key, size_t position)
{
	row_positions *list = row_index_list(index, key);
	vec_add(index->map.pool, list, (uint32_t)position);
}
