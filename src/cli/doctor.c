#include "cli/cli.h"

#include "backend/capture/player.h"
#include "backend/real/real.h"
#include "lab/capture/capture.h"
#include "lab/replay/capture_playback.h"
#include "tool/doctor/doctor.h"

struct settings {
	const char *fixture, *capture;
	bool verify;
};

static const struct option_spec options[] = {
	{ 0, "verify", OPTION_FLAG, offsetof(struct settings, verify), NULL,
	  "count loops with known answers; exit with 1 if a count is wrong" },
	{ 0, "capture", OPTION_TEXT, offsetof(struct settings, capture), "FILE",
	  "with --verify, save the machine and every reading for a bug report", OPTION_REPLACES_FILE },
	FIXTURE_OPTION(struct settings),
};

static const struct command_spec spec = {
	.name = "doctor",
	.operands = "",
	.summary = "Say what you can count on this machine, or check that its counts are right.",
	.examples = "pmulab doctor\n"
		    "pmulab doctor --verify --capture report.yaml\n",
	OPTION_TABLE(options),
};

static bool choose_loops(struct invocation *invocation, struct chosen_backend chosen, struct verification *verification,
			 struct error *err)
{
	verification->backend = chosen.backend;
	if (chosen.fixture && chosen.fixture->log)
		return verification_replay(invocation->pool, chosen.fixture, &invocation->notes, verification, err);
	if (chosen.fixture) {
		verification->runner = fake_loop_runner(chosen.backend);
		return verification->runner->cpus.n || error_set(err, 0, "no CPU is online");
	}
	int rc = real_loop_runner(invocation->pool, &verification->runner);
	return rc == 0 || error_set(err, -rc, "cannot find the CPUs that this process may run on");
}

static bool verify(struct invocation *invocation, struct chosen_backend chosen, const char *capture_path,
		   struct error *err)
{
	struct verification verification;
	struct buffer report = { .pool = invocation->pool };
	bool failed = false;
	if (!choose_loops(invocation, chosen, &verification, err))
		return false;
	struct backend *player = chosen.fixture && chosen.fixture->log ? verification.backend : NULL;
	struct verification_capture *capture =
		capture_path ? verification_capture_new(invocation->pool, &verification) : NULL;
	struct event_context context = cli_event_context(invocation, verification.backend);
	bool ok = doctor_verify(&context, verification.runner, &report, &failed, err);
	if (player && player_refusal(player)) {
		*err = *player_refusal(player);
		return false;
	}
	const char *text = pool_strdup(invocation->pool, buffer_text(&report));
	if (!ok || !cli_print(&report, err) ||
	    (capture && !verification_capture_write(capture, text, capture_path, err)))
		return false;
	if (failed && !capture && !chosen.fixture)
		notes_add(&invocation->notes, "`pmulab doctor --verify --capture FILE` saves what a bug report needs");
	invocation->status = failed;
	return true;
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct settings settings = { 0 };
	struct chosen_backend chosen;
	if (invocation->arguments.operands.n)
		return error_usage(err, "doctor takes no operand, but got '%s'", invocation->arguments.operands.at[0]);
	if (!cli_store_options(invocation, &settings, err))
		return false;
	if (settings.capture && !settings.verify)
		return error_usage(err, "--capture needs --verify");
	if (!cli_choose_backend(invocation, settings.fixture, &chosen, err))
		return false;
	if (settings.verify)
		return verify(invocation, chosen, settings.capture, err);
	struct event_context context = cli_event_context(invocation, chosen.backend);
	struct buffer findings = { .pool = invocation->pool };
	return fixture_has_model(chosen.fixture, "pmulab doctor", err) && doctor_examine(&context, &findings, err) &&
	       cli_print(&findings, err);
}

const struct subcommand doctor_subcommand = { &spec, run };
