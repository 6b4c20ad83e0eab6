#include "lab/reduce/scratch_file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void remove_file(void *path)
{
	unlink(path);
}

bool scratch_file_make(struct pool *pool, const char **path, struct error *err)
{
	char *name = pool_printf(pool, "%s/pmulab-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	int fd = mkstemp(name);
	if (fd < 0)
		return error_set(err, errno, "cannot make %s", name);
	close(fd);
	pool_defer(pool, remove_file, name);
	*path = name;
	return true;
}
