/* pmulab_machine and pmulab_error. */
#include "api/handles.h"

#include <errno.h>
#include <stdio.h>

struct pmulab_error {
	char message[sizeof(struct error)], hint[sizeof((struct error){ 0 }.hint)];
};

static const pmulab_error out_of_memory = { "out of memory" };

static int give_error(int rc, const struct error *err, pmulab_error **error)
{
	if (!error)
		return rc;
	pmulab_error *made = rc && rc != -ENOMEM ? malloc(sizeof *made) : NULL;
	*error = made ?: rc ? (pmulab_error *)&out_of_memory : NULL;
	if (made) {
		snprintf(made->message, sizeof made->message, "%s%s%s", err->what, err->cause ? ": " : "",
			 err->cause ? strerror(err->cause) : "");
		snprintf(made->hint, sizeof made->hint, "%s", err->hint_is_about_options ? "" : err->hint);
	}
	return rc;
}

const char *pmulab_error_message(const pmulab_error *error)
{
	return error ? error->message : "";
}

const char *pmulab_error_hint(const pmulab_error *error)
{
	return error ? error->hint : "";
}

void pmulab_error_free(pmulab_error *error)
{
	if (error != &out_of_memory)
		free(error);
}

int handles_refuse_null(pmulab_error **error)
{
	return give_error(-EINVAL, &(struct error){ .what = "a handle, or the place for one, is NULL" }, error);
}

int handles_run(pmulab_machine *machine, guarded_job *job, void *context, pmulab_error **error)
{
	struct error err = { 0 };
	int rc = machine->is_exhausted ? -ENOMEM : guard_run(&machine->guard, job, context, &err);
	machine->is_exhausted = rc == -ENOMEM;
	if (rc < 0 && !machine->is_exhausted)
		pool_free(machine->unfinished);
	machine->unfinished = NULL;
	return give_error(rc, &err, error);
}

struct opening {
	pmulab_machine *machine;
	const char *fixture;
};

static bool open_machine(void *context, struct error *err)
{
	const struct opening *opening = context;
	pmulab_machine *machine = opening->machine;
	machine->pool = guard_pool(&machine->guard);
	if (!host_open(machine->pool, opening->fixture, &machine->host, err))
		return false;
	machine->backend = host_backend(machine->pool, &machine->host);
	return true;
}

int pmulab_machine_open(const char *fixture, pmulab_machine **machine, pmulab_error **error)
{
	if (!machine)
		return handles_refuse_null(error);
	*machine = calloc(1, sizeof **machine);
	int rc = *machine ? handles_run(*machine, open_machine, &(struct opening){ *machine, fixture }, error)
			  : give_error(-ENOMEM, NULL, error);
	if (rc < 0) {
		pmulab_machine_close(*machine);
		*machine = NULL;
	}
	return rc;
}

int pmulab_machine_advance(pmulab_machine *machine, uint64_t ns)
{
	return machine ? host_advance(&machine->host, ns) : -EINVAL;
}

void pmulab_machine_close(pmulab_machine *machine)
{
	if (machine)
		pool_free(machine->pool);
	free(machine);
}
