/* The loop that takes each call to its handler, or to an inner supervisor. */
#include "lab/exec/supervisor/state.h"

#include "backend/fake/preload/requests.h"
#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* From Linux 6.6: the caller and the supervisor hand one CPU back and forth, which is several times faster. */
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, __u64)
enum { SYNC_WAKE_UP = 1 };

/* Room for the calls of some 13,000 threads at once. A full pipe would stop both supervisors. */
enum { FEED_BYTES = 1 << 20 };

uint64_t real_time_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void supervisor_say(struct supervisor *supervisor, bool once, const char *format, ...)
{
	char text[2 * PATH_MAX];
	FORMAT_INTO(text, format);
	if (once && !map_add_text(&supervisor->said, text))
		return;
	struct buffer line = { .pool = supervisor->pool };
	buffer_put(&line, SUPERVISOR_SIGNATURE);
	text_put_line(&line, text);
	file_write_fd(STDERR_FILENO, line.data, line.length);
	pool_release(line.data);
}

int watch_add(struct supervisor *supervisor, struct watch *watch, uint32_t events)
{
	struct epoll_event event = { events, { .ptr = watch } };
	return (int)or_errno(epoll_ctl(supervisor->epoll_fd, EPOLL_CTL_ADD, watch->fd, &event));
}

bool supervisor_nest(struct call_source *source)
{
	int fds[2] = { -1, -1 };
	bool nested = ask_supervisor(REQUEST_NEST, (uintptr_t)fds) == 0;
	*source = (struct call_source){ fds[0], fds[1] };
	return nested;
}

long answer_nesting(struct call *call)
{
	int ends[2];
	if (call->process->feed >= 0)
		return -EBUSY;
	if (pipe2(ends, O_CLOEXEC) < 0)
		return -errno;
	fcntl(ends[1], F_SETPIPE_SZ, FEED_BYTES);
	call->process->feed = ends[1];
	int given[] = { call_give_fd(call, call->supervisor->source.listener, -1, true),
			call_give_fd(call, ends[0], -1, true) };
	close(ends[0]);
	return given[0] < 0 || given[1] < 0 ? -EMFILE : call_write(call, call->args[2], given, sizeof given);
}

/* False if no inner supervisor takes the call, as when it is exiting. */
static bool forward(struct call *call, const struct seccomp_notif *notice)
{
	const struct process *inner = table_find(&call->supervisor->processes, (uint64_t)call->process->answerer);
	return inner && file_write_fd(inner->feed, notice, sizeof *notice) == 0;
}

static long result_of(struct call *call, const struct seccomp_notif *notice)
{
	if (!call->process)
		return -ENOMEM;
	if (forward(call, notice))
		return ANSWERED;
	call_handler *handler = handler_of(&notice->data);
	if (handler)
		return handler(call);
	say(call->supervisor, "%s is built for another architecture, so it would see the real machine: it is ended",
	    call->process->program->name);
	kill(call->process->pid, SIGKILL);
	return -ENOSYS;
}

static void answer_next_call(struct supervisor *supervisor)
{
	struct call_source source = supervisor->source;
	struct seccomp_notif notice = { 0 };
	bool received = source.feed < 0 ? ioctl(source.listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) == 0
					: read(source.feed, &notice, sizeof notice) == sizeof notice;
	if (!received)
		return;
	struct call call = { supervisor, pool_new(supervisor->pool), process_of(supervisor, (pid_t)notice.pid),
			     (pid_t)notice.pid, notice.id };
	memcpy(call.args, notice.data.args, sizeof call.args);
	long result = result_of(&call, &notice);
	struct seccomp_notif_resp answer = { .id = notice.id };
	if (result == NOT_OURS)
		answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else if (result < 0)
		answer.error = (int)result;
	else
		answer.val = result;
	if (result != ANSWERED)
		ioctl(source.listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
	pool_free(call.pool);
}

static void serve_watches(struct supervisor *supervisor)
{
	struct epoll_event event;
	while (epoll_wait(supervisor->epoll_fd, &event, 1, 0) == 1) {
		struct watch *watch = event.data.ptr;
		watch->on_ready(supervisor, watch);
	}
}

int supervisor_serve(struct supervisor *supervisor, int first, int second)
{
	/* Watches are polled after the calls and served before them, so a call never overtakes an earlier close. */
	enum { CALLS, WATCHES, FIRST, SECOND, N_SOURCES };
	struct pollfd sources[N_SOURCES] = {
		[CALLS] = { supervisor->source.feed < 0 ? supervisor->source.listener : supervisor->source.feed,
			    POLLIN },
		[WATCHES] = { supervisor->epoll_fd, POLLIN },
		[FIRST] = { first, POLLIN },
		[SECOND] = { second, POLLIN },
	};
	while (!sources[FIRST].revents && !sources[SECOND].revents) {
		serve_copies(supervisor);
		uint64_t wait_ns = supervisor->scan_interval_ns;
		struct timespec limit = { (time_t)(wait_ns / NS_PER_SECOND), (long)(wait_ns % NS_PER_SECOND) };
		if (ppoll(sources, N_SOURCES, supervisor->stand_ins.n ? &limit : NULL, NULL) < 0)
			continue;
		if (sources[WATCHES].revents)
			serve_watches(supervisor);
		if (sources[CALLS].revents & POLLIN)
			answer_next_call(supervisor);
		else if (sources[CALLS].revents & POLLHUP)
			sources[CALLS].fd = -1;
	}
	return sources[FIRST].revents ? first : second;
}

static void close_source(void *supervisor)
{
	struct call_source source = ((struct supervisor *)supervisor)->source;
	close(source.listener);
	if (source.feed >= 0)
		close(source.feed);
}

struct supervisor *supervisor_new(struct pool *pool, const struct supervision *settings, struct call_source source,
				  struct error *err)
{
	struct supervisor *supervisor = pool_one(pool, struct supervisor);
	*supervisor = (struct supervisor){ pool, *settings, source, getpid(), epoll_create1(EPOLL_CLOEXEC) };
	pool_defer(pool, close_source, supervisor);
	if (supervisor->epoll_fd < 0) {
		error_set(err, errno, "cannot watch the program");
		return NULL;
	}
	struct map *maps[] = { &supervisor->scanned, &supervisor->path_index, &supervisor->said,
			       &supervisor->program_names, &supervisor->uncovered_index };
	array_each (map, maps)
		(*map)->pool = pool;
	supervisor->unmappings.fd = -1;
	vec_each (task, &settings->fixture->model->tasks)
		if (task->life.until != NEVER && task->life.until > supervisor->last_task_exit_ns)
			supervisor->last_task_exit_ns = task->life.until;
	ioctl(source.listener, SET_LISTENER_FLAGS, (unsigned long)SYNC_WAKE_UP);

	/* Each counter and each process takes one of our descriptors. */
	struct rlimit descriptors;
	getrlimit(RLIMIT_NOFILE, &descriptors);
	descriptors.rlim_cur = descriptors.rlim_max;
	setrlimit(RLIMIT_NOFILE, &descriptors);
	return supervisor;
}
