/* counters.h: the backend's table for counting: perf_event_open and its descriptors, CPU times, and the clock. */
#pragma once

#include "backend/backend.h"
#include "base/cpuset.h"

#include <linux/perf_event.h>
#include <sys/types.h>

/* An open counter or cgroup. */
struct handle {
	int fd;
};

#define NO_HANDLE ((struct handle){ -1 })

static inline bool handle_is_open(struct handle handle)
{
	return handle.fd >= 0;
}

/* A perf_event_attr of 144 bytes, whatever the age of the headers: older ones lack config3 and config4. */
union counter_attr {
	struct {
		uint8_t before_config3[128];
		uint64_t config3, config4;
	};
	/* An initializer clears only the member that it names, so this one must reach to the end too. */
	struct {
		struct perf_event_attr base;
		uint8_t after_base[sizeof(struct perf_event_attr) < 144 ? 144 - sizeof(struct perf_event_attr) : 0];
	};
};

enum {
	ANY_TASK = -1, /* whatever runs on the CPU */
	OWN_TASK = 0,  /* ourselves: with inherit and enable_on_exec, a workload that is started later */
};

/* The bit of config1 that asks an Arm PMU to let user space read the counter. */
enum { ARM_USER_ACCESS = 2 };

/* The arguments of perf_event_open. */
struct counter_request {
	union counter_attr attr;
	pid_t tid;
	struct cpu cpu;
	struct handle leader; /* or NO_HANDLE */
	struct handle cgroup; /* or NO_HANDLE; needs ANY_TASK */
	bool is_optional;     /* the caller can do without it, so a capture that lacks it just answers EOPNOTSUPP */
};

struct cpu_times {
	uint64_t user_ns, system_ns;
};

/* Whose user and system time is asked for. */
struct time_owner {
	enum { TIMES_OF_WORKLOAD, TIMES_OF_THREAD, TIMES_OF_PROCESS, TIMES_OF_CPU } kind;
	pid_t tid; /* or the process's id. OWN_TASK is the calling thread */
	struct cpu cpu;
};

struct counter_ops {
	/* `path` is the cgroup's folder, mount point included. */
	int (*open_cgroup)(struct backend *backend, const char *path, struct handle *out);
	int (*open_counter)(struct backend *backend, const struct counter_request *request, struct handle *out);
	/* Switches this counter alone: a member counts while it and its leader are both enabled. */
	int (*enable)(struct backend *backend, struct handle counter);
	int (*disable)(struct backend *backend, struct handle counter);
	int (*set_filter)(struct backend *backend, struct handle counter, const char *filter);
	/* As read(2), in the layout of the counter's read_format. */
	ssize_t (*read_counter)(struct backend *backend, struct handle counter, void *bytes, size_t size);
	void (*close)(struct backend *backend, struct handle handle);
	/* Since the owner came to be. The workload's stand still once it has ended. */
	int (*read_times)(struct backend *backend, struct time_owner owner, struct cpu_times *out);
	/* A monotonic clock. */
	uint64_t (*now_ns)(struct backend *backend);

	/* For reading a counter of the calling thread without a system call. Only the real and the fake kernel have
	 * these. */

	/* The counter's first page, as mmap gives it. It stays mapped as long as the backend lives. */
	int (*map_counter)(struct backend *backend, struct handle counter,
			   const volatile struct perf_event_mmap_page **page);
	/* A hardware counter's register: rdpmc on x86. */
	uint64_t (*read_pmc)(struct backend *backend, uint32_t index);
	/* The clock that such a page converts from: rdtsc on x86. */
	uint64_t (*read_time_stamp)(struct backend *backend);
};

#define counters_call(backend, operation, ...) ((backend)->counters->operation(backend, ##__VA_ARGS__))
