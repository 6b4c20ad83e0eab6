/* descriptors.h: which of the process's descriptors stand for something of the fake's.
 *
 * Each is a real descriptor too, so that numbers, limits, dup and fcntl behave. It is of a kind that gives an error,
 * never the real machine's answer, to a call that the library does not catch. All but the first need the lock. */
#pragma once

#include "backend/fake/preload/guest.h"

#include <dirent.h>

typedef VEC(struct dirent) dirent_vec;

/* What dup shares. */
struct description {
	enum description_kind {
		DESCRIBES_COUNTER,
		DESCRIBES_FILE,
		DESCRIBES_FOLDER,
		DESCRIBES_START_PIPE, /* a write to it lets the pretended workload go */
	} kind;
	struct pool *pool; /* freed with its last descriptor */
	size_t n_descriptors;
	dev_t device;
	ino_t inode;

	struct handle counter;
	const char *path;
	dirent_vec entries; /* listed at the first read */
	bool listed;
	size_t position;
};

/* False for most descriptors that are not ours, without the lock. */
bool descriptor_may_be_ours(int fd);

/* GUEST_CALL for a call about `fd`. */
#define DESCRIPTOR_CALL(fd, call) (descriptor_may_be_ours(fd) ? GUEST_CALL(call) : NOT_OURS)

/* Makes the open descriptor ours. */
struct description *descriptor_adopt(int fd, enum description_kind kind);
/* NULL unless it is ours and of that kind. */
struct description *descriptor_find(int fd, enum description_kind kind);
/* No descriptor of ours is this high. */
int descriptors_end(void);
/* To be told after the real call. They return 0. */
long descriptor_copied(int fd, int copy);
long descriptors_closed(unsigned first, unsigned last);
