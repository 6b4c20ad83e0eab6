#include "lab/exec/exec.h"
#include "support/test.h"

static struct exec_request request_for(const char *fixture_path, const char *library)
{
	struct error err;
	struct exec_request request = { .library = library };
	request.supervision.fixture = fixture_parse(test_pool(), fixture_path, "pmulab: 1", strlen("pmulab: 1"), &err);
	assert_ok(request.supervision.fixture, &err);
	vec_add(test_pool(), &request.words, "sh");
	return request;
}

static void prepares_the_environment(void **state UNUSED)
{
	const char *folder = test_folder(), *library = test_write(folder, "lib.so", "");
	struct exec_request request = request_for(test_write(folder, "f.yaml", ""), library);
	struct exec_plan plan;
	struct error err;
	setenv("LD_PRELOAD", "theirs.so", 1);
	setenv("SYSFS_PATH", "/elsewhere", 1);
	setenv("SYSFS_PATHS", "kept", 1);
	vec_add(test_pool(), &request.variables, "LC_ALL=C");
	assert_ok(exec_prepare(test_pool(), &request, &plan, &err), &err);
	unsetenv("LD_PRELOAD");
	const char *all = text_join(test_pool(), plan.environment.at, plan.environment.n - 1, "\n");
	assert_contains(all, "LD_PRELOAD=theirs.so:/");
	assert_contains(all, "PERF_CPUID=Unknown-");
	assert_contains(all, "SYSFS_PATHS=kept");
	assert_contains(all, "LC_ALL=C");
	assert_contains(all, "ASAN_OPTIONS=verify_asan_link_order=0:");
	assert_null(strstr(all, "SYSFS_PATH="));
}

static void refuses_a_library_that_cannot_be_preloaded(void **state UNUSED)
{
	struct exec_request request = request_for("f.yaml", test_write(test_folder(), "my lib.so", ""));
	struct exec_plan plan;
	struct error err;
	assert_false(exec_prepare(test_pool(), &request, &plan, &err));
	assert_contains(err.what, "a space or a colon");
}

int main(void)
{
	ADD_TEST(prepares_the_environment);
	ADD_TEST(refuses_a_library_that_cannot_be_preloaded);
	return run_added_tests("exec");
}
