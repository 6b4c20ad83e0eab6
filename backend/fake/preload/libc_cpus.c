/* Entry points that count CPUs or choose among them. */
#include "backend/fake/preload/cpus.h"
#include "backend/fake/preload/entry.h"

#include <pthread.h>
#include <unistd.h>

ENTRY(int, get_nprocs, void)
{
	RETURN_EITHER(GUEST_CALL(cpus_online()), REAL(get_nprocs)());
}

ENTRY(int, get_nprocs_conf, void)
{
	RETURN_EITHER(GUEST_CALL(cpus_possible()), REAL(get_nprocs_conf)());
}

ENTRY(long, sysconf, int name)
{
	if (name == _SC_NPROCESSORS_ONLN)
		return entry_get_nprocs();
	return name == _SC_NPROCESSORS_CONF ? entry_get_nprocs_conf() : REAL(sysconf)(name);
}
ENTRY_ALIAS(sysconf, __sysconf);

ENTRY(int, sched_getcpu, void)
{
	RETURN_EITHER(GUEST_CALL(affinity_cpu(NULL)), REAL(sched_getcpu)());
}

ENTRY(int, getcpu, unsigned *cpu, unsigned *node)
{
	long found = GUEST_CALL(affinity_cpu(node));
	if (found == NOT_OURS)
		return REAL(getcpu)(cpu, node);
	if (cpu)
		*cpu = (unsigned)found;
	return 0;
}

static bool is_own(pid_t tid)
{
	return tid == 0 || tid == gettid();
}

ENTRY(int, sched_setaffinity, pid_t tid, size_t size, const cpu_set_t *mask)
{
	RETURN_EITHER(GUEST_CALL(affinity_set(is_own(tid), size, mask)), REAL(sched_setaffinity)(tid, size, mask));
}

ENTRY(int, sched_getaffinity, pid_t tid, size_t size, cpu_set_t *mask)
{
	RETURN_EITHER(GUEST_CALL(affinity_get(is_own(tid), size, mask)), REAL(sched_getaffinity)(tid, size, mask));
}

ENTRY(int, pthread_setaffinity_np, pthread_t thread, size_t size, const cpu_set_t *mask)
{
	long result = GUEST_CALL(affinity_set(pthread_equal(thread, pthread_self()), size, mask));
	return result == NOT_OURS ? REAL(pthread_setaffinity_np)(thread, size, mask) : (int)-result;
}

ENTRY(int, pthread_getaffinity_np, pthread_t thread, size_t size, cpu_set_t *mask)
{
	long result = GUEST_CALL(affinity_get(pthread_equal(thread, pthread_self()), size, mask));
	return result == NOT_OURS ? REAL(pthread_getaffinity_np)(thread, size, mask) : (int)-result;
}

/* pthread_create would pass the mask to the real kernel, which may have none of those CPUs. */
ENTRY(int, pthread_attr_setaffinity_np, pthread_attr_t *attr, size_t size, const cpu_set_t *mask)
{
	long result = GUEST_CALL(affinity_set(false, size, mask));
	return result == NOT_OURS || size == 0 ? REAL(pthread_attr_setaffinity_np)(attr, size, mask) : (int)-result;
}
