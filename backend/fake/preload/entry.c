#include "backend/fake/preload/entry.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_ENDLESS = 255 };

/* The linker's names for the ends of the section. */
extern struct real_function first_real[] __asm__("__start_real_functions");
extern struct real_function end_of_reals[] __asm__("__stop_real_functions");

static _Atomic bool is_virtual, hides_only_libc;

void *real_address(struct real_function *function)
{
	if (!function->address)
		function->address = dlsym(RTLD_NEXT, function->name);
	return function->address;
}

/* The real functions are found now, since dlsym is not safe in a signal handler or after vfork. */
__attribute__((constructor)) static void arrive(void)
{
	void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
	bool all_in_libc = true;
	for (struct real_function *function = first_real; function != end_of_reals; function++)
		all_in_libc &= real_address(function) == dlsym(libc, function->name);
	hides_only_libc = all_in_libc;
	dlerror();
	is_virtual = ask_supervisor(REQUEST_ARRIVE, 0) == 1;
}

__attribute__((destructor)) static void depart(void)
{
	ask_virtual(REQUEST_DEPART, 0);
}

bool libc_is_next(void)
{
	return hides_only_libc;
}

bool clock_is_virtual(void)
{
	return is_virtual;
}

long ask_virtual(enum supervisor_request request, uintptr_t argument)
{
	long result = is_virtual ? ask_supervisor(request, argument) : -EINVAL;
	if (result != -EINVAL)
		return result;
	is_virtual = false;
	return NOT_OURS;
}

/* Raises the signal, and tells whether a handler ran that would make a call fail with EINTR. */
static bool interrupt(int signal, bool restartable)
{
	struct sigaction action;
	sigset_t blocked;
	sigaction(signal, NULL, &action);
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	raise(signal);
	return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && !sigismember(&blocked, signal) &&
	       !(restartable && (action.sa_flags & SA_RESTART));
}

long virtual_sleep(uint64_t *left_ns, bool for_child)
{
	long signal;
	while ((signal = ask_virtual(REQUEST_SLEEP, (uintptr_t)left_ns)) > 0) {
		bool interrupted = interrupt((int)signal, for_child);
		if (for_child && signal == SIGCHLD)
			return 0;
		if (interrupted)
			return -EINTR;
	}
	if (signal == -ECANCELED)
		_exit(EXIT_ENDLESS);
	return signal;
}
