/* Cgroups on the real kernel, in a folder of the test's own below the root. */
#include "support/run.h"

#include "backend/real/real.h"
#include "engine/machine/cgroup.h"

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

static const struct renewal {
	const char *name, *option, *start, *end; /* of the cgroup's name, around the test's own folder */
} renewals[] = {
	{ "a pattern's cgroup that is made anew is counted again", "--for-each-cgroup", "^", "/app/" },
	{ "so is one that is named", "--for-each-cgroup", "", "/app/job" },
	{ "and one of -G", "-G", "/", "//app/job/" },
};

/* The second time its parent goes too, and both are away for a while. */
static void counts_it_again(void **state)
{
	const struct renewal *row = *state;
	const char *path = own_cgroup(), *folder = test_folder();
	const char *args = pool_printf(test_pool(), "-x, --log-fd 1 -a -e page-faults %s '%s%s%s'", row->option,
				       row->start, basename(path), row->end);
	struct shell_result result = test_shell(
		"export A=%s/app G=%s/app/job; mkdir -p $G; pmulab stat --capture %s/c.yaml --anonymize %s sh -c '"
		"work() { sh -c \"echo \\$\\$ >$G/cgroup.procs; exec " BUILD_FOLDER
		"/tests/real/programs/touch_pages 5000\"; };"
		"work; rmdir $G; mkdir $G; sleep 0.5; work;"
		"rmdir $G $A; sleep 0.2; mkdir -p $G; sleep 0.5; work; rmdir $G $A'",
		path, path, folder, args);
	assert_status(result, 0);
	assert_int_equal(text_split(test_pool(), result.out, '\n').n, 2);
	assert_in_range(strtol(result.out, NULL, 10), 15000, 15750);
	result = test_shell("pmulab check %s/c.yaml && ! grep pmulab-test %s/c.yaml", folder, folder);
	assert_status(result, 0);
}

int main(void)
{
	ADD_TABLE(counts_it_again, renewals);
	return run_added_tests("cgroups");
}
