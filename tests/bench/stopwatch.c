/* stopwatch ROUNDS COMMAND [+ COMMAND]...
 * Runs the commands in turn, round after round. Prints a line for each run: the command's number, its wall time and
 * its CPU time in microseconds, and its peak memory in KiB. What a command prints goes to the file `printed`. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_us(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double us_of(struct timeval time)
{
	return (double)time.tv_sec * 1e6 + (double)time.tv_usec;
}

static void time_once(int number, char **command)
{
	unlink("printed");
	int printed = open("printed", O_WRONLY | O_CREAT | O_CLOEXEC, 0666), status = 0;
	struct rusage usage;
	double start = now_us();
	pid_t child = fork(); /* a child of vfork would be charged with our memory */
	if (child == 0) {
		dup2(printed, STDOUT_FILENO);
		dup2(printed, STDERR_FILENO);
		execvp(command[0], command);
		_exit(127);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status) {
		fprintf(stderr, "stopwatch: %s failed with status %#x\n", command[0], status);
		exit(1);
	}
	double wall = now_us() - start;
	close(printed);
	printf("%d %.0f %.0f %ld\n", number, wall, us_of(usage.ru_utime) + us_of(usage.ru_stime), usage.ru_maxrss);
}

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++)
		if (strcmp(argv[i], "+") == 0)
			argv[i] = NULL;
	for (long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0; rounds > 0; rounds--)
		for (int i = 2, number = 0; i < argc; i++)
			if (argv[i] && (i == 2 || !argv[i - 1]))
				time_once(number++, argv + i);
	return 0;
}
