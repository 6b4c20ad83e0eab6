#include "lab/exec/supervisor/table.h"

#include <string.h>

/* The position that the key has, or would have. */
static size_t position_of(const object_table *table, uint64_t key)
{
	return vec_bisect(entry, table, entry->key < key);
}

void *table_find(const object_table *table, uint64_t key)
{
	size_t i = position_of(table, key);
	return i < table->n && table->at[i].key == key ? table->at[i].object : NULL;
}

void table_add(struct pool *pool, object_table *table, uint64_t key, void *object)
{
	size_t i = position_of(table, key);
	vec_add(pool, table, (struct table_entry){ 0 });
	memmove(table->at + i + 1, table->at + i, (table->n - 1 - i) * sizeof *table->at);
	table->at[i] = (struct table_entry){ key, object };
}

void table_remove(object_table *table, uint64_t key)
{
	size_t i = position_of(table, key);
	memmove(table->at + i, table->at + i + 1, (--table->n - i) * sizeof *table->at);
}
