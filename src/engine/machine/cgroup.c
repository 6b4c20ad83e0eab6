#include "engine/machine/cgroup.h"

#include "base/pattern.h"

#include <errno.h>

enum { MATCH_LIMIT = 5000000 }; /* patterns times cgroups */

/* Where version 1 has the perf_event controller, version 2 lacks it. */
static bool find_root(struct machine *machine, struct error *err)
{
	const char **root = &machine->cgroup_root;
	if (!*root && !machine_find_mount(machine, "cgroup", "perf_event", root, err))
		return false;
	if (!*root && !machine_find_mount(machine, "cgroup2", NULL, root, err))
		return false;
	if (*root)
		return true;
	error_set(err, 0, "no cgroup file system for perf events is mounted");
	return error_hint(err, "mount one: sudo mount -t cgroup2 none /sys/fs/cgroup");
}

/* The name without redundant slashes: "" for the root, else "/a/b". */
static char *path_below_root(struct pool *pool, const char *name)
{
	struct buffer path = { .pool = pool };
	string_vec parts = text_split(pool, name, '/');
	vec_each (part, &parts)
		if (**part)
			buffer_printf(&path, "/%s", *part);
	return buffer_text(&path);
}

static char *path_of(struct machine *machine, struct pool *pool, const char *name)
{
	SCRATCH_POOL(scratch, pool);
	return pool_printf(pool, "%s%s", machine->cgroup_root, path_below_root(scratch, name));
}

bool cgroup_open(struct machine *machine, const char *name, struct handle *handle, struct error *err)
{
	if (!find_root(machine, err))
		return false;
	char *path = path_of(machine, machine->pool, name);
	int rc = counters_call(machine->backend, open_cgroup, path, handle);
	pool_release(path);
	if (rc >= 0)
		return true;
	if (rc != -ENOENT && rc != -ENOTDIR)
		return error_set(err, -rc, "cannot open the cgroup '%.300s' in %s", name, machine->cgroup_root);
	error_set(err, ENOENT, "cannot find the cgroup '%.300s'", name);
	return error_hint(err, "name it by its path below %s; /proc/PID/cgroup shows that of a process",
			  machine->cgroup_root);
}

const char *cgroup_watch(struct machine *machine, const char *name, struct pool *pool)
{
	struct error ignored; /* cgroup_open() will report it */
	if (!name[strspn(name, "/")] || !find_root(machine, &ignored))
		return NULL;
	const char *path = path_of(machine, pool, name);
	int rc = machine->backend->files->watch_cgroup ? files_call(machine->backend, watch_cgroup, path) : 0;
	if (rc < 0 && rc != -ENOENT && rc != -ENOTDIR)
		notes_add(machine->notes, "a cgroup that is made anew would not be counted again: cannot watch %s (%s)",
			  machine->cgroup_root, strerror(-rc));
	return path;
}

bool cgroup_is_pattern(const char *list)
{
	return strpbrk(list, "{}[]()|*+?^$") != NULL;
}

static void watch_for_children(struct machine *machine, const char *path)
{
	int rc = files_call(machine->backend, watch_folder, path);
	if (rc < 0 && rc != -ENOENT)
		notes_add(machine->notes, "new cgroups may be missed: cannot watch all of %s (%s)",
			  machine->cgroup_root, strerror(-rc));
}

/* Every cgroup's path, with no leading slash. The root's is "". */
static bool list_tree(struct machine *machine, bool watch, struct pool *pool, cgroup_list *paths, struct error *err)
{
	vec_add(pool, paths, (struct cgroup){ "", 0 });
	for (size_t i = 0; i < paths->n; i++) {
		const char *parent = paths->at[i].name, *slash = *parent ? "/" : "";
		struct pool *listing = pool_new(pool);
		const char *folder = pool_printf(listing, "%s%s%s", machine->cgroup_root, slash, parent);
		folder_listing entries;
		/* Watch first, so that no child is made unseen between the two calls. */
		if (watch)
			watch_for_children(machine, folder);
		if (!machine_list(machine, listing, &entries, err, "%s", folder))
			return false;
		vec_each (entry, &entries)
			if (entry->is_folder)
				vec_add(pool, paths,
					(struct cgroup){ pool_printf(pool, "%s%s%s", parent, slash, entry->name),
							 entry->serial });
		pool_free(listing);
	}
	vec_sort(paths, text_compare);
	return true;
}

static bool mark_matches(struct pool *pool, const char *pattern, const cgroup_list *paths, bool must_match, bool *marks,
			 struct error *err)
{
	SCRATCH_POOL(scratch, pool);
	const regex_t *regex = pattern_compile(scratch, pattern, REG_NOSUB, err);
	if (!regex)
		return error_prefix(err, "the cgroup pattern ");
	bool matched = false;
	for (size_t i = 0; i < paths->n; i++)
		if (pattern_find(pool, regex, paths->at[i].name, NULL))
			matched = marks[i] = true;
	if (matched || !must_match)
		return true;
	error_set(err, 0, "no cgroup matches '%.300s'", pattern);
	return error_hint(err,
			  "a pattern is a basic regular expression for a path with no leading slash, as in '^web/.*'");
}

static bool add_matches(struct machine *machine, const string_vec *patterns, bool must_match, bool watch,
			struct pool *scratch, cgroup_list *found, struct error *err)
{
	cgroup_list paths = { 0 };
	if (!find_root(machine, err) || !list_tree(machine, watch, scratch, &paths, err))
		return false;
	if (patterns->n * paths.n > MATCH_LIMIT) {
		error_limit(err, "%zu patterns on %zu cgroups pass the limit of %d matches", patterns->n, paths.n,
			    MATCH_LIMIT);
		return error_hint(err, "give fewer patterns, or only plain names");
	}
	bool *marks = pool_array(scratch, paths.n, bool);
	vec_each (pattern, patterns)
		if (**pattern && !mark_matches(scratch, *pattern, &paths, must_match, marks, err))
			return false;
	for (size_t i = 0; i < paths.n; i++)
		if (marks[i])
			vec_add(scratch, found, paths.at[i]);
	return true;
}

bool cgroup_expand(struct machine *machine, const char *list, bool must_match, bool watch, struct pool *pool,
		   cgroup_list *cgroups, struct error *err)
{
	if (!list[strspn(list, ",")])
		return error_usage(err, "--for-each-cgroup needs the name of a cgroup");
	SCRATCH_POOL(scratch, pool);
	string_vec words = text_split(scratch, list, ',');
	cgroup_list found = { 0 };
	bool ok = true;
	if (cgroup_is_pattern(list))
		ok = add_matches(machine, &words, must_match, watch, scratch, &found, err);
	else
		vec_each (word, &words)
			if (**word)
				vec_add(scratch, &found, (struct cgroup){ *word, 0 });
	struct map seen = { .pool = scratch };
	vec_each (cgroup, &found) {
		const char *path = path_below_root(scratch, cgroup->name);
		if (map_add(&seen, path, strlen(path) + 1))
			vec_add(pool, cgroups, (struct cgroup){ pool_strdup(pool, cgroup->name), cgroup->serial });
	}
	return ok;
}
