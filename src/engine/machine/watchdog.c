#include "engine/machine/machine.h"

#include "base/text.h"

enum watchdog watchdog_state(struct machine *machine)
{
	int on;
	if (machine_read_int(machine, &on, "/proc/sys/kernel/nmi_watchdog") < 0 || !on)
		return WATCHDOG_OFF;
	struct cpu_identity identity = { 0 };
	files_call(machine->backend, identify_cpu, ANY_CPU, &identity);
	return text_equal(identity.arch, "x86") ? WATCHDOG_ON_PMU : WATCHDOG_MAYBE_ON_PMU;
}
