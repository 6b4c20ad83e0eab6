/* cgroup.h: the cgroup tree that perf events use. A cgroup's name is its path below the root, which is "/" or, as a
 * pattern finds it, "". */
#pragma once

#include "base/text.h"
#include "engine/machine/machine.h"

/* Opens a cgroup by name, with or without a leading slash. The error names it and the next step; its cause is ENOENT
 * if there is no such cgroup. */
bool cgroup_open(struct machine *machine, const char *name, struct handle *handle, struct error *err);

/* Asks for WAKE_CGROUP_CHANGED, and gives the path that it will carry. NULL for the root, which cannot change, and
 * where cgroup_open() would find no file system. If the backend cannot watch it, a note says so. */
const char *cgroup_watch(struct machine *machine, const char *name, struct pool *pool);

struct cgroup {
	const char *name;
	uint64_t serial; /* of a pattern's match: it changes when the cgroup is recreated */
};

typedef VEC(struct cgroup) cgroup_list;

/* Whether the argument of --for-each-cgroup is a list of patterns and not of names. */
bool cgroup_is_pattern(const char *list);
/* Appends the cgroups that --for-each-cgroup's list stands for, each once, to a vector in `pool`: names in the order
 * given, or the matches of its patterns. With `must_match`, a pattern that matches nothing is an error.
 * With `watch`, the backend's folders_changed() will tell when it is worth asking again. */
bool cgroup_expand(struct machine *machine, const char *list, bool must_match, bool watch, struct pool *pool,
		   cgroup_list *cgroups, struct error *err);
