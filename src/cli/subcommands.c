#include "cli/subcommands.h"

const struct subcommand *const subcommands[] = {
	NULL,
};
