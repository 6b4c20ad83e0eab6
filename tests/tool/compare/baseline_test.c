/* The files that compare writes: baselines and exports. */
#include "support/run.h"

/* Each run takes 0.1 s. `new` has 10% more instructions, and `noisy` takes 80 and 180 ms in turn. */
static const char fixture[] =
	"pmulab: 1\nmachine: {cpuid: GenuineIntel-6-55-4, files: {/proc/sys/kernel/osrelease: 6.12.0}}\n"
	"pmus: {cpu: {type: 4}}\n"
	"workload: [{seconds: 0.1, memory: 1024000}, {command: fails, exit: 3}, {command: slow, seconds: 20},\n"
	"  {command: noisy, seconds: 0.08}, {command: noisy, seconds: 0.18}, {command: none, exec: ENOENT}]\n"
	"timeline: [{at: 70, signal: INT}]\n"
	"counters: [{event: cycles, rate: 1000}, {event: faults, rate: 500}, {event: bus-cycles, fail: {open: "
	"ENOENT}},\n"
	"  {event: instructions, rate: 2000}, {event: instructions, command: new, rate: 2200}]\n";

/* Before each scene, b.json holds the commands `old` and `other`, and `was` is a copy of it. */
static const struct scene {
	const char *name, *script;
	int status;
	const char *out, *err;
} scenes[] = {
	{ "the stored events are counted", "compare --baseline b.json old", 0,
	  "A: old (baseline, 3 runs)\nB: old (2 runs)\n\n"
	  "                    mean       stddev  change      95% interval  verdict\n"
	  "instructions  A    200.0        0.00%\n"
	  "              B    200.0        0.00%  +0.00%  +0.00% to +0.00%  no difference shown\n"
	  "faults        A     50.0        0.00%\n" },
	{ "a gate trips under the stored name", "compare --baseline b.json --name old --fail-above instructions=2% new",
	  1, "", "instructions is more than 2% higher in 'old' than in its baseline" },
	{ "each command has its own baseline",
	  "compare -j --baseline b.json --name other --fail-above instructions=2% new old", 1,
	  "\"label\" : \"B\", \"command\" : \"new\", \"command_name\" : \"other\", \"runs\" : 2, \"mean\" : 220, "
	  "\"stddev\" : 0, \"change\" : 10.000000" },
	{ "-e takes a stored alias", "compare --baseline b.json -e page-faults --fail-above faults=0% old", 0,
	  "passed" },
	{ "-e names what is not stored", "compare --baseline b.json -e cycles old", 0, "not in baseline" },
	{ "and a gate on that", "compare --baseline b.json -e cycles --fail-above cycles=1% old", 255, "",
	  "which the baseline of 'old' lacks" },
	{ "stored metrics",
	  "compare -M IPC --save-baseline m.json new && compare --baseline m.json --name new "
	  "--fail-below IPC=5% old",
	  1, "", "IPC is more than 5% lower" },
	{ "no such name", "compare --baseline b.json olde", 255, "", "b.json has no command named 'olde'" },
	{ "no such file", "compare --baseline none.json old", 255, "", "none.json" },
	{ "a command that now needs a shell", "compare --baseline b.json --name old 'old >x'", 0, "", "needs a shell" },

	{ "another CPU", "sed -i s/6-55-4/6-8F-8/ b.json; compare --baseline b.json old", 0, "",
	  "another kind of machine: its CPU is x86 GenuineIntel-6-8F-8, and this is x86 GenuineIntel-6-55-4" },
	{ "other PMUs", "sed -i 's/\"cpu\", //' b.json; compare --baseline b.json old", 0, "",
	  "only this one has the PMU cpu" },
	{ "another kernel", "sed -i s/6.12.0/6.1.0/ b.json; compare --baseline b.json old", 0, "", "kernel '6.1.0'" },
	{ "the same machine", "compare --baseline b.json old 2>&1 | grep -c warning", 1, "0\n" },

	{ "cut short", "head -c 400 was >b.json; compare --baseline b.json old", 255, "", "b.json:" },
	{ "other JSON", "echo {} >b.json; compare --baseline b.json old", 255, "", "is not a baseline" },
	{ "a later version", "sed -i '2s/1/2/' b.json; compare --baseline b.json old", 255, "", "of version 2" },
	{ "a run that is no number", "sed -i 's/ 200,/ \"x\",/' b.json; compare --baseline b.json old", 255, "",
	  "\"runs\" must be a list of numbers" },
	{ "a run past any count", "sed -i 's/ 200,/ 1e999,/' b.json; compare --baseline b.json old", 255, "",
	  "damaged" },
	{ "a name twice", "sed -i s/other/old/ b.json; compare --baseline b.json old", 255, "", "different for each" },
	{ "a flag that is none", "sed -i s/false/0/ b.json; compare --baseline b.json old", 255, "", "true or false" },
	{ "an event that is no text", "sed -i '/events/s/\\[/[1,/' b.json; compare --baseline b.json old", 255, "",
	  "a list of strings" },
	{ "as Windows saves it",
	  "{ printf '\\357\\273\\277'; sed 's/$/\\r/' was; } >b.json; compare --baseline b.json old", 0,
	  "baseline, 3 runs" },

	{ "renewed when the gates pass, with the other command kept",
	  "compare --baseline b.json --save-baseline ./b.json --name old --fail-above instructions=20% new >out && "
	  "grep -E '\"command\"|220' b.json",
	  0, "      \"command\": \"new\",\n          220, 220\n      \"command\": \"other\",\n" },
	{ "kept when a gate fails",
	  "compare --baseline b.json --save-baseline b.json --name old --fail-above instructions=2% new; cmp was "
	  "b.json",
	  0, "", "b.json is left as it was" },
	{ "kept when a gate is inconclusive",
	  "compare --baseline b.json --save-baseline b.json --name old --fail-above wall-time=2% noisy; cmp was b.json",
	  0, "", "b.json is left as it was" },
	{ "another file is written though a gate fails", "compare --baseline b.json --save-baseline c.json --name old "
							 "--fail-above instructions=2% new; grep 220 c.json" },
	{ "other events drop the other command",
	  "compare --baseline b.json --save-baseline b.json -e faults old; ! grep other b.json", 0, "",
	  "'other' is dropped" },
	{ "kept when runs fail", "compare --save-baseline b.json fails; echo $?; cmp was b.json", 0, "255\n",
	  "runs that failed make no baseline" },
	{ "kept when no event was counted",
	  "compare -e bus-cycles --save-baseline b.json old >out; echo $?; cmp was b.json", 0, "255\n",
	  "none of the events was counted" },
	{ "a command that is not quoted", "compare --save-baseline c.json old none", 255, "", "quote each" },
	{ "kept when interrupted", "compare -r 9 --save-baseline b.json slow; echo $?; cmp was b.json", 0, "130\n",
	  "no baseline or export is written" },
	{ "kept when it cannot be written whole",
	  "(export GCOV_PREFIX=/dev/null GCOV_ERROR_FILE=/dev/null;" /* the limit would cut gcov's files short */
	  "ulimit -f 1; compare -r 200 --save-baseline b.json old >/dev/null); echo $?; cmp was b.json && ls -A",
	  0, "255\nb.json\nf.yaml\nwas\n" },
	{ "an export onto the baseline", "compare --baseline b.json --export-github b.json old", 129, "",
	  "would overwrite" },
	{ "a baseline onto the fixture", "compare --save-baseline f.yaml old", 129, "", "would overwrite" },
	{ "two commands of one name", "compare --save-baseline c.json old old", 129, "",
	  "two commands are named 'old'" },
	{ "too many names", "compare --name a --name b --baseline b.json old", 129, "",
	  "more than there are commands" },
	{ "an empty name", "compare --name '' old new", 129, "", "not empty" },
	{ "a name stays text",
	  "compare --name 'a\"\\b' --save-baseline c.json old && compare --baseline c.json --name 'a\"\\b' new", 0,
	  "A: a\"\\b (baseline" },

	/* The deviation of 80 and 180 is 70.71. */
	{ "Bencher's format",
	  "compare -e faults,bus-cycles,faults --name 'a \"b\"' --export-bencher e.json noisy >out; cat e.json", 0,
	  "{\n  \"a \\\"b\\\"\": {\n"
	  "    \"faults\": {\"value\": 65, \"lower_value\": 29.6446609406726, \"upper_value\": 100.355339059327},\n"
	  "    \"wall-time\": {\"value\": 130, \"lower_value\": 59.2893218813452, \"upper_value\": 200.710678118655},\n"
	  "    \"peak-memory\": {\"value\": 0, \"lower_value\": 0, \"upper_value\": 0}\n  }\n}\n" },
	{ "a name that Bencher would refuse",
	  "compare -e faults/name=$(printf 'x%.0s' $(seq 65))/ --export-bencher e.json old >out; ! grep xxx e.json", 0,
	  "", "no name of over 64 bytes" },
	{ "github-action-benchmark's format, without the baseline's runs",
	  "compare --baseline b.json -e faults --name old --export-github e.json noisy >out; cat e.json", 0,
	  "[\n  {\"name\": \"old: faults\", \"unit\": \"count\", \"value\": 65, \"range\": \"\\u00b1 35.3553\", "
	  "\"extra\": \"2 runs\"},\n"
	  "  {\"name\": \"old: wall-time\", \"unit\": \"msec\", \"value\": 130, \"range\": \"\\u00b1 70.7107\", "
	  "\"extra\": \"2 runs\"},\n"
	  "  {\"name\": \"old: peak-memory\", \"unit\": \"KiB\", \"value\": 0, \"range\": \"\\u00b1 0\", "
	  "\"extra\": \"2 runs\"}\n]\n" },
	{ "exports are written though a gate fails", "compare -e instructions --fail-above instructions=1% "
						     "--export-github e.json old new; grep 'new: ins' e.json" },
};

static void stores(void **state)
{
	const struct scene *scene = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml", fixture);
	struct shell_result result =
		test_shell("cd %s; compare() { pmulab compare --fixture f.yaml -r 2 \"$@\"; }\n"
			   "compare -r 3 -e instructions,faults --save-baseline b.json old other >was || exit 99\n"
			   "cp b.json was; %s",
			   folder, scene->script);
	assert_status(result, scene->status);
	assert_contains(result.out, scene->out ?: "");
	assert_contains(result.err, scene->err ?: "");
}

/* The sample stands for what users have stored, so never write it again. It holds 3200, 3300 and 3400 faults. */
static void opens_version_1(void **state UNUSED)
{
	struct shell_result result = test_shell("pmulab compare --fixture vm-no-pmu -j -r 2 --name build --baseline "
						"tests/data/baselines/version-1.json make");
	assert_status(result, 0);
	assert_contains(result.out, "\"baseline\" : true, \"runs\" : 3, \"mean\" : 3300, \"stddev\" : 100}");
	assert_contains(result.err, "its CPU is x86 GenuineIntel-6-55-4");
}

int main(void)
{
	ADD_TABLE(stores, scenes);
	ADD_TEST(opens_version_1);
	return run_added_tests("baselines");
}
