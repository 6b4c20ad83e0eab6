/* On a hybrid, a generic event names its PMU in the upper half of its config. Arm's driver takes that only since Linux
 * 6.6, and before then answers ENOENT. */
#include "engine/session/internal.h"

#include "base/text.h"

#include <errno.h>

#define CACHE_READ(cache, result) (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16)

/* The events of the Arm architecture that the generic ones stand for. The first that the PMU has is used. */
static const struct equivalent {
	struct event_code generic;
	const char *alias;
} equivalents[] = {
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES }, "cpu_cycles" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS }, "inst_retired" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES }, "l1d_cache" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES }, "l1d_cache_refill" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS }, "br_retired" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS }, "pc_write_retired" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES }, "br_mis_pred" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES }, "bus_cycles" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND }, "stall_frontend" },
	{ { PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND }, "stall_backend" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(L1D, ACCESS) }, "l1d_cache" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(L1D, MISS) }, "l1d_cache_refill" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(L1I, ACCESS) }, "l1i_cache" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(L1I, MISS) }, "l1i_cache_refill" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(DTLB, ACCESS) }, "l1d_tlb" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(DTLB, MISS) }, "l1d_tlb_refill" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(ITLB, ACCESS) }, "l1i_tlb" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(ITLB, MISS) }, "l1i_tlb_refill" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(LL, ACCESS) }, "ll_cache_rd" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(LL, MISS) }, "ll_cache_miss_rd" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(BPU, ACCESS) }, "br_pred" },
	{ { PERF_TYPE_HW_CACHE, CACHE_READ(BPU, MISS) }, "br_mis_pred" },
};

/* Every Arm PMU counts cycles. If even those are refused, it is the PMU's type that the kernel does not understand. */
static bool refuses_pmu_types(struct session *session, const struct pmu *pmu, struct counter_request request)
{
	request.attr.base.type = PERF_TYPE_HARDWARE;
	request.attr.base.config = (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES;
	request.attr.base.disabled = true;
	request.leader = NO_HANDLE;
	return session_try_open(session, request) == -ENOENT;
}

static bool find_alias(struct machine *machine, const struct pmu *pmu, struct event_code generic,
		       struct event_code *code)
{
	array_each (each, equivalents) {
		const struct pmu_alias *alias = NULL;
		struct error unused;
		if (each->generic.type != generic.type || each->generic.config != generic.config ||
		    !pmu_alias(machine, pmu, each->alias, &alias, &unused) || !alias)
			continue;
		*code = (struct event_code){ pmu->type };
		return text_to_u64(text_after(alias->terms, "event=") ?: "", 0, &code->config);
	}
	return false;
}

bool find_substitute(struct session *session, const struct event *event, struct counter_request request,
		     struct event_code *code)
{
	const struct perf_event_attr *attr = &request.attr.base;
	bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	struct event_code plain = { attr->type, (uint32_t)attr->config };
	/* The PMUs of Intel's hybrids are named cpu_*, and have always taken their type. */
	if (!is_generic || !event_is_hybrid(event) || text_after(event->pmu->name, "cpu_") ||
	    !refuses_pmu_types(session, event->pmu, request))
		return false;
	/* On a CPU the plain event finds that CPU's PMU. For a task it would always get the first PMU. */
	*code = plain;
	return request.tid == ANY_TASK || find_alias(session->machine, event->pmu, plain, code);
}
