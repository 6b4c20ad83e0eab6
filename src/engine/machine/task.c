#include "engine/machine/machine.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>

/* A task that has gone leaves no folder. */
static int gone_if_absent(int rc)
{
	return rc == -ENOENT ? -ESRCH : rc;
}

static int list_ids(struct machine *machine, const char *path, struct pool *pool, id_list *ids)
{
	struct pool *names = pool_new(pool);
	folder_listing entries = { 0 };
	size_t first = ids->n;
	int rc = files_call(machine->backend, list_folder, path, names, &entries);
	for (size_t i = 0; rc >= 0 && i < entries.n; i++) {
		int id;
		if (text_to_int(entries.at[i].name, &id))
			vec_add(pool, ids, id);
	}
	pool_free(names);
	if (ids->n > first)
		qsort(ids->at + first, ids->n - first, sizeof *ids->at, compare_ints);
	return rc < 0 ? rc : 0;
}

int task_list_processes(struct machine *machine, struct pool *pool, id_list *pids)
{
	return list_ids(machine, "/proc", pool, pids);
}

int task_list_threads(struct machine *machine, pid_t pid, struct pool *pool, id_list *tids)
{
	char path[sizeof "/proc/-2147483648/task"];
	snprintf(path, sizeof path, "/proc/%d/task", pid);
	size_t before = tids->n;
	int rc = gone_if_absent(list_ids(machine, path, pool, tids));
	/* The folder of a process that ends while it is being listed is empty. */
	return rc == 0 && tids->n == before ? -ESRCH : rc;
}

int task_name(struct machine *machine, pid_t tid, const char **name)
{
	char *text;
	int rc = machine_read(machine, &text, "/proc/%d/comm", tid);
	*name = text;
	return gone_if_absent(rc);
}

int task_newest_id(struct machine *machine, pid_t *id)
{
	char *text;
	int rc = machine_read(machine, &text, "/proc/loadavg");
	if (rc < 0)
		return rc;
	const char *last_field = strrchr(text, ' ');
	return last_field && text_to_int(last_field + 1, id) ? 0 : -EINVAL;
}
