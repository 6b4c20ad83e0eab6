#include "probe.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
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
	/* The number comes back as another file's. */
	char byte;
	show(read(dup2(open("/dev/zero", O_RDONLY), fd), &byte, 1));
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

static int open_stopped(int pid, int cpu)
{
	return open_cycles((struct perf_event_attr){ .disabled = 1 }, pid, cpu, -1, 0);
}

static void show_count(int fd)
{
	uint64_t words[2] = { 0 };
	show(read(fd, words, sizeof words) < 0 ? -1 : (long)words[0]);
}

/* Under --step this adds one step's worth. */
static void run_briefly(int fd)
{
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

/* On the real clock a child is real, and is counted as the workload from its exec to its exit. */
static void forks(const char *unused UNUSED)
{
	int own = open_for(0), go[2];
	char byte;
	pid_t child = pipe(go) == 0 ? fork() : -1;
	if (child == 0 && read(go[0], &byte, 1) == 1) {
		show_rate(own);
		fflush(stdout);
		execlp("true", "true", NULL);
	}
	int fd = open_cycles((struct perf_event_attr){ .disabled = 1, .enable_on_exec = 1 }, child, -1, -1, 0);
	uint64_t before[2], after[2];
	show_rate(fd);
	if (write(go[1], "", 1) == 1)
		waitpid(child, NULL, 0);
	show_rate(fd);
	show(read(fd, before, sizeof before) > 0 && read(fd, after, sizeof after) > 0 && before[0] == after[0]);
}

/* As pmulab does it: on itself, for the child that it starts later. */
static void inherits(const char *unused UNUSED)
{
	int fd =
		open_cycles((struct perf_event_attr){ .disabled = 1, .inherit = 1, .enable_on_exec = 1 }, 0, -1, -1, 0);
	pid_t child;
	show_rate(fd);
	posix_spawnp(&child, "true", NULL, NULL, (char *[]){ "true", NULL }, environ);
	waitpid(child, NULL, 0);
	show_rate(fd);
}

/* A child switches the counter, another reads a low copy and does nothing else, and a third program reads it too. */
static void shares(const char *unused UNUSED)
{
	int fd = open_stopped(0, -1);
	setbuf(stdout, NULL);
	dup2(fd, 5);
	for (int i = 0; i < 2; i++) {
		if (fork() == 0) {
			(i == 0 ? run_briefly : show_count)(5);
			_exit(0);
		}
		wait(NULL);
	}
	run_briefly(fd);
	execl("/proc/self/exe", "probe", "takes-over", "5", NULL);
}

static void takes_over(const char *number)
{
	int fd = (int)strtol(number, NULL, 10);
	uint64_t words[2] = { 0 };
	run_briefly(fd);
	show(readv(fd, &(struct iovec){ words, sizeof words }, 1));
	show((long)words[0]);
}

static void passes(const char *unused UNUSED)
{
	int fd = open_stopped(0, -1), ends[2];
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = "";
	struct msghdr message = { .msg_control = control, .msg_controllen = sizeof control };
	*CMSG_FIRSTHDR(&message) = (struct cmsghdr){ CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &fd, sizeof fd);
	socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
	sendmsg(ends[0], &message, 0);
	close(fd);
	if (recvmsg(ends[1], &message, 0) == 0)
		memcpy(&fd, control + CMSG_LEN(0), sizeof fd);
	run_briefly(fd);
	show_count(fd);
}

static void reads_vectors(const char *unused UNUSED)
{
	uint64_t words[5] = { 0 };
	int fd = open_for(0);
	show(readv(fd, (struct iovec[]){ { words, 16 }, { words + 2, 24 }, { words, 16 } }, 3));
	printf("%ld %ld ", (long)words[0], (long)words[2]);
	show(readv(fd, &(struct iovec){ words, 4 }, 1));
	show(read(fd, words, 4));
	show(syscall(SYS_read, fd, NULL, sizeof words));
	show(ioctl(fd, PERF_EVENT_IOC_ID, words));
	show(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "any"));
	struct perf_event_attr attr = { .size = 8 };
	show(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0UL));
	show(attr.size >= PERF_ATTR_SIZE_VER0);
}

static void reads_copy_badly(const char *unused UNUSED)
{
	char byte;
	show(read(dup(open_for(0)), &byte, 1));
}

static void pins_others(const char *unused UNUSED)
{
	cpu_set_t mask;
	CPU_ZERO(&mask);
	CPU_SET(7, &mask);
	show(sched_setaffinity(4000001, sizeof mask, &mask));
	show(sched_getaffinity(INT32_MAX, sizeof mask, &mask));
	int fd = open_stopped(4000001, 7);
	run_briefly(fd);
	show_count(fd);
	show(sched_setaffinity(4000002, sizeof mask, &mask));
}

static void show_group_size(int leader)
{
	uint64_t words[8] = { 0 };
	show(read(leader, words, sizeof words) < 0 ? -1 : (long)words[0]);
}

/* The member lives for as long as its descriptor or its mapping does. */
static void maps(const char *unused UNUSED)
{
	struct perf_event_attr attr = { .size = sizeof attr, .read_format = PERF_FORMAT_GROUP };
	int leader = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0UL);
	int fd = open_cycles((struct perf_event_attr){ .disabled = 1 }, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
	size_t size = (size_t)getpagesize();
	struct perf_event_mmap_page *page = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	printf("rdpmc %d index %u ", page->cap_user_rdpmc, page->index);
	show(fcntl(fd, F_GETFD));
	run_briefly(fd);
	show_count(fd);
	int copy = dup(fd);
	show_count(copy);
	close(copy);
	close(fd);
	show_group_size(leader);
	munmap(page, size);
	show_group_size(leader);
}

static void maps_again(const char *unused UNUSED)
{
	int fd = open_for(0);
	size_t size = (size_t)getpagesize();
	munmap(mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0), size);
	struct perf_event_mmap_page *page = mmap(NULL, 3 * size, PROT_READ, MAP_SHARED, fd, 0);
	show((long)(page->data_size / size));
	show(((char *)page)[2 * size]);
	show_count(fd);
}

static void reads_otherwise(const char *unused UNUSED)
{
	uint64_t words[2] = { 0 };
	int fd = open_for(0), copy = dup(fd);
	alarm(20);
	show(preadv2(fd, &(struct iovec){ words, sizeof words }, 1, -1, 0));
	show((long)words[0]);
	show(preadv2(fd, &(struct iovec){ words, sizeof words }, 1, 0, 0));
	show(fcntl(copy, F_SETFL, O_NONBLOCK));
	show(ioctl(copy, FIONBIO, &(int){ 1 }));
	show_count(copy);
}

static void hides(const char *unused UNUSED)
{
	int fd = open_for(0);
	alarm(20);
	show(prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L));
	show(prctl(PR_GET_DUMPABLE, 0L, 0L, 0L, 0L));
	show_count(fd);
}

static void *open_and_step(void *fd)
{
	*(int *)fd = open_for(0);
	show_count(*(int *)fd);
	return NULL;
}

static void outlives_thread(const char *unused UNUSED)
{
	pthread_t thread;
	int own = open_for(0), other;
	pthread_create(&thread, NULL, open_and_step, &other);
	pthread_join(thread, NULL);
	show_count(other);
	show_count(own);
	run_briefly(other);
	prctl(PR_TASK_PERF_EVENTS_ENABLE, 0L, 0L, 0L, 0L);
	show_count(other);
}

static void runs_out(const char *unused UNUSED)
{
	int fd, last = -1, n = 0;
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 140, 140 });
	close_range(3, 140, 0);
	for (; (fd = open_stopped(0, -1)) >= 0; n++)
		last = fd;
	show(fd);
	show(n);
	run_briefly(last);
	show_count(last);
	close(last); /* a build for coverage opens files at exit */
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

/* Counts itself on the CPU that it is pinned to, and on another. */
static void *count_pinned(void *cpu)
{
	cpu_set_t mask = only(*(int *)cpu);
	int fds[] = { open_stopped(0, *(int *)cpu), open_stopped(0, 0) };
	sched_setaffinity(0, sizeof mask, &mask);
	array_each (fd, fds) {
		run_briefly(*fd);
		show_count(*fd);
	}
	return NULL;
}

static void pins(const char *unused UNUSED)
{
	pthread_t thread;
	count_pinned(&(int){ 7 });
	pthread_create(&thread, NULL, count_pinned, &(int){ 3 });
	pthread_join(thread, NULL);
	show(sched_getcpu());
}

static void opens_raw(const char *unused UNUSED)
{
	for (int i = 0; i < 2; i++)
		show(open_cycles((struct perf_event_attr){ .type = PERF_TYPE_RAW, .config = 0x76 }, 0, -1, -1, 0) > 0);
	open_cycles((struct perf_event_attr){ .config = PERF_COUNT_HW_BUS_CYCLES }, 0, -1, -1, 0);
}

static const struct probe probes[] = {
	{ "targets", targets },
	{ "copies", copies },
	{ "switches", switches },
	{ "samples", samples },
	{ "forks", forks },
	{ "inherits", inherits },
	{ "cpus", cpus },
	{ "shares", shares },
	{ "takes-over", takes_over },
	{ "passes", passes },
	{ "reads-vectors", reads_vectors },
	{ "maps", maps },
	{ "maps-again", maps_again },
	{ "reads-otherwise", reads_otherwise },
	{ "hides", hides },
	{ "outlives-thread", outlives_thread },
	{ "runs-out", runs_out },
	{ "pins", pins },
	{ "opens-raw", opens_raw },
	{ "reads-copy-badly", reads_copy_badly },
	{ "pins-others", pins_others },
};

int main(int argc UNUSED, char **argv)
{
	return run_probe(probes, ARRAY_LENGTH(probes), argv);
}
