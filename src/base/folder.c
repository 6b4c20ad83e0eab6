#include "base/folder.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

static void close_folder(void *folder)
{
	closedir(folder);
}

int folder_list(struct pool *pool, const char *path, string_vec *names)
{
	*names = (string_vec){ 0 };
	struct pool *scratch = pool_new(pool);
	DIR *folder = opendir(path);
	if (folder) {
		pool_defer(scratch, close_folder, folder);
		for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
			if (entry->d_name[0] != '.')
				vec_add(pool, names, pool_strdup(pool, entry->d_name));
	}
	int cause = errno;
	if (cause == ENOMEM)
		pool_exhausted(pool);
	pool_free(scratch);
	vec_sort(names, text_compare);
	return -cause;
}

static void find_level(struct pool *scratch, const char *folder, const char *level, string_vec *found)
{
	string_vec names = { 0 };
	if (strpbrk(level, "*?["))
		folder_list(scratch, folder, &names);
	else
		vec_add(scratch, &names, level);
	vec_each (name, &names) {
		const char *path = text_concat(scratch, folder, "/", *name);
		if (fnmatch(level, *name, 0) == 0 && (*name != level || lstat(path, &(struct stat){ 0 }) == 0))
			vec_add(scratch, found, path);
	}
}

void folder_find(struct pool *pool, const char *folder, const char *pattern, string_vec *paths)
{
	SCRATCH_POOL(scratch, pool);
	string_vec levels = text_split(scratch, pattern, '/'), found = { 0 };
	vec_add(scratch, &found, folder);
	vec_each (level, &levels) {
		string_vec parents = found;
		found = (string_vec){ 0 };
		vec_each (parent, &parents)
			find_level(scratch, *parent, *level, &found);
	}
	vec_sort(&found, text_compare);
	vec_each (path, &found)
		vec_add(pool, paths, pool_strdup(pool, *path));
}
