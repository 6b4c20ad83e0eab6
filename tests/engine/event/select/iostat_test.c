/* How root ports are found. What they count is in fixtures/regressions/metrics/iostat.yaml. */
#include "engine/event/select/metrics.h"
#include "support/fake.h"

#define DIE(stack, die, text) "/sys/bus/event_source/devices/uncore_iio_" #stack "/die" #die ": '" text "', "
#define MACHINE(cpumask, files)                                                                                 \
	"machine: {sockets: 2, files: {" files "}}\n"                                                           \
	"pmus: {uncore_iio_10: {type: 30, cpumask: '" cpumask "'}, uncore_iio_2: {type: 22, cpumask: '0,1'},\n" \
	"       uncore_iio_free_running_0: {type: 40, cpumask: '0,1'}}\n"

static const struct port_row {
	const char *name, *machine, *want, *complaint;
} rows[] = {
	{ "stack by stack, less the dies with no port",
	  MACHINE("0,1", DIE(10, 1, "0001:D7") DIE(2, 0, "0000:3a") DIE(2, 1, "0000:ae")),
	  "S0-uncore_iio_2<0000:3a>\nS1-uncore_iio_2<0000:ae>\nS1-uncore_iio_10<0001:d7>\n" },
	{ "a kernel that names no ports", MACHINE("0,1", ""), NULL, "lacks the files uncore_iio_N/dieM" },
	{ "a file that holds something else", MACHINE("0,1", DIE(2, 1, "0000:100")), NULL,
	  "uncore_iio_2/die1 holds '0000:100'" },
	{ "a die with no CPU", MACHINE("1", DIE(10, 0, "0000:00") DIE(10, 1, "0000:80")), NULL,
	  "a die has no online CPU" },
};

static void lists_ports(void **state)
{
	const struct port_row *row = *state;
	struct notes notes = { .pool = test_pool() };
	struct buffer out = { .pool = test_pool() };
	struct error err;
	bool ok = iostat_list(machine_new(test_pool(), test_fake(row->machine), &notes), &out, &err);
	if (row->want) {
		assert_ok(ok, &err);
		assert_string_equal(buffer_text(&out), row->want);
	} else {
		assert_false(ok);
		assert_contains(err.what, row->complaint);
	}
}

int main(void)
{
	ADD_TABLE(lists_ports, rows);
	return run_added_tests("iostat");
}
