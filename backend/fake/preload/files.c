#include "backend/fake/preload/files.h"

#include "backend/fake/preload/paths.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* A faked folder's descriptor is one of this real folder, in which no name of ours can be found. */
#define STAND_IN_FOLDER "/proc/self/ns"

/* Programs need the real mounts too, but for those that the fake has its own of. */
static void add_real_mounts(struct buffer *out)
{
	struct buffer real = { .pool = out->pool };
	struct error err;
	file_read("/proc/self/mounts", SIZE_MAX / 2, &real, &err);
	string_vec lines = text_split(out->pool, buffer_text(&real), '\n');
	vec_each (line, &lines)
		if (**line && !strstr(*line, " cgroup") && !strstr(*line, " tracefs ") && !strstr(*line, " debugfs "))
			buffer_printf(out, "%s\n", *line);
}

static int fill(int fd, const char *path)
{
	struct buffer text = { .pool = pool_new(guest_pool()) };
	int result = files_call(guest_kernel(), read_file, path, &text);
	if (text_equal(path, "/proc/mounts"))
		add_real_mounts(&text);
	if (ftruncate(fd, 0) < 0 || pwrite(fd, buffer_text(&text), text.length, 0) < 0)
		result = -errno;
	pool_free(text.pool);
	return result;
}

long faked_open(const char *path, int flags)
{
	enum fake_path_kind kind = guest_path_kind(path);
	bool is_folder = kind == FAKE_FOLDER;
	if (kind == FAKE_ABSENT)
		return -ENOENT;
	if ((flags & O_ACCMODE) != O_RDONLY)
		return is_folder ? -EISDIR : -EACCES;
	if (!is_folder && (flags & O_DIRECTORY))
		return -ENOTDIR;
	int fd = is_folder ? open(STAND_IN_FOLDER, O_RDONLY | (flags & O_CLOEXEC))
			   : memfd_create("pmulab", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
	if (fd < 0)
		return -errno;
	int result = is_folder ? 0 : fill(fd, path);
	if (result < 0) {
		close(fd);
		return result;
	}
	struct description *description = descriptor_adopt(fd, is_folder ? DESCRIBES_FOLDER : DESCRIBES_FILE);
	description->path = pool_strdup(description->pool, path);
	return fd;
}

long faked_refresh(int fd)
{
	const struct description *file = descriptor_find(fd, DESCRIBES_FILE);
	if (!file)
		return NOT_OURS;
	fill(fd, file->path);
	return 0;
}

/* Programs that walk a tree tell folders apart by their inode. */
static ino_t inode_of(const char *path)
{
	static struct map inodes;
	inodes.pool = guest_pool();
	return map_intern_text(&inodes, path, inodes.n + 1);
}

/* Its strings last until the next call. */
static struct fake_path describe(const char *path, bool follow)
{
	static struct pool *scratch;
	pool_free(scratch);
	scratch = pool_new(guest_pool());
	return fake_describe_path(guest_kernel(), path, follow, scratch);
}

long faked_read_link(const char *path, char *target, size_t size)
{
	struct fake_path found = describe(path, false);
	if (found.kind != FAKE_LINK)
		return found.kind == FAKE_ABSENT ? -ENOENT : -EINVAL;
	size_t length = strnlen(found.target, size);
	memcpy(target, found.target, length);
	return (long)length;
}

long faked_resolve(char path[PATH_MAX])
{
	struct fake_path found = describe(path, true);
	return found.kind == FAKE_ABSENT ? -ENOENT : snprintf(path, PATH_MAX, "%s", found.real_path);
}

long faked_stat(const char *path, bool follow, struct stat *out)
{
	static const mode_t modes[] = {
		[FAKE_FILE] = S_IFREG | 0444, [FAKE_FOLDER] = S_IFDIR | 0555, [FAKE_LINK] = S_IFLNK | 0777
	};
	struct fake_path found = describe(path, follow);
	if (found.kind == FAKE_ABSENT)
		return -ENOENT;
	*out = (struct stat){ .st_ino = inode_of(found.real_path),
			      .st_mode = modes[found.kind],
			      .st_nlink = 1,
			      .st_size = found.kind == FAKE_FILE && text_after(path, "/sys/") ? 4096 : 0,
			      .st_blksize = 4096 };
	return 0;
}

long faked_fstat(int fd, struct stat *out)
{
	const struct description *found = descriptor_find(fd, DESCRIBES_FOLDER);
	if (!found)
		found = descriptor_find(fd, DESCRIBES_FILE);
	return found && faked_stat(found->path, true, out) == 0 ? 0 : NOT_OURS;
}

long faked_access(const char *path, int mode)
{
	enum fake_path_kind kind = guest_path_kind(path);
	if (kind == FAKE_ABSENT)
		return -ENOENT;
	return (mode & W_OK) || ((mode & X_OK) && kind != FAKE_FOLDER) ? -EACCES : 0;
}

long faked_file_system(const char *path)
{
	if (guest_path_kind(path) == FAKE_ABSENT)
		return -ENOENT;
	if (text_after(path, "/sys/fs/cgroup"))
		return CGROUP2_SUPER_MAGIC;
	if (text_after(path, "/sys/kernel/tracing"))
		return TRACEFS_MAGIC;
	return text_after(path, "/proc") ? PROC_SUPER_MAGIC : SYSFS_MAGIC;
}

static void add_entry(struct description *folder, const char *name, ino_t inode, unsigned char type)
{
	struct dirent *entry = vec_add(folder->pool, &folder->entries,
				       (struct dirent){ .d_ino = inode, .d_reclen = sizeof *entry, .d_type = type });
	snprintf(entry->d_name, sizeof entry->d_name, "%s", name);
}

static void add_real_entries(struct description *folder, struct pool *scratch)
{
	DIR *stream = opendir(folder->path);
	if (!stream)
		return;
	for (const struct dirent *entry; (entry = readdir(stream));)
		if (entry->d_name[0] != '.' &&
		    !path_is_faked(pool_printf(scratch, "%s/%s", folder->path, entry->d_name)))
			add_entry(folder, entry->d_name, entry->d_ino, entry->d_type);
	closedir(stream);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct dirent *)a)->d_name, ((const struct dirent *)b)->d_name);
}

static void list(struct description *folder)
{
	struct pool *scratch = pool_new(folder->pool);
	folder_listing listing = { 0 };
	folder->entries.n = 0;
	folder->listed = true;
	add_entry(folder, ".", inode_of(folder->path), DT_DIR);
	add_entry(folder, "..", inode_of(".."), DT_DIR);
	files_call(guest_kernel(), list_folder, folder->path, scratch, &listing);
	vec_each (entry, &listing) {
		const char *path = pool_printf(scratch, "%s/%s", folder->path, entry->name);
		if (path_is_faked(path))
			add_entry(folder, entry->name, inode_of(path),
				  entry->is_folder ? DT_DIR
						   : (describe(path, false).kind == FAKE_LINK ? DT_LNK : DT_REG));
	}
	if (path_is_shared(folder->path))
		add_real_entries(folder, scratch);
	vec_sort(&folder->entries, by_name);
	pool_free(scratch);
}

long faked_next_entry(int fd, struct dirent **out)
{
	struct description *folder = descriptor_find(fd, DESCRIBES_FOLDER);
	if (!folder)
		return NOT_OURS;
	if (!folder->listed)
		list(folder);
	*out = folder->position < folder->entries.n ? &folder->entries.at[folder->position++] : NULL;
	return 0;
}

long faked_seek_entry(int fd, long position)
{
	struct description *folder = descriptor_find(fd, DESCRIBES_FOLDER);
	if (!folder)
		return NOT_OURS;
	long before = (long)folder->position;
	if (position >= 0)
		folder->position = (size_t)position;
	if (position == 0)
		folder->listed = false;
	return before;
}
