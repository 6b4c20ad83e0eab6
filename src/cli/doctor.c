#include "cli/subcommands.h"

#include "engine/event/tables/tables.h"
#include "lab/replay/capture_playback.h"
#include "tool/doctor/doctor.h"

struct settings {
	const char *fixture;
};

static const struct option_spec options[] = { FIXTURE_OPTION(struct settings) };

static const struct command_spec spec = {
	.name = "doctor",
	.operands = "",
	.summary = "Say what you can count on this machine, and what would allow more.",
	.examples = "pmulab doctor\n",
	OPTION_TABLE(options),
};

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct settings settings = { 0 };
	struct chosen_backend chosen;
	if (invocation->arguments.operands.n)
		return error_usage(err, "doctor takes no operand, but got '%s'", invocation->arguments.operands.at[0]);
	if (!cli_store_options(invocation, &settings, err) ||
	    !cli_choose_backend(invocation, settings.fixture, &chosen, err) ||
	    !fixture_has_model(chosen.fixture, "pmulab doctor", err))
		return false;
	string_vec folders = tables_folders(pool);
	struct event_context context = { .machine = machine_new(pool, chosen.backend, &invocation->notes),
					 .table_folders = folders.at,
					 .n_table_folders = folders.n };
	struct buffer findings = { .pool = pool };
	return doctor_examine(&context, &findings, err) && cli_print(&findings, err);
}

const struct subcommand doctor_subcommand = { &spec, run };
