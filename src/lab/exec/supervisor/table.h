/* table.h: objects by a number, such as a pid or an inode. Unlike in a map, they can be taken out again. */
#pragma once

#include "base/vec.h"

struct table_entry {
	uint64_t key;
	void *object;
};

/* In rising order of keys. All zeros is an empty one. */
typedef VEC(struct table_entry) object_table;

/* NULL if the key is absent. */
void *table_find(const object_table *table, uint64_t key);
/* The key must be absent. */
void table_add(struct pool *pool, object_table *table, uint64_t key, void *object);
/* The key must be present. */
void table_remove(object_table *table, uint64_t key);
