/* exec.h: what the subcommands that start other programs on a fixture share. */
#pragma once

#include "cli/cli.h"

/* The preload library: beside the program, or below the prefix that it is installed in. NULL sets *err. */
const char *cli_preload_library(struct pool *pool, struct error *err);
