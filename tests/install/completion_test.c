/* Types into a real bash and a real zsh, presses Tab, and looks at what the line has become. */
#include "support/run.h"

static const struct completion {
	const char *name, *typed, *added;
} rows[] = {
	{ "a subcommand", "pmulab doc", "tor" },
	{ "a subcommand's first word", "pmulab tab", "les" },
	{ "a subcommand's second word", "pmulab tables i", "mport" },
	{ "an option of stat record", "pmulab stat record -a --per-so", "cket" },
	{ "an option of stat report", "pmulab stat report -i my-", "own.yaml" },
	{ "the subject of help", "pmulab help comp", "are" },
	{ "an option", "pmulab stat -a --per-so", "cket" },
	{ "an option of another subcommand", "pmulab compare --mark", "down" },
	{ "not another subcommand's option", "pmulab doctor --per-so", "" },
	{ "an opposite that the help names", "pmulab stat --no-sca", "le" },
	{ "a ready machine", "pmulab stat --fixture sky", "lake-x" },
	{ "a ready machine after =", "pmulab stat --fixture=neo", "verse" },
	{ "a fixture's file", "pmulab stat --fixture my-", "own.yaml" },
	{ "a fixture as an operand", "pmulab exec --trace ald", "er-lake" },
	{ "an event", "pmulab stat -e page-f", "aults" },
	{ "an event after a cluster", "pmulab stat -ae task-c", "lock" },
	{ "an event after a comma", "pmulab stat -e cs,major-f", "aults" },
	{ "an event of the named machine", "pmulab stat --fixture my-own.yaml -e box/tur", "ns/" },
	{ "a tracepoint", "pmulab stat --fixture=my-own.yaml -e sched:sched_sw", "itch" },
	{ "an event where tracefs is closed", "pmulab stat --fixture closed.yaml -e page-f", "aults" },
	{ "a metric", "pmulab stat -M IPC,DRAM_B", "W_Use" },
	{ "a group of metrics", "pmulab stat --fixture my-own.yaml -M second_g", "roup" },
	{ "a filter of list", "pmulab list emulation-", "faults" },
	{ "a file", "pmulab check --junit my-", "own.yaml" },
	{ "a file after two words", "pmulab tables import my-", "own.yaml" },
	{ "no file for a number", "pmulab stat -r my-", "" },
	{ "the command to count", "pmulab stat -e cs:u --timeout=9 sha256s", "um" },
	{ "the command after dashes", "pmulab stat -a -- sha256s", "um" },
	{ "the command's own options", "pmulab stat -a pmulab compare --mark", "down" },
	{ "the program of exec", "pmulab exec skylake-x -- sha256s", "um" },
	{ "the program's own options", "pmulab exec skylake-x -- pmulab stat --per-no", "de" },
	{ "stat's options in diff", "pmulab diff --with perf my-own.yaml -- --per-so", "cket" },
	{ "the fixture's events in diff", "pmulab diff --with perf my-own.yaml -- -e box/tur", "ns/" },
	{ "a fixture's names stay text", "pmulab stat --fixture my-own.yaml -M plain", "_name" },
};

static const char machine[] =
	"pmulab: 1\n"
	"tracepoints: [sched:sched_switch, sched:sched_wakeup]\n"
	"pmus: {box: {type: 9, cpumask: 0, format: {event: 'config:0-7'}, events: {turns: event=1}}}\n"
	"metrics:\n"
	"  - {name: plain_name, expr: cs, group: 'first_group;second_group'}\n"
	"  - {name: other, expr: cs, group: '$(touch expanded)'}\n";

/* In each, Ctrl-T is bound to note the line and wipe it. */
static const struct shell {
	const char *name, *needs, *start, *rc_name, *rc;
} shells[] = {
	{ "bash", "test -f /usr/share/bash-completion/bash_completion", "bash --rcfile .bashrc -i", ".bashrc",
	  ". /usr/share/bash-completion/bash_completion; . \"$SHARE/pmulab.bash\"\n"
	  "note() { printf '%s\\n' \"$READLINE_LINE\" >>lines; READLINE_LINE=; }\n"
	  "bind -x '\"\\C-t\": note'\n" },
	{ "zsh", "command -v zsh", "zsh -d -i", ".zshrc",
	  "fpath=($SHARE $fpath); autoload compinit; compinit -u -D; bindkey -e\n"
	  "note() { print -r -- $BUFFER >>lines; BUFFER= }\n"
	  "zle -N note; bindkey '^T' note\n" },
};

/* One shell takes all rows, since it is slow to start. */
static string_vec type_all(const struct shell *shell)
{
	if (test_shell("%s && command -v script", shell->needs).status) {
		print_message("skipped: %s, its completion system or script(1) is not installed\n", shell->name);
		skip();
	}
	const char *folder = test_folder();
	struct buffer keys = { .pool = test_pool() };
	array_each (row, rows)
		buffer_printf(&keys, "%s\t\024", row->typed);
	buffer_put(&keys, "exit\n");
	test_write(folder, "keys", buffer_text(&keys));
	test_write(folder, "my-own.yaml", machine);
	test_write(folder, "closed.yaml", "{pmulab: 1, machine: {privileged: false}, tracepoints: [a:b]}\n");
	test_write(folder, shell->rc_name, shell->rc);
	struct shell_result result =
		test_shell("export SHARE=$(realpath " BUILD_FOLDER "/share); cd %s; unset ZDOTDIR; HOME=$PWD TERM=dumb "
			   "SHELL=/bin/sh script -qec '%s' /dev/null <keys && test ! -e expanded",
			   folder, shell->start);
	assert_status(result, 0);
	return text_split(test_pool(), test_read(pool_printf(test_pool(), "%s/lines", folder)), '\n');
}

static void completes_as_listed(void **state)
{
	string_vec lines = type_all(*state);
	struct buffer faults = { .pool = test_pool() };
	assert_int_equal(lines.n, ARRAY_LENGTH(rows) + 1);
	array_each (row, rows) {
		const char *line = text_trim(pool_strdup(test_pool(), lines.at[row - rows]));
		if (!text_same(text_after(line, row->typed), row->added))
			buffer_printf(&faults, "%s: \"%s\" became \"%s\"\n", row->name, row->typed, line);
	}
	if (faults.length)
		fail_with("%s", buffer_text(&faults));
}

int main(void)
{
	ADD_TABLE(completes_as_listed, shells);
	return run_added_tests("completion");
}
