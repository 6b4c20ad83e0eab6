/* peer_run() with stand-ins for a perf that misbehaves. */
#include "lab/peer/peer.h"
#include "support/test.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct fixture *fixture_of(const char *text)
{
	struct error err;
	const struct fixture *fixture = fixture_load(test_pool(), test_write(test_folder(), "f.yaml", text), &err);
	assert_ok(fixture, &err);
	return fixture;
}

static struct result run_script(const char *body, unsigned milliseconds, const char *args)
{
	test_need_seccomp();
	const char *script = test_write(test_folder(), "stand-in", body);
	assert_int_equal(chmod(script, *body ? 0755 : 0644), 0);
	struct peer peer = { script, BUILD_FOLDER "/libpmulab-preload.so", milliseconds };
	struct result result;
	struct error err;
	assert_ok(peer_run(test_pool(), &peer, fixture_of("pmulab: 1"), text_split(test_pool(), args, ' '), &result,
			   &err),
		  &err);
	return result;
}

static const struct script_row {
	const char *name, *script;
	unsigned milliseconds;
	int status;
	const char *output, *message;
} script_rows[] = {
	{ "options are written in full, and the report is apart from the messages",
	  "#!/bin/sh\necho \"$@\" >&3; echo $LC_ALL; exit 4", 0, 4, "stat --log-fd=3 -a --per-socket -- ls -l\n",
	  "C\n" },
	{ "a crash", "#!/bin/sh\nkill -SEGV $$", 0, 139, "", "perf died of SIGSEGV" },
	{ "a run with no end", "#!/bin/sh\nsleep 60 & sleep 60", 50, 137, "", "at the limit of 0.05 seconds" },
	{ "output with no end", "#!/bin/sh\nexec yes >&3", 0, 137, "", "64 MiB of output" },
	{ "a file that cannot be run", "", 0, 255, "", "pmulab exec: cannot run" },
};

static void ends_as_listed(void **state)
{
	const struct script_row *row = *state;
	struct result got = run_script(row->script, row->milliseconds, "-a --per-sock ls -l");
	assert_contains(got.messages, row->message);
	assert_string_equal(got.output, row->output);
	assert_int_equal(got.status, row->status);
}

static void rows_on_standard_error_are_read(void **state UNUSED)
{
	struct result got = run_script("#!/bin/sh\necho 'Hello.'; echo 42,,cycles,1000,100.00,, >&2", 0, "-x, true");
	assert_int_equal(got.rows.n, 1);
	assert_string_equal(got.rows.at[0].name, "cycles");
}

static void a_peer_can_neither_write_nor_run(void **state UNUSED)
{
	const char *path = pool_printf(test_pool(), "%s/written", test_folder());
	const char *script = pool_printf(
		test_pool(), "#!/bin/sh\nexec " BUILD_FOLDER "/tests/differential/clients/probe_tasks stat %s >&3",
		path);
	struct result got = run_script(script, 0, "true");
	assert_string_equal(got.output, "EROFS EROFS -1 EPERM 1 ");
	assert_contains(got.messages, "may not write files");
	assert_contains(got.messages, "may not run programs");
	assert_int_equal(access(path, F_OK), -1);
}

static const struct objection_row {
	const char *name, *fixture, *args, *objection;
} objection_rows[] = {
	{ "none", "", "-a -M other report.sh", NULL },
	{ "an unknown option", "", "--nonsense", "only options that pmulab knows" },
	{ "iostat", "", "--iostat", "cannot be read back" },
	{ "help", "", "--help", "its manual" },
	{ "stat report", "", "-- rep", "for a subcommand" },
	{ "a group of the fixture's", "metrics: [{name: m, expr: cs, group: 'a;b'}]", "-M x,B", "metric B is" },
	{ "control commands", "timeline: [{at: 1, control: enable}]", "-a", "control commands" },
};

static void objects_as_listed(void **state)
{
	const struct objection_row *row = *state;
	const struct fixture *fixture = fixture_of(pool_printf(test_pool(), "pmulab: 1\n%s", row->fixture));
	string_vec args = text_split(test_pool(), row->args, ' ');
	assert_contains(peer_objection(test_pool(), fixture, args) ?: "no objection", row->objection ?: "no objection");
	if (!row->objection)
		test_need_seccomp();
	struct peer peer = { "true", BUILD_FOLDER "/libpmulab-preload.so" };
	struct result result;
	struct error err;
	assert_int_equal(peer_run(test_pool(), &peer, fixture, args, &result, &err), row->objection == NULL);
}

int main(void)
{
	ADD_TABLE(ends_as_listed, script_rows);
	ADD_TEST(rows_on_standard_error_are_read);
	ADD_TEST(a_peer_can_neither_write_nor_run);
	ADD_TABLE(objects_as_listed, objection_rows);
	return run_added_tests("peer");
}
