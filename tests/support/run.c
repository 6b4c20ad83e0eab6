#include "support/run.h"

#include "backend/real/real.h"
#include "base/words.h"
#include "lab/replay/replay.h"
#include "support/fake.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct result test_stat(const char *fixture_yaml, const char *args)
{
	struct replay_request request = { .fixture = test_fixture(fixture_yaml) };
	struct result result;
	struct error err;
	assert_ok(words_split(test_pool(), args, &request.args, &err), &err);
	assert_ok(replay(test_pool(), &request, &result, &err), &err);
	return result;
}

static void redirect(int fd, const char *path, int flags)
{
	int opened = open(path, flags, 0666);
	dup2(opened, fd);
	close(opened);
}

struct shell_result test_shell(const char *format, ...)
{
	char line[16384], build[PATH_MAX];
	va_list args;
	va_start(args, format);
	assert_true(vsnprintf(line, sizeof line, format, args) < (int)sizeof line);
	va_end(args);
	assert_non_null(realpath(BUILD_FOLDER, build));
	const char *folder = test_folder();
	const char *out = pool_printf(test_pool(), "%s/out", folder), *err = pool_printf(test_pool(), "%s/err", folder);
	const char *path = pool_printf(test_pool(), "%s:%s", build, getenv("PATH") ?: "/usr/bin:/bin");

	pid_t child = fork();
	assert_true(child >= 0);
	if (child == 0) {
		redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
		redirect(STDOUT_FILENO, out, O_WRONLY | O_CREAT);
		redirect(STDERR_FILENO, err, O_WRONLY | O_CREAT);
		setenv("PATH", path, true);
		setenv("LC_ALL", "C", true);
		setenv("PERF_CONFIG", "/dev/null", true);
		setenv("XDG_DATA_HOME", folder, true);
		setenv("XDG_DATA_DIRS", folder, true);
		setenv("PMULAB_CASE_SECONDS", "600", true); /* a sanitized build is slow */
		unsetenv("PMULAB_FIXTURE");
		unsetenv("PMULAB_DIALECT");
		execlp("timeout", "timeout", "--foreground", "-k", "5", "60", "bash", "-c", line, NULL);
		_exit(127);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	return (struct shell_result){ WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), test_read(out),
				      test_read(err) };
}

static void need_counters(pid_t tid, struct cpu cpu, const char *what)
{
	struct pool *pool = pool_new(test_pool());
	struct counter_request request = { .tid = tid, .cpu = cpu, .leader = NO_HANDLE, .cgroup = NO_HANDLE };
	request.attr.base = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE, .size = sizeof request.attr, .disabled = true, .exclude_kernel = true
	};
	struct backend *backend = real_backend_new(pool);
	struct handle handle;
	int rc = counters_call(backend, open_counter, &request, &handle);
	pool_free(pool);
	if (rc == 0)
		return;
	if (text_same(getenv("CI"), "true"))
		fail_with("CI must be able to count %s: %s", what, strerror(-rc));
	print_message("skipped: this kernel does not let us count %s: %s\n", what, strerror(-rc));
	skip();
}

void test_need_own_counters(void)
{
	need_counters(OWN_TASK, ANY_CPU, "our own tasks");
}

void test_need_cpu_counters(void)
{
	need_counters(ANY_TASK, (struct cpu){ 0 }, "whole CPUs");
}

void test_need_plain_library(void)
{
	if (test_shell("nm -u " BUILD_FOLDER "/libpmulab.a | grep -E '__(asan|tsan|gcov)_'").status == 0) {
		print_message("skipped: this build's library is instrumented\n");
		skip();
	}
}
