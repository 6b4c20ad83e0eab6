/* watchdog.h: whether the kernel's hard-lockup detector, which kernel.nmi_watchdog switches, takes a core counter. */
#pragma once

#include "engine/machine/machine.h"

enum watchdog {
	WATCHDOG_OFF,
	WATCHDOG_ON_PMU, /* x86's, which a counter's overflow wakes */
	/* Elsewhere the same setting also switches detectors that use timers, or CPUs that watch each other. */
	WATCHDOG_MAYBE_ON_PMU,
};

enum watchdog watchdog_state(struct machine *machine);
