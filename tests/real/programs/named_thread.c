/* Starts a thread that takes the name "renamed" after 100 ms, and is busy for another 700 ms. */
#include <pthread.h>
#include <unistd.h>

static void *rename_self(void *unused)
{
	usleep(100000);
	pthread_setname_np(pthread_self(), "renamed");
	for (int i = 0; i < 70; i++)
		usleep(10000);
	return unused;
}

int main(void)
{
	pthread_t thread;
	return pthread_create(&thread, NULL, rename_self, NULL) || pthread_join(thread, NULL);
}
