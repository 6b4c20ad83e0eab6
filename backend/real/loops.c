#include "backend/real/real.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each turn is four instructions, of which one is a branch. The multiplications wait for each other, which makes the
 * loop last for many rotations of multiplexed counters. */
#if defined(__x86_64__)
#define TURN "1: imul %1, %1; imul %1, %1; dec %0; jnz 1b"
#elif defined(__aarch64__)
#define TURN "1: mul %1, %1, %1; mul %1, %1, %1; subs %0, %0, #1; b.ne 1b"
#else
#define TURN ""
#endif

static int run_instructions(void)
{
	unsigned long turns = LOOP_BRANCHES, product = 3;
	__asm__ volatile(TURN : "+r"(turns), "+r"(product) : : "cc");
	return 0;
}

/* One page, given back each time, so that neither its size nor huge pages matter. */
static int fault_pages(void)
{
	size_t size = (size_t)sysconf(_SC_PAGESIZE);
	char *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return -errno;
	int rc = 0;
	for (int i = 0; i < LOOP_PAGE_FAULTS && rc == 0; i++) {
		*(volatile char *)page = 1;
		rc = madvise(page, size, MADV_DONTNEED) < 0 ? -errno : 0;
	}
	munmap(page, size);
	return rc;
}

static int use_cpu_time(void)
{
	struct timespec start, now;
	if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start) < 0)
		return -errno;
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((int64_t)(now.tv_sec - start.tv_sec) * (int64_t)NS_PER_SECOND + now.tv_nsec - start.tv_nsec <
	       LOOP_CPU_TIME_NS);
	return 0;
}

static int run(struct loop_runner *runner UNUSED, enum loop_kind kind)
{
	return kind == INSTRUCTION_LOOP ? run_instructions() : kind == PAGE_FAULT_LOOP ? fault_pages() : use_cpu_time();
}

typedef cpu_set_t cpu_mask[CPU_LIMIT / CPU_SETSIZE];

static int move(struct loop_runner *runner UNUSED, struct cpu cpu)
{
	cpu_mask mask = { 0 };
	CPU_SET_S((size_t)cpu.number, sizeof mask, mask);
	return sched_setaffinity(0, sizeof mask, mask) < 0 ? -errno : 0;
}

int real_loop_runner(struct pool *pool, struct loop_runner **out)
{
	cpu_mask mask;
	if (sched_getaffinity(0, sizeof mask, mask) < 0)
		return -errno;
	*out = pool_one(pool, struct loop_runner);
	**out = (struct loop_runner){ .has_instruction_loop = *TURN != '\0', .move = move, .run = run };
	for (int number = 0; number < CPU_LIMIT; number++)
		if (CPU_ISSET_S((size_t)number, sizeof mask, mask))
			cpuset_add(pool, &(*out)->cpus, (struct cpu){ number });
	return 0;
}
