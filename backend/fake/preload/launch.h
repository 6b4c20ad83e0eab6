/* launch.h: keeps the programs that a guest starts on the fake. Nothing here uses the heap: it may follow vfork. */
#pragma once

#include <stdbool.h>

/* Starts the program with this environment. Returns an errno, or 0. */
typedef int launcher(void *context, char *const *environment);

/* Calls `start`, with the library put back into the environment if it is gone from there; or says why the program
 * would see the real machine, and returns EPERM. With `search`, `name` is looked for as execvp would. */
int launch(const char *name, bool search, char *const *environment, launcher *start, void *context);
