/* regions pmulab|papi|reads N: N empty regions of three software events, or as a floor 2 N bare reads of their group.
 * Prints the wall time of the first begin, then the CPU time and the memory of each later region, in ns and bytes. */
#include "pmulab.h"

#include <linux/perf_event.h>
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int leader = -1;

static double now_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double anonymous_bytes(void)
{
	char line[256];
	double kib = 0;
	FILE *status = fopen("/proc/self/smaps_rollup", "r");
	while (status && fgets(line, sizeof line, status))
		if (strncmp(line, "Anonymous:", strlen("Anonymous:")) == 0)
			kib = strtod(line + strlen("Anonymous:"), NULL);
	if (status)
		fclose(status);
	return kib * 1024;
}

static void open_group(void)
{
	static const int configs[] = { PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_CONTEXT_SWITCHES,
				       PERF_COUNT_SW_PAGE_FAULTS };
	for (int i = 0; i < 3; i++) {
		struct perf_event_attr attr = { PERF_TYPE_SOFTWARE, sizeof attr, configs[i],
						.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
							       PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_GROUP };
		int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
		leader = i && fd >= 0 ? leader : fd;
	}
}

static int read_group(const char *name)
{
	uint64_t words[6];
	(void)name;
	if (leader < 0)
		open_group();
	return read(leader, words, sizeof words) != sizeof words;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	bool is_ours = strcmp(argv[1], "pmulab") == 0, is_papi = strcmp(argv[1], "papi") == 0;
	int (*begin)(const char *) = is_ours ? pmulab_region_begin : is_papi ? PAPI_hl_region_begin : read_group;
	int (*end)(const char *) = is_ours ? pmulab_region_end : is_papi ? PAPI_hl_region_end : read_group;
	long n = strtol(argv[2], NULL, 10);

	double first_ns = now_ns(CLOCK_MONOTONIC);
	int rc = begin("empty");
	first_ns = now_ns(CLOCK_MONOTONIC) - first_ns;
	/* PAPI reports an error when it is switched off. */
	if ((rc || end("empty")) && !(is_papi && strcmp(getenv("PAPI_EVENTS") ?: "", "NONE") == 0)) {
		fprintf(stderr, "%s cannot count here\n", argv[1]);
		return 1;
	}
	anonymous_bytes();
	double bytes = anonymous_bytes(), cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
	for (long i = 0; i < n; i++) {
		begin("empty");
		end("empty");
	}
	cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	dprintf(STDOUT_FILENO, "%.0f %.2f %.1f\n", first_ns, cpu_ns / (double)n,
		(anonymous_bytes() - bytes) / (double)n);
	_exit(0); /* with no report */
}
