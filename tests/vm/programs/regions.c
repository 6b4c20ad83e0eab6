/* regions MODE [N]: regions whose arm64 instructions are known.
 *
 *   nested    four threads and a child each run 10 million in "outer", and twice 5 million in "outer/inner"
 *   long      run 200 million in 100 calls of "work", which spans many turns of multiplexing
 *   empty N   N empty regions, within the region "all"
 *   wander    on CPU 0 and then twice on CPU 2, ten times: sleep, and run 2 million in "work" */
#include "pmulab.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_millions(long millions)
{
	long turns = millions * 500000;
	__asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
}

static void *nest(void *unused)
{
	pmulab_region_begin("outer");
	run_millions(10);
	for (int i = 0; i < 2; i++) {
		pmulab_region_begin("inner");
		run_millions(5);
		pmulab_region_end("inner");
	}
	pmulab_region_end("outer");
	return unused;
}

static void nest_in_threads_and_a_child(void)
{
	pthread_t threads[4];
	pmulab_region_begin("main");
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, nest, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	pmulab_region_end("main");
	if (fork() == 0) {
		nest(NULL);
		_exit(0);
	}
	wait(NULL);
}

static void repeat_empty(long n)
{
	pmulab_region_begin("all");
	for (long i = 0; i < n; i++) {
		pmulab_region_begin("empty");
		pmulab_region_end("empty");
	}
	pmulab_region_end("all");
}

static void work_long(void)
{
	for (int i = 0; i < 100; i++) {
		pmulab_region_begin("work");
		run_millions(2);
		pmulab_region_end("work");
	}
}

static void wander(void)
{
	for (int i = 0; i < 30; i++) {
		cpu_set_t cpus;
		CPU_ZERO(&cpus);
		CPU_SET(i % 3 ? 2 : 0, &cpus);
		sched_setaffinity(0, sizeof cpus, &cpus);
		pmulab_region_begin("work");
		usleep(5000);
		run_millions(2);
		pmulab_region_end("work");
	}
}

int main(int argc, char **argv)
{
	if (argc == 3)
		repeat_empty(strtol(argv[2], NULL, 10));
	else if (argc == 2 && strcmp(argv[1], "wander") == 0)
		wander();
	else if (argc == 2 && strcmp(argv[1], "long") == 0)
		work_long();
	else
		nest_in_threads_and_a_child();
	return 0;
}
