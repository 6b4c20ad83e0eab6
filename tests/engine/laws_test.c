/* The four laws of counting hold for our own ratios and metrics, on every scheduled ready machine. */
#include "support/laws.h"

static const char metrics[] =
	"metrics:\n"
	"  - {name: work, expr: instructions / cycles}\n"
	"  - {name: mpki, expr: 1000 * branch\\-misses / instructions}\n"
	"  - {name: hits, expr: L1\\-dcache\\-loads - L1\\-dcache\\-load\\-misses + 0 * duration_time}\n"
	"  - {name: pace, expr: instructions / duration_time}\n"
	"  - {name: turbo, expr: cycles / msr@tsc@}\n";

static void laws_hold(void **state)
{
	const struct scheduled_machine *machine = *state;
	struct law_request request = {
		machine->name,
		metrics,
		.metrics = text_split(test_pool(), "work mpki hits pace turbo TopdownL1 TopdownL2", ' '),
	};
	assert_in_range(assert_laws_hold(&request), 2, request.metrics.n);
}

int main(void)
{
	for (size_t i = 0; i < N_SCHEDULED_MACHINES; i += test_stride())
		add_test(scheduled_machines[i].name, laws_hold, &scheduled_machines[i]);
	return run_added_tests("laws");
}
