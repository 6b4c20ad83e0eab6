#include "lab/exec/exec.h"

#include "backend/fake/preload/requests.h"
#include "lab/replay/capture_playback.h"

#include <limits.h>
#include <unistd.h>

/* Without a CPU id perf would ask the real processor. This one has the right form, and no vendor table. */
#define UNKNOWN_CPUID "Unknown-0-0-0"

/* `change` is NAME=VALUE, or NAME to unset it. */
static void change_variable(struct pool *pool, string_vec *environment, const char *change)
{
	size_t length = strcspn(change, "=");
	vec_filter(entry, environment, strncmp(*entry, change, length) != 0 || (*entry)[length] != '=');
	if (change[length])
		vec_add(pool, environment, change);
}

static const char *cpuid_of(struct pool *pool, const struct fixture *fixture)
{
	SCRATCH_POOL(scratch, pool);
	struct cpu_identity identity = { 0 };
	struct backend *kernel = fake_backend_new(scratch, fixture->model);
	files_call(kernel, identify_cpu, ANY_CPU, &identity);
	return identity.cpuid[0] ? pool_strdup(pool, identity.cpuid) : UNKNOWN_CPUID;
}

static string_vec environment_for(struct pool *pool, const struct exec_request *request, const char *library)
{
	const char *others = getenv("LD_PRELOAD") ?: "";
	/* Inside another exec the library is there already. */
	const char *preloaded =
		strstr(others, PRELOAD_LIBRARY) ? others : text_concat(pool, others, *others ? ":" : "", library);
	const char *const changes[] = {
		text_concat(pool, "LD_PRELOAD=", preloaded),
		pool_printf(pool, "PERF_CPUID=%s", cpuid_of(pool, request->supervision.fixture)),
		/* AddressSanitizer would refuse to start after another library. */
		text_concat(pool, "ASAN_OPTIONS=verify_asan_link_order=0:", getenv("ASAN_OPTIONS") ?: ""),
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

bool exec_prepare(struct pool *pool, const struct exec_request *request, struct exec_plan *plan, struct error *err)
{
	const struct fixture *fixture = request->supervision.fixture;
	char library[PATH_MAX], fixture_path[PATH_MAX];
	if (!fixture_has_model(fixture, "another program", err))
		return false;
	/* Programs change their working folder. */
	if (!realpath(request->library, library))
		return error_set(err, errno, "cannot read %s", request->library);
	if (strpbrk(library, " :")) {
		error_set(err, 0, "LD_PRELOAD cannot hold %s, which has a space or a colon in it", library);
		return error_hint(err, "build or install pmulab in a folder that has neither");
	}
	*plan = (struct exec_plan){ request->supervision, .environment = environment_for(pool, request, library) };
	plan->supervision.fixture_path =
		realpath(fixture->path, fixture_path) ? pool_strdup(pool, fixture_path) : fixture->path;
	vec_append(pool, &plan->argv, &request->words);
	vec_add(pool, &plan->argv, NULL);
	return true;
}

const char *exec_take_fixture(struct pool *pool)
{
	char path[PATH_MAX] = "";
	/* A plain count must not pay for the question. */
	if (!strstr(getenv("LD_PRELOAD") ?: "", PRELOAD_LIBRARY) ||
	    ask_supervisor(REQUEST_FIXTURE, (uintptr_t)path) < 0)
		return NULL;
	return pool_strdup(pool, path);
}
