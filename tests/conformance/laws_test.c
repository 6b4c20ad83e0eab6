/* The four laws of counting hold for every vendor metric of every scheduled ready machine, in the tables of both perfs.
 */
#include "backend/fake/model.h"
#include "engine/event/tables/tables.h"
#include "support/fake.h"
#include "support/laws.h"

/* Those of each kind of core, each name once. Those with a `compat` are for the system PMUs of other chips. */
static string_vec vendor_metrics(const struct fake_model *model, const char *folder)
{
	struct notes notes = { .pool = test_pool() };
	struct map cpuids = { .pool = test_pool() }, seen = { .pool = test_pool() };
	string_vec names = { 0 };
	vec_each (cpu, &model->cpus) {
		const char *cpuid = cpu->cpuid ?: model->identity.cpuid;
		if (!map_add(&cpuids, cpuid, strlen(cpuid)))
			continue;
		const metric_definitions *metrics;
		struct error err;
		assert_ok(tables_all_metrics(tables_of_kinds(test_pool(), &folder, 1, model->identity.arch,
							     &(struct core_kind){ .cpuid = cpuid }, 1, &notes),
					     &metrics, &err),
			  &err);
		vec_each (metric, metrics)
			if (!metric->compat && map_add(&seen, metric->name, strlen(metric->name)))
				vec_add(test_pool(), &names, metric->name);
	}
	return names;
}

static void laws_hold(void **state)
{
	const struct scheduled_machine *machine = *state;
	const struct fake_model *model = test_fixture(pool_printf(test_pool(), "extends: %s", machine->name))->model;
	const char *const sources[] = { "PERF_SOURCE", "PERF_7_3_SOURCE" };
	array_each (source, sources) {
		assert_non_null(getenv(*source));
		const char *folder = pool_printf(test_pool(), "%s/pmu-events/arch", getenv(*source));
		struct law_request request = { machine->name, .metrics = vendor_metrics(model, folder) };
		vec_add(test_pool(), &request.table_folders, folder);
		size_t n_with_value = assert_laws_hold(&request);
		print_message("%s, %s: %zu metrics, %zu with a value\n", machine->name, *source, request.metrics.n,
			      n_with_value);
		/* The rest need PMUs or events that the machine lacks. */
		assert_in_range(n_with_value, request.metrics.n / 3, request.metrics.n);
	}
}

/* An argument picks the machines whose names match it. */
int main(int argc, char **argv)
{
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	ADD_TABLE(laws_hold, scheduled_machines);
	return run_added_tests("laws");
}
