#include "base/map.h"

struct map_entry {
	uint32_t hash; /* never 0 in an entry that is in use */
	uint32_t key_size;
	size_t key_offset, index;
};

static uint32_t hash_of(const unsigned char *key, size_t size)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ key[i]) * UINT64_C(0x100000001b3);
	return (uint32_t)(hash ^ hash >> 32) | UINT32_C(1) << 31;
}

/* The entry of the key, or the free one where it would go. */
static struct map_entry *probe(const struct map *map, uint32_t hash, const void *key, size_t key_size)
{
	for (size_t i = hash;; i++) {
		struct map_entry *entry = &map->entries[i & (map->room - 1)];
		if (!entry->hash || (entry->hash == hash && entry->key_size == key_size &&
				     memcmp(map->keys.data + entry->key_offset, key, key_size) == 0))
			return entry;
	}
}

static void grow(struct map *map)
{
	struct map_entry *old = map->entries;
	size_t old_room = map->room, room = old_room ? 2 * old_room : 16;
	map->entries = pool_array(map->pool, room, struct map_entry);
	map->room = room;
	map->keys.pool = map->pool;
	for (size_t i = 0; i < old_room; i++)
		if (old[i].hash)
			*probe(map, old[i].hash, map->keys.data + old[i].key_offset, old[i].key_size) = old[i];
	pool_release(old);
}

size_t map_find(const struct map *map, const void *key, size_t key_size)
{
	if (!map->n)
		return MAP_ABSENT;
	const struct map_entry *entry = probe(map, hash_of(key, key_size), key, key_size);
	return entry->hash ? entry->index : MAP_ABSENT;
}

static struct map_entry *intern(struct map *map, const void *key, size_t key_size, size_t index)
{
	if (4 * map->n >= 3 * map->room)
		grow(map);
	uint32_t hash = hash_of(key, key_size);
	struct map_entry *entry = probe(map, hash, key, key_size);
	if (!entry->hash) {
		buffer_add(&map->keys, key, key_size);
		*entry = (struct map_entry){ hash, (uint32_t)key_size, map->keys.length - key_size, index };
		map->n++;
	}
	return entry;
}

size_t map_intern(struct map *map, const void *key, size_t key_size, size_t index)
{
	return intern(map, key, key_size, index)->index;
}

size_t map_count(struct map *map, const void *key, size_t key_size)
{
	return intern(map, key, key_size, 0)->index++;
}
