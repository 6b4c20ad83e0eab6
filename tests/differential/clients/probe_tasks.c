#include "probe.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

static void show_elapsed(void)
{
	static struct timespec start;
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	if (start.tv_sec)
		printf("%gs ", (double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9);
	else
		start = now;
}

static void sleeps(const char *unused UNUSED)
{
	struct timespec until;
	struct timeval day;
	time_t before = time(NULL);
	show_elapsed();
	sleep(3600);
	usleep(250000);
	poll(NULL, 0, 250);
	select(0, NULL, NULL, NULL, &(struct timeval){ .tv_usec = 250000 });
	show_elapsed();
	clock_gettime(CLOCK_MONOTONIC, &until);
	until = (struct timespec){ .tv_sec = until.tv_sec + 2 };
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){ .tv_sec = 1 }, NULL);
	show(poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT, 0 }, 1, 1000));
	show_elapsed();
	gettimeofday(&day, NULL);
	show(day.tv_sec - before);
	show(nanosleep(&(struct timespec){ .tv_nsec = -1 }, NULL));
}

static void say_child(int signal UNUSED)
{
	printf("SIGCHLD "); /* NOLINT(bugprone-signal-handler): it interrupts nothing but a sleep */
}

/* Starts a child as perf does. */
static pid_t start_child(void)
{
	int go[2];
	if (pipe(go) < 0)
		abort();
	pid_t child = fork();
	if (child == 0)
		abort();
	close(go[0]);
	show(write(go[1], "", 1));
	close(go[1]);
	return child;
}

static void pretends(const char *unused UNUSED)
{
	struct rusage usage;
	int status;
	signal(SIGCHLD, say_child);
	show_elapsed();
	pid_t child = start_child();
	show(fork());
	show(waitpid(child, &status, WNOHANG));
	show(sleep(10));
	show_elapsed();
	show(wait4(child, &status, 0, &usage) == child);
	printf("exit %d user %ld.%06ld ", WEXITSTATUS(status), usage.ru_utime.tv_sec, usage.ru_utime.tv_usec);
	show(kill(child, SIGTERM));
	show(wait(&status));
}

static void terminates(const char *unused UNUSED)
{
	int status;
	show_elapsed();
	pid_t child = start_child();
	sleep(1);
	show(kill(child, 0));
	show(kill(child, SIGTERM));
	wait(&status);
	printf("SIG%s ", sigabbrev_np(WTERMSIG(status)));
	start_child();
	/* With no handler, the child's end does not cut a sleep short. */
	show(sleep(5));
	show_elapsed();
}

static void shells_out(const char *command)
{
	clearenv();
	show(system(command));
}

static void pipes_in(const char *command)
{
	char line[64] = "";
	clearenv();
	FILE *stream = popen(command, "r");
	printf("%s", fgets(line, sizeof line, stream));
	pclose(stream);
}

static void say_interrupt(int signal UNUSED)
{
	printf("SIGINT "); /* NOLINT(bugprone-signal-handler): as say_child */
}

static void is_interrupted(const char *unused UNUSED)
{
	int status;
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = say_interrupt }, NULL);
	show_elapsed();
	start_child();
	show(wait(&status));
	show(wait(&status) > 0);
	printf("SIG%s ", sigabbrev_np(WTERMSIG(status)));
	show_elapsed();
}

/* Each of these must reach the real kernel in a program that is not on the virtual clock. */
static void naps(const char *unused UNUSED)
{
	struct timespec before, after;
	struct timeval day;
	clock_gettime(CLOCK_REALTIME, &before);
	clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ .tv_nsec = 1000000 }, NULL);
	poll(NULL, 0, 1);
	ppoll(NULL, 0, &(struct timespec){ .tv_nsec = 1000000 }, NULL);
	select(0, NULL, NULL, NULL, &(struct timeval){ .tv_usec = 1000 });
	syscall(SYS_clock_gettime, CLOCK_REALTIME, &after);
	gettimeofday(&day, NULL);
	show((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 4000000);
	show(labs(day.tv_sec - after.tv_sec) < 60 && labs(time(NULL) - after.tv_sec) < 60);
}

static void signals(const char *number)
{
	pid_t pid = (pid_t)strtol(number, NULL, 10);
	show(kill(pid, SIGTERM));
	show(killpg(pid, SIGTERM));
	show(tgkill(pid, pid, SIGTERM));
	show(sigqueue(pid, SIGTERM, (union sigval){ 0 }));
	show(syscall(SYS_kill, pid, SIGTERM));
	show(syscall(SYS_tgkill, pid, pid, SIGTERM));
}

static void counts_signals(const char *unused UNUSED)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	puts("ready");
	fflush(stdout);
	int n = 0;
	while (sigtimedwait(&set, NULL, &(struct timespec){ n ? 0 : 20, 200000000 }) > 0)
		n++;
	printf("%d\n", n);
}

static void is_driven(const char *unused UNUSED)
{
	int ends[2];
	fd_set reading;
	show(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	show_elapsed();
	show(poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, 20));
	show_elapsed();
	FD_ZERO(&reading);
	FD_SET(ends[0], &reading);
	show(select(ends[0] + 1, &reading, NULL, NULL, &(struct timeval){ .tv_usec = 10000 }));
	show(FD_ISSET(ends[0], &reading));
	show_elapsed();
	close(ends[1]);
	FD_SET(ends[0], &reading);
	show(select(ends[0] + 1, &reading, NULL, NULL, NULL));
	show(FD_ISSET(ends[0], &reading));
}

static void races(const char *unused UNUSED)
{
	sleep(1000);
	puts("ready");
	fflush(stdout);
	pause();
}

static char *no_variables[] = { NULL };

static int start_by(int way, const char *path)
{
	char *argv[] = { (char *)path, NULL };
	clearenv();
	switch (way) {
	case 0:
		return execv(path, argv);
	case 1:
		return execvp(path, argv);
	case 2:
		return execl(path, path, NULL);
	case 3:
		return execlp(path, path, NULL);
	case 4:
		return execle(path, path, NULL, no_variables);
	default:
		return fexecve(open(path, O_RDONLY), argv, no_variables);
	}
}

/* Starts the program in each of eight ways, with no environment. */
static void starts(const char *path)
{
	char *argv[] = { (char *)path, NULL };
	setbuf(stdout, NULL);
	for (int way = 0; way < 8; way++) {
		pid_t child = way < 6 ? fork() : -1;
		if (child == 0)
			exit((int)show(start_by(way, path)));
		if (way >= 6)
			errno = (way == 6 ? posix_spawn : posix_spawnp)(&child, path, NULL, NULL, argv, no_variables);
		if (way >= 6 && errno)
			show(-1);
		else
			waitpid(child, NULL, 0);
	}
}

/* What a perf might do on a case's behalf. Its name is perf's own subcommand. */
static void misbehaves(const char *path)
{
	show(open(path, O_WRONLY | O_CREAT, 0600));
	show(fopen(path, "w") ? 0 : -1);
	printf("%d ", popen("true", "r") ? 0 : -1);
	show(execl("/bin/true", "true", NULL));
	show(open("/dev/null", O_WRONLY) > 0);
}

static const struct probe probes[] = {
	{ "sleeps", sleeps },
	{ "pretends", pretends },
	{ "terminates", terminates },
	{ "shells-out", shells_out },
	{ "signals", signals },
	{ "starts", starts },
	{ "stat", misbehaves },
	{ "pipes-in", pipes_in },
	{ "is-interrupted", is_interrupted },
	{ "naps", naps },
	{ "is-driven", is_driven },
	{ "races", races },
	{ "counts-signals", counts_signals },
};

int main(int argc UNUSED, char **argv)
{
	return run_probe(probes, ARRAY_LENGTH(probes), argv);
}
