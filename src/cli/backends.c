/* The choice between the real kernel and a fixture. */
#include "cli/cli.h"

#include "backend/fake/fixture/fixture.h"
#include "backend/real/real.h"
#include "base/folder.h"
#include "engine/event/parse.h"
#include "engine/event/tables/tables.h"
#include "lab/exec/exec.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

const char *cli_own_file(struct pool *pool, const char *name, const char *installed_name)
{
	char program[PATH_MAX];
	if (!realpath("/proc/self/exe", program))
		return NULL;
	*strrchr(program, '/') = '\0';
	const char *beside = pool_printf(pool, "%s/%s", program, name);
	const char *installed = pool_printf(pool, "%s/../%s", program, installed_name);
	if (access(beside, F_OK) == 0)
		return beside;
	return access(installed, F_OK) == 0 ? installed : NULL;
}

static string_vec ready_machines(struct pool *pool, const char *folder)
{
	string_vec names = { 0 };
	folder_find(pool, folder, "*.yaml", &names);
	vec_each (name, &names) {
		const char *file = strrchr(*name, '/') + 1;
		*name = pool_strndup(pool, file, strlen(file) - strlen(".yaml"));
	}
	return names;
}

bool cli_find_fixture(struct invocation *invocation, const char *name, const char **path, struct error *err)
{
	struct pool *pool = invocation->pool;
	*path = name;
	if (strchr(name, '/') || access(name, F_OK) == 0)
		return cli_use_file(invocation, FILE_READ, "the fixture", *path, err);
	error_set(err, ENOENT, "cannot read the fixture %s", name);
	const char *folder = cli_own_file(pool, "machines", "share/pmulab/machines");
	if (!folder)
		return false;
	*path = pool_printf(pool, "%s/%s.yaml", folder, name);
	if (access(*path, F_OK) == 0)
		return cli_use_file(invocation, FILE_READ, "the fixture", *path, err);
	string_vec names = ready_machines(pool, folder);
	return error_hint(err, "name a file, or a ready machine: %s", text_join(pool, names.at, names.n, ", "));
}

struct event_context cli_event_context(struct invocation *invocation, struct backend *backend)
{
	string_vec folders = tables_folders(invocation->pool);
	return (struct event_context){ .machine = machine_new(invocation->pool, backend, &invocation->notes),
				       .table_folders = folders.at,
				       .n_table_folders = folders.n };
}

bool cli_choose_backend(struct invocation *invocation, const char *name, struct chosen_backend *chosen,
			struct error *err)
{
	const char *path;
	const char *supervised = exec_take_fixture(invocation->pool);
	name = name ?: supervised ?: getenv("PMULAB_FIXTURE");
	if (!name || !*name) {
		*chosen = (struct chosen_backend){ real_backend_new(invocation->pool), NULL };
		return true;
	}
	if (!cli_find_fixture(invocation, name, &path, err))
		return false;
	chosen->fixture = fixture_load(invocation->pool, path, err);
	if (!chosen->fixture)
		return false;
	chosen->backend = fake_backend_new(invocation->pool, chosen->fixture->model);
	if (isatty(STDERR_FILENO))
		notes_add(&invocation->notes, "this is the fixture %s, not this machine", name);
	return true;
}
