#include "lab/import/pasted/formulas.h"

#include "lab/import/pasted/names.h"

#include <strings.h>

#define RATIO(label, factor, dividend, divisor)                                              \
	{                                                                                    \
		label, factor, QUANTITY_##dividend, QUANTITY_NONE, QUANTITY_##divisor, false \
	}
#define METRIC(label, factor, dividend, addend, divisor)                                        \
	{                                                                                       \
		label, factor, QUANTITY_##dividend, QUANTITY_##addend, QUANTITY_##divisor, true \
	}

static const struct known_formula formulas[] = {
	RATIO("CPUs utilized", 1, OWN, SECONDS),
	RATIO("GHz", 1e-9, OWN, CLOCK),
	RATIO("/sec", 1, OWN, CLOCK),
	RATIO("K/sec", 1e-3, OWN, CLOCK),
	RATIO("M/sec", 1e-6, OWN, CLOCK),
	RATIO("G/sec", 1e-9, OWN, CLOCK),
	RATIO("insn per cycle", 1, OWN, CYCLES),
	RATIO("insns per cycle", 1, OWN, CYCLES),
	RATIO("stalled cycles per insn", 1, STALLS, OWN),
	RATIO("frontend cycles idle", 100, OWN, CYCLES),
	RATIO("backend cycles idle", 100, OWN, CYCLES),
	RATIO("of all branches", 100, OWN, BRANCHES),
	RATIO("of all cache refs", 100, OWN, CACHE_REFERENCES),
	RATIO("of all L1-dcache accesses", 100, OWN, L1D_LOADS),
	RATIO("of all L1-dcache hits", 100, OWN, L1D_LOADS),
	RATIO("of all L1-icache accesses", 100, OWN, L1I_LOADS),
	RATIO("of all L1-icache hits", 100, OWN, L1I_LOADS),
	RATIO("of all LL-cache accesses", 100, OWN, LLC_LOADS),
	RATIO("of all LL-cache hits", 100, OWN, LLC_LOADS),
	RATIO("of all dTLB cache accesses", 100, OWN, DTLB_LOADS),
	RATIO("of all dTLB cache hits", 100, OWN, DTLB_LOADS),
	RATIO("of all iTLB cache accesses", 100, OWN, ITLB_LOADS),
	RATIO("of all iTLB cache hits", 100, OWN, ITLB_LOADS),

	METRIC("IPC", 1, INSTRUCTIONS, NONE, CYCLES),
	METRIC("tma_info_thread_ipc", 1, INSTRUCTIONS, NONE, CYCLES),
	METRIC("tma_info_core_ipc", 1, INSTRUCTIONS, NONE, CYCLES),
	METRIC("CPI", 1, CYCLES, NONE, INSTRUCTIONS),
	METRIC("tma_info_thread_cpi", 1, CYCLES, NONE, INSTRUCTIONS),
	METRIC("tma_info_core_cpi", 1, CYCLES, NONE, INSTRUCTIONS),
	METRIC("DRAM_BW_Use", 1e-9, BYTES_READ, BYTES_WRITTEN, SECONDS),
	METRIC("tma_info_dram_bw_use", 1e-9, BYTES_READ, BYTES_WRITTEN, SECONDS),
	METRIC("tma_info_system_dram_bw_use", 1e-9, BYTES_READ, BYTES_WRITTEN, SECONDS),
	METRIC("memory_bandwidth_total", 1e-6, BYTES_READ, BYTES_WRITTEN, SECONDS),
	METRIC("memory_bandwidth_read", 1e-6, BYTES_READ, NONE, SECONDS),
	METRIC("memory_bandwidth_write", 1e-6, BYTES_WRITTEN, NONE, SECONDS),

	/* Since 6.19 the ratios are metrics. */
	METRIC("CPUs_utilized", 1, CLOCK, NONE, SECONDS),
	METRIC("cs_per_second", 1, OWN, NONE, CLOCK),
	METRIC("migrations_per_second", 1, OWN, NONE, CLOCK),
	METRIC("page_faults_per_second", 1, OWN, NONE, CLOCK),
	METRIC("cycles_frequency", 1e-9, CYCLES, NONE, CLOCK),
	METRIC("branch_frequency", 1e-6, BRANCHES, NONE, CLOCK),
	METRIC("insn_per_cycle", 1, INSTRUCTIONS, NONE, CYCLES),
	METRIC("branch_miss_rate", 100, BRANCH_MISSES, NONE, BRANCHES),
	METRIC("l1d_miss_rate", 100, L1D_MISSES, NONE, L1D_LOADS),
	METRIC("llc_miss_rate", 100, LLC_MISSES, NONE, LLC_LOADS),
};

static const char *const event_names[N_QUANTITIES] = {
	[QUANTITY_SECONDS] = "duration_time",
	[QUANTITY_CLOCK] = "task-clock cpu-clock",
	[QUANTITY_CYCLES] = ("cycles cpu-cycles cpu_cycles cpu_clk_unhalted.thread cpu_clk_unhalted.thread_p "
			     "cpu_clk_unhalted.core cpu_clk_unhalted.core_p ls_not_halted_cyc"),
	[QUANTITY_INSTRUCTIONS] = "instructions inst_retired inst_retired.any inst_retired.any_p ex_ret_instr",
	[QUANTITY_FRONTEND_STALLS] = "stalled-cycles-frontend idle-cycles-frontend",
	[QUANTITY_BACKEND_STALLS] = "stalled-cycles-backend idle-cycles-backend",
	[QUANTITY_BRANCHES] = "branches branch-instructions",
	[QUANTITY_BRANCH_MISSES] = "branch-misses",
	[QUANTITY_CACHE_REFERENCES] = "cache-references",
	[QUANTITY_L1D_LOADS] = "L1-dcache-loads",
	[QUANTITY_L1D_MISSES] = "L1-dcache-load-misses",
	[QUANTITY_L1I_LOADS] = "L1-icache-loads",
	[QUANTITY_LLC_LOADS] = "LLC-loads",
	[QUANTITY_LLC_MISSES] = "LLC-load-misses",
	[QUANTITY_DTLB_LOADS] = "dTLB-loads",
	[QUANTITY_ITLB_LOADS] = "iTLB-loads",
	[QUANTITY_BYTES_READ] = "cas_count_read unc_m_cas_count.rd",
	[QUANTITY_BYTES_WRITTEN] = "cas_count_write unc_m_cas_count.wr",
};

const struct known_formula *formula_find(const char *label)
{
	const char *space = strchr(label, ' ');
	const char *after_unit = space ? space + 1 : label;
	array_each (formula, formulas) {
		if (!formula->is_metric &&
		    (text_equal(label, formula->label) || text_same(text_after(label, "% "), formula->label)))
			return formula;
		if (formula->is_metric && !strcasecmp(after_unit, formula->label))
			return formula;
	}
	return NULL;
}

enum quantity quantity_of(const char *body)
{
	for (enum quantity quantity = 0; quantity < N_QUANTITIES; quantity++)
		if (event_names[quantity] && word_in(body, event_names[quantity]))
			return quantity;
	return QUANTITY_NONE;
}

bool formula_starts_with(const char *words)
{
	array_each (formula, formulas)
		if (text_after(formula->label, words))
			return true;
	return false;
}

bool formula_is_mentioned(const char *text)
{
	array_each (formula, formulas)
		if (strpbrk(formula->label, " _") && strstr(text, formula->label))
			return true;
	return strstr(text, "tma_") || strstr(text, "frontend bound");
}
