/* files.h: the fixture's /sys and /proc, as the programs of the tree see them.
 *
 * An open faked file or folder is a memfd, whose name leads back to its path. So the kernel does the reading, copying
 * and closing, and the supervisor keeps nothing for it. */
#pragma once

#include "lab/exec/supervisor/state.h"

#include <sys/stat.h>

/* Where the path of a call leads. */
struct location {
	enum {
		LOCATION_REAL,  /* the real kernel can answer */
		LOCATION_FAKED, /* the fixture's, whether or not it has anything there */
		LOCATION_PROXY, /* real, but named from a faked folder: the supervisor must make the call itself */
	} kind;
	bool must_be_folder; /* it ended in a slash or a dot */
	char path[PATH_MAX]; /* absolute, with no "." or ".."; empty if it could not be read */
};

/* paths.c */
void locate(struct call *call, int folder_fd, uint64_t name_address, struct location *out);
/* The faked path that is open at this descriptor of the caller, or NULL. */
const char *faked_descriptor_path(struct call *call, int fd);
/* A new memfd that stands for the path. */
int faked_descriptor_new(struct call *call, const char *path);
bool path_is_faked(struct call *call, const char *path);
/* Whether a faked folder shows the real one's entries too. */
bool path_is_shared(struct call *call, const char *path);
/* The path by which the supervisor reaches a real file, even if it runs under another supervisor itself. */
const char *real_path(struct call *call, const char *path);
ino_t inode_of(struct supervisor *supervisor, const char *path);
struct fake_path describe(struct call *call, const char *path, bool follow);

/* open.c */
call_handler answer_openat, answer_openat2, answer_open, answer_creat, answer_lseek, answer_pread;

/* folders.c */
call_handler answer_getdents;
/* Moves the faked folder at the caller's descriptor to 0, or to a position that getdents has given. */
long seek_folder(struct call *call, int fd, uint64_t position);

/* status.c */
call_handler answer_fstatat, answer_fstat, answer_statx, answer_stat, answer_lstat, answer_faccessat, answer_access,
	answer_readlinkat, answer_readlink, answer_statfs, answer_fstatfs, answer_getxattr, answer_listxattr;
