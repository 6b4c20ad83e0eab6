#include "engine/count/scale.h"

static const struct count invalid = { .state = COUNT_INVALID };

struct count count_between(struct reading before, struct reading after)
{
	if (reading_fell(before, after))
		return invalid;
	uint64_t enabled_ns = after.enabled_ns - before.enabled_ns, running_ns = after.running_ns - before.running_ns;
	if (!enabled_ns)
		return (struct count){ .state = COUNT_IDLE };
	if (!running_ns)
		return (struct count){ .state = COUNT_STARVED, .enabled_ns = enabled_ns };
	enum count_state state = running_ns < enabled_ns ? COUNT_SCALED : COUNT_EXACT;
	return (struct count){ state, after.value - before.value, enabled_ns, running_ns };
}

struct count count_of_level(struct reading reading)
{
	return reading.value == UINT64_MAX ? invalid : count_between((struct reading){ 0 }, reading);
}

struct count count_scale(struct count count, uint64_t running_ns, uint64_t wanted_ns)
{
	if (count.state != COUNT_SCALED)
		return count;
	if (running_ns >= wanted_ns) {
		count.state = COUNT_EXACT;
		return count;
	}
	uint128 estimate = (uint128)count.value * wanted_ns / running_ns;
	if (estimate > UINT64_MAX)
		return invalid;
	count.value = (uint64_t)estimate;
	return count;
}
