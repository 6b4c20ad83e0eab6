/* files.h: the backend's table for /sys and /proc, which describe the machine. */
#pragma once

#include "backend/backend.h"
#include "base/buffer.h"
#include "base/cpuset.h"

struct folder_entry {
	const char *name;
	bool is_folder;  /* a real one: a link to a folder is not */
	uint64_t serial; /* tells a folder from an earlier one of the same name; 0 if none can have been */
};

typedef VEC(struct folder_entry) folder_listing;

struct cpu_identity {
	char arch[16];   /* as the vendor tables' folders are named: x86, arm64, powerpc, s390, riscv */
	char cpuid[128]; /* GenuineIntel-6-55-4, a MIDR, a PVR...; "" if unknown */
	uint64_t tsc_hz; /* 0 if unknown */
};

struct file_ops {
	/* Appends a file of /sys or /proc to *out. */
	int (*read_file)(struct backend *backend, const char *path, struct buffer *out);
	/* Sets a file of /sys, such as freeze_on_smi. */
	int (*write_file)(struct backend *backend, const char *path, const char *text);
	/* Lists a folder of /sys or /proc into `pool`, in strcmp order, without "." and "..". */
	int (*list_folder)(struct backend *backend, const char *path, struct pool *pool, folder_listing *out);
	/* Has folders_changed() report folders that are made or removed in this cgroup folder. */
	int (*watch_folder)(struct backend *backend, const char *path);
	/* Whether a watched folder may have gained or lost one since the last call. */
	bool (*folders_changed)(struct backend *backend);
	/* Asks for WAKE_CGROUP_CHANGED when the folder is no longer the one that it is now. May be NULL in a backend
	 * that only describes a machine. */
	int (*watch_cgroup)(struct backend *backend, const char *path);
	/* Identifies `cpu`, or with ANY_CPU the machine's first. */
	int (*identify_cpu)(struct backend *backend, struct cpu cpu, struct cpu_identity *out);
};

/* files_call(backend, watch_folder, path) is backend->files->watch_folder(backend, path). */
#define files_call(backend, operation, ...) ((backend)->files->operation(backend, ##__VA_ARGS__))
