/* subcommands.h: every subcommand, in the order of the help. */
#pragma once

#include "cli/cli.h"

/* Ends with NULL. */
extern const struct subcommand *const subcommands[];
