/* The virtual clock: it jumps to whatever comes next. */
#include "backend/fake/kernel.h"

void fake_advance(struct backend *backend, uint64_t time_ns)
{
	struct kernel *kernel = kernel_of(backend);
	const happenings *hotplugs = &kernel->model->hotplugs;
	while (kernel->next_hotplug < hotplugs->n && hotplugs->at[kernel->next_hotplug].time <= time_ns) {
		const struct happening *hotplug = &hotplugs->at[kernel->next_hotplug++];
		kernel->now = hotplug->time;
		vec_each (cpu, &hotplug->cpus)
			set_cpu_online(kernel, model_cpu(kernel->model, *cpu), hotplug->kind == HAPPEN_ONLINE);
	}
	if (time_ns > kernel->now)
		kernel->now = time_ns;
}

/* A task that is not there has gone already. */
int fake_watch_task(struct backend *backend, pid_t id, bool whole_process)
{
	struct kernel *kernel = kernel_of(backend);
	const struct model_task *task = model_task(kernel->model, id);
	const struct model_process *process = id > 0 ? model_process(kernel->model, task ? task->pid : id) : NULL;
	struct span life = { 0, 0 };
	if (whole_process && process && process->pid != WORKLOAD_PID)
		life = process->life;
	else if (task)
		life = task_life(task, live_run(kernel));
	kernel->watching = true;
	if (span_has(life, kernel->now) && life.until > kernel->watched_until)
		kernel->watched_until = life.until;
	return 0;
}

static uint64_t tasks_gone_time(const struct kernel *kernel)
{
	return kernel->watching ? kernel->watched_until : NEVER;
}

static uint64_t interruption_time(const struct kernel *kernel)
{
	const happenings *list = &kernel->model->interruptions;
	return kernel->next_interruption < list->n ? list->at[kernel->next_interruption].time : NEVER;
}

bool fake_may_interrupt(struct backend *backend)
{
	const struct kernel *kernel = kernel_of(backend);
	return tasks_gone_time(kernel) != NEVER || interruption_time(kernel) != NEVER;
}

static void interrupt(struct kernel *kernel, struct wakeup *out)
{
	const struct happening *happening = &kernel->model->interruptions.at[kernel->next_interruption++];
	if (happening->kind == HAPPEN_CONTROL) {
		out->cause = WAKE_CONTROL;
		out->control_length = strlen(happening->control);
		memcpy(out->control, happening->control, out->control_length);
		return;
	}
	out->cause = WAKE_SIGNAL;
	out->signal = happening->signal;
	out->signal_reached_workload = happening->from_terminal;
	if (happening->from_terminal)
		fake_signal_workload(&kernel->backend, happening->signal);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

int fake_watch_cpus(struct backend *backend)
{
	kernel_of(backend)->watching_cpus = true;
	return 0;
}

static uint64_t cpu_change_time(const struct kernel *kernel)
{
	const happenings *hotplugs = &kernel->model->hotplugs;
	if (kernel->next_changed_cpu < kernel->changed_cpus.n)
		return kernel->now;
	return kernel->watching_cpus && kernel->next_hotplug < hotplugs->n ? hotplugs->at[kernel->next_hotplug].time
									   : NEVER;
}

/* When a sleep until the deadline ends. */
static uint64_t waking_time(const struct kernel *kernel, uint64_t deadline)
{
	const struct fake_model *model = kernel->model;
	if (deadline <= kernel->now)
		return kernel->now;
	size_t low = 0, high = model->wakes.n;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (model->wakes.at[middle] < deadline)
			low = middle + 1;
		else
			high = middle;
	}
	return low < model->wakes.n ? model->wakes.at[low] : time_plus(deadline, model->wake_late);
}

int fake_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	struct kernel *kernel = kernel_of(backend);
	struct run *run = kernel->run;
	uint64_t ended = run && run->state == RUN_STARTED ? run->life.until : NEVER;
	uint64_t gone = tasks_gone_time(kernel), interrupted = interruption_time(kernel);
	uint64_t last = earlier(earlier(ended, gone), earlier(interrupted, waking_time(kernel, deadline_ns))), first;
	/* A hotplug may change nothing, and is then no cause. */
	do {
		first = earlier(last, cpu_change_time(kernel));
		if (first == NEVER)
			return -EDEADLK;
		fake_advance(backend, first);
	} while (first < last && kernel->next_changed_cpu == kernel->changed_cpus.n);

	*out = (struct wakeup){ .cause = WAKE_DEADLINE };
	if (run && first == ended) {
		run->state = RUN_REAPED;
		out->cause = WAKE_WORKLOAD_ENDED;
		out->workload = run->end;
		out->workload.times = run_times(kernel);
	} else if (first == gone) {
		kernel->watching = false;
		out->cause = WAKE_TASKS_GONE;
	} else if (first == interrupted) {
		interrupt(kernel, out);
	} else if (kernel->next_changed_cpu < kernel->changed_cpus.n) {
		out->cause = WAKE_CPU_CHANGED;
		out->cpu = kernel->changed_cpus.at[kernel->next_changed_cpu++];
	}
	return 0;
}
