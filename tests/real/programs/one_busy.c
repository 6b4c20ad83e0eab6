/* Usage: one_busy SLEEPERS. Starts so many threads that sleep, and in the middle of them one named "busy" that spins.
 * It ends with its parent. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *sleep_on(void *unused)
{
	pause();
	return unused;
}

static void *spin(void *unused)
{
	prctl(PR_SET_NAME, "busy");
	while (getpid())
		continue;
	return unused;
}

int main(int argc, char **argv)
{
	long sleepers = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	pthread_attr_t small;
	pthread_t thread;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	for (long i = 0; i <= sleepers; i++)
		if (pthread_create(&thread, &small, i == sleepers / 2 ? spin : sleep_on, NULL))
			return 1;
	pause();
	return 0;
}
