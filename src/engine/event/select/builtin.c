#include "engine/event/select/metrics.h"

#define PERCENT(metric, its_groups, formula, about)                                                        \
	{                                                                                                  \
		metric, formula, .groups = (its_groups), .unit = "%", .scale = 100, .description = (about) \
	}

static const struct metric_definition everywhere[] = {
	{ .name = "IPC", .expression = "instructions / cycles", .description = "Instructions per cycle" },
	{ .name = "CPI", .expression = "cycles / instructions", .description = "Cycles per instruction" },
	{ .name = "DRAM_BW_Use",
	  .expression = "64 * (uncore_imc@cas_count_read@ + uncore_imc@cas_count_write@) / 1e9 / duration_time",
	  .unit = "GB/s",
	  .decimals = 4,
	  .description = "Bandwidth of the memory controllers, reads and writes together" },
};

/* The time on a CPU, in nanoseconds. */
#define CLOCK "(cpu\\-clock if #target_cpu else task\\-clock)"

/* A clock does not join the group of a hardware event, or it would be multiplexed with it. */
#define PER_CPU_TIME(metric, event, factor, its_unit, about)                                           \
	{                                                                                              \
		metric, event " / " CLOCK, .groups = "Default", .unit = (its_unit), .scale = (factor), \
					   .constraint = "NO_GROUP_EVENTS", .description = (about)     \
	}

#define MISS_RATE(metric, its_groups, misses, accesses, about)                                       \
	{                                                                                            \
		metric, misses " / " accesses, .groups = (its_groups), .unit = "%", .scale = 100,    \
					       .threshold = metric " > 0.05", .description = (about) \
	}

#define FRONTEND "stalled\\-cycles\\-frontend"
#define BACKEND "stalled\\-cycles\\-backend"

/* Names, units and groups are those that perf 7.3 prints. */
static const struct metric_definition common[] = {
	{ "CPUs_utilized", CLOCK " / 1e9 / duration_time", .groups = "Default", .unit = "CPUs",
	  .constraint = "NO_GROUP_EVENTS", .description = "How many CPUs were busy, on average" },
	PER_CPU_TIME("cs_per_second", "1e9 * context\\-switches", 1, "cs/sec",
		     "Context switches in a second of CPU time"),
	PER_CPU_TIME("migrations_per_second", "1e9 * cpu\\-migrations", 1, "migrations/sec",
		     "Moves to another CPU in a second of CPU time"),
	PER_CPU_TIME("page_faults_per_second", "1e9 * page\\-faults", 1, "faults/sec",
		     "Page faults in a second of CPU time"),
	PER_CPU_TIME("cycles_frequency", "cpu\\-cycles", 1, "GHz", "Cycles in a nanosecond of CPU time"),
	PER_CPU_TIME("branch_frequency", "branches", 1000, "M/sec", "Millions of branches in a second of CPU time"),
	{ "insn_per_cycle", "instructions / cpu\\-cycles", .groups = "Default", .unit = "instructions",
	  .threshold = "insn_per_cycle < 1", .description = "Instructions retired in a cycle" },
	{ "stalled_cycles_per_instruction",
	  "(" BACKEND " if is_supported(" FRONTEND ") < 1 else max(" FRONTEND ", " BACKEND " if is_supported(" BACKEND
	  ") else 0)) / instructions",
	  .groups = "Default",
	  .description = "Stalled cycles for each instruction, at whichever end of the pipeline has more" },
	{ "frontend_cycles_idle", FRONTEND " / cpu\\-cycles", .groups = "Default",
	  .threshold = "frontend_cycles_idle > 0.1",
	  .description = "The share of cycles in which the front end was stalled" },
	{ "backend_cycles_idle", BACKEND " / cpu\\-cycles", .groups = "Default",
	  .threshold = "backend_cycles_idle > 0.2",
	  .description = "The share of cycles in which the back end was stalled" },
	MISS_RATE("branch_miss_rate", "Default", "branch\\-misses", "branches", "Branches that were mispredicted"),
	MISS_RATE("l1d_miss_rate", "Default2", "L1\\-dcache\\-load\\-misses", "L1\\-dcache\\-loads",
		  "Loads that missed the level 1 data cache"),
	MISS_RATE("llc_miss_rate", "Default2", "LLC\\-load\\-misses", "LLC\\-loads",
		  "Loads from the last-level cache that missed it"),
	MISS_RATE("l1i_miss_rate", "Default3", "L1\\-icache\\-load\\-misses", "L1\\-icache\\-loads",
		  "Fetches that missed the level 1 instruction cache"),
	MISS_RATE("dtlb_miss_rate", "Default3", "dTLB\\-load\\-misses", "dTLB\\-loads",
		  "Loads that missed the data TLB"),
	MISS_RATE("itlb_miss_rate", "Default3", "iTLB\\-load\\-misses", "iTLB\\-loads",
		  "Fetches that missed the instruction TLB"),
	MISS_RATE("l1_prefetch_miss_rate", "Default4", "L1\\-dcache\\-prefetch\\-misses", "L1\\-dcache\\-prefetches",
		  "Prefetches that missed the level 1 data cache"),
};

/* The four kinds add up to all slots. Atom cores count the kinds but have no event for the total. */
#define SHARE_OF_SLOTS(kind)    \
	"topdown\\-" kind " / " \
	"(topdown\\-retiring + topdown\\-bad\\-spec + topdown\\-fe\\-bound + topdown\\-be\\-bound)"

static const struct metric_definition topdown[] = {
	PERCENT("tma_backend_bound", "TopdownL1", SHARE_OF_SLOTS("be\\-bound"),
		"Slots lost waiting for memory or for execution units"),
	PERCENT("tma_bad_speculation", "TopdownL1", SHARE_OF_SLOTS("bad\\-spec"),
		"Slots lost to work that was thrown away"),
	PERCENT("tma_frontend_bound", "TopdownL1", SHARE_OF_SLOTS("fe\\-bound"),
		"Slots lost waiting for instructions to be fetched and decoded"),
	PERCENT("tma_retiring", "TopdownL1", SHARE_OF_SLOTS("retiring"), "Slots that did useful work"),
	PERCENT("tma_branch_mispredicts", "TopdownL2;tma_bad_speculation_group", SHARE_OF_SLOTS("br\\-mispredict"),
		"Slots lost to mispredicted branches"),
	PERCENT("tma_core_bound", "TopdownL2;tma_backend_bound_group", "max(tma_backend_bound - tma_memory_bound, 0)",
		"Slots lost waiting for execution units"),
	PERCENT("tma_fetch_bandwidth", "TopdownL2;tma_frontend_bound_group",
		"max(tma_frontend_bound - tma_fetch_latency, 0)",
		"Slots lost while the front end delivered too little"),
	PERCENT("tma_fetch_latency", "TopdownL2;tma_frontend_bound_group", SHARE_OF_SLOTS("fetch\\-lat"),
		"Slots lost while the front end delivered nothing"),
	PERCENT("tma_heavy_operations", "TopdownL2;tma_retiring_group", SHARE_OF_SLOTS("heavy\\-ops"),
		"Slots that retired instructions of several micro-operations"),
	PERCENT("tma_light_operations", "TopdownL2;tma_retiring_group", "max(tma_retiring - tma_heavy_operations, 0)",
		"Slots that retired instructions of one micro-operation"),
	PERCENT("tma_machine_clears", "TopdownL2;tma_bad_speculation_group",
		"max(tma_bad_speculation - tma_branch_mispredicts, 0)",
		"Slots lost to pipeline flushes other than those of branches"),
	PERCENT("tma_memory_bound", "TopdownL2;tma_backend_bound_group", SHARE_OF_SLOTS("mem\\-bound"),
		"Slots lost waiting for loads and stores"),
};

static const struct metric_definition smi_and_transactions[] = {
	/* With freeze_on_smi, cycles stand still in an SMI while aperf goes on. With no SMI the difference is noise. */
	PERCENT("smi_cycles", "smi", "max(msr@aperf@ - cycles, 0) / msr@aperf@ if msr@smi@ else 0",
		"Cycles spent in system management interrupts"),
	{ .name = "smi_num",
	  .expression = "msr@smi@",
	  .groups = "smi",
	  .unit = "SMI#",
	  .description = "System management interrupts" },
	PERCENT("tsx_aborted_cycles", "transaction", "max(cycles\\-t - cycles\\-ct, 0) / cycles",
		"Cycles in transactions that were aborted"),
	{ .name = "tsx_cycles_per_elision",
	  .expression = "cycles\\-t / el\\-start",
	  .groups = "transaction",
	  .unit = "cycles / elision",
	  .description = "Cycles in transactions, for each elided lock" },
	{ .name = "tsx_cycles_per_transaction",
	  .expression = "cycles\\-t / tx\\-start",
	  .groups = "transaction",
	  .unit = "cycles / transaction",
	  .description = "Cycles in transactions, for each one begun" },
	PERCENT("tsx_transactional_cycles", "transaction", "cycles\\-t / cycles", "Cycles in transactions"),
};

void builtin_add_metrics(struct pool *pool, metric_definitions *metrics)
{
	array_each (definition, everywhere)
		vec_add(pool, metrics, *definition);
}

void builtin_add_common(struct pool *pool, metric_definitions *metrics)
{
	array_each (definition, common)
		vec_add(pool, metrics, *definition);
}

void builtin_add_fallbacks(struct pool *pool, const pmu_list *cores, metric_definitions *metrics)
{
	bool hybrid = cores->n && cores->at[0]->hybrid;
	for (size_t i = 0; i < (hybrid ? cores->n : 1); i++)
		array_each (definition, topdown)
			vec_add(pool, metrics, *definition)->pmu = hybrid ? cores->at[i]->name : NULL;
	array_each (definition, smi_and_transactions)
		vec_add(pool, metrics, *definition);
}
