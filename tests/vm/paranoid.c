/* A user with no privilege, at each level of perf_event_paranoid. */
#include "vm/guest.h"

#define AS_NOBODY "su nobody -c "

static const struct level {
	const char *name;
	int paranoid;
} levels[] = {
	{ "paranoid 3", 3 }, { "paranoid 2", 2 }, { "paranoid 1", 1 }, { "paranoid 0", 0 }, { "paranoid -1", -1 },
};

static const struct access {
	const char *args, *doctor_calls_it;
	int needs;
} accesses[] = {
	{ "-e page-faults:u", "your own tasks, in user mode", 2 },
	{ "-e page-faults:k", "your own tasks, in kernel mode", 1 },
	{ "-a -e page-faults", "whole CPUs", 0 },
	{ "-a -e page-faults -G /", "cgroups", 0 },
	{ "-a -e uncore_iio_0/event=1/", "uncore events", 0 },
};

static void check_access(const struct access *access, int paranoid, const char *doctor)
{
	struct shell_result result = guest_shell(AS_NOBODY "'pmulab stat --strict %s true'", access->args);
	if (paranoid <= access->needs) {
		assert_status(result, 0);
		assert_contains(doctor, pool_printf(test_pool(), "yes %s", access->doctor_calls_it));
		return;
	}
	const char *cause = pool_printf(test_pool(), "perf_event_paranoid is %d", paranoid);
	const char *remedy = pool_printf(test_pool(), "sudo sysctl kernel.perf_event_paranoid=%d", access->needs);
	assert_status(result, 255);
	assert_contains(result.err, cause);
	assert_contains(result.err, remedy);
	assert_contains(doctor,
			pool_printf(test_pool(), "no  %s: %s\n      %s", access->doctor_calls_it, cause, remedy));
}

static void refusals_name_their_cause_and_doctor_agrees(void **state)
{
	int paranoid = ((const struct level *)*state)->paranoid;
	struct shell_result doctor =
		guest_shell("echo %d >/proc/sys/kernel/perf_event_paranoid && " AS_NOBODY "'pmulab doctor'", paranoid);
	assert_status(doctor, 0);
	array_each (access, accesses)
		check_access(access, paranoid, doctor.out);

	struct shell_result plain = guest_shell(AS_NOBODY "'pmulab stat -x, -e page-faults true'");
	assert_status(plain, paranoid > 2 ? 255 : 0);
	assert_contains(plain.err, paranoid > 2    ? "perf_event_paranoid is 3"
				   : paranoid == 2 ? ",page-faults:u,"
						   : ",page-faults,");

	struct shell_result other = guest_shell(AS_NOBODY "'pmulab stat -e page-faults -p 1 true'");
	assert_status(other, 255);
	if (paranoid <= 2)
		assert_contains(other.err, "another user's task");
}

static void tracefs_is_closed_at_any_level(void **state UNUSED)
{
	struct shell_result result = guest_shell(AS_NOBODY "'pmulab doctor; pmulab stat -e " MARKS " true'");
	assert_status(result, 255);
	assert_contains(result.out, "no  tracepoints: cannot list /sys/kernel/tracing");
	assert_contains(result.err, "cannot list /sys/kernel/tracing");
}

void add_paranoid_tests(void)
{
	ADD_TABLE(refusals_name_their_cause_and_doctor_agrees, levels);
	ADD_TEST(tracefs_is_closed_at_any_level);
}
