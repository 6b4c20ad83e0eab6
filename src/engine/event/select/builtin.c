#include "engine/event/select/builtin.h"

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

void builtin_add_fallbacks(struct pool *pool, const pmu_list *cores, metric_definitions *metrics)
{
	bool hybrid = cores->n && cores->at[0]->hybrid;
	for (size_t i = 0; i < (hybrid ? cores->n : 1); i++)
		array_each (definition, topdown)
			vec_add(pool, metrics, *definition)->pmu = hybrid ? cores->at[i]->name : NULL;
	array_each (definition, smi_and_transactions)
		vec_add(pool, metrics, *definition);
}
