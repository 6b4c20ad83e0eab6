/* frame.h: the lines around a report's rows: the command, the heading and the times. Each `text` is trimmed. */
#pragma once

#include "lab/import/pasted/pasted.h"

/* A line that runs or mentions perf stat. *has_options tells the two apart. */
bool frame_command(struct pool *pool, const char *text, struct pasted_command *command, bool *has_options);
/* Sets the subject and the number of runs. */
bool frame_heading(struct pool *pool, const char *text, struct pasted_report *report);
/* Sets the time that the line gives. A line of --table is taken too. */
bool frame_footer(struct pool *pool, const char *text, struct pasted_report *report);
