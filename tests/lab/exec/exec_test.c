#include "backend/fake/preload/program.h"
#include "base/file.h"
#include "lab/exec/exec.h"
#include "support/test.h"

#include <elf.h>
#include <sys/stat.h>

static const char *write_program(const char *folder, const char *name, const void *bytes, size_t length, mode_t mode)
{
	struct error err;
	const char *path = pool_printf(test_pool(), "%s/%s", folder, name);
	assert_ok(file_replace(path, bytes, length, &err), &err);
	assert_int_equal(chmod(path, mode), 0);
	return path;
}

/* The head of a program for this machine, with one segment. */
static const char *write_elf(const char *folder, const char *name, uint32_t segment, bool foreign, mode_t mode)
{
	struct {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
	} program = { .segment.p_type = segment };
	memcpy(&program.header, test_read("/bin/sh"), sizeof program.header);
	program.header.e_phoff = sizeof program.header;
	program.header.e_phnum = 1;
	program.header.e_machine += foreign;
	return write_program(folder, name, &program, sizeof program, mode);
}

static const struct program_row {
	const char *name, *file;
	uint32_t segment;
	bool foreign;
	mode_t mode;
	const char *obstacle;
} program_rows[] = {
	{ "dynamic", "p", PT_INTERP, false, 0755, NULL },
	{ "static", "p", PT_LOAD, false, 0755, "is linked statically" },
	{ "the loader itself, as ldd runs it", "ld-linux.so.2", PT_LOAD, false, 0755, NULL },
	{ "another architecture", "p", PT_INTERP, true, 0755, "is built for another architecture" },
	{ "set-uid", "p", PT_INTERP, false, 04755, "is set-uid" },
	{ "set-gid", "p", PT_INTERP, false, 02755, "is set-gid" },
	{ "what cannot be run is left for exec to refuse", "p", PT_LOAD, false, 0644, NULL },
};

static void judges_program(void **state)
{
	const struct program_row *row = *state;
	const char *folder = test_folder();
	const char *path = write_elf(folder, row->file, row->segment, row->foreign, row->mode);
	assert_string_equal(program_obstacle(path) ?: "none", row->obstacle ?: "none");
	const char *script = pool_printf(test_pool(), "#! %s -x\n", path);
	path = write_program(folder, "script", script, strlen(script), 0755);
	assert_int_equal(program_obstacle(path) != NULL, row->obstacle != NULL);
}

static void a_script_that_is_its_own_interpreter_ends(void **state UNUSED)
{
	const char *folder = test_folder(), *script = pool_printf(test_pool(), "#!%s/loop", folder);
	assert_null(program_obstacle(write_program(folder, "loop", script, strlen(script), 0755)));
}

static struct exec_request request_for(const char *fixture_path, const char *library)
{
	struct error err;
	struct exec_request request = { .library = library };
	request.fixture = fixture_parse(test_pool(), fixture_path, "pmulab: 1", strlen("pmulab: 1"), &err);
	assert_ok(request.fixture, &err);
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
	assert_null(strstr(all, "SYSFS_PATH="));
	assert_true(text_ends_with(plan.path, "/sh"));
}

static const struct refusal_row {
	const char *name, *fixture, *library, *complaint;
} refusal_rows[] = {
	{ "a fixture from a pipe or a device", "/dev/null", "lib.so", "not a regular file" },
	{ "a fixture that is gone", "/no/such.yaml", "lib.so", "cannot read /no/such.yaml" },
	{ "a library that LD_PRELOAD cannot name", "Makefile", "my lib.so", "a space or a colon" },
};

static void refuses(void **state)
{
	const struct refusal_row *row = *state;
	struct exec_request request = request_for(row->fixture, test_write(test_folder(), row->library, ""));
	struct exec_plan plan;
	struct error err;
	assert_false(exec_prepare(test_pool(), &request, &plan, &err));
	assert_contains(err.what, row->complaint);
}

int main(void)
{
	ADD_TABLE(judges_program, program_rows);
	ADD_TEST(a_script_that_is_its_own_interpreter_ends);
	ADD_TEST(prepares_the_environment);
	ADD_TABLE(refuses, refusal_rows);
	return run_added_tests("exec");
}
