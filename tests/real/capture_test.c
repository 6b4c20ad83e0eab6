/* Round trips on the real kernel. */
#include "support/run.h"

/* `trip ARGS` captures a run and replays it. It prints the two statuses if the reports are the same and the case
 * passes.
 */
static const char prelude[] =
	"checked() { pmulab check c.yaml >&2 && echo checked; };"
	"trip() { pmulab stat --capture c.yaml -o a \"$@\"; first=$?; pmulab stat --fixture c.yaml -o b \"$@\";"
	"  second=$?; [ $(wc -l <a) -gt 2 ] && diff a b >&2 && pmulab check c.yaml >&2 && echo $first $second; };"
	"until_lines() { until [ -e $2 ] && [ $(grep -c -- \"$3\" $2) -ge $1 ]; do sleep 0.01; done; };"
	/* The replay lacks at most the last interval, of $1 lines. */
	"is_prefix() { n=$(wc -l <b); [ $n -gt 2 ] && [ $((n + $1)) -ge $(wc -l <a) ] && head -$n a | cmp - b && echo "
	"prefix; };";

static const struct scene {
	const char *name, *line, *out, *err;
	bool counts_cpus;
} rows[] = {
	{ "a command, with the default events", "trip sh -c 'ls / >/dev/null; exit 4'", "4 4\n" },
	{ "the time events", "trip -I 20 --summary -e user_time,system_time,duration_time sleep 0.05", "0 0\n" },
	{ "runs", "trip -r 4 --table -e task-clock,page-faults true", "0 0\n" },
	{ "a delay and a timeout", "trip -D 20 --timeout 30 -e task-clock sleep 30", "0 0\n" },
	{ "a command that dies", "trip -e task-clock sh -c 'kill -KILL $$'", "137 137\n" },
	{ "a process", "trip -p $$ --per-thread -e task-clock,user_time --timeout 20", "0 0\n" },
	{ "followed threads", "trip --follow-threads -I 30 -e task-clock sleep 0.1", "0 0\n" },
	{ "every CPU", "trip -a -A -I 20 --interval-count 3 -e cpu-clock,cs,user_time", "0 0\n", .counts_cpus = true },
	{ "every thread", "trip -a --per-thread -e task-clock,cs --timeout 20", "0 0\n", .counts_cpus = true },
	{ "control commands and a signal",
	  "mkfifo c k; A=\"-p $$ -D -1 -I 10 -e task-clock\"; pmulab stat $A --control fifo:c,k --capture c.yaml -o a &"
	  "echo enable >c; read x <k; until_lines 3 a task; kill $!; wait $!; pmulab stat $A --fixture c.yaml -o b;"
	  "echo $?; cmp a b && checked",
	  "143\nchecked\n" },
	{ "kill -9",
	  "A=\"-p $$ -I 5 -x, -e task-clock,faults\"; pmulab stat $A --capture c.yaml -o a & until_lines 5 a task;"
	  "kill -9 $!; wait $!; pmulab stat $A --fixture c.yaml -o b; is_prefix 2; checked",
	  "prefix\nchecked\n", "was cut short" },
	{ "kill -9 before any reading",
	  "A=\"-p $$ -e task-clock\"; pmulab stat $A --capture c.yaml & until_lines 1 c.yaml ' wait';"
	  "kill -9 $!; wait $!; pmulab stat $A --fixture c.yaml; echo $?; checked",
	  "255\nchecked\n", "before its first reading" },
	{ "kill -9 between runs",
	  "A=\"-p $$ -r 9999 --timeout 10 -e task-clock\"; pmulab stat $A --capture c.yaml & until_lines 3 c.yaml '^ "
	  "done';"
	  "kill -9 $!; wait $!; pmulab stat $A --fixture c.yaml 2>&1 | grep -c ' runs):'; checked",
	  "1\nchecked\n" },
	{ "a disk that fills",
	  "A=\"-p $$ -I 1 -x, -e task-clock,faults\"; n=$(($(pmulab stat -n --capture /dev/stdout true | wc -c) / 1024 "
	  "+ 2));"
	  "(export GCOV_PREFIX=/dev/null GCOV_ERROR_FILE=/dev/null;" /* the limit would cut gcov's files short */
	  "ulimit -f $n; pmulab stat $A --capture c.yaml --log-fd 1; echo $? >&3) 3>s | cat >a; cat s;"
	  "pmulab stat $A --fixture c.yaml --log-fd 1 >b; is_prefix 4; checked",
	  "255\nprefix\nchecked\n", "File too large" },
	{ "no room for the head",
	  "(export GCOV_PREFIX=/dev/null GCOV_ERROR_FILE=/dev/null;"
	  "ulimit -f 0; pmulab stat --capture c.yaml echo ran 2>&1; echo $?) | grep -v ^profiling:",
	  "pmulab: cannot write the capture c.yaml: File too large\n255\n" },
	{ "the command gets the usual signal for a file that is too large",
	  "pmulab stat --capture c.yaml sh -c 'ulimit -f 0; echo >f'; echo $?", "153\n" },
	/* On the fake, since a stall changes a wait. The last interval ends the run, so it is not plain. */
	{ "a plain interval of few counters takes one line",
	  "echo 'pmulab: 1' >f; pmulab stat --fixture f --capture c.yaml -a -I 100 --interval-count 5 -e cpu-clock,cs;"
	  "grep -c '^ +0 ~0,0$' c.yaml; checked",
	  "4\nchecked\n" },
	{ "a reading takes at most 24 bytes",
	  "trip -a -A -I 100 --interval-count 4 -x, -e cpu-clock,cs,migrations,faults;"
	  "echo $(($(sed -n '/^ tick/,$p' c.yaml | wc -c) <= 24 * $(grep -c CPU[0-9] a)))",
	  "0 0\n1\n", .counts_cpus = true },
	{ "nothing of the host, the user or the environment",
	  "SECRET=hush pmulab stat --capture c.yaml --anonymize true hush; grep -c -w \"$(uname -n)\\|$(id "
	  "-un)\\|hush\" c.yaml;"
	  "checked",
	  "0\nchecked\n" },
};

static void plays(void **state)
{
	const struct scene *row = *state;
	test_need_own_counters();
	if (row->counts_cpus)
		test_need_cpu_counters();
	struct shell_result got = test_shell("cd %s; %s %s", test_folder(), prelude, row->line);
	if (!text_equal(got.out, row->out))
		fail_with("wanted:\n%sbut got:\n%s%s", row->out, got.out, got.err);
	assert_contains(got.err, row->err ?: "");
}

int main(void)
{
	ADD_TABLE(plays, rows);
	return run_added_tests("captures of the real kernel");
}
