/* pmulab exec: runs any program on a fixture's machine. */
#include "lab/peer/peer.h"

#include "backend/fake/preload/requests.h"
#include "cli/cli.h"
#include "lab/exec/exec.h"

struct settings {
	struct exec_request request;
	const char *step;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_spec options[] = {
	{ 0, "step", OPTION_TEXT, AT(step), "SECONDS",
	  "for repeatable counts: this much time passes at each ioctl or read" },
	{ 0, "trace", OPTION_FLAG, AT(request.supervision.trace), NULL,
	  "list each perf_event_open with its answer, on standard error" },
	{ 0, "virtual", OPTION_LIST, AT(request.supervision.virtual_names), "NAME",
	  "give this program the virtual clock, as one named perf gets" },
};

static const struct command_spec spec = {
	.name = "exec",
	.operands = "FIXTURE -- PROGRAM [ARG...]",
	.summary = "Run any program on a fixture's machine.",
	.examples = "pmulab exec machine.yaml -- perf stat -a --per-socket -e cycles true\n"
		    "pmulab exec --step 0.001 skylake-x -- ./my-tests\n"
		    "pmulab exec --trace machine.yaml -- ./my-benchmark\n"
		    "pmulab exec --virtual perf-6.12 machine.yaml -- ./perf-6.12 stat -a -I 1000 sleep 60\n",
	OPTION_TABLE(options),
};

static const char *find_library(struct pool *pool, struct error *err)
{
	const char *path = cli_own_file(pool, PRELOAD_LIBRARY, "lib/pmulab/" PRELOAD_LIBRARY);
	if (!path) {
		error_set(err, 0, "cannot find " PRELOAD_LIBRARY " beside this program or in ../lib/pmulab");
		error_hint(err, "`make` builds it, and `make install` installs it");
	}
	return path;
}

bool cli_find_peer(struct invocation *invocation, struct peer *peer, struct error *err)
{
	struct pool *pool = invocation->pool;
	if (!peer->program)
		return true;
	if (strchr(peer->program, '/') && !cli_use_file(invocation, FILE_READ, "--with", peer->program, err))
		return false;
	peer->library = find_library(pool, err);
	return peer->library && peer_verify(pool, peer, &invocation->notes, err);
}

static bool parse_step(const char *text, uint64_t *step_ns, struct error *err)
{
	enum { LONGEST_STEP_SECONDS = 86400 };
	char *end;
	long double seconds = strtold(text, &end);
	if (!*end && seconds <= LONGEST_STEP_SECONDS && seconds * NS_PER_SECOND >= 0.5L) {
		*step_ns = (uint64_t)(seconds * NS_PER_SECOND + 0.5L);
		return true;
	}
	error_usage(err, "--step needs a number of seconds from 0.000000001 to %d, not '%s'", LONGEST_STEP_SECONDS,
		    text);
	return error_hint(err, "for example: --step 0.001");
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	const struct arguments *arguments = &invocation->arguments;
	struct settings settings = { 0 };
	if (!cli_store_options(invocation, &settings, err))
		return false;
	struct exec_request request = settings.request;
	if (settings.step && !parse_step(settings.step, &request.supervision.step_ns, err))
		return false;
	if (arguments->operands.n < 2 || (arguments->has_dashes && arguments->n_before_dashes != 1)) {
		error_usage(err, "exec needs one fixture, then -- and a program");
		return error_hint(err, "for example: pmulab exec machine.yaml -- perf stat -a true");
	}
	for (size_t i = 1; i < arguments->operands.n; i++)
		vec_add(pool, &request.words, arguments->operands.at[i]);

	const char *path;
	if (!cli_find_fixture(invocation, arguments->operands.at[0], &path, err))
		return false;
	request.supervision.fixture = fixture_load(pool, path, err);
	request.library = request.supervision.fixture ? find_library(pool, err) : NULL;
	struct exec_plan plan;
	return request.library && exec_prepare(pool, &request, &plan, err) &&
	       exec_run(&plan, exit, &invocation->status, err);
}

const struct subcommand exec_subcommand = { &spec, run };
