/* The three processes of a run: the front, which the user started; its child, the supervisor; and the program.
 *
 * The supervisor must be an ancestor of each task, to be allowed into its memory, and must outlive them all. The front
 * ends when the program does, so that a job left in the background keeps no one waiting. */
#include "lab/exec/exec.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <search.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* From the supervisor to the front, and from a program that could not start to the supervisor. */
struct outcome {
	bool ran;
	int wait_status;
	bool supervisor_stays;
	struct error err; /* unless it ran */
};

/* What the front changes for itself, and the program gets back. */
struct signal_state {
	sigset_t mask;
	struct sigaction on_child;
};

/* The supervisor's view of the run. */
struct run {
	const struct exec_plan *plan;
	struct signal_state given;
	int to_front, to_program;
	pid_t program; /* 0 once it has ended */
};

static int open_channel(int ends[2])
{
	return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
}

static void restore_signals(const struct signal_state *given)
{
	sigaction(SIGCHLD, &given->on_child, NULL);
	sigprocmask(SIG_SETMASK, &given->mask, NULL);
}

/* A message with room for one descriptor. */
struct fd_message {
	struct msghdr header;
	struct iovec data;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void prepare_message(struct fd_message *message, struct outcome *outcome)
{
	*message = (struct fd_message){ .data = { outcome, sizeof *outcome } };
	message->header = (struct msghdr){ .msg_iov = &message->data,
					   .msg_iovlen = 1,
					   .msg_control = message->control,
					   .msg_controllen = sizeof message->control };
}

static bool send_listener(int channel, struct error *err)
{
	int listener = supervisor_install_filter();
	if (listener < 0) {
		error_set(err, -listener, "cannot intercept the program's system calls");
		if (listener == -EBUSY)
			return error_hint(err,
					  "another seccomp supervisor, such as the container's, is doing so already");
		return error_hint(err, "this needs seccomp user notification, as in Linux 5.19 or later; emulators and "
				       "valgrind do not offer it");
	}
	struct fd_message message;
	struct outcome nothing = { 0 };
	prepare_message(&message, &nothing);
	struct cmsghdr *part = CMSG_FIRSTHDR(&message.header);
	*part = (struct cmsghdr){ CMSG_LEN(sizeof listener), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(part), &listener, sizeof listener);
	return sendmsg(channel, &message.header, 0) >= 0 || error_set(err, errno, "cannot reach the supervisor");
}

/* Returns it, or -1 with the reason in *outcome. */
static int receive_listener(int channel, struct outcome *outcome)
{
	struct fd_message message;
	int listener = -1;
	prepare_message(&message, outcome);
	if (recvmsg(channel, &message.header, MSG_CMSG_CLOEXEC) > 0 && CMSG_FIRSTHDR(&message.header))
		memcpy(&listener, CMSG_DATA(CMSG_FIRSTHDR(&message.header)), sizeof listener);
	return listener;
}

static _Noreturn void become_program(const struct run *run, int channel, bool is_nested)
{
	struct outcome outcome = { 0 };
	char *const *argv = (char *const *)run->plan->argv.at;
	if (is_nested || send_listener(channel, &outcome.err)) {
		restore_signals(&run->given);
		environ = (char **)run->plan->environment.at;
		execvp(argv[0], argv);
		error_set(&outcome.err, errno, "cannot run %s", argv[0]);
		if (outcome.err.cause == ENOENT)
			error_hint(&outcome.err, "install it, or give its path");
	}
	send(channel, &outcome, sizeof outcome, MSG_NOSIGNAL);
	_exit(EXIT_TROUBLE);
}

/* Only the program should keep the user's pipes open. */
static void close_all_but(const int *kept, size_t n_kept)
{
	int highest = STDERR_FILENO;
	for (size_t i = 0; i < n_kept; i++)
		highest = MAX(highest, kept[i]);
	close_range((unsigned)highest + 1, UINT_MAX, 0);
	for (int fd = 0; fd <= highest; fd++)
		if (fd != STDERR_FILENO && !lfind(&fd, kept, &n_kept, sizeof *kept, compare_ints))
			close(fd);
}

static struct supervisor *start(struct pool *pool, struct run *run, struct outcome *outcome)
{
	struct call_source source;
	bool is_nested = supervisor_nest(&source);
	int ends[2];
	prctl(PR_SET_CHILD_SUBREAPER, 1L);
	if (open_channel(ends) < 0 || (run->program = fork()) < 0) {
		error_set(&outcome->err, errno, "cannot start %s", run->plan->argv.at[0]);
		return NULL;
	}
	if (run->program == 0)
		become_program(run, ends[1], is_nested);
	run->to_program = ends[0];
	int kept[] = { run->to_front, run->to_program, source.listener, source.feed };
	close_all_but(kept, ARRAY_LENGTH(kept));
	error_set(&outcome->err, 0, "cannot intercept the system calls of %s", run->plan->argv.at[0]);
	if (!is_nested)
		source.listener = receive_listener(run->to_program, outcome);
	return source.listener < 0 ? NULL : supervisor_new(pool, &run->plan->supervision, source, &outcome->err);
}

/* A signal that has reached the supervisor too was sent to the whole process group, so the program has had it. */
static void pass_on_signal(struct run *run, struct supervisor *supervisor)
{
	int signal;
	sigset_t one;
	if (recv(run->to_front, &signal, sizeof signal, 0) != sizeof signal) {
		/* The front has been killed, which was meant for the program. */
		kill(run->program, SIGKILL);
		run->to_front = -1;
		return;
	}
	if (signal != SIGWINCH)
		supervisor_note_signal(supervisor, run->program);
	sigemptyset(&one);
	sigaddset(&one, signal);
	if (sigtimedwait(&one, NULL, &(struct timespec){ 0 }) < 0 || getpgid(run->program) != getpgrp())
		kill(run->program, signal);
}

/* Reaps all that have ended. False if no child is left. */
static bool reap(struct run *run, int child_signals, struct outcome *outcome)
{
	struct signalfd_siginfo info;
	while (read(child_signals, &info, sizeof info) > 0)
		continue;
	int status;
	pid_t pid;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == run->program) {
			outcome->wait_status = status;
			run->program = 0;
		}
	return pid == 0;
}

static void supervise(struct pool *pool, struct run *run)
{
	struct outcome outcome = { 0 };
	struct supervisor *supervisor = start(pool, run, &outcome);
	sigset_t child;
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	int child_signals = signalfd(-1, &child, SFD_NONBLOCK | SFD_CLOEXEC);
	while (supervisor && run->program) {
		if (supervisor_serve(supervisor, child_signals, run->to_front) == child_signals)
			outcome.supervisor_stays = reap(run, child_signals, &outcome);
		else
			pass_on_signal(run, supervisor);
	}
	if (run->program > 0)
		kill(run->program, SIGKILL);
	outcome.ran = supervisor && recv(run->to_program, &outcome, sizeof outcome, MSG_DONTWAIT) <= 0;
	if (outcome.ran)
		supervisor_put_warnings(supervisor);
	if (outcome.supervisor_stays)
		dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	send(run->to_front, &outcome, sizeof outcome, MSG_NOSIGNAL);
	while (outcome.supervisor_stays) {
		supervisor_serve(supervisor, child_signals, -1);
		outcome.supervisor_stays = reap(run, child_signals, &outcome);
	}
}

static _Noreturn void out_of_memory(void *context)
{
	const struct run *run = context;
	struct outcome outcome = { 0 };
	if (run->program > 0)
		kill(run->program, SIGKILL);
	error_set(&outcome.err, ENOMEM, "the supervisor cannot go on");
	send(run->to_front, &outcome, sizeof outcome, MSG_NOSIGNAL);
	_exit(EXIT_TROUBLE);
}

static void become_supervisor(struct run *run)
{
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	/* Under another name, a signal for each process named pmulab reaches only the front, which passes it on. */
	prctl(PR_SET_NAME, "exec-supervisor");
	struct pool *pool = pool_new_root(out_of_memory, run);
	supervise(pool, run);
	pool_free(pool);
}

static void await_outcome(int channel, const sigset_t *passed_on, struct outcome *outcome)
{
	struct pollfd sources[] = { { channel, POLLIN }, { signalfd(-1, passed_on, SFD_CLOEXEC), POLLIN } };
	while (!sources[0].revents) {
		struct signalfd_siginfo info;
		if (poll(sources, ARRAY_LENGTH(sources), -1) > 0 && sources[1].revents &&
		    read(sources[1].fd, &info, sizeof info) > 0 && info.ssi_signo != SIGCHLD)
			send(channel, &(int){ (int)info.ssi_signo }, sizeof(int), MSG_NOSIGNAL);
	}
	close(sources[1].fd);
	/* If the supervisor has left a signal unread, the first try fails with ECONNRESET. */
	for (int tries = 0; tries < 2; tries++)
		if (recv(channel, outcome, sizeof *outcome, 0) == sizeof *outcome)
			return;
	error_set(&outcome->err, 0, "the supervisor has died, so the program's calls fail");
}

static void die_of(int signal)
{
	sigset_t one;
	sigemptyset(&one);
	sigaddset(&one, signal);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	sigaction(signal, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	raise(signal);
}

bool exec_run(const struct exec_plan *plan, void (*leave)(int status), int *status, struct error *err)
{
	struct run run = { plan };
	struct outcome outcome = { 0 };
	int ends[2];
	if (open_channel(ends) < 0)
		return error_set(err, errno, "cannot start the supervisor");
	/* The front stops with its job, so that the shell sees it. */
	sigset_t passed_on;
	sigfillset(&passed_on);
	sigdelset(&passed_on, SIGTSTP);
	sigdelset(&passed_on, SIGTTIN);
	sigdelset(&passed_on, SIGTTOU);
	sigprocmask(SIG_BLOCK, &passed_on, &run.given.mask);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &run.given.on_child);

	pid_t supervisor = fork();
	if (supervisor == 0) {
		run.to_front = ends[1];
		become_supervisor(&run);
		leave(0);
	}
	error_set(&outcome.err, errno, "cannot start the supervisor");
	close(ends[1]);
	if (supervisor > 0)
		await_outcome(ends[0], &passed_on, &outcome);
	close(ends[0]);
	if (supervisor > 0 && !outcome.supervisor_stays)
		waitpid(supervisor, NULL, 0);
	if (outcome.ran && WIFSIGNALED(outcome.wait_status))
		die_of(WTERMSIG(outcome.wait_status));
	/* A signal that came too late for the program must not take the place of its status. */
	while (sigtimedwait(&passed_on, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	restore_signals(&run.given);
	*status = WEXITSTATUS(outcome.wait_status);
	*err = outcome.err;
	return outcome.ran;
}
