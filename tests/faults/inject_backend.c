/* Each backend that the command line makes gets operations that can fail in front of its own. */
#include "faults/inject.h"

#include "backend/fake/fake.h"

#include <errno.h>

struct shim {
	struct backend_ops ops;
	const struct backend_ops *inner;
};

#define SPREAD(...) __VA_ARGS__

/* X(type, operation, a detail for the failure's name, (parameters), (arguments)) */
#define FALLIBLE_OPERATIONS(X)                                                                                        \
	X(int, read_file, path, (, const char *path, struct buffer *out), (, path, out))                              \
	X(int, write_file, path, (, const char *path, const char *text), (, path, text))                              \
	X(int, list_folder, path, (, const char *path, struct pool *pool, folder_listing *out), (, path, pool, out))  \
	X(int, watch_folder, path, (, const char *path), (, path))                                                    \
	X(int, identify_cpu, NULL, (, struct cpu cpu, struct cpu_identity * out), (, cpu, out))                       \
	X(int, open_cgroup, path, (, const char *path, struct handle *out), (, path, out))                            \
	X(int, open_counter, NULL, (, const struct counter_request *request, struct handle *out), (, request, out))   \
	X(int, enable, NULL, (, struct handle counter), (, counter))                                                  \
	X(int, disable, NULL, (, struct handle counter), (, counter))                                                 \
	X(int, set_filter, filter, (, struct handle counter, const char *filter), (, counter, filter))                \
	X(ssize_t, read_counter, NULL, (, struct handle counter, void *bytes, size_t size), (, counter, bytes, size)) \
	X(int, read_times, NULL, (, struct time_owner owner, struct cpu_times * out), (, owner, out))                 \
	X(int, catch_signals, NULL, (), ())                                                                           \
	X(int, watch_task, NULL, (, pid_t id, bool whole_process), (, id, whole_process))                             \
	X(int, watch_cpus, NULL, (), ())                                                                              \
	X(int, watch_cgroup, path, (, const char *path), (, path))                                                    \
	X(int, open_control, NULL, (, const struct control_channel *channel), (, channel))                            \
	X(int, reply, NULL, (, const void *bytes, size_t length), (, bytes, length))                                  \
	X(int, wait, NULL, (, uint64_t deadline_ns, struct wakeup * out), (, deadline_ns, out))                       \
	X(int, hold_workload, NULL, (, const char *const *argv, pid_t *pid), (, argv, pid))                           \
	X(int, start_workload, NULL, (, const char *const *argv, bool silent), (, argv, silent))                      \
	X(int, signal_workload, NULL, (, int signal), (, signal))                                                     \
	X(int, run_hook, command, (, const char *command, struct workload_end *out), (, command, out))

/* Others may copy our table, so it is the backend's address that tells whose operations lie behind it. */
static struct shim fake, real;
static const struct backend *real_backend;

#define DEFINE(type, operation, detail, parameters, arguments)                                      \
	static type failing_##operation(struct backend *backend SPREAD parameters)                  \
	{                                                                                           \
		if (inject_strikes(FAULT_BACKEND, #operation, detail))                              \
			return -EIO;                                                                \
		const struct backend_ops *inner = (backend == real_backend ? &real : &fake)->inner; \
		return inner->operation ? inner->operation(backend SPREAD arguments) : 0;           \
	}
FALLIBLE_OPERATIONS(DEFINE)

static struct backend *make_fallible(struct backend *backend, struct shim *shim)
{
	*shim = (struct shim){ *backend->ops, backend->ops };
#define INSTALL(type, operation, ...) shim->ops.operation = failing_##operation;
	FALLIBLE_OPERATIONS(INSTALL)
	backend->ops = &shim->ops;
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
