#include "backend/fake/preload/entry.h"

#include "backend/fake/preload/requests.h"

#include <alloca.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD"
#define CPUID "PERF_CPUID"

static const char *library;
/* A copy of NAME=VALUE, since a program may clear its environment or write its title over it. */
static char cpuid[256];

__attribute__((constructor)) static void keep_settings(void)
{
	Dl_info own;
	if (dladdr(cpuid, &own))
		library = own.dli_fname;
	if (getenv(CPUID))
		snprintf(cpuid, sizeof cpuid, CPUID "=%s", getenv(CPUID));
}

/* What follows `prefix`, or NULL. */
static const char *after(const char *entry, const char *prefix)
{
	return strncmp(entry, prefix, strlen(prefix)) == 0 ? entry + strlen(prefix) : NULL;
}

int launch(char *const *environment, launcher *start, void *context)
{
	if (!library)
		return start(context, environment);
	size_t n_given = 0, n = 0;
	while (environment && environment[n_given])
		n_given++;
	char **entries = alloca((n_given + 3) * sizeof *entries);
	const char *others = "";
	bool lacks_cpuid = cpuid[0];
	for (size_t i = 0; i < n_given; i++) {
		lacks_cpuid &= !after(environment[i], CPUID "=");
		if (after(environment[i], PRELOAD "="))
			others = after(environment[i], PRELOAD "=");
		else
			entries[n++] = environment[i];
	}
	if (lacks_cpuid)
		entries[n++] = cpuid;
	size_t size = sizeof PRELOAD "=" + strlen(others) + 1 + strlen(library);
	bool listed = strstr(others, PRELOAD_LIBRARY) != NULL;
	entries[n] = alloca(size);
	snprintf(entries[n++], size, PRELOAD "=%s%s%s", others, *others && !listed ? ":" : "", listed ? "" : library);
	entries[n] = NULL;
	return start(context, entries);
}

static int adopt_settings(void *context UNUSED, char *const *environment)
{
	for (char *const *entry = environment; entry && *entry; entry++) {
		const char *preloaded = after(*entry, PRELOAD "=");
		if (preloaded && strcmp(getenv(PRELOAD) ?: "", preloaded) != 0)
			setenv(PRELOAD, preloaded, true);
		if (*entry == cpuid)
			setenv(CPUID, after(cpuid, CPUID "="), false);
	}
	return 0;
}

void launch_restore_environment(void)
{
	launch(environ, adopt_settings, NULL);
}
