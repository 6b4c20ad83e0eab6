/* What it takes to read a counter without a system call. */
#include "backend/real/internal.h"

#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)

uint64_t real_read_pmc(struct backend *backend UNUSED, uint32_t index)
{
	uint32_t low, high;
	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
	return (uint64_t)high << 32 | low;
}

uint64_t real_read_time_stamp(struct backend *backend UNUSED)
{
	return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__)

/* A register's number is part of the instruction. */
/* clang-format off */
#define READ_ONE(n) case n: __asm__ volatile("mrs %0, pmevcntr" #n "_el0" : "=r"(value) :: "memory"); break;
#define READ_TEN(tens) \
	READ_ONE(tens##0) READ_ONE(tens##1) READ_ONE(tens##2) READ_ONE(tens##3) READ_ONE(tens##4) \
	READ_ONE(tens##5) READ_ONE(tens##6) READ_ONE(tens##7) READ_ONE(tens##8) READ_ONE(tens##9)
/* clang-format on */

uint64_t real_read_pmc(struct backend *backend UNUSED, uint32_t index)
{
	enum { CYCLE_COUNTER = 31, INSTRUCTION_COUNTER };
	uint64_t value = 0;
	switch (index) {
		READ_TEN()
		READ_TEN(1)
		READ_TEN(2)
		READ_ONE(30)
	case CYCLE_COUNTER:
		__asm__ volatile("mrs %0, pmccntr_el0" : "=r"(value)::"memory");
		break;
	case INSTRUCTION_COUNTER: /* PMICNTR_EL0, which older assemblers lack */
		__asm__ volatile("mrs %0, s3_3_c9_c4_0" : "=r"(value)::"memory");
		break;
	default:
		break;
	}
	return value;
}

uint64_t real_read_time_stamp(struct backend *backend UNUSED)
{
	uint64_t ticks;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks)::"memory");
	return ticks;
}

#else
#define CANNOT_READ_COUNTERS

uint64_t real_read_pmc(struct backend *backend UNUSED, uint32_t index UNUSED)
{
	return 0;
}

uint64_t real_read_time_stamp(struct backend *backend UNUSED)
{
	return 0;
}

#endif

static void unmap_page(void *page)
{
	munmap(page, (size_t)getpagesize());
}

int real_map_counter(struct backend *backend, struct handle counter, const volatile struct perf_event_mmap_page **page)
{
#ifdef CANNOT_READ_COUNTERS
	return -ENOTSUP;
#endif
	void *mapped = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, counter.fd, 0);
	if (mapped == MAP_FAILED)
		return -errno;
	pool_defer(real_of(backend)->pool, unmap_page, mapped);
	*page = mapped;
	return 0;
}
