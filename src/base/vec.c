#include "base/vec.h"

void *vec_make_room(struct pool *pool, void *items, size_t *room, size_t wanted, size_t item_size)
{
	if (items && wanted <= *room)
		return items;
	size_t grown = *room ? 2 * *room : 4;
	grown = MAX(grown, wanted);
	items = pool_resize(pool, items, grown, item_size);
	*room = grown;
	return items;
}

int compare_ints(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

int compare_u64s(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
