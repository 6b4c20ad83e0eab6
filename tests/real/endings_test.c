/* Every way in which a run can end, on the real kernel, and what the command inherits. */
#include "support/run.h"

/* $S counts into the file r. `started` returns once the command `$READY ...` runs, and sets $child to its pid. */
static const char prelude[] = "S='pmulab stat -x, -e page-faults -o r'; mkfifo up; READY='echo $$ >up;';"
			      "started() { read child <up; }; counted() { grep -q page-faults r && echo counted; };"
			      "gone() { [ ! -e /proc/$child ] && echo gone; };";

static const struct scene {
	const char *name, *line;
	const char *out, *err;
} rows[] = {
	{ "exit 7 under -I", "$S -I 10 sh -c 'exit 7'; echo $?; counted", "7\ncounted\n" },
	{ "exit 7 before the timeout", "$S --timeout 30000 sh -c 'exit 7'; echo $?; counted", "7\ncounted\n" },
	{ "the command dies of a signal", "$S sh -c 'kill -KILL $$'; echo $?; counted", "137\ncounted\n",
	  "sh: Killed" },
	{ "the timeout's signal", "$S --timeout 20 sleep 30; echo $?; counted", "0\ncounted\n" },
	{ "one run of -r fails", "$S -r 3 sh -c 'echo >>n; [ $(wc -l <n) != 2 ] || exit 5'; echo $?; wc -l <n; counted",
	  "5\n3\ncounted\n", "run 2 was the first to fail" },
	{ "--pre fails", "$S --pre 'exit 3' echo ran; echo $?", "255\n", "exited with status 3" },
	{ "a signal during --pre",
	  "$S --pre \"$READY exec sleep 30\" echo ran & started; kill $!; wait $!; echo $?; gone", "255\ngone\n",
	  "died of signal 15" },
	{ "the command is not found", "$S -S ./none; echo $?", "255\n", "cannot run './none': No such file" },
	{ "nor when it is held", "$S -i ./none; echo $?", "255\n", "cannot run './none': No such file" },
	{ "a held command does not run after a refusal", "$S -i -e '{software/config=99/,cs}' echo ran; echo $?",
	  "255\n", "leads a group" },
	/* The command holds the pipe, so cat ends in time only if the command is gone. */
	{ "the disk is full", "$S -j -I 10 -o /dev/full sleep 30 | timeout 10 cat; echo ${PIPESTATUS[@]}", "255 0\n",
	  "No space left on device" },
	{ "the file size limit",
	  "(export GCOV_PREFIX=/dev/null GCOV_ERROR_FILE=/dev/null;" /* the limit would cut gcov's files short */
	  "ulimit -f 0; $S true; echo $?) 2>&1 | grep -c 'File too large\\|^255'",
	  "2\n" },
	{ "SIGTERM", "$S sh -c \"$READY exec sleep 30\" & started; kill -TERM $!; wait $!; echo $?; counted; gone",
	  "143\ncounted\ngone\n" },
	{ "SIGHUP",
	  "env --default-signal=HUP $S sh -c \"$READY exec sleep 30\" & started; kill -HUP $!; wait $!; echo $?; "
	  "counted",
	  "129\ncounted\n" },
	{ "SIGINT to us alone",
	  "env --default-signal=INT $S sh -c \"$READY exec sleep 30\" & started; kill -INT $!; wait $!; echo $?; "
	  "counted; gone",
	  "130\ncounted\ngone\n" },
	{ "a command that handles it",
	  "$S sh -c \"trap 'exit 9' TERM; $READY while :; do sleep 0.01; done\" & started; kill $!; wait $!; echo $?; "
	  "counted",
	  "9\ncounted\n" },
	{ "nohup is honoured",
	  "(trap '' HUP; exec $S sh -c \"$READY read x <up\") & started; kill -HUP $!; echo >up; wait $!; echo $?",
	  "0\n" },
	{ "SIGTERM with no command",
	  "mkfifo c a; $S -p $$ --control fifo:c,a & echo ping >c; read x <a; kill $!; wait $!; echo $?; counted",
	  "143\ncounted\n" },
	{ "the reader closes the pipe",
	  "(pmulab stat -x, -e page-faults -I 10 sleep 30 2>&1 | head -3 >r; echo ${PIPESTATUS[0]} >s) 3>&1 |"
	  "timeout 10 cat; echo $?; cat s",
	  "0\n141\n" },
	{ "SIGTERM with a reader that has stalled",
	  "mkfifo p; exec 3<>p; dd if=/dev/zero of=p oflag=nonblock 2>e;"
	  "$S -j -o p -I 1 sh -c \"$READY exec sleep 90\" & started; kill $!; wait $!; echo $?; gone",
	  "143\ngone\n", "cannot write the report to p" },
	{ "SIGINT with a page that nobody reads",
	  "mkfifo p; set -m; $S --html p sh -c \"$READY exec sleep 90\" & started; kill -INT $!; wait $!; echo $?;"
	  "counted",
	  "130\ncounted\n", "cannot write p" },
	{ "the timeout comes under a flood of commands",
	  "$S --control fd:3 --timeout 20 sleep 90 3</dev/zero; echo $?; counted", "0\ncounted\n" },
	{ "so do intervals, though nobody reads the answers",
	  "mkfifo a; yes ping | $S --control fd:0,4 -I 10 --interval-count 30 -p $$ 4<>a; grep -c page-faults r",
	  "30\n" },
	{ "the process ends the run", "sleep 0.2 & $S -p $!; echo $?; counted", "0\ncounted\n" },
	{ "the last thread ends the run", "sleep 0.2 & a=$!; sleep 0.3 & $S -t $a,$!; echo $?; wait $a $!; counted",
	  "0\ncounted\n" },
	{ "an ignored SIGCHLD loses no status", "env --ignore-signal=CHLD $S sh -c 'exit 7'; echo $?", "7\n" },
	{ "no descriptor of ours is inherited",
	  "ls /proc/self/fd >want; for o in '' -i '-I 500' '--control fifo:up'; do $S $o ls /proc/self/fd | cmp - "
	  "want; done",
	  "" },
	{ "the signal mask and the ignored signals are inherited",
	  "E='env --block-signal=USR1 --ignore-signal=CHLD,USR2'; G='grep ^Sig[BI] /proc/self/status';"
	  "set -f; $E $G >want; $E $S $G | cmp - want; $E $S -i $G | cmp - want",
	  "" },
	{ "the descriptor limit is inherited", "ulimit -Sn 100; $S sh -c 'ulimit -Sn'", "100\n" },
	{ "the answer is five bytes, to anything",
	  "mkfifo c a; exec 3<>c 4<>a; $S -p $$ -D -1 --control fd:3,4 & for m in enable 'disable page-faults' ping "
	  "evlist what stop;"
	  "do printf %s \"$m\" >&3; head -c5 <&4 | od -An -c | tr -d ' \\n'; done; wait $!; echo $?",
	  "ack\\n\\0ack\\n\\0ack\\n\\0ack\\n\\0ack\\n\\0ack\\n\\00\n", "unknown control command 'what'" },
	{ "a closed control pipe ends nothing", "echo ping | $S --control fd:0 sleep 0.05; echo $?", "0\n" },
	{ "a control channel that is not there", "$S --control fd:8 true; $S --control fifo:none true; echo $?",
	  "255\n", "cannot open the channel of --control" },
};

static void ends(void **state)
{
	const struct scene *row = *state;
	test_need_own_counters();
	struct shell_result result = test_shell("cd %s; %s %s", test_folder(), prelude, row->line);
	assert_contains(result.err, row->err ?: "");
	assert_string_equal(result.out, row->out);
}

int main(void)
{
	ADD_TABLE(ends, rows);
	return run_added_tests("endings");
}
