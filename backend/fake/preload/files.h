/* files.h: the fake's files and folders as descriptors, stat results and directory entries.
 * Each call needs the lock, takes a faked path, and fails with -errno. */
#pragma once

#include "backend/fake/preload/descriptors.h"

#include <sys/stat.h>

/* Nothing can be opened for writing. */
long faked_open(const char *path, int flags);
long faked_stat(const char *path, bool follow, struct stat *out);
long faked_access(const char *path, int mode);
long faked_read_link(const char *path, char *target, size_t size);
/* Takes the links out of `path`. */
long faked_resolve(char path[PATH_MAX]);
/* The f_type of statfs. */
long faked_file_system(const char *path);

/* The rest take any descriptor, and give NOT_OURS unless it is a faked one of their kind. */
long faked_fstat(int fd, struct stat *out);
/* Gives an open file today's contents, as the kernel does for a read from its start. */
long faked_refresh(int fd);
/* *out is NULL at the end, and else lives until the folder is closed. Entries come in strcmp order. */
long faked_next_entry(int fd, struct dirent **out);
/* Returns the position before, and moves unless `position` is negative. Position 0 lists the folder anew. */
long faked_seek_entry(int fd, long position);
