/* /sys, /proc and the cgroup tree. */
#include "backend/real/internal.h"

#include "base/file.h"
#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { LARGEST_FILE = 64 << 20 };

int real_read_file(struct backend *backend, const char *path, struct buffer *out)
{
	struct real *real = real_of(backend);
	int fd = real_adopt(real, open(path, O_RDONLY | O_CLOEXEC));
	int rc = fd < 0 ? fd : file_read_fd(fd, LARGEST_FILE, out);
	real_close_fd(real, &fd);
	return rc;
}

const char *real_read_text(struct real *real, const char *path, int *rc)
{
	buffer_clear(&real->scratch);
	*rc = real_read_file(&real->backend, path, &real->scratch);
	return *rc < 0 ? NULL : buffer_text(&real->scratch);
}

int real_write_file(struct backend *backend UNUSED, const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	int rc = file_write_fd(fd, text, strlen(text));
	close(fd);
	return rc;
}

static void close_folder(void *folder)
{
	closedir(folder);
}

static int add_entries(const char *path, struct pool *pool, folder_listing *out)
{
	SCRATCH_POOL(scratch, pool);
	DIR *folder = opendir(path);
	if (folder) {
		pool_defer(scratch, close_folder, folder);
		for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
			if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
				vec_add(pool, out,
					(struct folder_entry){ pool_strdup(pool, entry->d_name),
							       entry->d_type == DT_DIR, entry->d_ino });
	}
	return -errno;
}

/* The kernel loses its place in a process's list of threads when one exits during the listing, and then skips a thread
 * that lives. So that list is read twice. */
int real_list_folder(struct backend *backend UNUSED, const char *path, struct pool *pool, folder_listing *out)
{
	int rc = add_entries(path, pool, out);
	if (rc == 0 && out->n > 1 && text_after(path, "/proc/") && text_ends_with(path, "/task"))
		add_entries(path, pool, out);
	vec_sort(out, text_compare);
	vec_filter(entry, out, entry == out->at || !text_equal(entry->name, entry[-1].name));
	return rc;
}

int real_watch_folder(struct backend *backend, const char *path)
{
	struct real *real = real_of(backend);
	if (real->inotify_fd < 0)
		real->inotify_fd = real_adopt(real, inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
	if (real->inotify_fd < 0)
		return real->inotify_fd;
	return real_status(inotify_add_watch(real->inotify_fd, path, IN_CREATE | IN_DELETE | IN_MOVED_TO | IN_ONLYDIR));
}

bool real_folders_changed(struct backend *backend)
{
	struct real *real = real_of(backend);
	char events[4096];
	bool changed = false;
	while (real->inotify_fd >= 0 && read(real->inotify_fd, events, sizeof events) > 0)
		changed = true;
	return changed;
}
