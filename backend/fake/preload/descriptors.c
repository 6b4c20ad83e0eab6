#include "backend/fake/preload/descriptors.h"

#include <sys/stat.h>

static VEC(struct description *) table;

/* How many of ours have a number that ends in these bits. */
enum { HINT_SLOTS = 1024 };
static _Atomic unsigned hints[HINT_SLOTS];

bool descriptor_may_be_ours(int fd)
{
	return fd >= 0 && hints[fd % HINT_SLOTS] > 0;
}

static void assign(size_t fd, struct description *description)
{
	while (table.n <= fd)
		vec_add(guest_pool(), &table, NULL);
	struct description *old = table.at[fd];
	table.at[fd] = description;
	if (description) {
		description->n_descriptors++;
		hints[fd % HINT_SLOTS]++;
	}
	if (old) {
		hints[fd % HINT_SLOTS]--;
		if (--old->n_descriptors == 0)
			pool_free(old->pool);
	}
}

struct description *descriptor_adopt(int fd, enum description_kind kind)
{
	struct stat status = { 0 };
	fstat(fd, &status);
	struct pool *pool = pool_new(guest_pool());
	struct description *description = pool_one(pool, struct description);
	*description =
		(struct description){ .kind = kind, .pool = pool, .device = status.st_dev, .inode = status.st_ino };
	if (guest_is_borrowed())
		return description;
	assign((size_t)fd, description);
	return description;
}

/* libc closes descriptors without telling us, in fclose for one, so an entry may be of an earlier use of the number. */
static struct description *current(int fd)
{
	struct description *description = fd >= 0 && (size_t)fd < table.n ? table.at[fd] : NULL;
	struct stat status;
	if (!description ||
	    (fstat(fd, &status) == 0 && status.st_dev == description->device && status.st_ino == description->inode))
		return description;
	descriptors_closed((unsigned)fd, (unsigned)fd);
	return NULL;
}

struct description *descriptor_find(int fd, enum description_kind kind)
{
	struct description *description = current(fd);
	return description && description->kind == kind ? description : NULL;
}

long descriptor_copied(int fd, int copy)
{
	if (!guest_is_borrowed())
		assign((size_t)copy, current(fd));
	return 0;
}

long descriptors_closed(unsigned first, unsigned last)
{
	if (!guest_is_borrowed())
		for (size_t fd = first; fd <= last && fd < table.n; fd++)
			assign(fd, NULL);
	return 0;
}

int descriptors_end(void)
{
	return (int)table.n;
}
