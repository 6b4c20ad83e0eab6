/* doctor --verify: on honest and miscounting fixtures, from its captures, and on this kernel. */
#include "support/run.h"

#define SERVER "extends: xeon-gold-6140\n"
#define LAPTOP "extends: core-i7-12700h\n"
/* On a fixture the loop of 400 million instructions and 100 million branches lasts 0.2 seconds. */
#define MISCOUNTS(keys) "counters: [{command: doctor, " keys "}]\n"

static const struct machine {
	const char *name, *fixture;
	int status;
	const char *lines;
} machines[] = {
	{ "an honest server", SERVER, 0, "9 passed, 0 failed, 0 skipped" },
	{ "an honest Arm server", "extends: ampere-altra\n", 0, " 0 failed, 0 skipped" },
	{ "an honest hybrid", LAPTOP, 0, "15 passed, 0 failed, 0 skipped" },
	{ "three kinds of core", "extends: core-ultra-9-285h\n", 0, "20 passed, 0 failed, 0 skipped" },
	{ "an honest big.LITTLE", "extends: rk3588\n", 0, " 0 failed, 0 skipped" },
	{ "PMUs that demand exclude_guest and lack branches", "extends: apple-m1\n", 0,
	  "11 passed, 0 failed, 4 skipped" },
	{ "a tenth too many instructions", SERVER MISCOUNTS("event: instructions, rate: 2.2e9"), 1,
	  "fail     400000000  440000000  +10.00%  instructions\n" },
	{ "just within the tolerance", SERVER MISCOUNTS("event: instructions, rate: 2.018e9"), 0,
	  "pass     400000000  403600000   +0.90%  instructions\n" },
	{ "just outside it", SERVER MISCOUNTS("event: instructions, rate: 1.978e9"), 1,
	  "fail     400000000  395600000   -1.10%  instructions\n" },
	{ "half the branches", SERVER MISCOUNTS("event: branches, rate: 2.5e8"), 1,
	  "fail     200000000  100000000  -50.00%  branches, multiplexed\n" },
	{ "a dead counter", SERVER "counters: [{event: instructions, rate: 0}]\n", 1,
	  "fail     400000000          0 -100.00%  instructions\n" },
	{ "lost page faults", SERVER MISCOUNTS("event: page-faults, rate: 5e5"), 1,
	  "fail         10000       5000  -50.00%  page faults\n" },
	{ "a clock that is faster than time", SERVER MISCOUNTS("event: task-clock, rate: 2e9"), 1,
	  "fail     100000000  200000000 +100.00%  task-clock" },
	{ "one CPU that miscounts", SERVER MISCOUNTS("event: instructions, cpu: 0, rate: 1e9"), 1,
	  "fail     400000000  200000000  -50.00%  instructions of all tasks on CPU 0\n" },
	{ "other programs on the CPU", SERVER MISCOUNTS("event: instructions, cpu: 0, rate: 3e9"), 0,
	  "skipped  400000000  600000000  +50.00%  instructions of all tasks on CPU 0\n          other programs" },
	{ "one kind of core that miscounts", LAPTOP MISCOUNTS("event: cpu_atom/branches/, rate: 1e9"), 1,
	  "fail     100000000  200000000 +100.00%  branches on cpu_atom\n" },
	{ "the other kind is not blamed", LAPTOP MISCOUNTS("event: cpu_atom/branches/, rate: 1e9"), 1,
	  "pass     100000000  100000000   +0.00%  branches on cpu_core\n" },
	{ "a counter that cannot be read", SERVER "counters: [{event: branches, fail: {read: EIO}}]\n", 1,
	  "fail     100000000          -           branches\n          the counter could not be read" },
	{ "no PMU", "extends: vm-no-pmu\n", 0, "-           instructions\n          this machine has no hardware PMU" },
	{ "a PMU that never multiplexes", "extends: skylake-x\n", 0, "all of 32 events fit on this PMU" },
	{ "an ordinary user", SERVER "machine: {privileged: false, paranoid: 2}\n", 0,
	  "8 passed, 0 failed, 1 skipped" },
	{ "no permission at all", SERVER "machine: {privileged: false, paranoid: 4}\n", 0,
	  "0 passed, 0 failed, 9 skipped" },
};

static void reports_and_replays(void **state)
{
	const struct machine *row = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml", text_concat(test_pool(), "pmulab: 1\n", row->fixture));
	struct shell_result live =
		test_shell("cd %s; pmulab doctor --verify --fixture f.yaml --capture c.yaml", folder);
	assert_status(live, row->status);
	assert_contains(live.out, row->lines);
	struct shell_result replayed = test_shell("cd %s; pmulab doctor --verify --fixture c.yaml", folder);
	assert_status(replayed, row->status);
	assert_string_equal(replayed.out, live.out);
}

#define VERIFIED "pmulab doctor --verify --fixture vm-no-pmu --capture c >/dev/null; "

static const struct misuse {
	const char *name, *line;
	int status;
	const char *words;
} misuses[] = {
	{ "a capture of nothing", "pmulab doctor --capture c", 129, "--capture needs --verify" },
	{ "a capture of stat",
	  "pmulab stat --fixture vm-no-pmu --capture c -o /dev/null -e cs true; pmulab doctor --verify --fixture c",
	  255, "c is not a capture of doctor --verify" },
	{ "stat on its capture", VERIFIED "pmulab stat --fixture c", 255, "pmulab doctor --verify --fixture" },
	{ "a capture that lacks a counter",
	  VERIFIED "sed -i 's/config=0x2,/config=0x3,/' c; pmulab doctor --verify --fixture c", 255,
	  "was not captured" },
	{ "a capture over its fixture", VERIFIED "pmulab doctor --verify --fixture c --capture c", 129, "same file" },
};

static void is_refused(void **state)
{
	const struct misuse *row = *state;
	struct shell_result result = test_shell("cd %s; %s", test_folder(), row->line);
	assert_status(result, row->status);
	assert_contains(result.err, row->words);
}

/* Whether this machine's PMU is honest is not for a test to say, so only the page faults must pass. */
static void counts_the_real_loops(void **state UNUSED)
{
	test_need_own_counters();
	const char *folder = test_folder();
	struct shell_result live = test_shell("cd %s; pmulab doctor --verify --capture c.yaml", folder);
	assert_contains(live.out, "\npass         10000 ");
	assert_string_equal(test_shell("cd %s; pmulab doctor --verify --fixture c.yaml", folder).out, live.out);
}

int main(void)
{
	ADD_TABLE(reports_and_replays, machines);
	ADD_TABLE(is_refused, misuses);
	ADD_TEST(counts_the_real_loops);
	return run_added_tests("verify");
}
