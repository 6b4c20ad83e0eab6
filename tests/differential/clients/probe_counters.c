#include "probe.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>

static int open_cycles(struct perf_event_attr attr, int pid, int cpu, int leader, unsigned long flags)
{
	attr.size = sizeof attr;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
	return (int)syscall(SYS_perf_event_open, &attr, pid, cpu, leader, flags);
}

static int open_for(int pid)
{
	return open_cycles((struct perf_event_attr){ 0 }, pid, -1, -1, 0);
}

/* Counts per nanosecond, which do not depend on how long it took; "off" if it has never run. */
static void show_rate(int fd)
{
	uint64_t words[2];
	usleep(100);
	if (fd < 0 || read(fd, words, sizeof words) < 0)
		show(-1);
	else if (words[1] == 0)
		printf("off ");
	else
		printf("%g ", (double)words[0] / (double)words[1]);
}

static void targets(const char *unused UNUSED)
{
	show_rate(open_for(0));
	show_rate(open_for(getpid()));
	show_rate(open_for(4000001));
	show_rate(open_for(4000002));
	show_rate(open_for(INT32_MAX));
	int cgroup = open("/sys/fs/cgroup/web", O_RDONLY);
	show_rate(open_cycles((struct perf_event_attr){ 0 }, cgroup, 2, -1, PERF_FLAG_PID_CGROUP));
	show_rate(open_cycles((struct perf_event_attr){ 0 }, STDIN_FILENO, 2, -1, PERF_FLAG_PID_CGROUP));
	show_rate(open_cycles((struct perf_event_attr){ 0 }, 0, -1, cgroup, 0));
	show(syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0UL));
}

static void copies(const char *unused UNUSED)
{
	int fd = open_cycles((struct perf_event_attr){ 0 }, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	show(fcntl(fd, F_GETFD));
	int others[] = { dup(fd), dup2(fd, 40), dup3(fd, 41, O_CLOEXEC), fcntl(fd, F_DUPFD, 50) };
	close(fd);
	array_each (other, others)
		show_rate(*other);
	close_range(40, 50, 0);
	show_rate(40);
	/* libc closes this one unseen, and the number comes back as another file's. */
	fclose(fdopen(others[0], "r"));
	char byte;
	open("/dev/zero", O_RDONLY);
	show(open("/dev/zero", O_RDONLY) == others[0]);
	show(read(others[0], &byte, 1));
}

static void switches(const char *unused UNUSED)
{
	uint64_t words[2];
	int fd = open_cycles((struct perf_event_attr){ .disabled = 1 }, 0, -1, -1, 0);
	show_rate(fd);
	prctl(PR_TASK_PERF_EVENTS_ENABLE, 0L, 0L, 0L, 0L);
	show_rate(fd);
	show(syscall(SYS_ioctl, fd, PERF_EVENT_IOC_DISABLE, 0));
	show(ioctl(fd, PERF_EVENT_IOC_RESET, 0));
	show(syscall(SYS_read, fd, words, sizeof words));
	show((long)words[0]);
	show(ioctl(fd, FIOCLEX));
	show(mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED ? -1 : 0);
}

static void samples(const char *unused UNUSED)
{
	show(open_cycles((struct perf_event_attr){ .sample_period = 1000 }, 0, -1, -1, 0));
}

/* On the real clock a child is real, and is counted as the workload. */
static void forks(const char *unused UNUSED)
{
	int own = open_for(0), status;
	pid_t child = fork();
	if (child == 0) {
		show_rate(own);
		exit(0);
	}
	int fd = open_cycles((struct perf_event_attr){ .disabled = 1, .enable_on_exec = 1 }, child, -1, -1, 0);
	waitpid(child, &status, 0);
	show_rate(fd);
}

static void bypasses(const char *unused UNUSED)
{
#ifdef __x86_64__
	long result = SYS_perf_event_open;
	__asm__ volatile("syscall" : "+a"(result) : "D"(0L) : "rcx", "r11", "memory");
#elif defined __aarch64__
	register long number __asm__("x8") = SYS_perf_event_open, result __asm__("x0") = 0;
	__asm__ volatile("svc 0" : "+r"(result) : "r"(number) : "memory");
#endif
	printf("the real kernel answered ");
}

static void *show_affinity(void *unused UNUSED)
{
	cpu_set_t mask;
	pthread_getaffinity_np(pthread_self(), sizeof mask, &mask);
	show(CPU_COUNT(&mask));
	return NULL;
}

static cpu_set_t only(int cpu)
{
	cpu_set_t mask;
	CPU_ZERO(&mask);
	CPU_SET(cpu, &mask);
	return mask;
}

static void cpus(const char *unused UNUSED)
{
	cpu_set_t mask, offline = only(1), seventh = only(7), last = only(11);
	unsigned cpu, node;
	show(sysconf(_SC_NPROCESSORS_ONLN));
	show(sysconf(_SC_NPROCESSORS_CONF));
	show(get_nprocs());
	show(sched_getaffinity(0, 1, &mask));
	show(sched_setaffinity(0, sizeof offline, &offline));
	show(sched_setaffinity(0, sizeof seventh, &seventh));
	show(sched_getcpu());
	show_affinity(NULL);
	show(syscall(SYS_sched_setaffinity, 0, sizeof offline, &offline));
	show(syscall(SYS_sched_getaffinity, 0, sizeof mask, &mask) > 0 && CPU_ISSET(7, &mask));
	pthread_setaffinity_np(pthread_self(), sizeof last, &last);
	syscall(SYS_getcpu, &cpu, &node, NULL);
	printf("%u/%u ", cpu, node);

	pthread_t thread;
	pthread_attr_t attr;
	pthread_attr_init(&attr);
	pthread_attr_setaffinity_np(&attr, sizeof last, &last);
	if (pthread_create(&thread, &attr, show_affinity, NULL) == 0)
		pthread_join(thread, NULL);
}

static const struct probe probes[] = {
	{ "targets", targets }, { "copies", copies },     { "switches", switches }, { "samples", samples },
	{ "forks", forks },     { "bypasses", bypasses }, { "cpus", cpus },
};

int main(int argc UNUSED, char **argv)
{
	return run_probe(probes, ARRAY_LENGTH(probes), argv);
}
