/* counters.h: perf_event_open and what follows it. Each call needs the lock, and fails with -errno. */
#pragma once

#include "backend/fake/preload/descriptors.h"

/* The arguments of the system call. */
struct open_call {
	struct perf_event_attr *attr;
	pid_t pid;
	int cpu, group_fd;
	unsigned long flags;
};

long counter_open(struct open_call call);

/* NOT_OURS unless `fd` is a counter. */
long counter_read(int fd, void *bytes, size_t size);
long counter_ioctl(int fd, unsigned long request, void *argument);
/* For prctl: switches every counter that the process opened. */
long counters_switch(bool on);
