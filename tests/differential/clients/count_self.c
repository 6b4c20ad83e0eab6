/* Counts itself from several threads, as a benchmark library would, and prints what each thread saw. */
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { N_THREADS = 4, N_ROUNDS = 50 };

struct totals {
	uint64_t n, running_ns, cycles, instructions;
};

static int open_counter(uint64_t config, int leader)
{
	struct perf_event_attr attr = { .size = sizeof attr,
					.config = config,
					.disabled = leader < 0,
					.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0UL);
	if (fd < 0) {
		perror("perf_event_open");
		exit(1);
	}
	return fd;
}

static void *count(void *out)
{
	struct totals *totals = out, round;
	for (int i = 0; i < N_ROUNDS; i++) {
		int leader = open_counter(PERF_COUNT_HW_CPU_CYCLES, -1);
		int member = open_counter(PERF_COUNT_HW_INSTRUCTIONS, leader);
		ioctl(leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
		usleep(200);
		ioctl(leader, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP);
		if (read(leader, &round, sizeof round) != sizeof round) {
			perror("read");
			exit(1);
		}
		totals->running_ns += round.running_ns;
		totals->cycles += round.cycles;
		totals->instructions += round.instructions;
		close(member);
		close(leader);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[N_THREADS];
	struct totals totals[N_THREADS] = { 0 };
	for (int i = 0; i < N_THREADS; i++)
		pthread_create(&threads[i], NULL, count, &totals[i]);
	for (int i = 0; i < N_THREADS; i++) {
		pthread_join(threads[i], NULL);
		printf("%.3f GHz, %.3f per cycle, %s\n", (double)totals[i].cycles / (double)totals[i].running_ns,
		       (double)totals[i].instructions / (double)totals[i].cycles,
		       totals[i].running_ns >= N_ROUNDS * 200000ULL ? "as long as it slept" : "too short");
	}
	return 0;
}
