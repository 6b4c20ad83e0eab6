/* script WORD...: makes the region calls that its words say, and prints the errno of each that fails.
 *
 *   +NAME, -NAME        begin, end           advance:NS   pmulab_fixture_advance()
 *   pages:N             touch N new pages    name:NAME    name the thread
 *   repeat:N [ ... ]    N times              threads:N [ ... ]   in N threads at once, and wait
 *   fork [ ... ]        in a child, and wait; the child then exits
 *   _exit, abort, kill  end like that        descriptors  print how many are open
 *   names:N             begin and end N regions of different names
 *   locale              take the environment's locale
 *   cancel              cancel the thread    close        close all but the standard descriptors
 *   break-pipe          make standard error a pipe with no reader */
#include "pmulab.h"

#include <dirent.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREADS = 64 };

static void *run(void *words);

static void check(int rc)
{
	if (rc)
		dprintf(STDOUT_FILENO, "%s\n", strerrorname_np(-rc));
}

static void call(int (*begin_or_end)(const char *), const char *name)
{
	errno = EDOM;
	int rc = begin_or_end(name);
	if (errno != EDOM)
		dprintf(STDOUT_FILENO, "errno has changed\n");
	check(rc);
}

static void break_pipe(void)
{
	int ends[2];
	signal(SIGPIPE, SIG_DFL);
	if (pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0)
		close(ends[0]);
}

/* A sanitizer would add faults of its own for its shadow of the pages. */
__attribute__((no_sanitize("address", "thread"))) static void touch_pages(long n)
{
	size_t page = (size_t)getpagesize();
	volatile char *memory = mmap(NULL, n * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise((void *)memory, n * page, MADV_NOHUGEPAGE);
	for (long i = 0; i < n; i++)
		memory[i * page] = 1;
	munmap((void *)memory, n * page);
}

static void print_descriptors(void)
{
	int n = 0;
	DIR *folder = opendir("/proc/self/fd");
	while (folder && readdir(folder))
		n++;
	if (folder)
		closedir(folder);
	dprintf(STDOUT_FILENO, "%d\n", n);
}

static void use_names(long n)
{
	char name[32];
	for (long i = 0; i < n; i++) {
		snprintf(name, sizeof name, "name%ld", i);
		check(pmulab_region_begin(name));
		pmulab_region_end(name);
	}
}

static void run_threads(long n, char **block)
{
	pthread_t threads[MOST_THREADS];
	for (long i = 0; i < n; i++)
		pthread_create(&threads[i], NULL, run, (void *)block);
	for (long i = 0; i < n; i++)
		pthread_join(threads[i], NULL);
}

static void run_child(char **block)
{
	pid_t child = fork();
	if (!child) {
		run((void *)block);
		exit(0);
	}
	waitpid(child, NULL, 0);
}

static int is(const char *word, const char *verb)
{
	return !strncmp(word, verb, strlen(verb));
}

static void obey(char **word)
{
	const char *argument = strchr(*word, ':') ? strchr(*word, ':') + 1 : "";
	long n = (long)strtod(argument, NULL);
	if (**word == '+' || **word == '-')
		call(**word == '+' ? pmulab_region_begin : pmulab_region_end, *word + 1);
	else if (is(*word, "advance"))
		check(pmulab_fixture_advance((uint64_t)n));
	else if (is(*word, "pages"))
		touch_pages(n);
	else if (is(*word, "names"))
		use_names(n);
	else if (is(*word, "name"))
		pthread_setname_np(pthread_self(), argument);
	else if (is(*word, "threads"))
		run_threads(n, word + 2);
	else if (is(*word, "fork"))
		run_child(word + 2);
	else if (is(*word, "descriptors"))
		print_descriptors();
	else if (is(*word, "locale"))
		setlocale(LC_ALL, "");
	else if (is(*word, "cancel"))
		pthread_cancel(pthread_self());
	else if (is(*word, "close"))
		closefrom(STDERR_FILENO + 1);
	else if (is(*word, "break-pipe"))
		break_pipe();
	else if (is(*word, "_exit"))
		_exit(0);
	else if (is(*word, "abort") || is(*word, "kill"))
		raise(is(*word, "kill") ? SIGKILL : SIGABRT);
	for (long i = 0; is(*word, "repeat") && i < n; i++)
		run((void *)(word + 2));
}

/* Up to the end of the block. Inner blocks are run by the word before them. */
static void *run(void *words)
{
	int depth = 0;
	for (char **word = (char **)words; *word && depth >= 0; word++) {
		depth += is(*word, "[") - is(*word, "]");
		if (!depth)
			obey(word);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	run((void *)(argv + (argc > 0)));
	return 0;
}
