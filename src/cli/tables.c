#include "cli/cli.h"

#include "backend/real/real.h"
#include "base/cpuset.h"
#include "engine/event/tables/tables.h"
#include "tool/tables/import.h"

static const struct command_spec spec = {
	.name = "tables import",
	.operands = "SOURCE",
	.summary = "Install vendor events and metrics from a kernel's source or from perf.",
	.examples = "pmulab tables import /usr/src/linux-source-6.12.tar.xz\n"
		    "pmulab tables import ~/src/linux\n"
		    "pmulab tables import perf\n",
};

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	const string_vec *operands = &invocation->arguments.operands;
	if (operands->n != 1) {
		error_usage(err, "tables import takes one source");
		return error_hint(
			err, "give a kernel source folder, its tarball or a perf; see `pmulab tables import --help`");
	}
	struct tables_import import = { .source = operands->at[0],
					.destination = tables_user_folder(pool),
					.notes = &invocation->notes };
	if (!import.destination) {
		error_set(err, 0, "there is no folder to install tables in");
		return error_hint(err, "set HOME or XDG_DATA_HOME");
	}
	/* If this fails the cpuid stays empty, which matters only to an import from perf. */
	struct backend *backend = real_backend_new(pool);
	files_call(backend, identify_cpu, ANY_CPU, &import.cpu);
	cli_progress("Reading the tables...");
	bool done = tables_import(pool, &import, err);
	cli_progress("");
	if (!done)
		return false;
	if (!text_equal(tables_folders(pool).at[0], import.destination))
		notes_add(&invocation->notes, "these tables are not used while PMULAB_TABLES is set");

	struct buffer text = { .pool = pool };
	buffer_printf(&text, "Installed %zu events and %zu metrics for %zu CPU model%s in ", import.n_events,
		      import.n_metrics, import.n_models, import.n_models == 1 ? "" : "s");
	text_put_printable(&text, import.destination);
	buffer_put(&text, import.replaced ? ", in place of the tables that were there.\n" : ".\n");
	return cli_print(&text, err);
}

const struct subcommand tables_import_subcommand = { &spec, run };
