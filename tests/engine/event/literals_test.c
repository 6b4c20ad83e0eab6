#include "engine/event/literals.h"
#include "support/events.h"
#include "support/test.h"

#define CORE(cpu, id) "cpu" #cpu "/topology/core_id=" #id ";"
#define TWO_CORES "present=0-3;" CORE(0, 0) CORE(1, 1) CORE(2, 0) CORE(3, 1)
#define KIND(name, cpu, slots) name "/type=1" #cpu ";" name "/cpus=" #cpu ";" name "/caps/slots=" #slots ";"

static const struct literal_row {
	const char *name;
	enum literal literal;
	const char *cpus, *pmus, *chosen, *want;
} rows[] = {
	{ "SMT is on if a core has two online threads", LITERAL_SMT_ON, "online=0-2;" TWO_CORES, .want = "1" },
	{ "SMT is off if the second threads are offline", LITERAL_SMT_ON, "online=0-1;" TWO_CORES, .want = "0" },
	{ "offline CPUs are present", LITERAL_NUM_CPUS, "online=0-1;" TWO_CORES, .want = "4" },
	{ "both threads are a whole core", LITERAL_CORE_WIDE, "online=0-3;" TWO_CORES, .chosen = "0,2", .want = "1" },
	{ "one thread is no whole core", LITERAL_CORE_WIDE, "online=0-3;" TWO_CORES, .chosen = "0-2", .want = "0" },
	{ "kinds of core with the same slots", LITERAL_SLOTS, .pmus = KIND("a", 0, 5) KIND("b", 1, 5), .want = "5" },
	{ "kinds of core whose slots differ", LITERAL_SLOTS, .pmus = KIND("a", 0, 5) KIND("b", 1, 8), .want = "nan" },
};

static const char *value_of(const struct literal_row *row, struct sysfs *sysfs)
{
	cpuset chosen = { 0 };
	struct error err;
	double value = -1;
	sysfs_put_all(sysfs, SYSFS_CPUS, row->cpus ?: "");
	sysfs_put_all(sysfs, SYSFS_PMUS, row->pmus ?: "");
	if (row->chosen) {
		assert_ok(cpuset_parse(test_pool(), row->chosen, &chosen, &err), &err);
		sysfs->machine->counts_cpus = true;
		sysfs->machine->chosen_cpus = pool_make(test_pool(), chosen);
	}
	if (!literal_read(sysfs->machine, row->literal, &value, &err))
		return describe_error(&err);
	return pool_printf(test_pool(), "%g", value);
}

static void has_its_value_or_reports_the_failed_read(void **state)
{
	const struct literal_row *row = *state;
	struct sysfs *sound = sysfs_new();
	assert_string_equal(value_of(row, sound), row->want);
	/* The first read for SMT is of smt/active, which it can do without. */
	for (size_t read = row->literal == LITERAL_SMT_ON ? 2 : 1; read <= sound->n_reads; read++) {
		struct sysfs *failing = sysfs_new();
		failing->fail_at = read;
		assert_contains(value_of(row, failing), "Input/output error");
	}
}

int main(void)
{
	ADD_TABLE(has_its_value_or_reports_the_failed_read, rows);
	return run_added_tests("literals");
}
