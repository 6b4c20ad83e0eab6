/* The command lines of programs that drive perf stat, and what each relies on in the answer. Those that need a PMU run
 * on a ready machine. */
#include "support/run.h"

#define ON_SKYLAKE "PMULAB_FIXTURE=skylake-x perf stat "

static const struct scene {
	const char *name;
	enum { NO_KERNEL, OWN_TASKS, WHOLE_CPUS } needs;
	const char *line, *out;
} rows[] = {
	{ "toplev: rows in the order asked, duplicates kept, names echoed", NO_KERNEL,
	  ON_SKYLAKE
	  "-x';' --log-fd 3 -e '{cpu/event=0xc0,umask=0x0/,cpu/event=0x3c,umask=0x0,cmask=1/}:e,dummy,"
	  "{cpu/event=0xc0,umask=0x0/,cpu/event=0x3c,umask=0x0,percore=1/},emulation-faults,dummy' true 3>&1 |"
	  "cut -d';' -f3",
	  "cpu/event=0xc0,umask=0x0/\ncpu/event=0x3c,umask=0x0,cmask=1/\ndummy\ncpu/event=0xc0,umask=0x0/\n"
	  "cpu/event=0x3c,umask=0x0,percore=1/\nemulation-faults\ndummy\n" },
	{ "toplev: the version is the third word", NO_KERNEL, "perf --version | cut -d' ' -f1-3",
	  "perf version 6.12\n" },
	{ "toplev: its separators on the real kernel", OWN_TASKS,
	  "perf stat -x';' --log-fd 3 -e dummy,emulation-faults,dummy true 3>&1 | cut -d';' -f1,3 | tr -d :u",
	  "0;dmmy\n0;emlation-falts\n0;dmmy\n" },
	{ "PerfSpect: JSON's keys and types, by CPU", NO_KERNEL,
	  ON_SKYLAKE "-I 1000 -j -a -A -e \"{cpu/event=0xc0,name='a.b'/}\" --interval-count 1 2>&1 | head -1 |"
		     "sed -E 's/: \"[0-9.]+\"/: TEXT/g; s/: [0-9.]+/: NUMBER/g'",
	  "{\"interval\" : NUMBER, \"cpu\" : TEXT, \"counter-value\" : TEXT, \"unit\" : \"\", \"event\" : \"a.b\", "
	  "\"event-runtime\" : NUMBER, \"pcnt-running\" : NUMBER, \"metric-value\" : TEXT, \"metric-unit\" : \"\"}\n" },
	{ "PerfSpect: several processes", OWN_TASKS,
	  "sleep 30 & perf stat -I 10 -j -p $$,$! -e task-clock --interval-count 2 2>&1 | grep -c '^{\"interval\" : "
	  "0.*}$'; kill $!",
	  "2\n" },
	{ "PerfSpect: chosen CPUs", WHOLE_CPUS,
	  "perf stat -I 10 -j -C 0 -e cpu-clock --interval-count 2 2>&1 | grep -c 'CPUs utilized'", "2\n" },
	{ "PerfSpect: cgroups", NO_KERNEL,
	  "PMULAB_FIXTURE=$OLDPWD/fixtures/regressions/perf-6.12/cgroups.yaml perf stat -I 1000 -j -e cycles "
	  "--for-each-cgroup "
	  "web,db --interval-count 1 2>&1 | grep -o '\"cgroup\" : \"[a-z]*\"'",
	  "\"cgroup\" : \"web\"\n\"cgroup\" : \"db\"\n" },
	{ "PerfSpect: one key a line in the list", NO_KERNEL,
	  "PMULAB_FIXTURE=skylake-x perf list --json | grep -c '^\t\"EventName\": \"alignment-faults\",\\?$'", "1\n" },
	{ "topdown-tool: control, then SIGINT", WHOLE_CPUS,
	  "mkfifo c a; exec 3<>c 4<>a; perf stat -x ';' -o F --per-core -C 0 --delay -1 --control fd:3,4 -e cpu-clock "
	  "2>e &"
	  "for m in enable disable; do printf $m >&3; head -c5 <&4 >x; done; kill -INT $!; wait $!;"
	  "grep -cE '^S[0-9-]+-D[0-9]+-C[0-9]+;1;[0-9.]+;msec;cpu-clock;' F",
	  "1\n" },
	{ "topdown-tool: it sizes the PMU by growing a group", NO_KERNEL,
	  "export PMULAB_FIXTURE=$OLDPWD/fixtures/regressions/perf-6.12/groups.yaml; g=instructions; n=0;"
	  "until perf stat -x ';' -e \"{$g}\" true 2>&1 | grep -q '<not '; do g=$g,instructions; n=$((n + 1)); done; "
	  "echo $n",
	  "3\n" },
	{ "Phoronix: thousands separators", NO_KERNEL,
	  "localedef -i en_US -f UTF-8 ./en_US.UTF-8; export LOCPATH=$PWD "
	  "PMULAB_FIXTURE=$OLDPWD/fixtures/regressions/perf-6.12/ratios.yaml;"
	  "for o in -B --no-big-num -x/; do LC_ALL=en_US.UTF-8 perf stat $o -e cycles true 2>&1 | grep -o "
	  "'^ *5[0-9,]\\{9,\\}'; done | tr -d ' '",
	  "5,432,000,000\n5432000000\n5432000000\n" },
};

static void serves(void **state)
{
	const struct scene *row = *state;
	if (row->needs == OWN_TASKS)
		test_need_own_counters();
	if (row->needs == WHOLE_CPUS)
		test_need_cpu_counters();
	struct shell_result result =
		test_shell("cd %s; ln -s $(command -v pmulab) perf; PATH=$PWD:$PATH; %s", test_folder(), row->line);
	if (!text_equal(result.out, row->out))
		fail_with("wanted:\n%sgot:\n%s%s", row->out, result.out, result.err);
}

int main(void)
{
	ADD_TABLE(serves, rows);
	return run_added_tests("clients");
}
