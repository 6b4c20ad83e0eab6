/* script.h: `script` and `report -D`, which list a recording of counts and leave all else to perf itself. */
#pragma once

#include "cli/cli.h"
#include "tool/record/recording.h"

extern const struct subcommand script_subcommand;
extern const struct subcommand report_subcommand;

/* `path` is "-" for standard input. NULL stands for that if it is a pipe, as in perf, and else for perf.data. */
bool cli_open_recording(struct pool *pool, const char *path, struct perfdata_input *input, struct error *err);
/* Says that a recording was cut short. It is never left out for the sake of CSV, as notes are. */
void cli_warn_of_recording(struct invocation *invocation, const struct recording *recording);
