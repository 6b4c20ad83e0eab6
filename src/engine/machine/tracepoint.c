#include "engine/machine/machine.h"

#include "base/text.h"

#include <errno.h>
#include <fnmatch.h>

static bool hint_at_access(struct error *err)
{
	if (err->cause == EACCES || err->cause == EPERM)
		error_hint(err,
			   "run as root, or open tracefs to all: sudo mount -o remount,mode=755 /sys/kernel/tracing");
	return false;
}

static bool list_systems_in(struct machine *machine, const char *mount, struct pool *pool, folder_listing *systems,
			    struct error *err)
{
	if (!machine_list(machine, pool, systems, err, "%s/events", mount))
		return hint_at_access(err);
	if (systems->n)
		machine->tracepoint_root = mount;
	return true;
}

static bool list_systems(struct machine *machine, struct pool *pool, folder_listing *systems, struct error *err)
{
	const char *mount = machine->tracepoint_root ? machine->tracepoint_root : "/sys/kernel/tracing";
	if (!list_systems_in(machine, mount, pool, systems, err))
		return false;
	if (systems->n)
		return true;
	if (!machine_find_mount(machine, "tracefs", NULL, &mount, err))
		return false;
	/* debugfs mounts it on first use, and until then /proc/mounts does not show it. */
	if (!list_systems_in(machine, mount ? mount : "/sys/kernel/debug/tracing", pool, systems, err))
		return false;
	if (systems->n)
		return true;
	error_set(err, ENOENT, "cannot find the tracepoints in /sys/kernel/tracing");
	return error_hint(err, "mount tracefs: sudo mount -t tracefs none /sys/kernel/tracing");
}

bool tracepoint_matching(struct machine *machine, const char *system, const char *name, struct pool *pool,
			 tracepoint_list *found, struct error *err)
{
	folder_listing systems, names;
	if (!list_systems(machine, pool, &systems, err))
		return false;
	vec_each (folder, &systems) {
		if (!folder->is_folder || fnmatch(system, folder->name, 0) != 0)
			continue;
		if (!machine_list(machine, pool, &names, err, "%s/events/%s", machine->tracepoint_root, folder->name))
			return hint_at_access(err);
		vec_each (entry, &names)
			if (entry->is_folder && fnmatch(name, entry->name, 0) == 0)
				vec_add(pool, found, (struct tracepoint){ folder->name, entry->name });
	}
	return true;
}

bool tracepoint_id(struct machine *machine, struct tracepoint tracepoint, bool *countable, uint64_t *id,
		   struct error *err)
{
	char *text;
	if (!machine_read_optional(machine, &text, err, "%s/events/%s/%s/id", machine->tracepoint_root,
				   tracepoint.system, tracepoint.name))
		return hint_at_access(err);
	*countable = text != NULL;
	return !text || text_to_u64(text_trim(text), 10, id) || machine_bad_file(machine, text, "a number", err);
}
