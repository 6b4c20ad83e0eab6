/* User and system time, which /proc gives in clock ticks. */
#include "backend/real/internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static uint64_t ticks_to_ns(uint64_t ticks)
{
	return ticks * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

/* The fields of a stat file after the task's name, which may itself hold anything. NULL sets *rc. */
static const char *stat_fields(struct real *real, pid_t id, bool of_thread, int *rc)
{
	char path[64];
	snprintf(path, sizeof path, of_thread ? "/proc/%1$d/task/%1$d/stat" : "/proc/%d/stat", id);
	const char *text = real_read_text(real, path, rc);
	const char *name_end = text ? strrchr(text, ')') : NULL;
	if (name_end && name_end[1])
		return name_end + 2;
	if (text || *rc == -ENOENT)
		*rc = -ESRCH;
	return NULL;
}

bool real_task_is_alive(struct real *real, pid_t id)
{
	int rc;
	const char *fields = stat_fields(real, id, true, &rc);
	return fields ? *fields != 'Z' && *fields != 'X' : rc != -ESRCH;
}

static int parse_task_times(const char *fields, bool with_children, struct cpu_times *out)
{
	uint64_t user, system, child_user, child_system;
	if (sscanf(fields, "%*c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64 " %" SCNu64 " %" SCNu64,
		   &user, &system, &child_user, &child_system) != 4)
		return -EIO;
	out->user_ns = ticks_to_ns(user + (with_children ? child_user : 0));
	out->system_ns = ticks_to_ns(system + (with_children ? child_system : 0));
	return 0;
}

static int cpu_times(struct real *real, struct cpu cpu, struct cpu_times *out)
{
	int rc = real->cpu_stat.length ? 0 : real_read_file(&real->backend, "/proc/stat", &real->cpu_stat);
	if (rc < 0)
		return rc;
	char label[32];
	int label_length = snprintf(label, sizeof label, "\ncpu%d ", cpu.number);
	char *line = strstr(buffer_text(&real->cpu_stat), label);
	if (!line)
		return -ENODEV;
	uint64_t user = strtoull(line + label_length, &line, 10), nice = strtoull(line, &line, 10);
	*out = (struct cpu_times){ ticks_to_ns(user + nice), ticks_to_ns(strtoull(line, NULL, 10)) };
	return 0;
}

static int own_thread_times(struct cpu_times *out)
{
	struct rusage usage;
	if (getrusage(RUSAGE_THREAD, &usage) < 0)
		return -errno;
	*out = (struct cpu_times){ ns_of(usage.ru_utime), ns_of(usage.ru_stime) };
	return 0;
}

int real_read_times(struct backend *backend, struct time_owner owner, struct cpu_times *out)
{
	struct real *real = real_of(backend);
	int rc;
	if (owner.kind == TIMES_OF_CPU)
		return cpu_times(real, owner.cpu, out);
	if (owner.kind == TIMES_OF_THREAD && owner.tid == OWN_TASK)
		return own_thread_times(out);
	bool of_workload = owner.kind == TIMES_OF_WORKLOAD;
	if (of_workload && !real->child) {
		*out = real->last_end.times;
		return 0;
	}
	pid_t id = of_workload ? real->child : owner.tid;
	const char *fields = stat_fields(real, id, owner.kind == TIMES_OF_THREAD, &rc);
	return fields ? parse_task_times(fields, of_workload, out) : rc;
}
