/* probe.h: `probe NAME [ARG]` tries one family of libc's functions, and prints what it saw on one line. */
#pragma once

#include "base/common.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct probe {
	const char *name;
	void (*run)(const char *argument);
};

/* Prints a call's result, or the name of its errno. */
static inline long show(long result)
{
	if (result < 0)
		printf("%s ", strerrorname_np(errno));
	else
		printf("%ld ", result);
	return result;
}

static inline int run_probe(const struct probe *probes, size_t n_probes, char **argv)
{
	for (size_t i = 0; i < n_probes && argv[1]; i++)
		if (strcmp(probes[i].name, argv[1]) == 0) {
			probes[i].run(argv[2]);
			return 0;
		}
	return 2;
}
