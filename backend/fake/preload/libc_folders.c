/* Entry points that list folders. libc's scandir, glob and nftw call its own opendir, so each needs one here. */
#include "backend/fake/preload/entry.h"
#include "backend/fake/preload/files.h"
#include "backend/fake/preload/paths.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

static DIR *open_folder_at(int folder_fd, const char *name)
{
	int fd = openat(folder_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? NULL : fdopendir(fd);
}

ENTRY(DIR *, opendir, const char *name)
{
	struct place place;
	return place_find(&place, AT_FDCWD, name) ? open_folder_at(AT_FDCWD, name) : REAL(opendir)(name);
}

ENTRY(int, closedir, DIR *stream)
{
	int fd = stream ? dirfd(stream) : -1;
	(void)DESCRIPTOR_CALL(fd, descriptors_closed((unsigned)fd, (unsigned)fd));
	return REAL(closedir)(stream);
}

ENTRY(struct dirent *, readdir, DIR *stream)
{
	struct dirent *entry = NULL;
	int fd = dirfd(stream);
	return DESCRIPTOR_CALL(fd, faked_next_entry(fd, &entry)) == NOT_OURS ? REAL(readdir)(stream) : entry;
}
ENTRY_ALIAS(readdir, readdir64);

ENTRY(int, readdir_r, DIR *stream, struct dirent *room, struct dirent **out)
{
	int fd = dirfd(stream);
	if (DESCRIPTOR_CALL(fd, faked_next_entry(fd, out)) == NOT_OURS)
		return REAL(readdir_r)(stream, room, out);
	if (*out)
		*out = memcpy(room, *out, offsetof(struct dirent, d_name) + sizeof room->d_name);
	return 0;
}
ENTRY_ALIAS(readdir_r, readdir64_r);

static long seek_entry(DIR *stream, long position)
{
	int fd = dirfd(stream);
	return DESCRIPTOR_CALL(fd, faked_seek_entry(fd, position));
}

ENTRY(long, telldir, DIR *stream)
{
	RETURN_EITHER(seek_entry(stream, -1), REAL(telldir)(stream));
}

ENTRY(void, seekdir, DIR *stream, long position)
{
	if (seek_entry(stream, position) == NOT_OURS)
		REAL(seekdir)(stream, position);
}

ENTRY(void, rewinddir, DIR *stream)
{
	if (seek_entry(stream, 0) == NOT_OURS)
		REAL(rewinddir)(stream);
}

typedef int entry_filter(const struct dirent *entry);
typedef int entry_order(const struct dirent **a, const struct dirent **b);

static int apply_order(const void *a, const void *b, void *order)
{
	return (*(entry_order **)order)((const struct dirent **)a, (const struct dirent **)b);
}

/* The caller frees the list and each entry, so they come from malloc. */
static int collect(DIR *stream, entry_filter *wanted, struct dirent ***out)
{
	size_t most = 1, n = 0;
	while (entry_readdir(stream))
		most++;
	entry_seekdir(stream, 0);
	struct dirent **list = calloc(most, sizeof *list);
	for (const struct dirent *entry; list && n < most && (entry = entry_readdir(stream));) {
		if (wanted && !wanted(entry))
			continue;
		list[n] = malloc(sizeof *entry);
		if (list[n]) {
			*list[n++] = *entry;
			continue;
		}
		while (n > 0)
			free(list[--n]);
		free(list);
		list = NULL;
	}
	*out = list;
	return list ? (int)n : -1;
}

ENTRY(int, scandirat, int folder_fd, const char *name, struct dirent ***out, entry_filter *wanted, entry_order *order)
{
	struct place place;
	if (!place_find(&place, folder_fd, name))
		return REAL(scandirat)(folder_fd, place.name, out, wanted, order);
	DIR *stream = open_folder_at(AT_FDCWD, place.path);
	if (!stream)
		return -1;
	int n = collect(stream, wanted, out);
	entry_closedir(stream);
	if (n > 0 && order)
		qsort_r(*out, (size_t)n, sizeof **out, apply_order, &order);
	return n;
}
ENTRY_ALIAS(scandirat, scandirat64);

ENTRY(int, scandir, const char *name, struct dirent ***out, entry_filter *wanted, entry_order *order)
{
	return entry_scandirat(AT_FDCWD, name, out, wanted, order);
}
ENTRY_ALIAS(scandir, scandir64);

static void *glob_open(const char *name)
{
	return entry_opendir(name);
}

static struct dirent *glob_read(void *stream)
{
	return entry_readdir(stream);
}

static void glob_close(void *stream)
{
	entry_closedir(stream);
}

ENTRY(int, glob, const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *out)
{
	if (!(flags & GLOB_ALTDIRFUNC)) {
		out->gl_opendir = glob_open;
		out->gl_readdir = glob_read;
		out->gl_closedir = glob_close;
		out->gl_stat = stat;
		out->gl_lstat = lstat;
	}
	return REAL(glob)(pattern, flags | GLOB_ALTDIRFUNC, on_error, out);
}
ENTRY_ALIAS(glob, glob64);

typedef int visitor(const char *path, const struct stat *status, int type, struct FTW *where);

/* Links below the top are never followed: those of sysfs lead in circles. */
static int visit_tree(char path[PATH_MAX], int level, visitor *visit, int flags)
{
	struct stat status;
	if (fstatat(AT_FDCWD, path, &status, level > 0 ? AT_SYMLINK_NOFOLLOW : 0) < 0)
		return -1;
	struct FTW where = { .base = (int)(basename(path) - path), .level = level };
	if (!S_ISDIR(status.st_mode))
		return visit(path, &status, S_ISLNK(status.st_mode) ? FTW_SL : FTW_F, &where);
	bool steered = flags & FTW_ACTIONRETVAL;
	int result = flags & FTW_DEPTH ? 0 : visit(path, &status, FTW_D, &where);
	DIR *stream = result == 0 ? entry_opendir(path) : NULL;
	size_t length = strlen(path);
	for (const struct dirent *entry; stream && result == 0 && (entry = entry_readdir(stream));) {
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		snprintf(path + length, PATH_MAX - length, "/%s", entry->d_name);
		result = visit_tree(path, level + 1, visit, flags);
		path[length] = '\0';
		if (steered && result == FTW_SKIP_SUBTREE)
			result = 0;
	}
	if (!stream)
		return result;
	entry_closedir(stream);
	if (steered && result == FTW_SKIP_SIBLINGS)
		result = 0;
	return result == 0 && (flags & FTW_DEPTH) ? visit(path, &status, FTW_DP, &where) : result;
}

ENTRY(int, nftw, const char *name, visitor *visit, int n_descriptors, int flags)
{
	struct place place;
	if (!place_find(&place, AT_FDCWD, name))
		return REAL(nftw)(name, visit, n_descriptors, flags);
	int result = visit_tree(place.path, 0, visit, flags);
	return (flags & FTW_ACTIONRETVAL) && result > FTW_STOP ? 0 : result;
}
ENTRY_ALIAS(nftw, nftw64);

/* fts calls libc's own opendir and stat too, and is too rare to be written again. */
ENTRY(void *, fts_open, char *const *names, int options, void *order)
{
	struct place place;
	for (char *const *name = names; *name; name++)
		if (place_find(&place, AT_FDCWD, *name)) {
			guest_say("fts_open would see the real %s, not the fixture's; use nftw or opendir", *name);
			errno = ENOTSUP;
			return NULL;
		}
	return REAL(fts_open)(names, options, order);
}
ENTRY_ALIAS(fts_open, fts64_open);

/* As in libc itself, the visitor simply ignores the argument that it does not know. */
ENTRY(int, ftw, const char *name, visitor *visit, int n_descriptors)
{
	struct place place;
	return place_find(&place, AT_FDCWD, name) ? visit_tree(place.path, 0, visit, 0)
						  : REAL(ftw)(name, visit, n_descriptors);
}
ENTRY_ALIAS(ftw, ftw64);
