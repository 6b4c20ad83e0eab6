/* A real program drives a count on a fixture through --control, as Arm's topdown-tool does: enable, work, SIGINT. */
#include "support/run.h"

#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MACHINE "tests/differential/machine.yaml"
#define STAT " stat -x, -C 0 -D -1 -e cycles --control fd:7,8"

static const struct driver_row {
	const char *name, *command;
	bool needs_perf;
} rows[] = {
	{ "perf under exec", "pmulab exec " MACHINE " -- perf" STAT, true },
	{ "pmulab under exec", "pmulab exec " MACHINE " -- pmulab" STAT },
	{ "pmulab on the virtual clock", "pmulab exec --virtual pmulab " MACHINE " -- pmulab" STAT },
	{ "pmulab on a fixture", "env PMULAB_FIXTURE=" MACHINE " pmulab" STAT },
};

static double seconds_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void counts_from_enable_to_the_signal(void **state)
{
	const struct driver_row *row = *state;
	if (row->needs_perf && test_shell("perf --version").status != 0)
		skip();
	const char *report = pool_printf(test_pool(), "%s/report", test_folder());
	const char *line = pool_printf(test_pool(), "PATH=" BUILD_FOLDER ":$PATH; exec %s -o %s 2>/dev/null",
				       row->command, report);
	int commands[2], acks[2], status;
	assert_int_equal(pipe(commands) | pipe(acks), 0);
	pid_t counter = fork();
	assert_true(counter >= 0);
	if (counter == 0) {
		dup2(dup2(commands[0], 70), 7);
		dup2(dup2(acks[1], 80), 8);
		execl("/bin/sh", "sh", "-c", line, NULL);
		_exit(127);
	}
	close(acks[1]);
	char ack[8] = "";
	double start = seconds_now();
	bool answered = write(commands[1], "enable\n", 7) == 7 && read(acks[0], ack, sizeof ack - 1) > 0;
	usleep(300000);
	kill(counter, SIGINT);
	assert_int_equal(waitpid(counter, &status, 0), counter);
	double longest = seconds_now() - start;
	close(commands[0]);
	close(commands[1]);
	close(acks[0]);
	assert_true(answered);
	assert_string_equal(ack, "ack\n");

	/* The CPU runs 1000 cycles a second. */
	const char *text = test_read(report), *last_row = strstr(text, ",,cycles");
	assert_non_null(last_row);
	while (last_row > text && last_row[-1] != '\n')
		last_row--;
	assert_in_range(strtol(last_row, NULL, 10), 299, (long)(longest * 1000) + 1);
}

static void the_fixture_keeps_its_own_times(void **state UNUSED)
{
	const char *folder = test_folder();
	const char *fixture = test_write(folder, "f.yaml",
					 "pmulab: 1\nmachine: {cores: 2}\nworkload: {seconds: 0.05}\n"
					 "timeline: [{at: 0.01, online: 1}]\ncounters: [{event: cs, rate: 1000}]\n");
	struct shell_result got = test_shell("mkfifo %s/in; pmulab stat --fixture %s -x, -C 0 -I 20 -e cs --control "
					     "fifo:%s/in true 2>&1 | cut -d, -f1,2 | tr -d ' '",
					     folder, fixture, folder);
	assert_string_equal(got.out, "0.020000000,20\n0.040000000,20\n0.050000000,10\n");
}

int main(void)
{
	ADD_TABLE(counts_from_enable_to_the_signal, rows);
	ADD_TEST(the_fixture_keeps_its_own_times);
	return run_added_tests("control");
}
