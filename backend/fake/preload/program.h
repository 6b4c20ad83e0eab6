/* program.h: whether the library would be loaded into a program. Nothing here allocates, so it may follow vfork. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Finds `name` as execvp would. False if it is not there. */
bool program_find(const char *name, char path[PATH_MAX]);

/* Why the program, or a script's interpreter, would see the real machine: words to follow its name, such as
 * "is linked statically". NULL if it would not, or if exec would refuse it anyway. */
const char *program_obstacle(const char *path);
