/* run.h: runs stat within the test, or the built program beside it. Results live in test_pool(). */
#pragma once

#include "lab/replay/result.h"
#include "support/test.h"

/* `pmulab stat ARGS` on the text of a fixture, in this process. `args` is split as a shell would. */
struct result test_stat(const char *fixture_yaml, const char *args);

struct shell_result {
	int status; /* 128 + the signal if one ended it */
	const char *out, *err;
};

/* Runs a shell command line in the top folder, with the built pmulab first on PATH, in the C locale, with no
 * configuration or tables of the user's, and with no input. A line that takes over a minute is stopped. */
PRINTF_LIKE(1) struct shell_result test_shell(const char *format, ...);

#define assert_status(result, wanted)                                                                               \
	do {                                                                                                        \
		if ((result).status != (wanted))                                                                    \
			fail_with("status %d, not %d:\n%s%s", (result).status, wanted, (result).out, (result).err); \
	} while (0)

/* Skips the test, with the reason, unless this kernel lets us count software events: our own, or whole CPUs'.
 * With CI=true, a kernel that does not is a failure. */
void test_need_own_counters(void);
void test_need_cpu_counters(void);
/* Skips it if libpmulab was built for a sanitizer or for coverage, since a user's program could not link with that. */
void test_need_plain_library(void);
