#include "contract/contract.h"

static void check_on_fake(void **state)
{
	const struct clause *clause = *state;
	struct subject subject = fake_subject(clause);
	clause->check(&subject);
}

static void check_on_real(void **state)
{
	const struct clause *clause = *state;
	struct subject subject = real_subject(clause);
	clause->check(&subject);
}

static bool run_suite(struct pool *names, void *context UNUSED, struct error *err UNUSED)
{
	const struct clause *tables[] = { refusal_clauses, pmu_clauses,     driver_clauses,
					  reading_clauses, hotplug_clauses, machine_clauses };
	array_each (table, tables)
		for (const struct clause *clause = *table; clause->name; clause++) {
			add_test(pool_printf(names, "fake: %s", clause->name), check_on_fake, clause);
			add_test(pool_printf(names, "real: %s", clause->name), check_on_real, clause);
		}
	return run_added_tests("contract") == 0;
}

int main(void)
{
	struct error err;
	return !pool_run(run_suite, NULL, &err);
}
