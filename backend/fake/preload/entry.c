#include "backend/fake/preload/entry.h"

#include <dlfcn.h>

/* The linker's names for the ends of the section. */
extern struct real_function first_real[] __asm__("__start_real_functions");
extern struct real_function end_of_reals[] __asm__("__stop_real_functions");

void *real_address(struct real_function *function)
{
	if (!function->address)
		function->address = dlsym(RTLD_NEXT, function->name);
	return function->address;
}

/* dlsym takes the loader's lock, which later on might be held by a thread that waits for ours. */
__attribute__((constructor)) static void find_real_functions(void)
{
	for (struct real_function *function = first_real; function != end_of_reals; function++)
		real_address(function);
	dlerror();
}
