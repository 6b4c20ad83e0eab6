#include "lab/exec/exec.h"

#include "backend/fake/preload/program.h"
#include "backend/fake/preload/settings.h"
#include "lab/replay/capture_playback.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Without a CPU id perf would ask the real processor. This one has the right form, and no vendor table. */
#define UNKNOWN_CPUID "Unknown-0-0-0"

/* `change` is NAME=VALUE, or NAME to unset it. */
static void change_variable(struct pool *pool, string_vec *environment, const char *change)
{
	size_t length = strcspn(change, "="), n = 0;
	vec_each (entry, environment)
		if (strncmp(*entry, change, length) != 0 || (*entry)[length] != '=')
			environment->at[n++] = *entry;
	environment->n = n;
	if (change[length])
		vec_add(pool, environment, change);
}

static const char *cpuid_of(struct pool *pool, const struct fixture *fixture)
{
	struct pool *scratch = pool_new(pool);
	struct cpu_identity identity = { 0 };
	struct backend *kernel = fake_backend_new(scratch, fixture->model);
	files_call(kernel, identify_cpu, ANY_CPU, &identity);
	pool_free(scratch);
	return identity.cpuid[0] ? pool_strdup(pool, identity.cpuid) : UNKNOWN_CPUID;
}

static string_vec environment_for(struct pool *pool, const struct exec_request *request, const char *library,
				  const char *fixture_path)
{
	struct buffer names = { .pool = pool };
	vec_each (name, &request->virtual_names)
		buffer_printf(&names, "/%s", basename(*name));
	const char *others = getenv("LD_PRELOAD");
	const char *const changes[] = {
		others && *others ? pool_printf(pool, "LD_PRELOAD=%s:%s", others, library)
				  : pool_printf(pool, "LD_PRELOAD=%s", library),
		pool_printf(pool, SETTING_LIBRARY "=%s", library),
		pool_printf(pool, SETTING_FIXTURE "=%s", fixture_path),
		pool_printf(pool, SETTING_VIRTUAL "=%s/", buffer_text(&names)),
		request->trace ? SETTING_TRACE "=1" : SETTING_TRACE,
		request->peer ? SETTING_PEER "=1" : SETTING_PEER,
		pool_printf(pool, "PERF_CPUID=%s", cpuid_of(pool, request->fixture)),
		/* These would lead perf to another machine's files. */
		"SYSFS_PATH",
		"PROCFS_PATH",
	};
	string_vec environment = { 0 };
	for (char **entry = environ; *entry; entry++)
		vec_add(pool, &environment, *entry);
	array_each (change, changes)
		change_variable(pool, &environment, *change);
	vec_each (change, &request->variables)
		change_variable(pool, &environment, *change);
	vec_add(pool, &environment, NULL);
	return environment;
}

/* Programs change their working folder, and each reads the library and the fixture for itself. */
static const char *lasting_path(struct pool *pool, const char *path, struct error *err)
{
	char resolved[PATH_MAX];
	struct stat status;
	if (stat(path, &status) < 0) {
		error_set(err, errno, "cannot read %s", path);
	} else if (!S_ISREG(status.st_mode) || !realpath(path, resolved)) {
		error_set(err, 0, "%s is not a regular file, which each program could read again", path);
		error_hint(err, "save it to a file first");
	} else {
		return pool_strdup(pool, resolved);
	}
	return NULL;
}

static bool find_program(const char *name, char path[PATH_MAX], struct error *err)
{
	if (!program_find(name, path)) {
		error_set(err, ENOENT, "cannot run %s", name);
		return error_hint(err, "install it, or give its path");
	}
	const char *obstacle = program_obstacle(path);
	if (!obstacle)
		return true;
	error_set(err, 0, "%s %s, so it would see the real machine and not the fixture's", name, obstacle);
	return error_hint(err, "use a dynamically linked build of it, with no privilege of its own");
}

bool exec_prepare(struct pool *pool, const struct exec_request *request, struct exec_plan *plan, struct error *err)
{
	char path[PATH_MAX];
	if (!fixture_has_model(request->fixture, "another program", err))
		return false;
	const char *library = lasting_path(pool, request->library, err);
	const char *fixture_path = library ? lasting_path(pool, request->fixture->path, err) : NULL;
	if (!fixture_path || !find_program(request->words.at[0], path, err))
		return false;
	if (strpbrk(library, " :")) {
		error_set(err, 0, "LD_PRELOAD cannot hold %s, which has a space or a colon in it", library);
		return error_hint(err, "build or install pmulab in a folder that has neither");
	}
	*plan = (struct exec_plan){ .path = pool_strdup(pool, path),
				    .environment = environment_for(pool, request, library, fixture_path) };
	vec_each (word, &request->words)
		vec_add(pool, &plan->argv, *word);
	vec_add(pool, &plan->argv, NULL);
	return true;
}

/* A trap, since a program might take any errno for "not supported" and go on. The library explains it. */
static int forbid_real_counters(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { .len = ARRAY_LENGTH(steps), .filter = steps };
	if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0)
		return -1;
	return prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter, 0L, 0L);
}

bool exec_become(const struct exec_plan *plan, struct error *err)
{
	/* EINVAL is from a kernel or an emulator without seccomp. The library's own checks still hold there. */
	if (forbid_real_counters() < 0 && errno != EINVAL)
		return error_set(err, errno, "cannot shut %s out of the real counters", plan->argv.at[0]);
	environ = (char **)plan->environment.at;
	execvp(plan->path, (char *const *)plan->argv.at);
	return error_set(err, errno, "cannot run %s", plan->argv.at[0]);
}
