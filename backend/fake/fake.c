/* The tables for counters and processes, and the calls that are too small for a file of their own. */
#include "backend/fake/kernel.h"

static int enable(struct backend *backend, struct handle counter)
{
	return fake_ioctl(backend, counter, PERF_EVENT_IOC_ENABLE, NULL);
}

static int disable(struct backend *backend, struct handle counter)
{
	return fake_ioctl(backend, counter, PERF_EVENT_IOC_DISABLE, NULL);
}

static int set_filter(struct backend *backend, struct handle counter, const char *filter)
{
	return fake_ioctl(backend, counter, PERF_EVENT_IOC_SET_FILTER, (void *)filter);
}

static uint64_t raise_descriptor_limit(struct backend *backend)
{
	struct kernel *kernel = kernel_of(backend);
	return kernel->descriptor_limit = kernel->model->hard_descriptors;
}

static uint64_t now_ns(struct backend *backend)
{
	return kernel_of(backend)->now;
}

static time_t date(struct backend *backend)
{
	return kernel_of(backend)->model->date + (time_t)(now_ns(backend) / NS_PER_SECOND);
}

static int open_control(struct backend *backend, const struct control_channel *channel UNUSED)
{
	return vec_any(event, &kernel_of(backend)->model->interruptions, event->kind == TIMELINE_CONTROL);
}

static const struct counter_ops counter_ops = {
	.open_cgroup = fake_open_cgroup,
	.open_counter = fake_open_counter,
	.enable = enable,
	.disable = disable,
	.set_filter = set_filter,
	.read_counter = fake_read_counter,
	.close = fake_close,
	.read_times = fake_read_times,
	.now_ns = now_ns,
	.map_counter = fake_map_counter,
	.read_pmc = fake_read_pmc,
	.read_time_stamp = fake_read_time_stamp,
};

static const struct process_ops process_ops = {
	.raise_descriptor_limit = raise_descriptor_limit,
	.date = date,
	.catch_signals = backend_succeed, /* only the fixture sends signals, and wait() reports them */
	.watch_task = fake_watch_task,
	.watch_cpus = fake_watch_cpus,
	.open_control = open_control,
	.reply = backend_drop_reply, /* the commands come from the fixture */
	.wait = fake_wait,
	.may_interrupt = fake_may_interrupt,
	.hold_workload = fake_hold_workload,
	.start_workload = fake_start_workload,
	.signal_workload = fake_signal_workload,
	.run_hook = fake_run_hook,
	.sync_files = backend_skip,
};

struct backend *fake_backend_new(struct pool *pool, const struct fake_model *model)
{
	struct kernel *kernel = pool_one(pool, struct kernel);
	kernel->backend = (struct backend){ &fake_file_ops, &counter_ops, &process_ops };
	kernel->pool = pool;
	kernel->breakpoint_index.pool = kernel->command_index.pool = kernel->written_index.pool = pool;
	kernel->model = model;
	kernel->paranoid = model->paranoid;
	kernel->nmi_watchdog = model->nmi_watchdog;
	kernel->descriptor_limit = model->soft_descriptors;
	kernel->open_failures = pool_array(pool, model->entries.n, uint64_t);
	kernel->places_tasks = model->places_tasks;
	kernel->uncovered_index.pool = pool;
	kernel->watched_folders = pool_array(pool, model->cgroups.n, bool);
	cpus_boot(kernel);
	living_boot(kernel);
	fake_advance(&kernel->backend, 0);
	return &kernel->backend;
}
