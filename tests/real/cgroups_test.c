/* Cgroups on the real kernel, in a folder of the test's own below the root. */
#include "support/run.h"

#include "backend/real/real.h"
#include "machine/cgroup.h"

#include <sys/stat.h>
#include <unistd.h>

static void remove_cgroup(void *path)
{
	rmdir(path);
}

/* Skips unless we may make a cgroup that the kernel counts in. */
static const char *own_cgroup(void)
{
	struct notes notes = { .pool = test_pool() };
	struct machine *machine = machine_new(test_pool(), real_backend_new(test_pool()), &notes);
	struct handle root;
	struct error err;
	test_need_cpu_counters();
	bool mounted = cgroup_open(machine, "/", &root, &err);
	char *path = pool_printf(test_pool(), "%s/pmulab-test-%d", mounted ? machine->cgroup_root : "", getpid());
	if (!mounted || mkdir(path, 0755)) {
		print_message("skipped: this needs leave to make a cgroup\n");
		skip();
	}
	pool_defer(test_pool(), remove_cgroup, path);
	if (strstr(test_shell("pmulab stat -a -e cs -G %s true", basename(path)).err, "<not supported>")) {
		print_message("skipped: this kernel does not count in the cgroups of its mount\n");
		skip();
	}
	return path;
}

static void a_cgroup_that_is_made_anew_is_counted_again(void **state UNUSED)
{
	const char *path = own_cgroup();
	struct shell_result result = test_shell("export G=%s/job; mkdir $G; pmulab stat -x, --log-fd 1 -a -e "
						"page-faults --for-each-cgroup '^%s/' sh -c '"
						"work() { sh -c \"echo \\$\\$ >$G/cgroup.procs; exec " BUILD_FOLDER
						"/tests/real/programs/touch_pages 5000\"; };"
						"work; rmdir $G; mkdir $G; sleep 0.5; work; rmdir $G'",
						path, basename(path));
	assert_status(result, 0);
	assert_int_equal(text_split(test_pool(), result.out, '\n').n, 2);
	assert_in_range(strtol(result.out, NULL, 10), 10000, 10500);
}

int main(void)
{
	ADD_TEST(a_cgroup_that_is_made_anew_is_counted_again);
	return run_added_tests("cgroups");
}
