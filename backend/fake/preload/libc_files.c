/* Entry points that take a path, or read a file anew. */
#include "backend/fake/preload/entry.h"
#include "backend/fake/preload/files.h"
#include "backend/fake/preload/paths.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/statfs.h>
#include <unistd.h>

static long refuse_writing(const char *name)
{
	guest_say("a case may not write files: %s", name);
	return -EROFS;
}

static long open_place(struct place *place, int folder_fd, const char *name, int flags)
{
	long result = PLACE_CALL(place, folder_fd, name, faked_open(place->path, flags));
	bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC));
	if (result == NOT_OURS && writes && guest_is_sealed() && strcmp(name, "/dev/null") != 0)
		return refuse_writing(name);
	return result;
}

/* The argument that follows `flags`, if they call for one. */
#define MODE_AFTER(flags)                                                            \
	({                                                                           \
		va_list args_;                                                       \
		va_start(args_, flags);                                              \
		bool given_ = ((flags)&O_CREAT) || ((flags)&O_TMPFILE) == O_TMPFILE; \
		mode_t mode_ = given_ ? va_arg(args_, mode_t) : 0;                   \
		va_end(args_);                                                       \
		mode_;                                                               \
	})

ENTRY(int, openat, int folder_fd, const char *name, int flags, ...)
{
	struct place place;
	mode_t mode = MODE_AFTER(flags);
	RETURN_EITHER(open_place(&place, folder_fd, name, flags), REAL(openat)(folder_fd, place.name, flags, mode));
}
ENTRY_ALIAS(openat, openat64);

ENTRY(int, open, const char *name, int flags, ...)
{
	return entry_openat(AT_FDCWD, name, flags, MODE_AFTER(flags));
}
ENTRY_ALIAS(open, open64);

ENTRY(int, __openat_2, int folder_fd, const char *name, int flags)
{
	return entry_openat(folder_fd, name, flags, 0);
}
ENTRY_ALIAS(__openat_2, __openat64_2);

ENTRY(int, __open_2, const char *name, int flags)
{
	return entry_openat(AT_FDCWD, name, flags, 0);
}
ENTRY_ALIAS(__open_2, __open64_2);

ENTRY(int, creat, const char *name, mode_t mode)
{
	return entry_openat(AT_FDCWD, name, O_WRONLY | O_CREAT | O_TRUNC, mode);
}
ENTRY_ALIAS(creat, creat64);

static long open_for_stream(const char *name, const char *mode)
{
	struct place place;
	int access_mode = mode[0] == 'r' && !strchr(mode, '+') ? O_RDONLY : O_RDWR;
	return open_place(&place, AT_FDCWD, name, access_mode | (strchr(mode, 'e') ? O_CLOEXEC : 0));
}

ENTRY(FILE *, fopen, const char *name, const char *mode)
{
	long fd = open_for_stream(name, mode);
	if (fd == NOT_OURS)
		return REAL(fopen)(name, mode);
	return libc_result(fd) < 0 ? NULL : fdopen((int)fd, mode);
}
ENTRY_ALIAS(fopen, fopen64);
ENTRY_ALIAS(fopen, setmntent);

ENTRY(FILE *, freopen, const char *name, const char *mode, FILE *stream)
{
	long fd = name ? open_for_stream(name, mode) : NOT_OURS;
	if (fd == NOT_OURS)
		return REAL(freopen)(name, mode, stream);
	if (libc_result(fd) < 0)
		return NULL;
	char link[48];
	snprintf(link, sizeof link, "/proc/self/fd/%ld", fd);
	stream = REAL(freopen)(link, mode, stream);
	close((int)fd);
	return stream;
}
ENTRY_ALIAS(freopen, freopen64);

static void refresh_if(bool from_start, int fd)
{
	if (from_start)
		(void)DESCRIPTOR_CALL(fd, faked_refresh(fd));
}

ENTRY(off_t, lseek, int fd, off_t offset, int whence)
{
	refresh_if(offset == 0 && whence == SEEK_SET, fd);
	return REAL(lseek)(fd, offset, whence);
}
ENTRY_ALIAS(lseek, lseek64);

ENTRY(ssize_t, pread, int fd, void *bytes, size_t size, off_t offset)
{
	refresh_if(offset == 0, fd);
	return REAL(pread)(fd, bytes, size, offset);
}
ENTRY_ALIAS(pread, pread64);

ENTRY(void, rewind, FILE *stream)
{
	refresh_if(true, fileno(stream));
	REAL(rewind)(stream);
}

static long stat_place(struct place *place, int folder_fd, const char *name, int flags, struct stat *out)
{
	place->name = name;
	if ((flags & AT_EMPTY_PATH) && (!name || !name[0]))
		return DESCRIPTOR_CALL(folder_fd, faked_fstat(folder_fd, out));
	bool follow = !(flags & AT_SYMLINK_NOFOLLOW) || (name && name[0] && strchr("/.", name[strlen(name) - 1]));
	return PLACE_CALL(place, folder_fd, name, faked_stat(place->path, follow, out));
}

ENTRY(int, fstatat, int folder_fd, const char *name, struct stat *out, int flags)
{
	struct place place;
	RETURN_EITHER(stat_place(&place, folder_fd, name, flags, out),
		      REAL(fstatat)(folder_fd, place.name, out, flags));
}
ENTRY_ALIAS(fstatat, fstatat64);

ENTRY(int, stat, const char *name, struct stat *out)
{
	return entry_fstatat(AT_FDCWD, name, out, 0);
}
ENTRY_ALIAS(stat, stat64);

ENTRY(int, lstat, const char *name, struct stat *out)
{
	return entry_fstatat(AT_FDCWD, name, out, AT_SYMLINK_NOFOLLOW);
}
ENTRY_ALIAS(lstat, lstat64);

ENTRY(int, fstat, int fd, struct stat *out)
{
	RETURN_EITHER(DESCRIPTOR_CALL(fd, faked_fstat(fd, out)), REAL(fstat)(fd, out));
}
ENTRY_ALIAS(fstat, fstat64);

/* Programs built for glibc before 2.33 call these four. */
ENTRY(int, __fxstatat, int version UNUSED, int folder_fd, const char *name, struct stat *out, int flags)
{
	return entry_fstatat(folder_fd, name, out, flags);
}
ENTRY_ALIAS(__fxstatat, __fxstatat64);

ENTRY(int, __xstat, int version UNUSED, const char *name, struct stat *out)
{
	return entry_stat(name, out);
}
ENTRY_ALIAS(__xstat, __xstat64);

ENTRY(int, __lxstat, int version UNUSED, const char *name, struct stat *out)
{
	return entry_lstat(name, out);
}
ENTRY_ALIAS(__lxstat, __lxstat64);

ENTRY(int, __fxstat, int version UNUSED, int fd, struct stat *out)
{
	return entry_fstat(fd, out);
}
ENTRY_ALIAS(__fxstat, __fxstat64);

ENTRY(int, statx, int folder_fd, const char *name, int flags, unsigned mask, struct statx *out)
{
	struct place place;
	struct stat status = { 0 };
	long result = stat_place(&place, folder_fd, name, flags, &status);
	if (result == 0)
		*out = (struct statx){ .stx_mask = STATX_BASIC_STATS,
				       .stx_blksize = (uint32_t)status.st_blksize,
				       .stx_nlink = (uint32_t)status.st_nlink,
				       .stx_mode = (uint16_t)status.st_mode,
				       .stx_ino = status.st_ino,
				       .stx_size = (uint64_t)status.st_size };
	RETURN_EITHER(result, REAL(statx)(folder_fd, place.name, flags, mask, out));
}

ENTRY(int, statfs, const char *name, struct statfs *out)
{
	struct place place;
	long type = PLACE_CALL(&place, AT_FDCWD, name, faked_file_system(place.path));
	if (type >= 0)
		*out = (struct statfs){ .f_type = (__typeof__(out->f_type))type,
					.f_bsize = 4096,
					.f_namelen = NAME_MAX };
	RETURN_EITHER(type >= 0 ? 0 : type, REAL(statfs)(name, out));
}
ENTRY_ALIAS(statfs, statfs64);

ENTRY(int, faccessat, int folder_fd, const char *name, int mode, int flags)
{
	struct place place;
	RETURN_EITHER(PLACE_CALL(&place, folder_fd, name, faked_access(place.path, mode)),
		      REAL(faccessat)(folder_fd, place.name, mode, flags));
}

ENTRY(int, access, const char *name, int mode)
{
	struct place place;
	RETURN_EITHER(PLACE_CALL(&place, AT_FDCWD, name, faked_access(place.path, mode)), REAL(access)(name, mode));
}

ENTRY(int, euidaccess, const char *name, int mode)
{
	return entry_faccessat(AT_FDCWD, name, mode, AT_EACCESS);
}
ENTRY_ALIAS(euidaccess, eaccess);

ENTRY(ssize_t, readlinkat, int folder_fd, const char *name, char *target, size_t size)
{
	struct place place;
	RETURN_EITHER(PLACE_CALL(&place, folder_fd, name, faked_read_link(place.path, target, size)),
		      REAL(readlinkat)(folder_fd, place.name, target, size));
}

ENTRY(ssize_t, readlink, const char *name, char *target, size_t size)
{
	return entry_readlinkat(AT_FDCWD, name, target, size);
}

ENTRY(ssize_t, __readlink_chk, const char *name, char *target, size_t size, size_t room)
{
	return size > room ? REAL(__readlink_chk)(name, target, size, room) : entry_readlink(name, target, size);
}

ENTRY(char *, realpath, const char *name, char *out)
{
	struct place place;
	long result = PLACE_CALL(&place, AT_FDCWD, name, faked_resolve(place.path));
	if (result == NOT_OURS ? !REAL(realpath)(name, place.path) : libc_result(result) < 0)
		return NULL;
	return out ? memcpy(out, place.path, strlen(place.path) + 1) : strdup(place.path);
}

ENTRY(char *, __realpath_chk, const char *name, char *out, size_t room)
{
	return room < PATH_MAX ? REAL(__realpath_chk)(name, out, room) : entry_realpath(name, out);
}

/* For `ls -l`. */
ENTRY(ssize_t, getxattr, const char *name, const char *key, void *value, size_t size)
{
	struct place place;
	RETURN_EITHER(PLACE_CALL(&place, AT_FDCWD, name, -ENODATA), REAL(getxattr)(name, key, value, size));
}

ENTRY(ssize_t, lgetxattr, const char *name, const char *key, void *value, size_t size)
{
	struct place place;
	RETURN_EITHER(PLACE_CALL(&place, AT_FDCWD, name, -ENODATA), REAL(lgetxattr)(name, key, value, size));
}
