/* How --iostat takes the address of a root port, and what it does when sysfs or the kernel fails it. */
#include "engine/event/select/metrics.h"
#include "support/events.h"
#include "support/run.h"

#include <errno.h>

#define STACK SYSFS_PMUS "/uncore_iio_0"
#define NO_PORT(text) "'" text "' is not a root port: write its PCI domain and bus, such as 0000:3a\n"

static const struct port_error {
	const char *name, *ports;
	const char *files;      /* of the stack, beside the usual ones */
	const char *unreadable; /* a path */
	const char *error;      /* a part of it, unless a file is unreadable */
} port_errors[] = {
	{ "the highest address is one", "ffffffff:ff", .error = "this machine has no root port ffffffff:ff\n" },
	{ "a domain of more than 32 bits", "100000000:17", .error = NO_PORT("100000000:17") },
	{ "a bus that is no number", "0:zz", .error = NO_PORT("0:zz") },
	{ "a die's file that holds no address", "", "die0=none",
	  .error = "uncore_iio_0/die0 holds 'none', which is not a PCI domain and bus" },
	{ "more files than dies", "", "die1=0000:80",
	  .error = "cannot tell the root ports of uncore_iio_0 apart: a die has no online CPU\n  bring one CPU" },
	{ "a stack that lacks the terms", "", .error = "umask" },
	{ "an unreadable stack", "", .unreadable = STACK "/type" },
	{ "unreadable CPUs", "", .unreadable = SYSFS_CPUS "/online" },
	{ "an unreadable port", "", .unreadable = STACK "/die0" },
	{ "an unreadable port of a further die", "", .unreadable = STACK "/die1" },
};

static void refuses_with_the_reason(void **state)
{
	const struct port_error *row = *state;
	struct sysfs *sysfs = sysfs_new();
	struct error err = { 0 };
	sysfs_put_all(sysfs, SYSFS_CPUS, "online=0;cpu0/topology/physical_package_id=0;cpu0/topology/die_id=0");
	sysfs_put_all(sysfs, STACK, "type=20;cpumask=0;die0=0000:17;format/event=config:0-7");
	if (row->files)
		sysfs_put_all(sysfs, STACK, row->files);
	if (row->unreadable)
		sysfs_fail(sysfs, row->unreadable, EIO);
	assert_false(iostat_select(test_context(sysfs), row->ports, &(struct event_list){ test_pool() }, &err));
	assert_contains(describe_error(&err), row->unreadable ?: row->error);
	assert_int_equal(err.cause, row->unreadable ? EIO : 0);
}

#define MACHINE(more)                                                                           \
	"machine: {files: {" STACK "/die0: '0000:17'}}\n"                                       \
	"pmus: {uncore_iio_0: {type: 20, cpumask: 0, other_rates: [262144, 262144], " more "\n" \
	"  format: {event: 'config:0-7', umask: 'config:8-15', ch_mask: 'config:36-43', fc_mask: 'config:44-46'}}}\n"

/* 262,144 requests of four bytes are a megabyte. */
static const struct port_run {
	const char *name, *machine;
	size_t n_counted;
} port_runs[] = {
	{ "a port's events are split if they do not fit", MACHINE("slots: 2,"), 4 },
	{ "a port whose first event is unsupported is no error",
	  MACHINE("") "counters: [{event: 'uncore_iio_0/event=0x83,umask=4,ch_mask=0xf,fc_mask=7/',\n"
		      "  fail: {open: ENOENT}}]",
	  3 },
};

static void counts_what_it_can(void **state)
{
	const struct port_run *row = *state;
	struct result result = test_stat(row->machine, "--iostat -a app");
	size_t n_counted = 0;
	assert_int_equal(result.status, 0);
	vec_each (each, &result.rows)
		n_counted += each->kind == RESULT_METRIC && each->outcome == RESULT_NUMBER && each->scale == 1;
	assert_int_equal(n_counted, row->n_counted);
}

int main(void)
{
	ADD_TABLE(refuses_with_the_reason, port_errors);
	ADD_TABLE(counts_what_it_can, port_runs);
	return run_added_tests("root ports");
}
