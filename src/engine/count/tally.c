#include "engine/count/tally.h"

#define KNOWN (STATE_BIT(COUNT_EXACT) | STATE_BIT(COUNT_SCALED))
#define UNKNOWN (STATE_BIT(COUNT_STARVED) | STATE_BIT(COUNT_INVALID) | STATE_BIT(COUNT_UNSUPPORTED))

void tally_merge(struct tally *tally, const struct tally *other)
{
	tally->total.value += other->total.value;
	tally->total.enabled_ns += other->total.enabled_ns;
	tally->total.running_ns += other->total.running_ns;
	tally->states |= other->states;
}

/* A row is "not supported" only if all of it is. */
static enum count_state state_without_value(state_set states)
{
	if (states == STATE_BIT(COUNT_UNSUPPORTED))
		return COUNT_UNSUPPORTED;
	if (states & (STATE_BIT(COUNT_INVALID) | STATE_BIT(COUNT_UNSUPPORTED)))
		return COUNT_INVALID;
	return states & STATE_BIT(COUNT_STARVED) ? COUNT_STARVED : COUNT_IDLE;
}

void tally_settle(struct tally *tally, enum unknown_rule rule)
{
	struct total *total = &tally->total;
	bool has_unknown = tally->states & UNKNOWN;
	if (!(tally->states & KNOWN) || (has_unknown && rule == UNKNOWN_SPOILS)) {
		total->state = state_without_value(tally->states);
		total->value = 0;
		total->partial = false;
		return;
	}
	total->state = tally->states & STATE_BIT(COUNT_SCALED) ? COUNT_SCALED : COUNT_EXACT;
	total->partial |= has_unknown;
}

static void subtract(uint128 *whole, uint128 parts, uint128 *debt)
{
	uint128 owed = parts + *debt, paid = owed < *whole ? owed : *whole;
	*whole -= paid;
	*debt = owed - paid;
}

void tally_subtract(struct tally *whole, const struct tally *parts, struct total *debt)
{
	subtract(&whole->total.value, parts->total.value, &debt->value);
	subtract(&whole->total.enabled_ns, parts->total.enabled_ns, &debt->enabled_ns);
	subtract(&whole->total.running_ns, parts->total.running_ns, &debt->running_ns);
	whole->states |= parts->states & (UNKNOWN | STATE_BIT(COUNT_SCALED));
}
