/* launch.h: keeps the programs that a guest starts on the fake. */
#pragma once

#include <stdbool.h>

/* Starts the program with this environment. Returns an errno, or 0. */
typedef int launcher(void *context, char *const *environment);

/* Calls `start`, with the library put back into the environment if it is gone from there; or says why the program
 * would see the real machine, and returns EPERM. With `search`, `name` is looked for as execvp would.
 * It does not use the heap, so it may follow vfork. */
int launch(const char *name, bool search, char *const *environment, launcher *start, void *context);

/* For system and popen, which take no environment: puts the library back into the process's own. */
void launch_mend_environment(void);
