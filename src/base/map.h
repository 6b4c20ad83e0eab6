/* map.h: a hash table from bytes to an index. Start one as `{ .pool = pool }`.
 * Keys are copied. A struct used as a key must have no padding. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

#define MAP_ABSENT SIZE_MAX

struct map {
	struct pool *pool;
	struct map_entry *entries;
	size_t n, room;
	struct buffer keys;
};

/* The index stored under the key, or MAP_ABSENT. */
size_t map_find(const struct map *map, const void *key, size_t key_size);
/* The index stored under the key. A new key gets `index`, which must not be MAP_ABSENT. */
size_t map_intern(struct map *map, const void *key, size_t key_size, size_t index);
/* For a map that only counts: how often this has been called with the key before. */
size_t map_count(struct map *map, const void *key, size_t key_size);

static inline size_t map_find_text(const struct map *map, const char *key)
{
	return map_find(map, key, strlen(key));
}

static inline size_t map_intern_text(struct map *map, const char *key, size_t index)
{
	return map_intern(map, key, strlen(key), index);
}

/* Uses the map as a set: true if the key was not in it yet. */
static inline bool map_add(struct map *map, const void *key, size_t key_size)
{
	size_t before = map->n;
	return map_intern(map, key, key_size, before) == before;
}

/* For a map that indexes a vector: the position of the key's element. For a new key, the last argument is evaluated and
 * appended. */
#define map_index(map, key, key_size, pool, vec, ...)                     \
	({                                                                \
		size_t index_ = map_intern(map, key, key_size, (vec)->n); \
		if (index_ == (vec)->n)                                   \
			vec_add(pool, vec, __VA_ARGS__);                  \
		index_;                                                   \
	})
#define map_index_text(map, key, ...)                              \
	({                                                         \
		const char *text_ = (key);                         \
		map_index(map, text_, strlen(text_), __VA_ARGS__); \
	})

static inline bool map_add_text(struct map *map, const char *key)
{
	return map_add(map, key, strlen(key));
}
