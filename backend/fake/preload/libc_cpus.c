/* libc learns the current CPU without a system call. These make one, which the supervisor answers. */
#include "backend/fake/preload/entry.h"

#include <sys/syscall.h>
#include <unistd.h>

ENTRY(int, getcpu, unsigned *cpu, unsigned *node)
{
	return (int)TEMP_FAILURE_RETRY(syscall(SYS_getcpu, cpu, node, NULL));
}

ENTRY(int, sched_getcpu, void)
{
	unsigned cpu;
	return entry_getcpu(&cpu, NULL) < 0 ? -1 : (int)cpu;
}
