/* machine.h: the machine as /sys and /proc describe it, read through the backend.
 * Each fact is read when it is first asked for, and then kept in the machine's pool. */
#pragma once

#include "backend/backend.h"
#include "base/notes.h"

struct machine {
	struct pool *pool;
	struct backend *backend;
	struct notes *notes;
	struct buffer scratch;
	/* Each is NULL until its own file needs it. */
	struct topology *topology;
	struct pmu_cache *pmus;
	const char *cgroup_root;
};

struct machine *machine_new(struct pool *pool, struct backend *backend, struct notes *notes);

/* Reads a file, less its last newline. *text is valid until the next read. Returns 0 or -errno. */
PRINTF_LIKE(3) int machine_read(struct machine *machine, char **text, const char *path_format, ...);
/* Reads a file that holds one decimal number. Returns 0 or -errno; -EINVAL if it holds something else. */
PRINTF_LIKE(3) int machine_read_int(struct machine *machine, int *number, const char *path_format, ...);
