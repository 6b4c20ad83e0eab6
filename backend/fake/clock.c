/* The virtual clock: it jumps to whatever comes next. */
#include "backend/fake/kernel.h"

static void move_clock(struct kernel *kernel, uint64_t time)
{
	if (time <= kernel->now)
		return;
	schedule(kernel, (struct span){ kernel->now, time });
	kernel->now = time;
}

/* Stops wherever an entry begins or ceases to apply, so that each rate gets its own running time. */
static void pass_phases(struct kernel *kernel, uint64_t time)
{
	const struct fake_model *model = kernel->model;
	while (kernel->next_phase_change < model->phase_changes.n &&
	       model->phase_changes.at[kernel->next_phase_change] <= time) {
		move_clock(kernel, model->phase_changes.at[kernel->next_phase_change++]);
		vec_each (descriptor, &kernel->descriptors)
			if (descriptor->counter)
				choose_entries(kernel, descriptor->counter);
	}
	move_clock(kernel, time);
}

void fake_advance(struct backend *backend, uint64_t time_ns)
{
	struct kernel *kernel = kernel_of(backend);
	const timeline_events *hotplugs = &kernel->model->hotplugs;
	while (kernel->next_hotplug < hotplugs->n && hotplugs->at[kernel->next_hotplug].time <= time_ns) {
		const struct timeline_event *hotplug = &hotplugs->at[kernel->next_hotplug++];
		pass_phases(kernel, hotplug->time);
		vec_each (cpu, &hotplug->cpus)
			set_cpu_online(kernel, model_cpu(kernel->model, *cpu), hotplug->kind == TIMELINE_ONLINE);
	}
	pass_phases(kernel, time_ns);
	living_update(kernel);
	update_user_pages(kernel);
}

/* An unknown task counts as one that has exited already. */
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
	const timeline_events *list = &kernel->model->interruptions;
	return kernel->next_interruption < list->n ? list->at[kernel->next_interruption].time : NEVER;
}

bool fake_may_interrupt(struct backend *backend)
{
	const struct kernel *kernel = kernel_of(backend);
	return tasks_gone_time(kernel) != NEVER || interruption_time(kernel) != NEVER;
}

static void interrupt(struct kernel *kernel, struct wakeup *out)
{
	const struct timeline_event *event = &kernel->model->interruptions.at[kernel->next_interruption++];
	if (event->kind == TIMELINE_CONTROL) {
		out->cause = WAKE_CONTROL;
		out->control_length = strlen(event->control);
		memcpy(out->control, event->control, out->control_length);
		return;
	}
	out->cause = WAKE_SIGNAL;
	out->signal = event->signal;
	out->signal_reached_workload = event->from_terminal;
	if (event->from_terminal)
		fake_signal_workload(&kernel->backend, event->signal);
}

/* When the folder is next removed or made; now, if that has happened and has not been reported. */
static uint64_t cgroup_change_time(const struct kernel *kernel, const struct watched_cgroup *watched)
{
	if (cgroup_life_at(watched->cgroup, kernel->now) != watched->life)
		return kernel->now;
	vec_each (life, &watched->cgroup->lives)
		if (life->until > kernel->now)
			return life == watched->life ? life->until : life->from;
	return NEVER;
}

/* The watched cgroup that changes first, or NULL. */
static struct watched_cgroup *next_cgroup_change(const struct kernel *kernel, uint64_t *time)
{
	struct watched_cgroup *first = NULL;
	*time = NEVER;
	vec_each (watched, &kernel->watched_cgroups)
		if (cgroup_change_time(kernel, watched) < *time) {
			*time = cgroup_change_time(kernel, watched);
			first = watched;
		}
	return first;
}

int fake_watch_cpus(struct backend *backend)
{
	kernel_of(backend)->watching_cpus = true;
	return 0;
}

static uint64_t cpu_change_time(const struct kernel *kernel)
{
	const timeline_events *hotplugs = &kernel->model->hotplugs;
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
	size_t n_before = vec_bisect(item, &model->wakes, *item < deadline);
	return n_before < model->wakes.n ? model->wakes.at[n_before] : time_plus(deadline, model->wake_late);
}

static uint64_t workload_end_time(const struct kernel *kernel)
{
	return kernel->run && kernel->run->state == RUN_STARTED ? kernel->run->life.until : NEVER;
}

uint64_t fake_next_event_ns(struct backend *backend)
{
	const struct kernel *kernel = kernel_of(backend);
	uint64_t next = earlier(earlier(workload_end_time(kernel), tasks_gone_time(kernel)),
				earlier(interruption_time(kernel), cpu_change_time(kernel)));
	return next > kernel->now ? next : kernel->now;
}

int fake_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	struct kernel *kernel = kernel_of(backend);
	struct run *run = kernel->run;
	uint64_t ended = workload_end_time(kernel);
	uint64_t gone = tasks_gone_time(kernel), interrupted = interruption_time(kernel);
	uint64_t cgroup_changed, first;
	struct watched_cgroup *watched = next_cgroup_change(kernel, &cgroup_changed);
	uint64_t last = earlier(earlier(ended, gone), earlier(interrupted, waking_time(kernel, deadline_ns)));
	last = earlier(last, cgroup_changed);
	/* Do not wake for a hotplug that changes nothing, such as onlining a CPU that is online. */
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
	} else if (watched && first == cgroup_changed) {
		watched->life = cgroup_life_at(watched->cgroup, kernel->now);
		out->cause = WAKE_CGROUP_CHANGED;
		out->cgroup = watched->path;
	}
	return 0;
}
