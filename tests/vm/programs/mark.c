/* mark CPU:TIMES...: calls getsid that often on each CPU. Nothing else in a guest does, so its tracepoint is exact. */
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		char *colon;
		cpu_set_t cpus;
		CPU_ZERO(&cpus);
		size_t cpu = strtoul(argv[i], &colon, 10);
		CPU_SET(cpu, &cpus);
		if (*colon != ':' || sched_setaffinity(0, sizeof cpus, &cpus))
			return 1;
		for (unsigned long times = strtoul(colon + 1, NULL, 10); times > 0; times--)
			if (getsid(0) < 0)
				return 1;
	}
	return 0;
}
