/* Cgroups that are watched by name. One that is made anew has another inode. */
#include "backend/real/internal.h"

#include <sys/stat.h>

static ino_t inode_of(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 ? status.st_ino : 0;
}

/* From the top down, so that none is made unseen. Those that are missing are watched at a later change. */
static void watch_ancestors(struct real *real, char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		real_watch_folder(&real->backend, path);
		*slash = '/';
	}
}

int real_watch_cgroup(struct backend *backend, const char *path)
{
	struct real *real = real_of(backend);
	size_t pos = map_index_text(&real->cgroups_by_path, path, real->pool, &real->cgroups,
				    (struct watched_cgroup){ pool_strdup(real->pool, path) });
	struct watched_cgroup *cgroup = &real->cgroups.at[pos];
	char *slash = strrchr(cgroup->path, '/');
	*slash = '\0';
	int rc = real_watch_folder(backend, cgroup->path);
	*slash = '/';
	cgroup->inode = inode_of(path);
	return rc;
}

bool real_take_cgroup_change(struct real *real, bool inotify_is_ready, struct wakeup *out)
{
	if (inotify_is_ready && real_folders_changed(&real->backend))
		real->cgroups_to_check = real->cgroups.n;
	while (real->cgroups_to_check) {
		/* In a ring, so that a stream of changes passes none over. */
		struct watched_cgroup *cgroup = &real->cgroups.at[real->next_cgroup++ % real->cgroups.n];
		real->cgroups_to_check--;
		ino_t known = cgroup->inode;
		if (known && inode_of(cgroup->path) == known)
			continue;
		watch_ancestors(real, cgroup->path);
		cgroup->inode = inode_of(cgroup->path);
		if (cgroup->inode == known)
			continue;
		out->cause = WAKE_CGROUP_CHANGED;
		out->cgroup = cgroup->path;
		return true;
	}
	return false;
}
