/* churn IDLE_THREADS BRIEF_THREADS PAGES NAP_MS: keeps the idle threads, prints a line, and starts brief ones, one
 * after another. Each of those naps, touches so many new pages, and ends. With BRIEF_THREADS of 0 it does so for a
 * minute, eight at a time. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { AT_A_TIME = 8, MOST_SECONDS = 60, STACK_BYTES = 1 << 18 };

struct work {
	long brief_threads, pages, nap_ms;
	pthread_attr_t small;
};

static void *idle(void *unused)
{
	pause();
	return unused;
}

static void *brief(void *context)
{
	const struct work *work = context;
	size_t page = (size_t)getpagesize(), size = ((size_t)work->pages + 1) * page;
	usleep((useconds_t)work->nap_ms * 1000);
	volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (long i = 0; i < work->pages; i++)
		memory[(size_t)i * page] = 1;
	munmap((void *)memory, size);
	return NULL;
}

static void *start_brief_threads(void *context)
{
	struct work *work = context;
	pthread_t thread;
	for (long i = 0; i < work->brief_threads || !work->brief_threads; i++)
		if (pthread_create(&thread, &work->small, brief, work) == 0)
			pthread_join(thread, NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 5)
		return 2;
	struct work work = { strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10) };
	pthread_t thread;
	alarm(MOST_SECONDS + (unsigned)(work.nap_ms / 1000));
	pthread_attr_init(&work.small);
	pthread_attr_setstacksize(&work.small, STACK_BYTES);
	for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
		pthread_create(&thread, &work.small, idle, NULL);
	for (int i = 1; !work.brief_threads && i < AT_A_TIME; i++)
		pthread_create(&thread, &work.small, start_brief_threads, &work);
	puts("ready");
	fflush(stdout);
	start_brief_threads(&work);
	return 0;
}
