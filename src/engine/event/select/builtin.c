#include "engine/event/select/builtin.h"

#define PERCENT .unit = "%", .scale = 100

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
	{ .name = "tma_backend_bound",
	  .expression = SHARE_OF_SLOTS("be\\-bound"),
	  .groups = "TopdownL1",
	  PERCENT,
	  .description = "Slots lost waiting for memory or for execution units" },
	{ .name = "tma_bad_speculation",
	  .expression = SHARE_OF_SLOTS("bad\\-spec"),
	  .groups = "TopdownL1",
	  PERCENT,
	  .description = "Slots lost to work that was thrown away" },
	{ .name = "tma_frontend_bound",
	  .expression = SHARE_OF_SLOTS("fe\\-bound"),
	  .groups = "TopdownL1",
	  PERCENT,
	  .description = "Slots lost waiting for instructions to be fetched and decoded" },
	{ .name = "tma_retiring",
	  .expression = SHARE_OF_SLOTS("retiring"),
	  .groups = "TopdownL1",
	  PERCENT,
	  .description = "Slots that did useful work" },
	{ .name = "tma_branch_mispredicts",
	  .expression = SHARE_OF_SLOTS("br\\-mispredict"),
	  .groups = "TopdownL2;tma_bad_speculation_group",
	  PERCENT,
	  .description = "Slots lost to mispredicted branches" },
	{ .name = "tma_core_bound",
	  .expression = "max(tma_backend_bound - tma_memory_bound, 0)",
	  .groups = "TopdownL2;tma_backend_bound_group",
	  PERCENT,
	  .description = "Slots lost waiting for execution units" },
	{ .name = "tma_fetch_bandwidth",
	  .expression = "max(tma_frontend_bound - tma_fetch_latency, 0)",
	  .groups = "TopdownL2;tma_frontend_bound_group",
	  PERCENT,
	  .description = "Slots lost while the front end delivered too little" },
	{ .name = "tma_fetch_latency",
	  .expression = SHARE_OF_SLOTS("fetch\\-lat"),
	  .groups = "TopdownL2;tma_frontend_bound_group",
	  PERCENT,
	  .description = "Slots lost while the front end delivered nothing" },
	{ .name = "tma_heavy_operations",
	  .expression = SHARE_OF_SLOTS("heavy\\-ops"),
	  .groups = "TopdownL2;tma_retiring_group",
	  PERCENT,
	  .description = "Slots that retired instructions of several micro-operations" },
	{ .name = "tma_light_operations",
	  .expression = "max(tma_retiring - tma_heavy_operations, 0)",
	  .groups = "TopdownL2;tma_retiring_group",
	  PERCENT,
	  .description = "Slots that retired instructions of one micro-operation" },
	{ .name = "tma_machine_clears",
	  .expression = "max(tma_bad_speculation - tma_branch_mispredicts, 0)",
	  .groups = "TopdownL2;tma_bad_speculation_group",
	  PERCENT,
	  .description = "Slots lost to pipeline flushes other than those of branches" },
	{ .name = "tma_memory_bound",
	  .expression = SHARE_OF_SLOTS("mem\\-bound"),
	  .groups = "TopdownL2;tma_backend_bound_group",
	  PERCENT,
	  .description = "Slots lost waiting for loads and stores" },
};

static const struct metric_definition smi_and_transactions[] = {
	/* With freeze_on_smi, cycles stand still in an SMI while aperf goes on. With no SMI the difference is noise. */
	{ .name = "smi_cycles",
	  .expression = "max(msr@aperf@ - cycles, 0) / msr@aperf@ if msr@smi@ else 0",
	  .groups = "smi",
	  PERCENT,
	  .description = "Cycles spent in system management interrupts" },
	{ .name = "smi_num",
	  .expression = "msr@smi@",
	  .groups = "smi",
	  .unit = "SMI#",
	  .description = "System management interrupts" },
	{ .name = "tsx_aborted_cycles",
	  .expression = "max(cycles\\-t - cycles\\-ct, 0) / cycles",
	  .groups = "transaction",
	  PERCENT,
	  .description = "Cycles in transactions that were aborted" },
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
	{ .name = "tsx_transactional_cycles",
	  .expression = "cycles\\-t / cycles",
	  .groups = "transaction",
	  PERCENT,
	  .description = "Cycles in transactions" },
};

void builtin_add_metrics(struct pool *pool, metric_definitions *metrics)
{
	array_each (definition, everywhere)
		vec_add(pool, metrics, *definition);
}

void builtin_add_stand_ins(struct pool *pool, const pmu_list *cores, metric_definitions *metrics)
{
	bool hybrid = cores->n > 1;
	for (size_t i = 0; i < (hybrid ? cores->n : 1); i++)
		array_each (definition, topdown)
			vec_add(pool, metrics, *definition)->pmu = hybrid ? cores->at[i]->name : NULL;
	array_each (definition, smi_and_transactions)
		vec_add(pool, metrics, *definition);
}
