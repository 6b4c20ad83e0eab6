/* inject.h: makes calls of the shipped code fail. The linker and the loader put us in their way: see mk/faults.mk. */
#pragma once

#include "base/common.h"

enum fault_kind {
	FAULT_BACKEND,    /* any operation that can fail gives EIO */
	FAULT_ALLOCATION, /* malloc, calloc or realloc, in our code or a library's */
	FAULT_WRITE,      /* write takes half and then gives ENOSPC; rename gives ENOSPC */
	N_FAULT_KINDS,
};

struct fault {
	enum fault_kind kind;
	size_t call;        /* counted from 1; with 0 none fails */
	bool for_good;      /* all later calls fail too */
	bool after_fixture; /* count calls only once a backend exists */
};

struct injection {
	size_t calls;        /* of the fault's kind */
	long blocks;         /* allocated, less those freed */
	char failed[256];    /* the first call that failed */
	bool lost_a_message; /* a write to standard error failed */
};

void inject_begin(struct fault fault);
struct injection inject_end(void);
/* What was written to standard output or standard error between the two. */
const char *inject_written(int fd);

/* For the wrappers. */

/* A sanitizer allocates before it is ready to watch anything. */
#define UNWATCHED __attribute__((no_sanitize("address", "undefined")))

/* Counts a call, and says whether it is to fail. `detail` may be NULL. */
bool inject_strikes(enum fault_kind kind, const char *call, const char *detail);
void inject_count_blocks(int change);
void inject_backend_made(void);
