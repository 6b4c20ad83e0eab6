/* The clock, and everything that can end a wait. Signals are blocked and waited for, so there are no handlers. */
#include "backend/real/internal.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <linux/netlink.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PIDFD_OF_THREAD = O_EXCL, /* PIDFD_THREAD, from Linux 6.9 */
	PROC_POLL_MS = 10,
	KERNEL_UEVENT_GROUP = 1,
};

/* In the order in which they win when several are ready. */
enum source { FROM_SIGNAL, FROM_TASK, FROM_CONTROL, FROM_UEVENT, FROM_CGROUPS, FROM_TIMER, N_SOURCES };

uint64_t real_now_ns(struct backend *backend)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	buffer_clear(&real_of(backend)->cpu_stat);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static bool is_ignored(int signal)
{
	struct sigaction action;
	return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* Blocked, these leave the failed write to say what happened. */
static void add_write_signals(sigset_t *set)
{
	sigaddset(set, SIGPIPE);
	sigaddset(set, SIGXFSZ);
}

static sigset_t waking_signals(void)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGHUP);
	return set;
}

int real_catch_signals(struct backend *backend)
{
	struct real *real = real_of(backend);
	if (real->catches_signals)
		return 0;
	real->catches_signals = true;
	sigset_t set = waking_signals();
	add_write_signals(&set);
	sigprocmask(SIG_BLOCK, &set, &real->given_mask);
	/* While SIGCHLD is ignored the kernel reaps for us, and the exit status is lost. */
	real->child_signal_was_ignored = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
	return 0;
}

void real_release_signals(struct real *real)
{
	if (!real->catches_signals)
		return;
	/* One that is still pending would kill us now, and hide the status that we are about to give. */
	sigset_t set = waking_signals();
	add_write_signals(&set);
	while (sigtimedwait(&set, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	if (real->child_signal_was_ignored)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &real->given_mask, NULL);
}

int real_watch_task(struct backend *backend, pid_t id, bool whole_process)
{
	struct real *real = real_of(backend);
	int pidfd = real_adopt(real, syscall(SYS_pidfd_open, id, whole_process ? 0 : PIDFD_OF_THREAD));
	vec_add(real->pool, &real->watched, (struct watched_task){ id, pidfd < 0 ? -1 : pidfd });
	return 0;
}

int real_watch_cpus(struct backend *backend)
{
	struct real *real = real_of(backend);
	if (real->uevent_fd >= 0)
		return 0;
	int fd =
		real_adopt(real, socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_KOBJECT_UEVENT));
	struct sockaddr_nl kernel = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENT_GROUP };
	int rc = fd < 0 ? fd : real_status(bind(fd, (struct sockaddr *)&kernel, sizeof kernel));
	if (rc < 0)
		real_close_fd(real, &fd);
	real->uevent_fd = fd;
	return rc;
}

static int open_fifo(struct real *real, const char *path, int *fd)
{
	/* For both reading and writing, so that the open does not wait and a client may come and go. */
	*fd = path ? real_adopt(real, open(path, O_RDWR | O_CLOEXEC)) : -1;
	return path && *fd < 0 ? *fd : 0;
}

int real_open_control(struct backend *backend, const struct control_channel *channel)
{
	struct real *real = real_of(backend);
	if (channel->kind == CONTROL_NONE)
		return 0;
	if (channel->kind == CONTROL_FIFOS) {
		int rc = open_fifo(real, channel->command_fifo, &real->command_fd);
		return rc ?: open_fifo(real, channel->reply_fifo, &real->reply_fd) ?: 1;
	}
	/* These are the caller's, and stay open in the workload: it often is the one that sends the commands. */
	if (fcntl(channel->command_fd, F_GETFD) < 0 ||
	    (channel->reply_fd >= 0 && fcntl(channel->reply_fd, F_GETFD) < 0))
		return -errno;
	real->command_fd = channel->command_fd;
	real->reply_fd = channel->reply_fd;
	return 1;
}

int real_reply(struct backend *backend, const void *bytes, size_t length)
{
	struct real *real = real_of(backend);
	if (real->reply_fd < 0)
		return 0;
	/* A client that never reads its answers must not hold up the run. */
	if (poll(&(struct pollfd){ .fd = real->reply_fd, .events = POLLOUT }, 1, 0) == 0)
		return -EAGAIN;
	return file_write_fd(real->reply_fd, bytes, length);
}

/* A timer's deadline is absolute and has no slack, which poll's timeout cannot offer. */
static int arm_timer(struct real *real, uint64_t deadline_ns)
{
	if (real->timer_fd < 0)
		real->timer_fd = real_adopt(real, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
	if (real->timer_fd < 0)
		return real->timer_fd;
	deadline_ns += !deadline_ns; /* 0 would disarm it */
	struct itimerspec when = { .it_value = { (time_t)(deadline_ns / NS_PER_SECOND),
						 (long)(deadline_ns % NS_PER_SECOND) } };
	return real_status(timerfd_settime(real->timer_fd, TFD_TIMER_ABSTIME, &when, NULL));
}

static bool is_wakeup(struct real *real, const siginfo_t *info, struct wakeup *out)
{
	if (info->si_signo == SIGCHLD) {
		if (!real_reap_workload(real, WNOHANG))
			return false;
		out->cause = WAKE_WORKLOAD_ENDED;
		out->workload = real->last_end;
		return true;
	}
	/* nohup is honoured. An ignored SIGINT is not: shells start background jobs so, and scripts stop them with it.
	 */
	if (info->si_signo == SIGHUP && is_ignored(SIGHUP))
		return false;
	file_note_stop_signal(info->si_signo);
	out->cause = WAKE_SIGNAL;
	out->signal = info->si_signo;
	out->signal_reached_workload = info->si_signo == SIGINT && info->si_code == SI_KERNEL && real->child &&
				       getpgid(real->child) == getpgrp();
	return true;
}

static bool take_signal(struct real *real, struct wakeup *out)
{
	sigset_t set = waking_signals();
	siginfo_t info;
	return sigtimedwait(&set, &info, &(struct timespec){ 0 }) > 0 && is_wakeup(real, &info, out);
}

int real_wait_for_signal(struct real *real, struct wakeup *out)
{
	sigset_t set = waking_signals();
	siginfo_t info;
	int rc;
	do
		rc = real_status(TEMP_FAILURE_RETRY(sigwaitinfo(&set, &info)));
	while (rc == 0 && !is_wakeup(real, &info, out));
	return rc;
}

/* So that poll sees signals too. */
static int open_signal_fd(struct real *real)
{
	if (real->signal_fd >= 0 || !real->catches_signals)
		return 0;
	sigset_t set = waking_signals();
	real->signal_fd = real_adopt(real, signalfd(-1, &set, SFD_CLOEXEC));
	return real->signal_fd < 0 ? real->signal_fd : 0;
}

/* All must go, so it is enough to watch one at a time: the last. */
static bool last_task_went(struct real *real, bool pidfd_is_ready, struct wakeup *out)
{
	while (real->watched.n) {
		struct watched_task *task = vec_last(&real->watched);
		if (task->pidfd >= 0 ? !pidfd_is_ready : real_task_is_alive(real, task->id))
			return false;
		real_close_fd(real, &task->pidfd);
		pidfd_is_ready = false;
		if (--real->watched.n == 0) {
			out->cause = WAKE_TASKS_GONE;
			return true;
		}
	}
	return false;
}

static bool take_control(struct real *real, struct wakeup *out)
{
	ssize_t got = read(real->command_fd, out->control, sizeof out->control);
	if (got > 0) {
		out->cause = WAKE_CONTROL;
		out->control_length = (size_t)got;
	} else if (got == 0 || errno != EAGAIN) {
		real_close_fd(real, &real->command_fd);
	}
	return got > 0;
}

static bool take_uevent(struct real *real, struct wakeup *out)
{
	char message[128] = "";
	out->cause = WAKE_CPU_CHANGED;
	out->cpu = ANY_CPU;
	if (read(real->uevent_fd, message, sizeof message - 1) < 0)
		return errno == ENOBUFS; /* some were lost */
	const char *device = text_after(message, "online@") ?: text_after(message, "offline@");
	const char *number = device ? text_after(device, "/devices/system/cpu/cpu") : NULL;
	return number && text_to_int(number, &out->cpu.number);
}

int real_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	struct real *real = real_of(backend);
	buffer_clear(&real->cpu_stat);
	int rc = deadline_ns == NO_DEADLINE ? 0 : arm_timer(real, deadline_ns);
	while (rc == 0) {
		int pidfd = real->watched.n ? vec_last(&real->watched)->pidfd : -1;
		struct pollfd sources[N_SOURCES] = {
			[FROM_SIGNAL] = { -1, POLLIN, 0 },
			[FROM_TASK] = { pidfd, POLLIN, 0 },
			[FROM_CONTROL] = { real->command_fd, POLLIN, 0 },
			[FROM_UEVENT] = { real->uevent_fd, POLLIN, 0 },
			[FROM_CGROUPS] = { real->cgroups.n ? real->inotify_fd : -1, POLLIN, 0 },
			[FROM_TIMER] = { deadline_ns == NO_DEADLINE ? -1 : real->timer_fd, POLLIN, 0 },
		};
		int timeout_ms = real->watched.n && pidfd < 0 ? PROC_POLL_MS : -1;
		if (real->catches_signals && timeout_ms < 0 && !array_any(source, sources, source->fd >= 0))
			return real_wait_for_signal(real, out);
		rc = open_signal_fd(real);
		sources[FROM_SIGNAL].fd = real->signal_fd;
		timeout_ms = real->cgroups_to_check ? 0 : timeout_ms;
		rc = rc ?: real_status(TEMP_FAILURE_RETRY(poll(sources, N_SOURCES, timeout_ms)));
		if ((sources[FROM_SIGNAL].revents && take_signal(real, out)) ||
		    last_task_went(real, sources[FROM_TASK].revents, out))
			return 0;
		/* A deadline yields to the other sources only once, so that a stream of commands cannot starve it. */
		bool is_due = sources[FROM_TIMER].revents, has_yielded = real->deadline_yielded;
		real->deadline_yielded = is_due;
		if (!(is_due && has_yielded) && ((sources[FROM_CONTROL].revents && take_control(real, out)) ||
						 (sources[FROM_UEVENT].revents && take_uevent(real, out)) ||
						 real_take_cgroup_change(real, sources[FROM_CGROUPS].revents, out)))
			return 0;
		if (is_due) {
			real->deadline_yielded = false;
			out->cause = WAKE_DEADLINE;
			return 0;
		}
	}
	return rc;
}
