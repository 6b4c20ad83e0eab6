/* subcommands.h: every subcommand. */
#pragma once

#include "cli/cli.h"

/* In the order of the help. Ends with NULL. */
extern const struct subcommand *const subcommands[];

extern const struct subcommand stat_subcommand;
extern const struct subcommand script_subcommand;
extern const struct subcommand report_subcommand;
extern const struct subcommand watch_subcommand;
extern const struct subcommand compare_subcommand;
extern const struct subcommand list_subcommand;
extern const struct subcommand doctor_subcommand;
extern const struct subcommand check_subcommand;
extern const struct subcommand import_subcommand;
extern const struct subcommand exec_subcommand;
extern const struct subcommand diff_subcommand;
extern const struct subcommand fuzz_subcommand;
extern const struct subcommand reduce_subcommand;
extern const struct subcommand tables_import_subcommand;
