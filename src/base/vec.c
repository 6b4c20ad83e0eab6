#include "base/vec.h"

void *vec_make_room(struct pool *pool, void *items, size_t *room, size_t wanted, size_t item_size)
{
	if (items && wanted <= *room)
		return items;
	size_t grown = *room ? 2 * *room : 4;
	if (grown < wanted)
		grown = wanted;
	items = pool_resize(pool, items, grown, item_size);
	*room = grown;
	return items;
}
