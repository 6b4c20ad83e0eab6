/* Linked statically, so that no library can be loaded into it. It reaches the kernel with inline instructions. */
#include "probe.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

static long kernel(long number, long a, long b, long c, long d)
{
#ifdef __x86_64__
	register long fourth __asm__("r10") = d, fifth __asm__("r8") = 0;
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth)
			 : "rcx", "r11", "memory");
	return number;
#elif defined __aarch64__
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c,
			 x3 __asm__("x3") = d, x4 __asm__("x4") = 0;
	__asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4) : "memory");
	return x0;
#else
	return syscall(number, a, b, c, d, 0L);
#endif
}

static void counts(const char *unused UNUSED)
{
	struct perf_event_attr attr = { .size = sizeof attr, .config = PERF_COUNT_HW_CPU_CYCLES, .disabled = 1 };
	long cycles = -1, fd = kernel(SYS_perf_event_open, (long)&attr, 0, -1, -1);
	kernel(SYS_ioctl, fd, PERF_EVENT_IOC_ENABLE, 0, 0);
	kernel(SYS_ioctl, fd, PERF_EVENT_IOC_DISABLE, 0, 0);
	kernel(SYS_read, fd, (long)&cycles, sizeof cycles, 0);
	printf("%ld ", cycles);
}

/* The buffer holds one entry at a time. */
static void lists(const char *path)
{
	struct dirent64 entry;
	long fd = kernel(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_DIRECTORY, 0);
	printf("%ld ", kernel(SYS_getdents64, fd, (long)&entry, 8, 0));
	while (kernel(SYS_getdents64, fd, (long)&entry, 40, 0) > 0)
		printf("%s ", entry.d_name);
}

static const struct probe probes[] = { { "counts", counts }, { "lists", lists } };

int main(int argc, char **argv)
{
	if (argc > 1)
		return run_probe(probes, ARRAY_LENGTH(probes), argv);
	puts("a static program ran");
	return 0;
}
