#include "engine/metric/ratio.h"

#include <linux/perf_event.h>

#define LOADS(cache) (PERF_COUNT_HW_CACHE_##cache)
#define LOAD_MISSES(cache) (LOADS(cache) | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const struct {
	uint32_t type, config;
} events_by_role[N_ROLES] = {
	[ROLE_CYCLES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	[ROLE_INSTRUCTIONS] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	[ROLE_FRONTEND_STALLS] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	[ROLE_BACKEND_STALLS] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	[ROLE_BRANCHES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	[ROLE_BRANCH_MISSES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	[ROLE_CACHE_REFERENCES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	[ROLE_CACHE_MISSES] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	[ROLE_L1D_LOADS] = { PERF_TYPE_HW_CACHE, LOADS(L1D) },
	[ROLE_L1D_MISSES] = { PERF_TYPE_HW_CACHE, LOAD_MISSES(L1D) },
	[ROLE_L1I_LOADS] = { PERF_TYPE_HW_CACHE, LOADS(L1I) },
	[ROLE_L1I_MISSES] = { PERF_TYPE_HW_CACHE, LOAD_MISSES(L1I) },
	[ROLE_LLC_LOADS] = { PERF_TYPE_HW_CACHE, LOADS(LL) },
	[ROLE_LLC_MISSES] = { PERF_TYPE_HW_CACHE, LOAD_MISSES(LL) },
	[ROLE_DTLB_LOADS] = { PERF_TYPE_HW_CACHE, LOADS(DTLB) },
	[ROLE_DTLB_MISSES] = { PERF_TYPE_HW_CACHE, LOAD_MISSES(DTLB) },
	[ROLE_ITLB_LOADS] = { PERF_TYPE_HW_CACHE, LOADS(ITLB) },
	[ROLE_ITLB_MISSES] = { PERF_TYPE_HW_CACHE, LOAD_MISSES(ITLB) },
};

enum role role_of(uint32_t type, uint64_t config)
{
	if (type == PERF_TYPE_SOFTWARE)
		return config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK ? ROLE_CLOCK
											       : ROLE_OTHER;
	/* The upper half of a generic event's config only picks the PMU. */
	for (enum role role = ROLE_CYCLES; role < N_ROLES; role++)
		if (events_by_role[role].type == type && events_by_role[role].config == (uint32_t)config)
			return role;
	return ROLE_OTHER;
}

static const struct metric_style rate_styles[] = {
	{ METRIC_RATE, "/sec", "", 3, NULL },
	{ METRIC_RATE, "K/sec", "", 3, NULL },
	{ METRIC_RATE, "M/sec", "", 3, NULL },
	{ METRIC_RATE, "G/sec", "", 3, NULL },
};

static const struct ratio rate = { { METRIC_RATE, "/sec", "", 3 }, OWN_OVER_PARTNER, { ROLE_CLOCK }, 1e9 };
static const struct ratio utilization = { { METRIC_RATE, "CPUs utilized", "", 3 }, OWN_OVER_ELAPSED, .factor = 1 };
static const struct ratio frequency = {
	{ METRIC_RATIO, "GHz", "", 3 }, OWN_OVER_PARTNER, { ROLE_CLOCK }, 1, .not_of_zero = true, .keeps_column = true,
};
static const struct ratio instructions_per_cycle = {
	{ METRIC_RATIO, "insn per cycle", "", 2 }, OWN_OVER_PARTNER, { ROLE_CYCLES }, 1, .keeps_column = true,
};
static const struct ratio stalls_per_instruction = {
	{ METRIC_RATIO, "stalled cycles per insn", "", 2 },
	LARGER_PARTNER_OVER_OWN,
	{ ROLE_FRONTEND_STALLS, ROLE_BACKEND_STALLS },
	1,
	.not_of_zero = true,
};

#define PERCENT_OF(partner, name)                                                               \
	&(const struct ratio)                                                                   \
	{                                                                                       \
		{ METRIC_PERCENT, name, "", 2 }, OWN_OVER_PARTNER, { partner }, 100, true, true \
	}

static const struct ratio *const ratios_by_role[N_ROLES][3] = {
	[ROLE_OTHER] = { &rate },
	[ROLE_CLOCK] = { &utilization },
	[ROLE_CYCLES] = { &frequency },
	[ROLE_INSTRUCTIONS] = { &instructions_per_cycle, &stalls_per_instruction },
	[ROLE_FRONTEND_STALLS] = { PERCENT_OF(ROLE_CYCLES, "frontend cycles idle") },
	[ROLE_BACKEND_STALLS] = { PERCENT_OF(ROLE_CYCLES, "backend cycles idle") },
	[ROLE_BRANCH_MISSES] = { PERCENT_OF(ROLE_BRANCHES, "of all branches") },
	[ROLE_CACHE_MISSES] = { PERCENT_OF(ROLE_CACHE_REFERENCES, "of all cache refs") },
	[ROLE_L1D_MISSES] = { PERCENT_OF(ROLE_L1D_LOADS, "of all L1-dcache accesses") },
	[ROLE_L1I_MISSES] = { PERCENT_OF(ROLE_L1I_LOADS, "of all L1-icache accesses") },
	[ROLE_LLC_MISSES] = { PERCENT_OF(ROLE_LLC_LOADS, "of all LL-cache accesses") },
	[ROLE_DTLB_MISSES] = { PERCENT_OF(ROLE_DTLB_LOADS, "of all dTLB cache accesses") },
	[ROLE_ITLB_MISSES] = { PERCENT_OF(ROLE_ITLB_LOADS, "of all iTLB cache accesses") },
};

const struct ratio *const *ratios_of(enum role role)
{
	return ratios_by_role[ratios_by_role[role][0] ? role : ROLE_OTHER];
}

struct fraction {
	const struct metric_input *above, *below;
};

static struct fraction fraction_of(const struct ratio *ratio, const struct metric_input *inputs, size_t n_inputs)
{
	if (ratio->form != LARGER_PARTNER_OVER_OWN)
		return (struct fraction){ &inputs[0], &inputs[1] };
	return (struct fraction){ &inputs[n_inputs > 2 && inputs[2].value > inputs[1].value ? 2 : 1], &inputs[0] };
}

void ratio_evaluate(const struct ratio *ratio, const struct metric_input *inputs, size_t n_inputs,
		    struct metric_value *metric)
{
	*metric = (struct metric_value){ .style = &ratio->style, .status = METRIC_NO_PARTNER };
	if (n_inputs < 2)
		return;
	struct fraction fraction = fraction_of(ratio, inputs, n_inputs);
	metric->state = fraction.above->state > fraction.below->state ? fraction.above->state : fraction.below->state;
	metric->partial = fraction.above->partial || fraction.below->partial;
	if (!count_has_value(metric->state)) {
		metric->status = METRIC_INPUT_MISSING;
	} else if (fraction.below->value == 0) {
		metric->status = METRIC_DIVIDED_BY_ZERO;
	} else if (fraction.above->value != 0 || !ratio->not_of_zero) {
		metric->status = METRIC_HAS_VALUE;
		metric->value = ratio->factor * fraction.above->value / fraction.below->value;
	}
	if (ratio != &rate)
		return;
	for (metric->style = rate_styles; metric->value > 1000 && metric->style < &rate_styles[3]; metric->style++)
		metric->value /= 1000;
}

void ratio_put_expression(const struct ratio *ratio, const struct metric_input *inputs, size_t n_inputs,
			  const struct metric_value *metric, const char *const *names, struct buffer *out)
{
	struct fraction fraction = fraction_of(ratio, inputs, n_inputs);
	double factor = ratio->factor;
	for (const struct metric_style *style = rate_styles; ratio == &rate && style < metric->style; style++)
		factor /= 1000;
	if (factor != 1)
		buffer_printf(out, "%.17g * ", factor);
	if (names)
		buffer_printf(out, "%s / %s", names[fraction.above - inputs], names[fraction.below - inputs]);
	else
		buffer_printf(out, "%.17g / %.17g", fraction.above->value, fraction.below->value);
}
