/* The vtable, and the calls that are too small for a file of their own. */
#include "backend/fake/kernel.h"

#include <stdio.h>

static int identify_cpu(struct backend *backend, struct cpu cpu, struct cpu_identity *out)
{
	const struct kernel *kernel = kernel_of(backend);
	const struct model_cpu *known =
		model_cpu(kernel->model, cpu_is_any(cpu) ? first_online_cpu(kernel, NULL) : cpu);
	if (!known)
		return -ENOENT;
	*out = kernel->model->identity;
	if (known->cpuid)
		snprintf(out->cpuid, sizeof out->cpuid, "%s", known->cpuid);
	return 0;
}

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

/* There is nothing to set up: only the fixture sends signals, and wait() reports each of them. */
static int catch_signals(struct backend *backend UNUSED)
{
	return 0;
}

static int open_control(struct backend *backend, const struct control_channel *channel UNUSED)
{
	return vec_any(event, &kernel_of(backend)->model->interruptions, event->kind == TIMELINE_CONTROL);
}

/* Nobody listens: the commands come from the fixture. */
static int reply(struct backend *backend UNUSED, const void *bytes UNUSED, size_t length UNUSED)
{
	return 0;
}

/* The fake has no disk. */
static void sync_files(struct backend *backend UNUSED)
{
}

static const struct file_ops file_ops = {
	.read_file = fake_read_file,
	.write_file = fake_write_file,
	.list_folder = fake_list_folder,
	.watch_folder = fake_watch_folder,
	.folders_changed = fake_folders_changed,
	.watch_cgroup = fake_watch_cgroup,
	.identify_cpu = identify_cpu,
};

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
	.catch_signals = catch_signals,
	.watch_task = fake_watch_task,
	.watch_cpus = fake_watch_cpus,
	.open_control = open_control,
	.reply = reply,
	.wait = fake_wait,
	.may_interrupt = fake_may_interrupt,
	.hold_workload = fake_hold_workload,
	.start_workload = fake_start_workload,
	.signal_workload = fake_signal_workload,
	.run_hook = fake_run_hook,
	.sync_files = sync_files,
};

struct backend *fake_backend_new(struct pool *pool, const struct fake_model *model)
{
	struct kernel *kernel = pool_one(pool, struct kernel);
	kernel->backend = (struct backend){ &file_ops, &counter_ops, &process_ops };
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
