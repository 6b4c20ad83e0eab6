/* detachment.h: tells from a command's CPU time that the kernel took its counters off.
 *
 * It does so at the exec of a program that gains privilege or cannot be read. No call fails: the counters stand still.
 * This asks the kernel nothing, and also finds such a program behind `env` or in a script. */
#pragma once

#include "tool/stat/request.h"

/* How much of the command's life the counters were switched on for. */
enum coverage { COVERS_PART, COVERS_START, COVERS_ALL };

/* For the last readings of a run that counted a command. If they miss most of `times`, adds a note and returns true. */
bool detachment_noted(const struct session *session, const struct run_request *request, struct notes *notes,
		      enum coverage coverage, struct cpu_times times);
