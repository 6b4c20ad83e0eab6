/* cpus.h: the fixture's CPUs as a program sees them. A thread's affinity is remembered, and moves nothing.
 * Each call needs the lock, and fails with -errno. */
#pragma once

#include "backend/fake/preload/guest.h"

#include <sched.h>

long cpus_online(void);
long cpus_possible(void);
/* Only the calling thread's own affinity is kept: any other thread seems free to run on each online CPU. */
long affinity_set(bool own, size_t size, const cpu_set_t *mask);
long affinity_get(bool own, size_t size, cpu_set_t *mask);
/* The lowest CPU that the calling thread may run on. *node, unless NULL, gets that CPU's. */
long affinity_cpu(unsigned *node);
