/* Each backend that the command line makes gets operations that can fail in front of its own. */
#include "faults/inject.h"

#include "backend/fake/fake.h"

#include <errno.h>

struct shim {
	struct file_ops files;
	struct counter_ops counters;
	struct process_ops processes;
	struct backend inner;
};

#define SPREAD(...) __VA_ARGS__

/* X(table, type, operation, a detail for the failure's name, (parameters), (arguments)) */
#define FALLIBLE_OPERATIONS(X)                                                                                   \
	X(files, int, read_file, path, (, const char *path, struct buffer *out), (, path, out))                  \
	X(files, int, write_file, path, (, const char *path, const char *text), (, path, text))                  \
	X(files, int, list_folder, path, (, const char *path, struct pool *pool, folder_listing *out),           \
	  (, path, pool, out))                                                                                   \
	X(files, int, watch_folder, path, (, const char *path), (, path))                                        \
	X(files, int, identify_cpu, NULL, (, struct cpu cpu, struct cpu_identity * out), (, cpu, out))           \
	X(counters, int, open_cgroup, path, (, const char *path, struct handle *out), (, path, out))             \
	X(counters, int, open_counter, NULL, (, const struct counter_request *request, struct handle *out),      \
	  (, request, out))                                                                                      \
	X(counters, int, enable, NULL, (, struct handle counter), (, counter))                                   \
	X(counters, int, disable, NULL, (, struct handle counter), (, counter))                                  \
	X(counters, int, set_filter, filter, (, struct handle counter, const char *filter), (, counter, filter)) \
	X(counters, ssize_t, read_counter, NULL, (, struct handle counter, void *bytes, size_t size),            \
	  (, counter, bytes, size))                                                                              \
	X(counters, int, read_times, NULL, (, struct time_owner owner, struct cpu_times * out), (, owner, out))  \
	X(processes, int, catch_signals, NULL, (), ())                                                           \
	X(processes, int, watch_task, NULL, (, pid_t id, bool whole_process), (, id, whole_process))             \
	X(processes, int, watch_cpus, NULL, (), ())                                                              \
	X(files, int, watch_cgroup, path, (, const char *path), (, path))                                        \
	X(processes, int, open_control, NULL, (, const struct control_channel *channel), (, channel))            \
	X(processes, int, reply, NULL, (, const void *bytes, size_t length), (, bytes, length))                  \
	X(processes, int, wait, NULL, (, uint64_t deadline_ns, struct wakeup * out), (, deadline_ns, out))       \
	X(processes, int, hold_workload, NULL, (, const char *const *argv, pid_t *pid), (, argv, pid))           \
	X(processes, int, start_workload, NULL, (, const char *const *argv, bool silent), (, argv, silent))      \
	X(processes, int, signal_workload, NULL, (, int signal), (, signal))                                     \
	X(processes, int, run_hook, command, (, const char *command, bool silent, struct workload_end *out),     \
	  (, command, silent, out))

/* Others may copy our table, so it is the backend's address that tells whose operations lie behind it. */
static struct shim fake, real;
static const struct backend *real_backend;

#define DEFINE(table, type, operation, detail, parameters, arguments)                       \
	static type failing_##operation(struct backend *backend SPREAD parameters)          \
	{                                                                                   \
		if (inject_strikes(FAULT_BACKEND, #operation, detail))                      \
			return -EIO;                                                        \
		__auto_type inner = (backend == real_backend ? &real : &fake)->inner.table; \
		return inner->operation ? inner->operation(backend SPREAD arguments) : 0;   \
	}
FALLIBLE_OPERATIONS(DEFINE)

static struct backend *make_fallible(struct backend *backend, struct shim *shim)
{
	*shim = (struct shim){ *backend->files, *backend->counters, *backend->processes, *backend };
#define INSTALL(table, type, operation, ...) shim->table.operation = failing_##operation;
	FALLIBLE_OPERATIONS(INSTALL)
	*backend = (struct backend){ &shim->files, &shim->counters, &shim->processes };
	inject_backend_made();
	return backend;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
struct backend *__real_fake_backend_new(struct pool *pool, const struct fake_model *model);
struct backend *__real_real_backend_new(struct pool *pool);

struct backend *__wrap_fake_backend_new(struct pool *pool, const struct fake_model *model)
{
	struct backend *backend = __real_fake_backend_new(pool, model);
	if (backend == real_backend)
		real_backend = NULL;
	return make_fallible(backend, &fake);
}

struct backend *__wrap_real_backend_new(struct pool *pool)
{
	struct backend *backend = __real_real_backend_new(pool);
	real_backend = backend;
	return make_fallible(backend, &real);
}
/* NOLINTEND(bugprone-reserved-identifier) */
