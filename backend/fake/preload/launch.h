/* launch.h: keeps the library, and the CPU id that perf is given, in the environment of each program that is started.
 */
#pragma once

/* Starts the program with this environment. Returns an errno, or 0. */
typedef int launcher(void *context, char *const *environment);

/* Calls `start` with what is gone from the environment put back. It does not use the heap, so it may follow vfork. */
int launch(char *const *environment, launcher *start, void *context);

/* For system and popen, which take no environment: puts it back into the process's own. */
void launch_restore_environment(void);
