/* floor: the least that a counting tool can do, as a yardstick. It reads one group of software events for each target,
 * and prints bare differences in one write.
 *
 *   floor EVENTS COMMAND...
 *   floor EVENTS -I MS COUNT (cpus | threads PID | cgroups FOLDER)
 */
#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_EVENTS = 64, MOST_COUNTERS = 1 << 16, ROW_BYTES = 128, NS_PER_SECOND = 1000000000 };

struct floor {
	int n_events, n_targets;
	int leaders[MOST_COUNTERS];
	uint64_t before[MOST_COUNTERS][3];
	char text[MOST_COUNTERS * ROW_BYTES];
};

static _Noreturn void die(const char *what)
{
	perror(what);
	exit(1);
}

static int number(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

static uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static void open_target(struct floor *floor, int pid, int cpu, unsigned long flags)
{
	static const int configs[] = { 1, 3, 2, 4, 5, 6, 7, 8 }; /* task-clock, cs, page-faults... */
	int leader = -1;
	if ((floor->n_targets + 1) * floor->n_events > MOST_COUNTERS)
		die("too many counters");
	for (int i = 0; i < floor->n_events; i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof attr,
			.config = configs[i % 8],
			.read_format =
				PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_GROUP,
			.disabled = !i,
			.enable_on_exec = !i && !pid,
			.inherit = cpu < 0,
		};
		int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC);
		if (fd < 0)
			die("perf_event_open");
		leader = i ? leader : fd;
	}
	if (pid && ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		die("enable");
	floor->leaders[floor->n_targets++] = leader;
}

/* Each thread of a process, or with a CPU each cgroup of a folder. */
static void open_folder(struct floor *floor, const char *path, int cpu)
{
	DIR *folder = opendir(path);
	if (!folder)
		die(path);
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (entry->d_name[0] == '.' || entry->d_type != DT_DIR)
			continue;
		int id = cpu < 0 ? number(entry->d_name) : openat(dirfd(folder), entry->d_name, O_RDONLY);
		open_target(floor, id, cpu, cpu < 0 ? 0 : PERF_FLAG_PID_CGROUP);
		if (cpu >= 0)
			close(id);
	}
	closedir(folder);
}

static char *put(char *out, uint64_t value, char end)
{
	char digits[20];
	int n = 0;
	do
		digits[n++] = (char)('0' + value % 10);
	while (value /= 10);
	while (n)
		*out++ = digits[--n];
	*out++ = end;
	return out;
}

static void report(struct floor *floor, uint64_t stamp_ns)
{
	char *out = floor->text;
	for (int target = 0; target < floor->n_targets; target++) {
		uint64_t words[3 + MOST_EVENTS];
		if (read(floor->leaders[target], words, sizeof words) < 0)
			die("read");
		for (int event = 0; event < floor->n_events; event++) {
			uint64_t *before = floor->before[target * floor->n_events + event];
			const uint64_t after[] = { words[3 + event], words[1], words[2] };
			out = put(put(put(out, stamp_ns, ','), target, ','), event, ',');
			for (int i = 0; i < 3; i++) {
				out = put(out, after[i] - before[i], i < 2 ? ',' : '\n');
				before[i] = after[i];
			}
		}
	}
	if (write(STDERR_FILENO, floor->text, out - floor->text) < 0)
		die("write");
}

static void count_command(struct floor *floor, char **command)
{
	open_target(floor, 0, -1, 0);
	uint64_t start_ns = now_ns();
	pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): the cheapest way is the point */
	if (!child) {
		execvp(command[0], command);
		_exit(127);
	}
	if (child < 0 || waitpid(child, NULL, 0) < 0)
		die("child");
	report(floor, now_ns() - start_ns);
}

static void count_intervals(struct floor *floor, int ms, int count, const char *kind, const char *where)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%s/task", where);
	if (strcmp(kind, "threads") == 0)
		open_folder(floor, path, -1);
	for (int cpu = 0; strcmp(kind, "threads") != 0 && cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		if (strcmp(kind, "cgroups") == 0)
			open_folder(floor, where, cpu);
		else
			open_target(floor, -1, cpu, 0);
	}
	uint64_t start_ns = now_ns();
	for (int i = 1; i <= count; i++) {
		uint64_t due_ns = start_ns + (uint64_t)i * ms * 1000000;
		struct timespec due = { (time_t)(due_ns / NS_PER_SECOND), (long)(due_ns % NS_PER_SECOND) };
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		report(floor, now_ns() - start_ns);
	}
}

int main(int argc, char **argv)
{
	static struct floor floor;
	bool intervals = argc > 2 && strcmp(argv[2], "-I") == 0;
	floor.n_events = argc > 1 ? number(argv[1]) : 0;
	if (floor.n_events < 1 || floor.n_events > MOST_EVENTS || argc < (intervals ? 6 : 3)) {
		fputs("usage: see the head of floor.c\n", stderr);
		return 2;
	}
	if (intervals)
		count_intervals(&floor, number(argv[3]), number(argv[4]), argv[5], argc > 6 ? argv[6] : "");
	else
		count_command(&floor, argv + 2);
	_exit(0);
}
