#include "cli/cli.h"

#include "base/file.h"
#include "base/words.h"
#include "cli/limits.h"
#include "lab/import/import.h"

#include <unistd.h>

struct settings {
	const char *output, *decimal_point;
	int report;
};

static const struct option_spec options[] = {
	{ 'o', "output", OPTION_TEXT, offsetof(struct settings, output), "FILE",
	  "write the fixture here; - is standard output", 0, 0 },
	{ 0, "report", OPTION_NUMBER, offsetof(struct settings, report), "N",
	  "of several reports in one text, take this one", 0, 1 },
	{ 0, "decimal-point", OPTION_TEXT, offsetof(struct settings, decimal_point), "MARK",
	  "'.' or ',': how to read a number such as 1,234", 0, 0 },
};

static const struct command_spec spec = {
	.name = "import",
	.operands = "INPUT -o FILE",
	.summary = "Make a fixture from a pasted report, a perf.data or a sysfs tree.",
	.examples = "pmulab import mail.txt -o bug.yaml\n"
		    "perf stat -a --per-socket sleep 1 2>&1 | pmulab import - -o bug.yaml\n"
		    "pmulab import / -o this-machine.yaml\n",
	OPTION_TABLE(options),
};

static bool check_usage(const string_vec *operands, const struct settings *settings, struct error *err)
{
	const char *point = settings->decimal_point;
	if (operands->n != 1) {
		error_usage(err, "import takes one input");
		return error_hint(err, "give a file, a folder with a sysfs tree, or - for standard input");
	}
	if (!settings->output) {
		error_usage(err, "import needs a name for the fixture");
		return error_hint(err, "add -o FILE, or -o - for standard output");
	}
	if (point && !text_equal(point, ".") && !text_equal(point, ","))
		return error_usage(err, "--decimal-point is '.' or ',', not '%.40s'", point);
	return true;
}

static bool use_files(struct invocation *invocation, const char *input, const char *output, struct error *err)
{
	return (text_equal(input, "-") ? cli_use_descriptor(invocation, FILE_READ, "standard input", STDIN_FILENO, err)
				       : cli_use_file(invocation, FILE_READ, "the input", input, err)) &&
	       (text_equal(output, "-") || cli_use_file(invocation, FILE_REPLACED, "-o", output, err));
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct settings settings = { 0 };
	if (!cli_store_options(invocation, &settings, err) ||
	    !check_usage(&invocation->arguments.operands, &settings, err) ||
	    !use_files(invocation, invocation->arguments.operands.at[0], settings.output, err))
		return false;
	struct import_request request = { .pool = pool, .notes = &invocation->notes, .report = settings.report };
	if (settings.decimal_point)
		request.decimal_point = *settings.decimal_point;
	struct import_result result;
	limits_enforce(pool, invocation->arguments.operands.at[0], 3); /* it tries out the cases that it writes */
	if (!import_path(&request, invocation->arguments.operands.at[0], &result, err))
		return false;
	if (text_equal(settings.output, "-")) {
		vec_each (finding, &result.findings)
			cli_say(invocation, "%s", *finding);
		return cli_print(&result.fixture, err);
	}
	if (!file_replace(settings.output, result.fixture.data, result.fixture.length, err))
		return false;

	struct buffer text = { .pool = pool };
	const char *path = words_quote(pool, &settings.output, 1);
	vec_each (finding, &result.findings)
		text_put_line(&text, *finding);
	text_put_line(&text, pool_printf(pool, "Wrote %s: %s. To replay it:", path, result.contents));
	text_put_line(&text, pool_printf(pool, "  pmulab stat --fixture %s %s", path, result.args));
	return cli_print(&text, err);
}

const struct subcommand import_subcommand = { &spec, run };
