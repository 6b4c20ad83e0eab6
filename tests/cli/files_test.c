/* No subcommand destroys a file that it reads, that it also writes, or that an earlier run left. */
#include "support/run.h"

static const char fixture[] = "pmulab: 1\n"
			      "machine: {cores: 2}\n"
			      "workload: [{seconds: 1}]\n"
			      "counters: [{event: cs, rate: 1000}]\n"
			      "cases: [{name: wrong, args: -e cs true, expect: [{event: cs, value: 1}]}]\n";

/* `state` prints every file's name and checksum. */
static const char prelude[] = "S='pmulab stat --fixture f.yaml -e cs';"
			      "state() { ls -A; find . -type f | sort | xargs cksum; };";

/* After `setup`, the line must fail and leave the folder as it was. */
static const struct refusal {
	const char *name, *setup, *line;
	int status;
	const char *message;
} refusals[] = {
	{ "-o on the fixture", ":", "$S -o ./f.yaml true", 129, "-o ./f.yaml would overwrite the fixture f.yaml" },
	{ "on the variable's fixture", ":", "PMULAB_FIXTURE=f.yaml pmulab stat -o f.yaml true", 129, "overwrite" },
	{ "through a hard link", "ln f.yaml g", "$S --html g true", 129, "--html g would overwrite" },
	{ "through a symbolic link", "ln -s f.yaml g", "$S --prometheus g true", 129, "overwrite" },
	{ "on a metric file", "echo [] >m", "$S --metric-file m -o m true", 129, "overwrite --metric-file m" },
	{ "on the command", "echo x >prog", "$S -o prog ./prog", 129, "overwrite the command" },
	{ "on perf's configuration", "echo '[stat]' >c", "PERF_CONFIG=c $S -o c true", 129, "overwrite" },
	{ "a recording on the fixture", ":", "$S record -o f.yaml true", 129, "overwrite the fixture" },
	{ "the earlier recording on the fixture", "echo x >r; cp f.yaml r.old", "$S --fixture r.old record -o r true",
	  129, "overwrite the fixture r.old" },
	{ "two new outputs", "mkdir d", "$S -o x --html d/../x true", 129, "--html d/../x would overwrite -o x" },
	{ "two through a dangling link", "ln -s x g", "$S --capture g --prometheus x true", 129, "overwrite" },
	{ "a page on the default recording", ":", "$S record --html perf.data true", 129, "overwrite" },
	{ "a page on --log-fd", "echo x >x", "$S --log-fd 3 --html x true 3>>x", 129, "overwrite --log-fd" },
	{ "JUnit on a fixture in a folder", ":", "pmulab check --junit f.yaml .", 129, "overwrite the fixture" },
	{ "a list on the fixture", ":", "pmulab list --fixture f.yaml -o f.yaml", 129, "overwrite the fixture" },
	{ "a reduction on its input", ":", "pmulab reduce f.yaml -o f.yaml", 129, "overwrite the fixture" },
	{ "an import on standard input", "echo '5  cs' >t", "pmulab import - -o t <t", 129,
	  "overwrite standard input" },

	{ "a folder for a page", "mkdir d", "$S -o r --html d true", 255, "cannot write d: Is a directory" },
	{ "a missing folder for a page", ":", "$S -o r --html d/ true", 255, "cannot write d/" },
	{ "a link into a missing folder", "ln -s d/x g", "$S -o r --html g true", 255, "cannot write g" },
	{ "no name", ":", "$S -o r --prometheus '' true", 255, "cannot write" },
	{ "a folder for a recording", "mkdir d", "$S record -o d true", 255, "Is a directory" },
	{ "a folder for JUnit", "mkdir d", "pmulab check --junit d f.yaml", 255, "Is a directory" },

	{ "no such process, with earlier files", "for f in c p r r.old; do echo $f >$f; done",
	  "$S record -o r --capture c --html p -p 77", 255, "c is left as it was" },
	{ "no such process, with none", ":", "$S record --html p --prometheus q -p 77", 255, "77" },
	{ "a capture that another run holds", "echo x >c", "flock c $S --capture c -o r true", 255,
	  "another run is writing the capture c" },
};

static void changes_nothing(void **state)
{
	const struct refusal *row = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml", fixture);
	struct shell_result result =
		test_shell("cd %s; %s %s; before=$(state); %s; s=$?; diff <(echo \"$before\") <(state); exit $s",
			   folder, prelude, row->setup, row->line);
	assert_status(result, row->status);
	assert_contains(result.err, row->message);
	assert_string_equal(result.out, "");
}

static const struct scene {
	const char *name, *line, *out;
	bool is_live;
} scenes[] = {
	{ "/dev/null may be shared", "$S -o /dev/null --html /dev/null --capture /dev/null true; echo $?", "0\n" },
	{ "so may a pipe", "$S -x, -o /dev/stdout --prometheus /dev/stdout true | grep -c '^1000,\\|} 1000$'", "2\n" },
	{ "only the last use of an option counts", "$S --html f.yaml --html p true; ls", "f.yaml\np\n" },
	{ "a run that starts replaces a longer capture",
	  "seq 9999 >c; $S --capture c true; pmulab check c | grep -c ^ok", "1\n" },
	{ "with standard error closed", "$S -vv -j -o r true 2>&-; wc -l <r", "1\n" },
	{ "a closed standard output is still an error", "pmulab list --fixture f.yaml >&-; echo $?", "255\n" },
	{ "a command inherits it closed", "pmulab stat -e cs -o r test -e /proc/self/fd/2 2>&-; echo $?", "1\n", true },
	{ "no such command",
	  "for f in c p r; do echo $f >$f; done; pmulab stat record -e cs -o r --capture c --html p ./none; cat c p r",
	  "c\np\nr\n", true },
	{ "a second run after the first has rewritten its case",
	  "L='pmulab stat -e cs --capture c';"
	  "$L -I 10 -o r sh -c \"until grep -q expect c; do sleep .01; done; $L true; echo \\$?\";"
	  "pmulab check c | grep -c ^ok",
	  "255\n1\n", true },
};

static void works(void **state)
{
	const struct scene *row = *state;
	const char *folder = test_folder();
	if (row->is_live)
		test_need_own_counters();
	test_write(folder, "f.yaml", fixture);
	assert_string_equal(test_shell("cd %s; %s %s", folder, prelude, row->line).out, row->out);
}

int main(void)
{
	ADD_TABLE(changes_nothing, refusals);
	ADD_TABLE(works, scenes);
	return run_added_tests("files");
}
