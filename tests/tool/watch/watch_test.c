/* pmulab watch in a pseudo-terminal, whose screen libvterm keeps. */
#include "support/run.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <vterm.h>

enum { PATIENCE_SECONDS = 60, LINES = 12, COLUMNS = 100 };

#define RIGHT "\033OC"
#define LEFT "\033OD"
#define PAGE_DOWN "\033[6~"
#define UP "\033OA"

struct terminal {
	int master, slave;
	pid_t child; /* 0 once it has been waited for */
	VTerm *emulator;
	struct termios modes; /* before the program started */
	struct buffer output;
};

static void close_terminal(void *resource)
{
	struct terminal *terminal = resource;
	if (terminal->child > 0 && kill(terminal->child, SIGKILL) == 0)
		waitpid(terminal->child, NULL, 0);
	close(terminal->master);
	close(terminal->slave);
	vterm_free(terminal->emulator);
}

/* `fixture` is the text of one, or NULL for this machine. */
static struct terminal *start(const char *type, const char *fixture, const char *args)
{
	struct terminal *terminal = pool_one(test_pool(), struct terminal);
	const char *line = pool_printf(test_pool(), "exec " BUILD_FOLDER "/pmulab watch %s", args);
	const char *path = fixture ? test_write(test_folder(), "f.yaml", fixture) : NULL;
	assert_int_equal(openpty(&terminal->master, &terminal->slave, NULL, NULL, &(struct winsize){ LINES, COLUMNS }),
			 0);
	tcgetattr(terminal->slave, &terminal->modes);
	terminal->output.pool = test_pool();
	terminal->emulator = vterm_new(LINES, COLUMNS);
	vterm_set_utf8(terminal->emulator, true);
	vterm_screen_enable_altscreen(vterm_obtain_screen(terminal->emulator), true);
	vterm_screen_reset(vterm_obtain_screen(terminal->emulator), true);
	pool_defer(test_pool(), close_terminal, terminal);
	terminal->child = fork();
	assert_true(terminal->child >= 0);
	if (terminal->child)
		return terminal;
	close(terminal->master);
	setsid();
	ioctl(terminal->slave, TIOCSCTTY, 0);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(terminal->slave, fd);
	setenv("TERM", type, true);
	setenv("LC_ALL", "C.UTF-8", true);
	unsetenv("LINES");
	unsetenv("COLUMNS");
	path ? setenv("PMULAB_FIXTURE", path, true) : unsetenv("PMULAB_FIXTURE");
	execl("/bin/sh", "sh", "-c", line, NULL);
	_exit(127);
}

static bool take_output(struct terminal *terminal, int wait_ms)
{
	char bytes[4096];
	bool is_ready = poll(&(struct pollfd){ terminal->master, POLLIN }, 1, wait_ms) > 0;
	ssize_t length = is_ready ? read(terminal->master, bytes, sizeof bytes) : 0;
	if (length <= 0)
		return false;
	buffer_add(&terminal->output, bytes, length);
	vterm_input_write(terminal->emulator, bytes, length);
	return true;
}

/* With one space for any run of them, and none at the ends of a line. */
static const char *screen_of(const struct terminal *terminal)
{
	struct buffer text = { .pool = test_pool() };
	int lines, columns;
	vterm_get_size(terminal->emulator, &lines, &columns);
	for (int line = 0; line < lines; line++) {
		char row[4 * COLUMNS + 1] = "";
		vterm_screen_get_text(vterm_obtain_screen(terminal->emulator), row, sizeof row - 1,
				      (VTermRect){ line, line + 1, 0, columns });
		string_vec words = text_items(test_pool(), row, ' ');
		buffer_printf(&text, "%s\n", text_join(test_pool(), words.at, words.n, " "));
	}
	return buffer_text(&text);
}

static void expect(struct terminal *terminal, const char *part)
{
	for (time_t end = time(NULL) + PATIENCE_SECONDS; !strstr(screen_of(terminal), part) && time(NULL) < end;)
		take_output(terminal, 100);
	assert_contains(screen_of(terminal), part);
}

static void press(struct terminal *terminal, const char *keys, const char *wanted)
{
	assert_int_equal(write(terminal->master, keys, strlen(keys)), strlen(keys));
	expect(terminal, wanted);
}

static void expect_clean_end(struct terminal *terminal, int wanted_status)
{
	int status = 0;
	for (time_t end = time(NULL) + PATIENCE_SECONDS; waitpid(terminal->child, &status, WNOHANG) == 0;) {
		assert_true(time(NULL) < end);
		take_output(terminal, 20);
	}
	terminal->child = 0;
	while (take_output(terminal, 50))
		continue;
	assert_true(WIFEXITED(status));
	assert_int_equal(WEXITSTATUS(status), wanted_status);
	struct termios modes;
	assert_int_equal(tcgetattr(terminal->slave, &modes), 0);
	assert_int_equal(modes.c_lflag, terminal->modes.c_lflag);
	assert_int_equal(modes.c_oflag, terminal->modes.c_oflag);
	assert_null(strstr(screen_of(terminal), "q quit"));
	const char *hidden = strstr(buffer_text(&terminal->output), "\033[?25l");
	assert_true(!hidden || strstr(hidden, "\033[?25h"));
}

static void quit(struct terminal *terminal)
{
	press(terminal, "q", "");
	expect_clean_end(terminal, 0);
}

static const char machine[] = "pmulab: 1\n"
			      "machine: {sockets: 2, cores: 2}\n"
			      "pmus: {cpu: {type: 4}}\n"
			      "metrics: [{name: twice, expr: 2 * branches / cycles}]\n"
			      "tasks: [{pid: 100, comm: main}, {pid: 100, tid: 101, comm: \"caf\\u00e9\\e[2J\"},\n"
			      "        {pid: 100, tid: 102, comm: late, starts: 0.5}]\n"
			      "cgroups: [web, {path: new/with-a-name-that-is-too-long-for-its-column, created: 0.5}]\n"
			      "workload: {seconds: 0.3, exit: 3}\n"
			      "counters:\n"
			      "- {event: cycles, rate: 1e9}\n"
			      "- {event: cycles, cpu: 2, rate: 3e9}\n"
			      "- {event: cycles, task: 101, enabled: 0}\n"
			      "- {event: cycles, task: 102, rate: 2e9}\n"
			      "- {event: instructions, rate: 2e9}\n"
			      "- {event: instructions, cpu: 1, rate: 5e9}\n"
			      "- {event: branches, rate: 5e5, running: 0.5}\n"
			      "- {event: branches, cpu: 3, running: 0}\n"
			      "- {event: cache-misses, fail: {open: ENOENT}}\n";

static const struct screen_row {
	const char *name, *args, *want;
} screen_rows[] = {
	{ "cores are sorted by the first event", "-e cycles,instructions",
	  "core cycles instructions insn per cycle\n/s /s\nS1-D0-C0 3.00G 2.00G 0.67\nS0-D0-C0 1.00G 2.00G 2.00\n" },
	{ "estimates and missing counts are marked", "-A -e branches,cache-misses",
	  "CPU2 (50%) 500.00K <not supported>\nCPU3 <not counted> <not supported>\n" },
	{ "so are their metrics", "-A -M twice --metric-only", "CPU2 (scaled) 0.00\nCPU3 <not counted>\n" },
	{ "a new thread appears, and a sleeping one is at 0", "-p 100 -e cycles", "late-102 2.00G\nmain-100 1.00G\n" },
	{ "--hide-zero-events leaves the sleeping one out", "-p 100 -e cycles --hide-zero-events",
	  "late-102 2.00G\nmain-100 1.00G\n\n" },
	{ "a name stays text", "-t 101 -e cycles", "\ncaf\xc3\xa9\\x1b[2J-101 0\n" },
	{ "a new cgroup appears", "--for-each-cgroup ^. -e cycles", "\n..that-is-too-long-for-its-column 6.00G\n" },
};

static void shows_as_listed(void **state)
{
	const struct screen_row *row = *state;
	struct terminal *terminal = start("xterm", machine, pool_printf(test_pool(), "-I 100 %s", row->args));
	expect(terminal, row->want);
	quit(terminal);
}

static const struct screen_row hybrid_rows[] = {
	{ "a ratio names its kind of core", "-e cycles,instructions",
	  "socket cpu_atom/insn per cycle/ cpu_core/insn per cycle/\n\nS0 1.50 2.50\n" },
	/* 8 CPUs with 4.5G instructions in 3G cycles, and 12 with 10G in 4G. */
	{ "a metric of all kinds names none", "--hybrid-merge -M IPC", " IPC\n\nS0 2.17" },
};

static void names_the_kinds_of_core(void **state)
{
	const struct screen_row *row = *state;
	struct terminal *terminal = start("xterm", "{pmulab: 1, extends: core-i7-12700h}",
					  pool_printf(test_pool(), "-I 100 --per-socket --metric-only %s", row->args));
	expect(terminal, row->want);
	quit(terminal);
}

static void keys_sort_and_aggregate(void **state UNUSED)
{
	/* Within the test's patience, only a key can end an interval this long. */
	struct terminal *terminal = start("xterm", machine, "-I 3600000 -e cycles,instructions");
	expect(terminal, "Counting the first interval");
	press(terminal, "a", "/s /s\nCPU2 3.00G");
	press(terminal, RIGHT, "/s /s\nCPU1 1.00G 5.00G");
	press(terminal, ">r", "/s /s\nCPU2 3.00G 2.00G 0.67\nCPU0");
	press(terminal, "<<" LEFT, "sorted by CPU, reversed");
	expect(terminal, "/s /s\nCPU3");
	press(terminal, "a", "\nall 6.00G 11.00G 1.83\n");
	press(terminal, "a", "\nS1 4.00G 4.00G 1.00\nS0 2.00G 7.00G 3.50\n");
	press(terminal, "A", "\nall 6.00G");
	press(terminal, "h", "Press any key");
	press(terminal, "x", "\nall 6.00G");
	quit(terminal);
}

static void threads_add_up_to_their_process(void **state UNUSED)
{
	struct terminal *terminal = start("xterm", machine, "-I 100 -p 100 -e cycles");
	expect(terminal, "late-102 2.00G");
	press(terminal, "a", "\nall 3.00G\n");
	press(terminal, "a", "late-102 2.00G\nmain-100 1.00G\n");
	quit(terminal);
}

static void pausing_holds_the_screen(void **state UNUSED)
{
	struct terminal *terminal = start("xterm", machine, "-I 100 -e cycles");
	expect(terminal, "3.00G");
	press(terminal, "p", "PAUSED");
	while (take_output(terminal, 400))
		continue;
	press(terminal, " ", "");
	for (int i = 0; strstr(screen_of(terminal), "PAUSED") && i < 10 * PATIENCE_SECONDS; i++)
		take_output(terminal, 100);
	assert_null(strstr(screen_of(terminal), "PAUSED"));
	quit(terminal);
}

static void resize(struct terminal *terminal, unsigned short lines, unsigned short columns)
{
	vterm_set_size(terminal->emulator, lines, columns);
	assert_int_equal(ioctl(terminal->master, TIOCSWINSZ, &(struct winsize){ lines, columns }), 0);
}

static void the_table_is_cut_to_the_screen(void **state UNUSED)
{
	struct terminal *terminal = start("xterm", machine, "-I 100 -A -e cycles,instructions");
	expect(terminal, "CPU3");
	resize(terminal, 6, 34);
	expect(terminal, "CPU cycles instructions\n/s /s\nCPU2 3.00G 2.00G\nCPU0 1.00G 2.00G\nq quit");
	press(terminal, ">>", "CPU insn per cycle\n\nCPU1 5.00\nCPU0 2.00\n");
	press(terminal, PAGE_DOWN PAGE_DOWN UP, "\n\nCPU0 2.00\nCPU3 2.00\n");
	resize(terminal, 2, 3);
	take_output(terminal, 300);
	resize(terminal, LINES, COLUMNS);
	press(terminal, "<<", "/s /s\nCPU2 3.00G 2.00G 0.67\nCPU0");
	quit(terminal);
}

static const struct signal_row {
	const char *name;
	int number;
} signal_rows[] = { { "SIGINT", SIGINT }, { "SIGTERM", SIGTERM }, { "SIGHUP", SIGHUP }, { "SIGQUIT", SIGQUIT } };

static void a_signal_restores_the_terminal(void **state)
{
	const struct signal_row *row = *state;
	struct terminal *terminal = start("xterm", machine, "-e cycles");
	expect(terminal, "q quit");
	assert_int_equal(kill(terminal->child, row->number), 0);
	expect_clean_end(terminal, 128 + row->number);
}

static const struct ending_row {
	const char *name, *type, *args;
	int status;
	const char *want;
} ending_rows[] = {
	{ "the last table stays", "xterm", "-I 50 --interval-count 2 -e cycles", 0, "\nS1-D0-C0 3.00G\n" },
	{ "a command's status is passed on", "xterm", "-i -e cycles true", 3, "\nall 1.00G\n" },
	{ "an error restores the terminal", "xterm", "-p 77", 255, "77" },
	{ "a terminal that cannot move its cursor", "dumb", "", 255, "cannot draw on a terminal of the type 'dumb'" },
	{ "an unknown terminal", "none-such", "", 255, "set TERM" },
	{ "no interval", "xterm", "-I 0", 129, "at least 1 ms" },
};

static void ends_as_listed(void **state)
{
	const struct ending_row *row = *state;
	struct terminal *terminal = start(row->type, machine, row->args);
	expect_clean_end(terminal, row->status);
	assert_contains(screen_of(terminal), row->want);
}

static void without_a_terminal_it_points_to_stat(void **state UNUSED)
{
	struct shell_result result = test_shell("pmulab watch -I 500");
	assert_status(result, 255);
	assert_contains(result.err, "pmulab stat -I 500");
}

static void the_program_does_not_link_ncurses(void **state UNUSED)
{
	struct shell_result result = test_shell("ldd " BUILD_FOLDER "/pmulab");
	assert_contains(result.out, "libc.so");
	assert_null(strstr(result.out, "curses"));
	assert_null(strstr(result.out, "tinfo"));
}

static void quitting_ends_the_command(void **state UNUSED)
{
	test_need_own_counters();
	struct terminal *terminal = start("xterm", NULL, "-I 50 -e task-clock sleep 1000");
	expect(terminal, "\nsleep-");
	quit(terminal);
	expect_clean_end(start("xterm", NULL, "-I 3600000 -e task-clock sh -c 'sleep 0.1; exit 4'"), 4);
}

static void stop_process(void *resource)
{
	pid_t *pid = resource;
	if (*pid > 0 && kill(*pid, SIGKILL) == 0)
		waitpid(*pid, NULL, 0);
}

static void finds_a_busy_thread_among_a_thousand(void **state UNUSED)
{
	test_need_own_counters();
	pid_t *pid = pool_one(test_pool(), pid_t);
	pool_defer(test_pool(), stop_process, pid);
	*pid = fork();
	assert_true(*pid >= 0);
	if (!*pid) {
		execl(BUILD_FOLDER "/tests/real/programs/one_busy", "one_busy", "1000", NULL);
		_exit(127);
	}
	struct terminal *terminal = start("xterm", NULL, pool_printf(test_pool(), "-p %d -I 200 -e task-clock", *pid));
	expect(terminal, "msec/s\nbusy-");
	expect(terminal, "lines 1-8 of 1003"); /* with the first thread, and "(other)" */
	quit(terminal);
}

int main(void)
{
	ADD_TABLE(shows_as_listed, screen_rows);
	ADD_TABLE(names_the_kinds_of_core, hybrid_rows);
	ADD_TEST(keys_sort_and_aggregate);
	ADD_TEST(threads_add_up_to_their_process);
	ADD_TEST(pausing_holds_the_screen);
	ADD_TEST(the_table_is_cut_to_the_screen);
	ADD_TABLE(a_signal_restores_the_terminal, signal_rows);
	ADD_TABLE(ends_as_listed, ending_rows);
	ADD_TEST(without_a_terminal_it_points_to_stat);
	ADD_TEST(the_program_does_not_link_ncurses);
	ADD_TEST(quitting_ends_the_command);
	ADD_TEST(finds_a_busy_thread_among_a_thousand);
	return run_added_tests("watch");
}
