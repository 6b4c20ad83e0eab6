/* `pmulab exec` on programs that try each family of system calls. The machine is machine.yaml. */
#include "support/run.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MACHINE "tests/differential/machine.yaml"
#define CLIENTS BUILD_FOLDER "/tests/differential/clients/"
#define REAL_CLOCK MACHINE " -- "
#define FILES REAL_CLOCK CLIENTS "probe_files "
#define COUNTERS REAL_CLOCK CLIENTS "probe_counters "
#define TASKS REAL_CLOCK CLIENTS "probe_tasks "
#define VIRTUAL "--virtual bin/probe_tasks " TASKS
#define STEPPED "--step 0.001 " COUNTERS
#define PMUS "/sys/bus/event_source/devices"

/* Runs probe_files in another folder. */
#define FILES_IN(folder, arguments) \
	REAL_CLOCK "sh -c 'probe=$(realpath " CLIENTS "probe_files); cd " folder "; $probe " arguments "'"

#define TWICE(text) text text
#define FOUR_TIMES(text) TWICE(TWICE(text))
#define SIX_TIMES(text) FOUR_TIMES(text) TWICE(text)
#define EIGHT_TIMES(text) TWICE(FOUR_TIMES(text))

static const struct exec_row {
	const char *name, *arguments, *out;
	const char *message; /* part of standard error; NULL if that must be empty */
	int status;
} rows[] = {
	{ "a program counts itself from four threads", REAL_CLOCK CLIENTS "count_self",
	  FOUR_TIMES("3.000 GHz, 2.000 per cycle, as long as it slept\n") },
	{ "itself, a task, a gone task, no task, a cgroup, and bad descriptors", COUNTERS "targets",
	  "3 3 5 ESRCH ESRCH 7 EBADF EBADF EFAULT " },
	{ "a counter outlives its first descriptor, and its number is free again", COUNTERS "copies",
	  "1 3 3 3 3 EBADF 1 " },
	{ "prctl, ioctl and mmap of a counter", COUNTERS "switches", "off 3 0 0 16 0 0 0 " },
	{ "a real child inherits counters, and can be counted", COUNTERS "forks", "3 off 3 1 " },
	{ "CPUs and affinity", COUNTERS "cpus", "11 12 11 EINVAL EINVAL 0 7 1 EINVAL 1 11/1 1 " },
	{ "sampling is refused", COUNTERS "samples", "EOPNOTSUPP ", "sampling is refused" },
	{ "a counter waits for the exec of a later child", COUNTERS "inherits", "off 3 " },
	{ "a static program with inline system calls", "--step 0.001 skylake-x -- " CLIENTS "static counts",
	  "2400000 " },
	{ "it lists a folder", REAL_CLOCK CLIENTS "static lists " PMUS, "-22 . .. cpu software uncore_box " },
	{ "a counter is shared by fork and dup, and survives exec", STEPPED "shares", "3000000 16 9000000 " },
	{ "a counter is passed through a socket", STEPPED "passes", "3000000 " },
	{ "readv, and bad arguments", STEPPED "reads-vectors",
	  "32 3000000 6000000 ENOSPC ENOSPC EFAULT 0 EINVAL E2BIG 1 " },
	{ "a failed read of a low copy", COUNTERS "reads-copy-badly", "0 ", "0 bytes in place of ENOSPC" },
	{ "a task of the fixture is pinned", STEPPED "pins-others", "0 ESRCH 5000000 ESRCH " },
	{ "a mapped counter", STEPPED "maps", "rdpmc 0 index 0 1 3000000 3000000 2 1 " },
	{ "it is mapped again, with a buffer", STEPPED "maps-again", "2 0 3000000 " },
	{ "preadv2, and a low copy that must not block", STEPPED "reads-otherwise", "16 3000000 ESPIPE 0 0 6000000 " },
	{ "a program cannot shut the supervisor out of its memory", STEPPED "hides", "0 1 3000000 " },
	{ "a thread's counter stops for good when it exits", STEPPED "outlives-thread",
	  "3000000 3000000 9000000 3000000 " },
	{ "a command that is counted from its exec lasts one step",
	  "--step 0.001 skylake-x -- pmulab stat -x, -e cycles,instructions true 2>&1 | cut -d, -f1",
	  "2400000\n3600000\n" },
	{ "every descriptor up to the limit can be a counter", STEPPED "runs-out", "EMFILE 137 3000000 " },
	{ "each pinned thread counts on its own CPU", STEPPED "pins", "3000000 0 3000000 0 7 " },
	{ "an event that no entry covers", COUNTERS "opens-raw", "1 1 ",
	  "pmulab exec: these events counted 0, since no entry of the fixture covers them: cpu/config=0x76/ "
	  "cpu/bus-cycles/\n"
	  "pmulab exec: add entries" },
	{ "a step that is no time", "--step 0 " COUNTERS "pins", "", "--step needs a number of seconds", 129 },
	{ "a step with a unit", "--step 1ms " COUNTERS "pins", "", "not '1ms'", 129 },
	{ "pmulab itself is no match", "--virtual pmulab " REAL_CLOCK "true", "", "matched no program" },
	{ "a name that matches nothing", "--virtual other " REAL_CLOCK "true", "",
	  "--virtual other matched no program" },
	{ "a static program cannot have the virtual clock",
	  "--virtual static " REAL_CLOCK CLIENTS "static counts >/dev/null", "", "static stays on the real clock" },
	{ "a real child of a program on the virtual clock", "--virtual probe_counters " COUNTERS "inherits", "off off ",
	  "counts a real child while its virtual clock stands still" },
	{ "the trace of an open", "--trace " COUNTERS "switches", "off 3 0 0 16 0 0 0 ",
	  "perf_event_open({type=0, config=0x0, read_format=0x2, disabled}, pid=0, cpu=-1, group_fd=-1, flags=0x0) "
	  "= " },
	{ "the trace of a refusal", "--trace " COUNTERS "samples", "EOPNOTSUPP ", "flags=0x0) = -1 EOPNOTSUPP\n" },

	{ "six ways to open a file", FILES "opens " PMUS "/uncore_box/type", SIX_TIMES("14 ") },
	{ "a real PMU does not show", FILES "opens " PMUS "/breakpoint/type", SIX_TIMES("ENOENT ") },
	{ "nor does it in /sys/devices", FILES "opens /sys/devices/breakpoint/type", SIX_TIMES("ENOENT ") },
	{ "a setting in /proc", FILES "opens /proc/sys/kernel/perf_event_paranoid", SIX_TIMES("2 ") },
	{ "a setting that is not the fixture's", FILES "opens /proc/sys/kernel/ostype", SIX_TIMES("Linux ") },
	{ "a made-up task", FILES "opens /proc/4000001/comm", SIX_TIMES("worker ") },
	{ "an ordinary file", FILES "opens " MACHINE, SIX_TIMES("pmulab: 1 ") },
	{ "a path with a doubled slash", FILES "opens /" PMUS "/uncore_box/type", SIX_TIMES("14 ") },
	{ "a path with a dot", FILES "opens /." PMUS "/uncore_box/type", SIX_TIMES("14 ") },
	{ "a path that starts in a real folder", FILES "opens /usr/.." PMUS "/uncore_box/type", SIX_TIMES("14 ") },
	{ "a path up from a link", FILES "opens /sys/devices/system/cpu/cpu7/node1/../../cpu/online",
	  SIX_TIMES("0,2-11 ") },
	{ "a path from the root folder", FILES_IN("/", "opens sys/devices/uncore_box/type"), SIX_TIMES("14 ") },
	{ "a path from /proc", FILES_IN("/proc", "opens 4000001/comm"), SIX_TIMES("worker ") },
	{ "a path up from a real folder", FILES_IN("/usr", "stats ../sys/devices/uncore_box"),
	  FOUR_TIMES("folder ") "0 " },
	{ "calls on a real file do not stop", FILES "stops /usr/bin/env", "0 " },
	{ "nor do they with a relative path", FILES_IN("/usr", "stops bin/env"), "0 " },
	{ "calls on a faked file do", FILES "stops " PMUS "/cpu/type", "1 " },
	{ "nothing can be written", FILES "writes " PMUS "/cpu/type", FOUR_TIMES("EACCES ") },
	{ "paths below a faked, a real and the working folder", FILES "relative", "14 0,6 ENOTDIR 14 0 0 0,2-11 " },
	{ "stat of a link", FILES "stats " PMUS "/cpu", "folder link folder folder 0 " },
	{ "stat of a file", FILES "stats " PMUS "/cpu/type", FOUR_TIMES("file ") "EACCES " },
	{ "stat of nothing", FILES "stats " PMUS "/none", FOUR_TIMES("ENOENT ") "ENOENT " },
	{ "stat of a real folder", FILES "stats tests", FOUR_TIMES("folder ") "0 " },
	{ "readlink and realpath", FILES "links", "node1 EINVAL /sys/devices/system/cpu/cpu8 ENOENT /dev/null " },
	{ "realpath in /usr", FILES "resolves /usr/lib/..//bin/", "/usr/bin /usr/bin " },
	{ "of nothing", FILES "resolves /usr/lib/no/such", "ENOENT " },
	{ "through a file", FILES "resolves /usr/bin/env/x", "ENOTDIR " },
	{ "out of /usr", FILES "resolves /usr/.." PMUS "/cpu", "/sys/devices/cpu /sys/devices/cpu " },
	{ "the descriptor of a faked file tells its path",
	  REAL_CLOCK "sh -c 'readlink /proc/self/fd/0 <" PMUS "/cpu/type'", "/sys/devices/cpu/type\n" },
	{ "rarer calls, and real files below a faked folder", FILES "rarer-calls",
	  "14 ELOOP probe_files EACCES 1 ENOENT 1 ENOTDIR EISDIR EBADF " },
	{ "a listing is sorted", FILES "lists " PMUS, ". .. cpu software uncore_box " },
	{ "a listing of nothing", FILES "lists " PMUS "/none", "ENOENT " },
	{ "moving about in a listing", FILES "seeks", "ticks ticks tocks . " },
	{ "scandir", FILES "scans " PMUS, "3 uncore_box software cpu " },
	{ "scandir of a file", FILES "scans " PMUS "/cpu/type", "ENOTDIR " },
	{ "scandir of a real folder", FILES "scans backend/fake/preload/none", "ENOENT " },
	{ "glob through a folder that is partly real", FILES "globs /sys/devices/uncore*/events/*",
	  "/sys/devices/uncore_box/events/ticks /sys/devices/uncore_box/events/tocks " },
	{ "nftw from the top, from below, and steered", FILES "walks /sys/fs/cgroup",
	  "0:cgroup 1:db 1:web 2:frontend 0 1:db 2:frontend 1:web 0:cgroup 0 0:cgroup 1:db 1:web 0 " },
	{ "ftw and fts", FILES "walks-otherwise /sys/devices/uncore_box/events", "events ticks tocks 0 0 1 " },
	{ "both work on real files", FILES "walks-otherwise " MACHINE, "machine.yaml 0 0 1 " },
	{ "stat as older programs call it", FILES "stats-of-old " PMUS "/cpu", "folder link folder file " },
	{ "nftw of nothing", FILES "walks /sys/fs/cgroup/none", "ENOENT ENOENT ENOENT " },
	{ "the only cgroup mount is the fixture's", FILES "mounts", "/sys/fs/cgroup 63677270 1 ENOENT " },
	{ "ls -l", REAL_CLOCK "sh -c 'ls -l " PMUS "/ | grep -o uncore.*'",
	  "uncore_box -> ../../../devices/uncore_box\n" },
	{ "/proc lists real and made-up processes", REAL_CLOCK "sh -c 'ls /proc | grep -cx -e $$ -e 4000001'", "2\n" },

	{ "an hour passes at once", VIRTUAL "sleeps", "3600.75s 1 3602s 3602 EINVAL " },
	{ "the fixture's workload plays the child", VIRTUAL "pretends",
	  "1 EAGAIN 0 SIGCHLD 7 2.5s 1 exit 3 user 1.250000 ESRCH ECHILD ", "one child at a time" },
	{ "a wait for a descriptor takes real time, and moves the clock by just its limit", VIRTUAL "is-driven",
	  "1 0 0.02s 0 0 0.03s 1 1 " },
	{ "the pretended child can be signalled", VIRTUAL "terminates", "1 0 0 SIGTERM 1 0 6s " },
	{ "system runs nothing on the virtual clock", VIRTUAL "shells-out 'echo ran'", "0 " },
	{ "system is real elsewhere, and stays on the fake", TASKS "shells-out nproc", "11\n0 " },
	{ "so does popen", TASKS "pipes-in nproc", "11\n" },
	{ "the clock is real elsewhere", TASKS "naps", "1 1 " },
	{ "a signal for a task that has gone", TASKS "signals 4000002", SIX_TIMES("ESRCH ") },
	{ "a real child gets its signal", REAL_CLOCK "sh -c 'sleep 9 & kill $!; wait $! 2>/dev/null; echo $?'",
	  "143\n" },

	{ "the status is the program's", REAL_CLOCK "sh -c 'exit 7'", "", NULL, 7 },
	{ "no -- is needed before a program with no options", MACHINE " nproc", "11\n" },
	{ "the fixture is found from another folder", REAL_CLOCK "sh -c 'cd / && nproc'", "11\n" },
	{ "a cleared environment keeps the fake", TASKS "starts /usr/bin/nproc", EIGHT_TIMES("11\n") },
	{ "so does another LD_PRELOAD", REAL_CLOCK "env LD_PRELOAD=libm.so.6 nproc", "11\n" },
	{ "perf is told the CPU", REAL_CLOCK "env -i printenv PERF_CPUID", "GenuineIntel-6-55-4\n" },
	{ "a static program further down", TASKS "starts " CLIENTS "static", EIGHT_TIMES("a static program ran\n") },
	{ "affinity is inherited", REAL_CLOCK "taskset -c 6-8 sh -c 'nproc; true'", "3\n" },
	{ "one exec inside another", REAL_CLOCK "sh -c 'nproc; pmulab exec skylake-x -- sh -c \"nproc; true\"; nproc'",
	  "11\n72\n11\n" },
	{ "three deep, with a counter",
	  "neoverse -- pmulab exec " REAL_CLOCK "pmulab exec --step 0.001 skylake-x -- " CLIENTS "static counts",
	  "2400000 " },
	{ "pmulab on the virtual clock takes the fixture itself",
	  "--virtual pmulab " REAL_CLOCK "pmulab stat -x, -e cycles true 2>&1 | cut -d, -f1", "7500000000\n" },
	{ "a job in the background outlives the program",
	  REAL_CLOCK "sh -c '(while kill -0 $$; do sleep 0.01; done; sleep 0.05; nproc) 2>/dev/null &' | cat", "11\n" },
	{ "a signal that kills the program kills exec", REAL_CLOCK "sh -c 'kill -INT $$' || echo $?", "130\n" },
	{ "the real files of a faked folder", REAL_CLOCK "find /proc -maxdepth 1 -name self -type l 2>/dev/null | cat",
	  "/proc/self\n" },
	{ "a fixture from a pipe", "/dev/stdin -- nproc <<E\npmulab: 1\nmachine: {cores: 5}\nE\n", "5\n" },
	{ "no such program", REAL_CLOCK "no-such-program", "", "cannot run no-such-program", 255 },
	{ "no such program further down", TASKS "starts /no/such/program",
	  FOUR_TIMES("ENOENT ") "ENOENT EBADF ENOENT ENOENT " },
	{ "a file that cannot be run", REAL_CLOCK MACHINE, "", "Permission denied", 255 },
	{ "no such fixture", "./none.yaml -- true", "", "none.yaml", 255 },
	{ "no program", MACHINE " --", "", "needs one fixture", 129 },
	{ "no fixture", "-- sh -c true", "", "needs one fixture", 129 },
};

static void runs_as_listed(void **state)
{
	const struct exec_row *row = *state;
	struct shell_result got = test_shell("pmulab exec %s", row->arguments);
	if (row->message)
		assert_contains(got.err, row->message);
	else
		assert_string_equal(got.err, "");
	assert_string_equal(got.out, row->out);
	assert_int_equal(got.status, row->status);
}

static void a_signal_for_a_made_up_task_spares_the_real_one(void **state UNUSED)
{
	int lifeline[2], status;
	assert_int_equal(pipe(lifeline), 0);
	pid_t bystander = fork();
	if (bystander == 0) {
		setpgid(0, 0);
		close(lifeline[1]);
		_exit((int)read(lifeline[0], &status, 1));
	}
	const char *fixture =
		test_write(test_folder(), "twin.yaml",
			   pool_printf(test_pool(), "pmulab: 1\ntasks: [{pid: %d, comm: twin}]\n", bystander));
	struct shell_result real =
		test_shell("pmulab exec %s -- " CLIENTS "probe_tasks signals %d", fixture, bystander);
	struct shell_result unlisted = test_shell("pmulab exec " VIRTUAL "signals %d", bystander);
	close(lifeline[0]);
	close(lifeline[1]);
	assert_int_equal(waitpid(bystander, &status, 0), bystander);
	assert_int_equal(status, 0);
	assert_string_equal(real.out, SIX_TIMES("0 "));
	assert_string_equal(unlisted.out, SIX_TIMES("ESRCH "));
}

static const struct timeline_row {
	const char *name, *timeline, *client, *arguments, *out;
} timeline_rows[] = {
	{ "a file that is read again from its start is fresh",
	  "[{at: 0.5, offline: 3}, {at: 1.5, offline: 2}, {at: 2.5, offline: 1}]", "probe_files",
	  "rereads /sys/devices/system/cpu/online", "0-2\n0-1\n0\n" },
	{ "Ctrl-C reaches the program and its pretended child", "[{at: 0.5, signal: INT, terminal: true}]",
	  "probe_tasks", "is-interrupted", "1 SIGINT EINTR 1 SIGINT 0.5s " },
};

static void follows_the_timeline(void **state)
{
	const struct timeline_row *row = *state;
	const char *text = pool_printf(test_pool(), "pmulab: 1\nmachine: {cores: 4}\ntimeline: %s\n", row->timeline);
	struct shell_result got = test_shell("pmulab exec --virtual %s %s -- " CLIENTS "%s %s", row->client,
					     test_write(test_folder(), "f.yaml", text), row->client, row->arguments);
	assert_status(got, 0);
	assert_string_equal(got.out, row->out);
}

/* As when LD_PRELOAD is copied into another environment. */
static const struct bare_row {
	const char *name, *line;
} bare_rows[] = {
	{ "with no fixture the CPUs are real", "getconf _NPROCESSORS_ONLN; getconf _NPROCESSORS_CONF; nproc" },
	{ "with no fixture the files are real",
	  "ls -l " PMUS "/; cat /sys/devices/system/cpu/online; " CLIENTS "probe_files scans " PMUS },
	{ "with no fixture any program may start", CLIENTS "static; " CLIENTS "probe_tasks pipes-in 'echo ran'" },
};

static void does_nothing_without_a_fixture(void **state)
{
	const struct bare_row *row = *state;
	const char *script = test_write(test_folder(), "script", row->line);
	struct shell_result plain = test_shell("sh %s", script);
	struct shell_result loaded =
		test_shell("LD_PRELOAD=$(realpath " BUILD_FOLDER "/libpmulab-preload.so) sh %s", script);
	assert_true(*plain.out);
	assert_string_equal(loaded.out, plain.out);
	assert_string_equal(loaded.err, plain.err);
}

/* Under root, as in a container, the run is made as the user `nobody`. */
static void needs_no_privilege(void **state UNUSED)
{
	const char *folder = test_folder();
	assert_int_equal(chmod(folder, 0755), 0);
	assert_status(test_shell("install -t %s " BUILD_FOLDER "/pmulab " BUILD_FOLDER "/libpmulab-preload.so " CLIENTS
				 "static " CLIENTS "probe_counters " MACHINE,
				 folder),
		      0);
	/* A build for coverage needs a folder that this user may write to. */
	const char *as_other_user = getuid() != 0 ? ""
						  : "mkdir -m 777 profile; GCOV_PREFIX=$PWD/profile setpriv --reuid "
						    "65534 --regid 65534 --clear-groups";
	struct shell_result got =
		test_shell("cd %s; %s ./pmulab exec --step 0.002 machine.yaml -- sh -c './static counts; "
			   "./pmulab exec --step 0.001 machine.yaml -- ./probe_counters shares'",
			   folder, as_other_user);
	assert_string_equal(got.err, "");
	assert_string_equal(got.out, "6000000 3000000 16 9000000 ");
}

/* The program says when it is ready, and then counts the signals that it gets. */
static const struct signal_row {
	const char *name, *sender, *out;
} signal_rows[] = {
	{ "a signal for exec is passed on", "kill -USR1 $front", "1\n0\n" },
	{ "one for its process group comes once", "kill -USR1 -$front", "1\n0\n" },
	{ "killing exec kills the program", "kill -KILL $front", "137\n" },
};

static void passes_signals_on(void **state)
{
	const struct signal_row *row = *state;
	const char *folder = test_folder();
	struct shell_result got =
		test_shell("mkfifo %s/ready; setsid pmulab exec " TASKS "counts-signals >%s/ready & front=$!; "
			   "{ read -r _; %s; cat; } <%s/ready; wait $front 2>/dev/null; echo $?",
			   folder, folder, row->sender, folder);
	assert_string_equal(got.out, row->out);
}

static void a_real_signal_on_the_virtual_clock_is_pointed_out(void **state UNUSED)
{
	const char *folder = test_folder();
	struct shell_result got = test_shell("mkfifo %s/ready; pmulab exec " VIRTUAL
					     "races >%s/ready & read -r _ <%s/ready; kill $!; wait",
					     folder, folder, folder);
	assert_contains(got.err, "probe_tasks got a real signal while its virtual clock was racing");
}

static void a_thread_that_waits_in_open_can_be_cancelled(void **state UNUSED)
{
	const char *folder = test_folder();
	assert_string_equal(test_shell("mkfifo %s/f; pmulab exec " FILES "cancels-open %s/f", folder, folder).out,
			    "1 ");
}

/* As a sanitizer's runtime is. This one makes every file look absent. */
static void a_library_that_is_loaded_later_sees_each_open(void **state UNUSED)
{
	const char *folder = test_folder();
	test_write(folder, "hide.c",
		   "#include <errno.h>\n"
		   "int open(const char *path, int flags) { errno = ENOENT; return -1; }\n"
		   "int open64(const char *path, int flags) { return open(path, flags); }\n");
	assert_status(test_shell("cd %s; cc -shared -fPIC -o hide.so hide.c", folder), 0);
	struct shell_result got =
		test_shell("pmulab exec " REAL_CLOCK "sh -c 'LD_PRELOAD=$LD_PRELOAD:%s/hide.so " CLIENTS
			   "probe_files opens " MACHINE "'",
			   folder);
	assert_string_equal(got.out, TWICE("ENOENT ") FOUR_TIMES("pmulab: 1 "));
}

static void the_library_is_found_once_installed(void **state UNUSED)
{
	const char *prefix = test_folder();
	test_shell("install -D " BUILD_FOLDER "/pmulab %s/bin/pmulab", prefix);
	struct shell_result got = test_shell("%s/bin/pmulab exec " REAL_CLOCK "nproc", prefix);
	assert_contains(got.err, "cannot find libpmulab-preload.so");
	assert_int_equal(got.status, 255);
	test_shell("install -D -t %s/lib/pmulab " BUILD_FOLDER "/libpmulab-preload.so", prefix);
	assert_string_equal(test_shell("%s/bin/pmulab exec " REAL_CLOCK "nproc", prefix).out, "11\n");
}

int main(void)
{
	/* nproc would go by these. */
	unsetenv("OMP_NUM_THREADS");
	unsetenv("OMP_THREAD_LIMIT");
	ADD_TABLE(runs_as_listed, rows);
	ADD_TEST(a_signal_for_a_made_up_task_spares_the_real_one);
	ADD_TABLE(follows_the_timeline, timeline_rows);
	ADD_TABLE(does_nothing_without_a_fixture, bare_rows);
	ADD_TEST(needs_no_privilege);
	ADD_TABLE(passes_signals_on, signal_rows);
	ADD_TEST(a_real_signal_on_the_virtual_clock_is_pointed_out);
	ADD_TEST(a_thread_that_waits_in_open_can_be_cancelled);
	ADD_TEST(a_library_that_is_loaded_later_sees_each_open);
	ADD_TEST(the_library_is_found_once_installed);
	return run_added_tests("exec");
}
