/* How a task's counts on a hybrid are scaled, and which part of a clock belongs to a kind of core. */
#include "scene.h"

#define BIG "big/cycles/"
#define LITTLE "little/cycles/"
#define UNSCALED " 1000 scaled partial (left unscaled)"
#define THREE_KINDS \
	"machine: {cores: 3}\npmus: {big: {type: 8, cpus: 1}, little: {type: 9, cpus: 0}, mid: {type: 64, cpus: 2}}"

/* One kind is counted, so only the measured time can tell multiplexing from time on the other. */
#define ALONE(...)                           \
	TWO_KINDS, BIG,                      \
	{                                    \
		{                            \
			BIG, "", __VA_ARGS__ \
		}                            \
	}
/* It runs for 50 ms of an interval of 100, and the time on its kind is read `late_ms` after it, at both ends. */
#define READ_APART(late_ms, on_kind_ns)                                                                \
	ALONE(READ(1000, 200, 70), READ(0, 100, 20), { MS(20) + (on_kind_ns), MS(200) + MS(late_ms) }, \
	      { MS(20), MS(100) + MS(late_ms) })

static const struct scene measured[] = {
	{ "a measured span may be longer by a tenth and a millisecond",
	  ALONE(READ(1000, 100, 25), .kind_time = { MS(55.5), MS(111) }), BIG " 2000 scaled" },
	{ "a measured span may be shorter by as much", ALONE(READ(1000, 100, 25), .kind_time = { MS(44.5), MS(89) }),
	  BIG " 2000 scaled" },
	{ "a measured span that is longer still is not used",
	  ALONE(READ(1000, 100, 25), .kind_time = { MS(55.5), MS(111) + 1 }), BIG UNSCALED },
	{ "a time that was not measured at the start of the interval is not used",
	  ALONE(READ(1000, 100.5, 25), READ(0, 0.5, 0), { MS(50), MS(100.5) }), BIG UNSCALED },
	{ "a shortfall that the moments between the reads explain is not multiplexing", READ_APART(0.25, MS(50.5)),
	  BIG " 1000 exact" },
	{ "a shortfall beyond those moments is multiplexing", READ_APART(0.25, MS(50.5) + 1), BIG " 1010 scaled" },
	{ "reads that are far apart excuse a hundredth of the enabled time", READ_APART(5, MS(51)), BIG " 1000 exact" },
	{ "reads that are far apart excuse no more than a hundredth", READ_APART(5, MS(51) + 1), BIG " 1020 scaled" },
};

static const struct scene unmeasured[] = {
	{ "one kind alone is left unscaled and partial", ALONE(READ(1000, 100, 25)), BIG UNSCALED },
	{ "with --no-scale one kind alone lacks nothing", ALONE(READ(1000, 100, 25)), BIG " 1000 scaled",
	  .aggregation.no_scale = true },
	{ "with --no-scale one kind that never ran may still have been elsewhere", ALONE(STARVED),
	  BIG " starved (left unscaled)", .aggregation.no_scale = true },
	{ "kinds that cover the whole time are exact, whatever was measured",
	  TWO_KINDS,
	  "cycles",
	  { { BIG, "", READ(1000, 100, 50), .kind_time = { MS(60), MS(100) } }, { LITTLE, "", READ(500, 100, 50) } },
	  BIG " 1000 exact | " LITTLE " 500 exact" },
	{ "kinds that cover the whole time are exact with --no-scale too",
	  TWO_KINDS,
	  "cycles",
	  { { BIG, "", READ(1000, 100, 50) }, { LITTLE, "", READ(500, 100, 50) } },
	  BIG " 1000 exact | " LITTLE " 500 exact",
	  .aggregation.no_scale = true },
	{ "two kinds that are read less than 50 ms apart are exact",
	  TWO_KINDS,
	  "cycles",
	  { { BIG, "", { 1000, MS(150) - 1, MS(50) } }, { LITTLE, "", READ(500, 100, 50) } },
	  BIG " 1000 exact | " LITTLE " 500 exact" },
	{ "a kind that was enabled for 50 ms longer was multiplexed",
	  TWO_KINDS,
	  "cycles",
	  { { BIG, "", READ(1000, 150, 50) }, { LITTLE, "", READ(500, 100, 50) } },
	  BIG " 1500 scaled | " LITTLE " 500 exact" },
	{ "a kind that never ran is idle if another ran, however briefly",
	  TWO_KINDS,
	  "cycles",
	  { { BIG, "", { 1, MS(100), 1 } }, { LITTLE, "", STARVED } },
	  BIG " 100000000 scaled | " LITTLE " idle (ran elsewhere)" },
};

/* Two counters that ran for a quarter of the time each are doubled if they are one event on every kind. */
#define QUARTERS(big, little)                           \
	{                                               \
		{ big, "", READ(1000, 100, 25) },       \
		{                                       \
			little, "", READ(1000, 100, 25) \
		}                                       \
	}
#define NAMED_APART(big, little) TWO_KINDS, big "," little, QUARTERS(big, little)

static const struct scene counterparts[] = {
	{ "an event that is named kind by kind is one event", NAMED_APART(BIG "u", LITTLE "u"),
	  BIG "u 2000 scaled | " LITTLE "u 2000 scaled" },
	{ "user mode on one kind is no counterpart of kernel mode on another", NAMED_APART(BIG "u", LITTLE "k"),
	  BIG "u" UNSCALED " | " LITTLE "k" UNSCALED },
	{ "counterparts agree on the hypervisor", NAMED_APART(BIG "u", LITTLE "uh"),
	  BIG "u" UNSCALED " | " LITTLE "uh" UNSCALED },
	{ "one name is one event though each kind has its own code for it",
	  "machine: {cores: 2}\npmus: {big: {type: 8, cpus: 1, " FORMAT ", events: {loads: event=1}},\n"
	  "  little: {type: 9, cpus: 0, " FORMAT ", events: {loads: event=2}}}",
	  "loads", QUARTERS("big/loads/", "little/loads/"), "big/loads/ 2000 scaled | little/loads/ 2000 scaled" },
	{ "a kind whose CPUs are all offline is not missed",
	  "machine: {cores: 3, offline: 2}\n"
	  "pmus: {big: {type: 8, cpus: 1}, little: {type: 9, cpus: 0}, mid: {type: 10, cpus: 2}}",
	  BIG "," LITTLE, QUARTERS(BIG, LITTLE), BIG " 2000 scaled | " LITTLE " 2000 scaled", .counts_cpus = true },
	{ "a per-pkg event does not keep a task's kinds apart",
	  "machine: {cores: 2}\npmus: {big: {type: 8, cpus: 1}, little: {type: 9, cpus: 0},\n"
	  "  box: {type: 20, cpumask: 0, " FORMAT ", events: {reads: {terms: event=1, per-pkg: true}}}}",
	  "box/reads/,cycles",
	  { { "box/reads/", "CPU0", EXACT(7) }, { BIG, "", READ(1000, 100, 25) }, { LITTLE, "", READ(1000, 100, 25) } },
	  "box/reads/ 7 exact | " BIG " 2000 scaled | " LITTLE " 2000 scaled" },
};

static const struct scene merged_times[] = {
	{ "merged kinds have the task's enabled time once",
	  TWO_KINDS,
	  "cycles",
	  { { BIG, "", READ(1, 100, 30) }, { LITTLE, "", READ(1, 100, 20) } },
	  "cycles ran 50000000 of 100000000",
	  .aggregation.hybrid_merge = true },
	{ "merged kinds never run for longer than they are enabled",
	  TWO_KINDS,
	  "cycles",
	  { { BIG, "", READ(1, 100, 60) }, { LITTLE, "", READ(1, 101, 41) } },
	  "cycles ran 101000000 of 101000000",
	  .aggregation.hybrid_merge = true },
};

static void put_times(struct buffer *out, const struct stage *stage UNUSED, const struct row *row)
{
	buffer_printf(out, " ran %llu of %llu", (unsigned long long)row->total->running_ns,
		      (unsigned long long)row->total->enabled_ns);
}

static void has_these_times(void **state)
{
	assert_scene(*state, put_times);
}

#define BIG_INSNS "big/instructions/"
#define LITTLE_INSNS "little/instructions/"
#define HALF_ON_EACH                         \
	{ BIG, "", READ(1, 100, 50) },       \
	{                                    \
		LITTLE, "", READ(1, 100, 50) \
	}
/* The threads together count 1000 instructions in half of their time on the kind, which makes 2000. */
#define FAMILY_AND_MAIN(main_instructions)                                                           \
	TWO_KINDS, BIG "," BIG_INSNS,                                                                \
	{                                                                                            \
		{ BIG, "family", READ(1, 200, 100) }, { BIG_INSNS, "family", READ(1000, 200, 50) },  \
			{ BIG, "main", READ(1, 100, 50) }, { BIG_INSNS, "main", main_instructions }, \
	}

static const struct scene scaled_alike[] = {
	{ "a metric takes each kind's estimate for the interval",
	  TWO_KINDS,
	  "cycles",
	  { { BIG, "", READ(1900, 200, 130), READ(1000, 100, 100) }, { LITTLE, "", READ(200, 200, 20), STARVED } },
	  BIG " # 1800 metric | " LITTLE " # 400 metric",
	  "a" },
	{ "an unscaled count of 1 is scaled to the time that another event knows",
	  TWO_KINDS,
	  "cycles," BIG_INSNS,
	  { HALF_ON_EACH, { BIG_INSNS, "", READ(1, 100, 25) } },
	  BIG_INSNS " # 2 metric partial",
	  "b" },
	{ "an estimate gives way to the time that another event knows",
	  TWO_KINDS,
	  "cycles,instructions",
	  { HALF_ON_EACH, { BIG_INSNS, "", READ(1, 100, 50) }, { LITTLE_INSNS, "", STARVED } },
	  BIG_INSNS " # 1 metric | " LITTLE_INSNS " # no metric",
	  "b" },
	{ "a counter that cannot be read says nothing of the time on its kind",
	  TWO_KINDS,
	  "task-clock,cycles,instructions",
	  { { "task-clock", "", EXACT(1e8) },
	    { LITTLE, "", .unread = true },
	    { BIG_INSNS, "", READ(9e7, 100, 30) },
	    { LITTLE_INSNS, "", READ(2e7, 100, 20) } },
	  BIG_INSNS " # 3 metric | " LITTLE_INSNS " # 1 metric",
	  "c / a" },
	{ "the other threads keep their count if scaling leaves them none",
	  FAMILY_AND_MAIN(READ(500, 100, 12.5)),
	  "main-1 " BIG_INSNS " # 2000 metric partial | (other)-0 " BIG_INSNS " # 500 metric partial",
	  "b",
	  { AGGR_THREAD } },
	{ "other threads that counted nothing have 0 in a metric",
	  FAMILY_AND_MAIN(READ(1000, 100, 50)),
	  "main-1 " BIG_INSNS " # 1000 metric partial | (other)-0 " BIG_INSNS " # 0 metric partial",
	  "b",
	  { AGGR_THREAD } },
};

#define CPU_CLOCKS(reading)                                                 \
	{ "cpu-clock", "CPU0", reading }, { "cpu-clock", "CPU1", reading }, \
	{                                                                   \
		"cpu-clock", "CPU2", reading                                \
	}

static const struct scene clocks[] = {
	{ "the time on a kind is that of all threads",
	  TWO_KINDS,
	  "task-clock," BIG,
	  { { "task-clock", "main", EXACT(1e8) },
	    { BIG, "main", EXACT(3e8) },
	    { "task-clock", "worker", EXACT(1e8) },
	    { BIG, "worker", READ(1.5e8, 100, 50), .kind_time = { MS(50), MS(100) } } },
	  BIG " # 3 GHz" },
	{ "a kind's speed is over its running time, even if that passes the enabled time",
	  TWO_KINDS,
	  "task-clock," BIG,
	  { { "task-clock", "", EXACT(1e8) }, { BIG, "", READ(3.03e8, 100, 101) } },
	  BIG " # 3 GHz" },
	{ "the other threads have their own share of each kind",
	  TWO_KINDS,
	  "task-clock,cycles",
	  { { "task-clock", "family", READ(2e8, 200, 200) },
	    { BIG, "family", READ(3e8, 200, 100) },
	    { LITTLE, "family", READ(1e8, 200, 100) },
	    { "task-clock", "main", EXACT(1e8) },
	    { BIG, "main", READ(2.25e8, 100, 75) },
	    { LITTLE, "main", READ(0.25e8, 100, 25) } },
	  "main-1 " BIG " # 3 GHz | (other)-0 " BIG " # 3 GHz | main-1 " LITTLE " # 1 GHz | (other)-0 " LITTLE
	  " # 1 GHz",
	  .aggregation.kind = AGGR_THREAD },
	{ "a kind's share of the CPUs' clock goes by enabled times",
	  TWO_KINDS,
	  "cpu-clock," BIG,
	  { CPU_CLOCKS(READ(8e7, 100, 80)),
	    { BIG, "CPU1", READ(1.5e8, 100, 50) },
	    { BIG, "CPU2", READ(1.5e8, 100, 50) } },
	  BIG " # 3 GHz" },
	{ "a kind that has all the chosen CPUs takes the whole clock",
	  TWO_KINDS,
	  "cpu-clock," BIG,
	  { { "cpu-clock", "CPU1", EXACT(1e8) }, { BIG, "CPU1", READ(2.97e8, 99, 99) } },
	  BIG " # 2.97 GHz" },
	{ "an uncore event on a hybrid takes the whole clock",
	  TWO_KINDS,
	  "cpu-clock," LITTLE ",box/reads/",
	  { CPU_CLOCKS(EXACT(1e8)), { LITTLE, "CPU0", EXACT(1e8) }, { "box/reads/", "CPU0", EXACT(30) } },
	  LITTLE " # 1 GHz | box/reads/ # 100 /sec" },
	{ "a metric over two kinds takes the whole clock",
	  TWO_KINDS,
	  "task-clock," BIG_INSNS ",cycles",
	  { { "task-clock", "", EXACT(1000) },
	    { BIG_INSNS, "", READ(20, 100, 50), .kind_time = { MS(50), MS(100) } },
	    HALF_ON_EACH },
	  "task-clock # 1022 metric",
	  "a + b + c" },
};

#define MERGED .aggregation.hybrid_merge = true
#define IPC(words) "cycles # unpaired GHz | instructions # " words
#define ALL_INSNS                                \
	{ BIG_INSNS, "CPU1", EXACT(200) },       \
	{                                        \
		LITTLE_INSNS, "CPU0", EXACT(100) \
	}

static const struct scene lost_kinds[] = {
	{ "a merged partner that lacks a kind gives no ratio",
	  TWO_KINDS,
	  "cycles,instructions",
	  { { BIG, "CPU1", EXACT(100) }, { LITTLE, "CPU0", STARVED }, ALL_INSNS },
	  IPC("no insn per cycle partial"),
	  MERGED },
	{ "merged counts that lack the same kind have a ratio",
	  TWO_KINDS,
	  "cycles,instructions",
	  { { BIG, "CPU1", EXACT(100) },
	    { LITTLE, "CPU0", STARVED },
	    { BIG_INSNS, "CPU1", EXACT(200) },
	    { LITTLE_INSNS, "CPU0", STARVED } },
	  IPC("2 insn per cycle partial"),
	  MERGED },
	{ "merged counts that share only one of two missing kinds have no ratio",
	  THREE_KINDS,
	  "cycles,instructions",
	  { { BIG, "CPU1", EXACT(100) },
	    { LITTLE, "CPU0", STARVED },
	    { "mid/cycles/", "CPU2", STARVED },
	    ALL_INSNS,
	    { "mid/instructions/", "CPU2", STARVED } },
	  IPC("no insn per cycle partial"),
	  MERGED },
	{ "a kind is missed though its PMU's type is past 63",
	  THREE_KINDS,
	  "cycles,instructions",
	  { { BIG, "CPU1", EXACT(100) },
	    { LITTLE, "CPU0", EXACT(100) },
	    { "mid/cycles/", "CPU2", STARVED },
	    ALL_INSNS,
	    { "mid/instructions/", "CPU2", EXACT(100) } },
	  IPC("no insn per cycle partial"),
	  MERGED },
	{ "an idle kind is not missing",
	  TWO_KINDS,
	  "cycles,instructions",
	  { { BIG, "CPU1", EXACT(100), .has_lost = true }, { LITTLE, "CPU0" }, ALL_INSNS },
	  IPC("3 insn per cycle partial"),
	  MERGED },
	{ "one kind that lacks a CPU still has a ratio",
	  TWO_KINDS,
	  BIG "," BIG_INSNS,
	  { { BIG, "CPU1", EXACT(100) },
	    { BIG, "CPU2", STARVED },
	    { BIG_INSNS, "CPU1", EXACT(200) },
	    { BIG_INSNS, "CPU2", EXACT(100) } },
	  BIG " # unpaired GHz | " BIG_INSNS " # 3 insn per cycle partial" },
};

int main(void)
{
	ADD_TABLE(has_these_counts, measured);
	ADD_TABLE(has_these_counts, unmeasured);
	ADD_TABLE(has_these_counts, counterparts);
	ADD_TABLE(has_these_times, merged_times);
	ADD_TABLE(has_these_metrics, scaled_alike);
	ADD_TABLE(has_these_metrics, clocks);
	ADD_TABLE(has_these_metrics, lost_kinds);
	return run_added_tests("hybrid");
}
