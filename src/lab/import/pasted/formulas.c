/* The well-known ratios and metrics, by the label that perf prints for them. */
#include "lab/import/pasted/names.h"

#include <strings.h>

#define RATIO(factor, dividend, divisor) factor, QUANTITY_##dividend, QUANTITY_NONE, QUANTITY_##divisor, false
#define METRIC(factor, dividend, addend, divisor) \
	factor, QUANTITY_##dividend, QUANTITY_##addend, QUANTITY_##divisor, true

static const struct known_formula formulas[] = {
	{ "CPUs utilized", RATIO(1, OWN, SECONDS) },
	{ "GHz", RATIO(1e-9, OWN, CLOCK) },
	{ "/sec", RATIO(1, OWN, CLOCK) },
	{ "K/sec", RATIO(1e-3, OWN, CLOCK) },
	{ "M/sec", RATIO(1e-6, OWN, CLOCK) },
	{ "G/sec", RATIO(1e-9, OWN, CLOCK) },
	{ "insn per cycle", RATIO(1, OWN, CYCLES) },
	{ "insns per cycle", RATIO(1, OWN, CYCLES) },
	{ "stalled cycles per insn", RATIO(1, STALLS, OWN) },
	{ "frontend cycles idle", RATIO(100, OWN, CYCLES) },
	{ "backend cycles idle", RATIO(100, OWN, CYCLES) },
	{ "of all branches", RATIO(100, OWN, BRANCHES) },
	{ "of all cache refs", RATIO(100, OWN, CACHE_REFERENCES) },
	{ "of all L1-dcache accesses", RATIO(100, OWN, L1D_LOADS) },
	{ "of all L1-dcache hits", RATIO(100, OWN, L1D_LOADS) },
	{ "of all L1-icache accesses", RATIO(100, OWN, L1I_LOADS) },
	{ "of all L1-icache hits", RATIO(100, OWN, L1I_LOADS) },
	{ "of all LL-cache accesses", RATIO(100, OWN, LLC_LOADS) },
	{ "of all LL-cache hits", RATIO(100, OWN, LLC_LOADS) },
	{ "of all dTLB cache accesses", RATIO(100, OWN, DTLB_LOADS) },
	{ "of all dTLB cache hits", RATIO(100, OWN, DTLB_LOADS) },
	{ "of all iTLB cache accesses", RATIO(100, OWN, ITLB_LOADS) },
	{ "of all iTLB cache hits", RATIO(100, OWN, ITLB_LOADS) },

	{ "IPC", METRIC(1, INSTRUCTIONS, NONE, CYCLES) },
	{ "tma_info_thread_ipc", METRIC(1, INSTRUCTIONS, NONE, CYCLES) },
	{ "tma_info_core_ipc", METRIC(1, INSTRUCTIONS, NONE, CYCLES) },
	{ "CPI", METRIC(1, CYCLES, NONE, INSTRUCTIONS) },
	{ "tma_info_thread_cpi", METRIC(1, CYCLES, NONE, INSTRUCTIONS) },
	{ "tma_info_core_cpi", METRIC(1, CYCLES, NONE, INSTRUCTIONS) },
	{ "DRAM_BW_Use", METRIC(1e-9, BYTES_READ, BYTES_WRITTEN, SECONDS) },
	{ "tma_info_dram_bw_use", METRIC(1e-9, BYTES_READ, BYTES_WRITTEN, SECONDS) },
	{ "tma_info_system_dram_bw_use", METRIC(1e-9, BYTES_READ, BYTES_WRITTEN, SECONDS) },
	{ "memory_bandwidth_total", METRIC(1e-6, BYTES_READ, BYTES_WRITTEN, SECONDS) },
	{ "memory_bandwidth_read", METRIC(1e-6, BYTES_READ, NONE, SECONDS) },
	{ "memory_bandwidth_write", METRIC(1e-6, BYTES_WRITTEN, NONE, SECONDS) },

	/* Since 6.19 the ratios are metrics. */
	{ "CPUs_utilized", METRIC(1, CLOCK, NONE, SECONDS), true },
	{ "cs_per_second", METRIC(1, OWN, NONE, CLOCK), true },
	{ "migrations_per_second", METRIC(1, OWN, NONE, CLOCK), true },
	{ "page_faults_per_second", METRIC(1, OWN, NONE, CLOCK), true },
	{ "cycles_frequency", METRIC(1e-9, CYCLES, NONE, CLOCK), true },
	{ "branch_frequency", METRIC(1e-6, BRANCHES, NONE, CLOCK), true },
	{ "insn_per_cycle", METRIC(1, INSTRUCTIONS, NONE, CYCLES), true },
	{ "branch_miss_rate", METRIC(100, BRANCH_MISSES, NONE, BRANCHES), true },
	{ "l1d_miss_rate", METRIC(100, L1D_MISSES, NONE, L1D_LOADS), true },
	{ "llc_miss_rate", METRIC(100, LLC_MISSES, NONE, LLC_LOADS), true },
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
	return array_any(formula, formulas, text_after(formula->label, words));
}

bool formula_is_mentioned(const char *text)
{
	return array_any(formula, formulas, strpbrk(formula->label, " _") && strstr(text, formula->label)) ||
	       strstr(text, "tma_") || strstr(text, "frontend bound");
}
