/* pmulab diff: the rows in which a real perf and pmulab differ on a fixture. */
#include "cli/cli.h"
#include "cli/limits.h"
#include "engine/event/tables/tables.h"
#include "lab/peer/peer.h"

static const struct option_spec options[] = {
	{ 0, "with", OPTION_TEXT, offsetof(struct peer, program), "PERF", "the perf to compare with" },
	{ 0, "virtual", OPTION_LIST, offsetof(struct peer, virtual_names), "NAME",
	  "if PERF is a script, the name of the perf that it starts" },
};

static const struct command_spec spec = {
	.name = "diff",
	.operands = "--with PERF FIXTURE -- STAT-OPTIONS",
	.summary = "Show the rows in which a perf and pmulab differ, and explain pmulab's.",
	.examples = "pmulab diff --with perf machine.yaml -- -a --per-socket -e cycles true\n",
	OPTION_TABLE(options),
};

static bool failed(const struct result *result)
{
	return result->status != 0 && result->rows.n == 0;
}

static bool has_unread_lines(const struct result *result)
{
	return strstr(result->messages, UNREAD_LINE ":");
}

static void put_ending(struct buffer *out, const char *label, const struct result *result)
{
	buffer_printf(out, "%s%d\n", label, result->status);
	string_vec lines = text_split(out->pool, failed(result) ? result->messages : "", '\n');
	vec_each (line, &lines)
		if (**line)
			text_put_line(out, text_concat(out->pool, "    ", *line));
}

static void put_endings(struct buffer *out, const struct result *ours, const struct result *theirs)
{
	buffer_put(out, "exit status\n");
	put_ending(out, "  perf:   ", theirs);
	put_ending(out, "  pmulab: ", ours);
}

static bool compare(struct invocation *invocation, const struct replay_request *request, const struct result *ours,
		    const struct result *theirs, struct error *err)
{
	struct buffer text = { .pool = invocation->pool };
	if (failed(ours) || failed(theirs)) {
		put_endings(&text, ours, theirs);
		invocation->status = failed(ours) && failed(theirs) ? ours->status : 1;
		return cli_print(&text, err);
	}
	differences found = diff_rows(invocation->pool, ours, theirs);
	if (found.n && !diff_explain(invocation->pool, *request, &found, err))
		return false;
	size_t n_rows = ours->rows.n;
	if (!found.n && ours->status == theirs->status &&
	    (!n_rows || has_unread_lines(ours) || has_unread_lines(theirs))) {
		error_set(err, 0,
			  n_rows ? "some rows could not be read, so the reports may differ"
				 : "neither report has a row that could be read, so nothing was compared");
		return error_hint(err, "add -j, since JSON can be read whatever the names are");
	}
	vec_each (difference, &found) {
		n_rows += !difference->ours;
		diff_put(&text, difference);
		buffer_put_char(&text, '\n');
	}
	if (ours->status != theirs->status) {
		put_endings(&text, ours, theirs);
		buffer_put_char(&text, '\n');
	}
	buffer_printf(&text, "rows that differ: %zu of %zu\n", found.n, n_rows);
	invocation->status = found.n || ours->status != theirs->status;
	return cli_print(&text, err);
}

static void note_unread_lines(struct invocation *invocation, const char *whose, const struct result *result)
{
	string_vec lines = text_split(invocation->pool, result->messages, '\n');
	vec_each (line, &lines)
		if (text_after(*line, UNREAD_LINE ":"))
			notes_add(&invocation->notes, "from %s, %s", whose, *line);
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	const struct arguments *arguments = &invocation->arguments;
	struct peer peer = { 0 };
	if (!cli_store_options(invocation, &peer, err))
		return false;
	if (!peer.program || !arguments->has_dashes || arguments->n_before_dashes != 1) {
		error_usage(err, "diff needs --with PERF, one fixture, then -- and the options of stat");
		return error_hint(err, "for example: pmulab diff --with perf machine.yaml -- -a -e cycles true");
	}
	struct replay_request request = { .table_folders = tables_folders(pool) };
	const char *path;
	struct result ours, theirs;
	if (!cli_find_fixture(invocation, arguments->operands.at[0], &path, err))
		return false;
	limits_enforce(pool, path, 3); /* rows that differ are replayed again to explain them */
	request.fixture = fixture_load(pool, path, err);
	if (!request.fixture || !cli_find_peer(invocation, &peer, err))
		return false;
	vec_add(pool, &request.args, "--dialect");
	vec_add(pool, &request.args, peer_dialect(&peer));
	for (size_t i = 1; i < arguments->operands.n; i++)
		vec_add(pool, &request.args, arguments->operands.at[i]);
	if (!peer_run(pool, &peer, request.fixture, request.args, &theirs, err) || !replay(pool, &request, &ours, err))
		return false;
	peer_read_rows(pool, request.args, &ours);
	note_unread_lines(invocation, "perf", &theirs);
	note_unread_lines(invocation, "pmulab", &ours);
	if (compare(invocation, &request, &ours, &theirs, err))
		return true;
	invocation->status = 0; /* the error's, not "they differ" */
	return false;
}

const struct subcommand diff_subcommand = { &spec, run };
