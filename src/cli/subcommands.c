#include "cli/cli.h"

/* clang-format off */
const struct subcommand *const subcommands[] = {
	&stat_subcommand,
	&script_subcommand,
	&report_subcommand,
	&watch_subcommand,
	&compare_subcommand,
	&list_subcommand,
	&doctor_subcommand,
	&check_subcommand,
	&import_subcommand,
	&exec_subcommand,
	&diff_subcommand,
	&fuzz_subcommand,
	&reduce_subcommand,
	&tables_import_subcommand,
	NULL,
};
/* clang-format on */
