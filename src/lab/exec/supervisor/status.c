/* The calls that ask about a path without opening it. */
#include "lab/exec/supervisor/files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { SYSFS_FILE_SIZE = 4096 };

/* Returns 0, -errno or NOT_OURS. */
static long find_status(struct call *call, int folder_fd, uint64_t name, uint64_t flags, struct stat *out)
{
	static const mode_t modes[] = {
		[FAKE_FILE] = S_IFREG | 0444, [FAKE_FOLDER] = S_IFDIR | 0555, [FAKE_LINK] = S_IFLNK | 0777
	};
	struct location location;
	locate(call, folder_fd, name, &location);
	if (location.kind == LOCATION_REAL)
		return NOT_OURS;
	if (location.kind == LOCATION_PROXY)
		return or_errno(fstatat(AT_FDCWD, location.path, out, (int)(flags & AT_SYMLINK_NOFOLLOW)));
	struct fake_path found =
		describe(call, location.path, location.must_be_folder || !(flags & AT_SYMLINK_NOFOLLOW));
	if (found.kind == FAKE_ABSENT)
		return -ENOENT;
	bool is_in_sysfs = found.kind == FAKE_FILE && text_after(location.path, "/sys/");
	*out = (struct stat){ .st_ino = inode_of(call->supervisor, found.real_path),
			      .st_mode = modes[found.kind],
			      .st_nlink = 1,
			      .st_size = is_in_sysfs ? SYSFS_FILE_SIZE : 0,
			      .st_blksize = SYSFS_FILE_SIZE };
	return location.must_be_folder && found.kind != FAKE_FOLDER ? -ENOTDIR : 0;
}

static long give_status(struct call *call, int folder_fd, uint64_t name, uint64_t flags, uint64_t address)
{
	struct stat status;
	return find_status(call, folder_fd, name, flags, &status) ?: call_write(call, address, &status, sizeof status);
}

long answer_fstatat(struct call *call)
{
	return give_status(call, (int)call->args[0], call->args[1], call->args[3], call->args[2]);
}

long answer_fstat(struct call *call)
{
	return give_status(call, (int)call->args[0], 0, 0, call->args[1]);
}

long answer_stat(struct call *call)
{
	return give_status(call, AT_FDCWD, call->args[0], 0, call->args[1]);
}

long answer_lstat(struct call *call)
{
	return give_status(call, AT_FDCWD, call->args[0], AT_SYMLINK_NOFOLLOW, call->args[1]);
}

long answer_statx(struct call *call)
{
	struct stat status = { 0 };
	long result = find_status(call, (int)call->args[0], call->args[1], call->args[2], &status);
	struct statx extended = { .stx_mask = STATX_BASIC_STATS,
				  .stx_blksize = (uint32_t)status.st_blksize,
				  .stx_nlink = (uint32_t)status.st_nlink,
				  .stx_uid = status.st_uid,
				  .stx_gid = status.st_gid,
				  .stx_mode = (uint16_t)status.st_mode,
				  .stx_ino = status.st_ino,
				  .stx_size = (uint64_t)status.st_size,
				  .stx_mtime.tv_sec = status.st_mtime,
				  .stx_dev_major = major(status.st_dev),
				  .stx_dev_minor = minor(status.st_dev) };
	return result ?: call_write(call, call->args[4], &extended, sizeof extended);
}

static long check_access(struct call *call, int folder_fd, uint64_t name, uint64_t wanted)
{
	struct stat status = { 0 };
	long result = find_status(call, folder_fd, name, 0, &status);
	return result ?: (wanted & W_OK) || ((wanted & X_OK) && !(status.st_mode & S_IXUSR)) ? -EACCES : 0;
}

long answer_faccessat(struct call *call)
{
	return check_access(call, (int)call->args[0], call->args[1], call->args[2]);
}

long answer_access(struct call *call)
{
	return check_access(call, AT_FDCWD, call->args[0], call->args[1]);
}

static long read_link(struct call *call, int folder_fd, uint64_t name, uint64_t address, int room)
{
	struct location location;
	locate(call, folder_fd, name, &location);
	const char *number = text_after(location.path, "/proc/self/fd/"), *target;
	char real_target[PATH_MAX];
	int fd;
	if (location.kind == LOCATION_FAKED) {
		struct fake_path found = describe(call, location.path, location.must_be_folder);
		if (found.kind != FAKE_LINK)
			return found.kind == FAKE_ABSENT ? -ENOENT : -EINVAL;
		target = found.target;
	} else if (location.kind == LOCATION_PROXY) {
		ssize_t length = readlink(location.path, real_target, sizeof real_target);
		if (length < 0)
			return -errno;
		target = pool_strndup(call->pool, real_target, (size_t)length);
	} else {
		/* Some programs learn the real path of a file from its descriptor. */
		target = number && text_to_int(number, &fd) ? faked_descriptor_path(call, fd) : NULL;
	}
	if (!target || room <= 0)
		return NOT_OURS;
	size_t length = strnlen(target, (size_t)room);
	return call_write(call, address, target, length) ?: (long)length;
}

long answer_readlinkat(struct call *call)
{
	return read_link(call, (int)call->args[0], call->args[1], call->args[2], (int)call->args[3]);
}

long answer_readlink(struct call *call)
{
	return read_link(call, AT_FDCWD, call->args[0], call->args[1], (int)call->args[2]);
}

static long give_file_system(struct call *call, int folder_fd, uint64_t name)
{
	struct location location;
	locate(call, folder_fd, name, &location);
	if (location.kind != LOCATION_FAKED)
		return NOT_OURS;
	if (describe(call, location.path, true).kind == FAKE_ABSENT)
		return -ENOENT;
	struct statfs system = { .f_type = SYSFS_MAGIC, .f_bsize = SYSFS_FILE_SIZE, .f_namelen = NAME_MAX };
	if (text_after(location.path, "/sys/fs/cgroup"))
		system.f_type = CGROUP2_SUPER_MAGIC;
	else if (text_after(location.path, "/sys/kernel/tracing"))
		system.f_type = TRACEFS_MAGIC;
	else if (text_after(location.path, "/proc"))
		system.f_type = PROC_SUPER_MAGIC;
	return call_write(call, call->args[1], &system, sizeof system);
}

long answer_statfs(struct call *call)
{
	return give_file_system(call, AT_FDCWD, call->args[0]);
}

long answer_fstatfs(struct call *call)
{
	return give_file_system(call, (int)call->args[0], 0);
}

/* A faked file has no extended attributes. */
long answer_listxattr(struct call *call)
{
	struct stat status;
	return find_status(call, AT_FDCWD, call->args[0], AT_SYMLINK_NOFOLLOW, &status);
}

long answer_getxattr(struct call *call)
{
	return answer_listxattr(call) ?: -ENODATA;
}
