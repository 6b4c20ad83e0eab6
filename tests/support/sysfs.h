/* sysfs.h: a backend that is only a tree of files, for testing what reads /sys and /proc. It lives in test_pool(). */
#pragma once

#include "engine/machine/machine.h"

#define SYSFS_CPUS "/sys/devices/system/cpu"
#define SYSFS_PMUS "/sys/bus/event_source/devices"

struct sysfs {
	struct backend backend;
	struct machine *machine; /* which reads it */
	struct notes notes;
	struct cpu_identity identity;
	size_t n_reads;     /* of files and folders, absent ones too */
	size_t n_watched;   /* folders */
	size_t fail_at;     /* this read, counting from 1, gives EIO; 0 for none */
	int watch_result;   /* what watching returns */
	struct map by_path; /* to an index of `nodes` */
	VEC(struct sysfs_node *) nodes;
};

struct sysfs *sysfs_new(void);
/* Makes or replaces a file, to which a newline is added, and makes the folders above it. */
PRINTF_LIKE(3) void sysfs_put(struct sysfs *sysfs, const char *text, const char *path_format, ...);
/* As sysfs_put() for each "name=text" of a list with ';' between them. The names are below `folder`. */
void sysfs_put_all(struct sysfs *sysfs, const char *folder, const char *files);
/* Reading the file or folder, which is made if need be, fails with this errno from now on. */
void sysfs_fail(struct sysfs *sysfs, const char *path, int cause);
/* All the notes so far, a line each. */
const char *sysfs_notes(const struct sysfs *sysfs);

/* Machines with PMUs: a server with top-down events, memory controllers and tracepoints; and a hybrid. */
struct sysfs *sysfs_server(void);
struct sysfs *sysfs_hybrid(void);
