#include "engine/count/count.h"

const char *count_state_name(enum count_state state)
{
	static const char *const names[] = {
		[COUNT_EXACT] = "exact",     [COUNT_SCALED] = "scaled",   [COUNT_IDLE] = "idle",
		[COUNT_STARVED] = "starved", [COUNT_INVALID] = "invalid", [COUNT_UNSUPPORTED] = "unsupported",
	};
	return names[state];
}
