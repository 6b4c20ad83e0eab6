/* The workload and the hooks, none of which is really run, and the CPU time that tasks use. */
#include "backend/fake/kernel.h"

#include <math.h>
#include <signal.h>

/* No real process can have a pid this high, so a signal sent to it by mistake reaches no process. */
enum { FIRST_MADE_UP_PID = 5000000, COMM_LENGTH = 15 };

struct span task_life(const struct model_task *task, const struct run *run)
{
	if (task->pid != WORKLOAD_PID)
		return task->life;
	if (!run)
		return (struct span){ NEVER, NEVER };
	return (struct span){ time_plus(run->life.from, task->life.from),
			      earlier(time_plus(run->life.from, task->life.until), run->life.until) };
}

const struct run *live_run(const struct kernel *kernel)
{
	return kernel->run && kernel->run->state != RUN_REAPED ? kernel->run : NULL;
}

/* SplitMix64's finalizer. */
static uint64_t scramble(uint64_t bits)
{
	bits += UINT64_C(0x9e3779b97f4a7c15);
	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}

uint64_t seeded_bits(const struct kernel *kernel, const uint64_t *keys, size_t n_keys)
{
	uint64_t state = scramble(kernel->model->seed);
	for (size_t i = 0; i < n_keys; i++)
		state = scramble(state ^ keys[i]);
	return state;
}

double noise_factor(const struct kernel *kernel, double noise, const uint64_t *keys, size_t n_keys)
{
	if (noise <= 0)
		return 1;
	uint64_t state = seeded_bits(kernel, keys, n_keys);
	/* The Box-Muller transform turns two uniform numbers into a normal one. */
	double radius = sqrt(-2 * log((double)((state >> 11) + 1) * 0x1p-53));
	double angle = 2 * M_PI * (double)(scramble(state) >> 11) * 0x1p-53;
	return fmax(0, 1 + noise * radius * cos(angle));
}

static struct cpu_times scale_times(struct cpu_times times, uint64_t part, uint64_t whole)
{
	if (part == whole)
		return times;
	return (struct cpu_times){ (uint64_t)((uint128)times.user_ns * part / whole),
				   (uint64_t)((uint128)times.system_ns * part / whole) };
}

struct cpu_times run_times(const struct kernel *kernel)
{
	const struct run *run = kernel->run;
	if (!run || run->life.from == NEVER)
		return (struct cpu_times){ 0 };
	return scale_times(run->end.times, span_overlap(run->life, 0, kernel->now), run->full_duration);
}

static struct cpu_times all_run_times(const struct kernel *kernel)
{
	struct cpu_times times = run_times(kernel);
	times.user_ns += kernel->earlier_runs.user_ns;
	times.system_ns += kernel->earlier_runs.system_ns;
	return times;
}

struct cpu_times cpu_times_of(const struct kernel *kernel, struct cpu cpu)
{
	return cpu_equal(cpu, first_online_cpu(kernel, NULL)) ? all_run_times(kernel) : (struct cpu_times){ 0 };
}

struct cpu_times task_times(const struct kernel *kernel, const struct model_task *task)
{
	uint64_t age = span_overlap(task_life(task, kernel->run), 0, kernel->now);
	return (struct cpu_times){ share_of(age, task->user_share), share_of(age, task->system_share) };
}

static int process_times(const struct kernel *kernel, const struct model_task *task, struct cpu_times *out)
{
	const struct model_process *process = task ? model_process(kernel->model, task->pid) : NULL;
	if (!process || !span_has(process->life, kernel->now))
		return -ESRCH;
	*out = (struct cpu_times){ 0 };
	for (size_t i = 0; i < process->n_threads; i++) {
		struct cpu_times times = task_times(kernel, &process->threads[i]);
		out->user_ns += times.user_ns;
		out->system_ns += times.system_ns;
	}
	return 0;
}

/* The caller uses CPU time at the same rate as the workload that has no `command`. */
static struct cpu_times caller_times(const struct kernel *kernel)
{
	const struct model_workload *plan =
		vec_find(workload, &kernel->model->workloads, !workload->command && workload->duration);
	return plan ? scale_times(plan->end.times, kernel->now, plan->duration) : (struct cpu_times){ 0 };
}

int fake_read_times(struct backend *backend, struct time_owner owner, struct cpu_times *out)
{
	const struct kernel *kernel = kernel_of(backend);
	const struct model_task *task = model_task(kernel->model, owner.tid);
	if (owner.kind == TIMES_OF_CPU) {
		const struct model_cpu *cpu = model_cpu(kernel->model, owner.cpu);
		*out = cpu_times_of(kernel, owner.cpu);
		return cpu && cpu_is_online(kernel, cpu) ? 0 : -ENODEV;
	}
	if (owner.kind == TIMES_OF_THREAD && owner.tid == OWN_TASK) {
		*out = caller_times(kernel);
		return 0;
	}
	if (owner.kind == TIMES_OF_WORKLOAD || (kernel->run && owner.tid == kernel->run->pid)) {
		*out = run_times(kernel);
		return 0;
	}
	if (owner.kind == TIMES_OF_PROCESS)
		return process_times(kernel, task, out);
	if (!task || !span_has(task_life(task, kernel->run), kernel->now))
		return -ESRCH;
	*out = task_times(kernel, task);
	return 0;
}

/* How well a workload's `command` fits: 0 for not at all, and more for a longer text. */
static size_t fit(const struct model_workload *workload, const char *command)
{
	if (!workload->command)
		return 1;
	return strstr(command, workload->command) ? 2 + strlen(workload->command) : 0;
}

/* The workloads that fit best take turns. The loader adds a default, so one always fits. */
static const struct model_workload *plan_for(const struct kernel *kernel, const char *command, uint64_t repeat)
{
	const struct fake_model *model = kernel->model;
	size_t best = 1, count = 0;
	vec_each (workload, &model->workloads) {
		size_t score = fit(workload, command);
		count = score > best ? 1 : count + (score == best);
		best = score > best ? score : best;
	}
	const struct model_workload *plan = model->workloads.at;
	for (uint64_t turn = (repeat - 1) % (count ?: 1); fit(plan, command) != best || turn--;)
		plan++;
	return plan;
}

static char *command_line(struct pool *pool, const char *const *argv)
{
	size_t n_words = 0;
	while (argv[n_words])
		n_words++;
	return text_join(pool, argv, n_words, " ");
}

int fake_hold_workload(struct backend *backend, const char *const *argv, pid_t *pid)
{
	struct kernel *kernel = kernel_of(backend);
	if (live_run(kernel))
		return -EBUSY;
	struct run *run = pool_one(kernel->pool, struct run);
	run->number = kernel->run ? kernel->run->number + 1 : 1;
	run->pid = FIRST_MADE_UP_PID + (pid_t)(run->number % (INT_MAX / 2));
	run->command = command_line(kernel->pool, argv);
	run->comm = pool_strndup(kernel->pool, argv[0] ? basename(argv[0]) : "", COMM_LENGTH);
	run->repeat = map_count(&kernel->command_index, run->command, strlen(run->command)) + 1;
	run->plan = plan_for(kernel, run->command, run->repeat);
	run->life = (struct span){ NEVER, NEVER };
	run->last_id = kernel->last_id;
	vec_append(kernel->pool, &run->affinity, &kernel->affinity);
	kernel->earlier_runs = all_run_times(kernel);
	kernel->run = run;
	*pid = run->pid;
	return 0;
}

static void counters_meet_exec(struct kernel *kernel, const struct run *run)
{
	vec_each (descriptor, &kernel->descriptors) {
		struct counter *counter = descriptor->counter;
		if (!counter)
			continue;
		const struct perf_event_attr *attr = &counter->attr.base;
		if (kernel->model->entries_vary_by_run)
			choose_entries(kernel, counter);
		if (counter->kind != TARGET_WORKLOAD || !attr->enable_on_exec ||
		    !(counter->on_caller ? attr->inherit && counter->id <= run->last_id : counter->run == run))
			continue;
		set_enabled(kernel, counter, true);
		counter->run = run;
	}
}

int fake_start_workload(struct backend *backend, const char *const *argv, bool silent UNUSED)
{
	struct kernel *kernel = kernel_of(backend);
	pid_t pid;
	if (!kernel->run || kernel->run->state != RUN_HELD) {
		int refusal = fake_hold_workload(backend, argv, &pid);
		if (refusal)
			return refusal;
	}
	struct run *run = kernel->run;
	const struct model_workload *plan = run->plan;
	if (plan->exec_error) {
		run->state = RUN_REAPED;
		run->life.until = kernel->now;
		return -plan->exec_error;
	}
	run->full_duration = plan->duration;
	run->end = plan->end;
	if (plan->noise > 0 && plan->duration != NEVER) {
		run->full_duration =
			(uint64_t)((long double)plan->duration * noise_factor(kernel, plan->noise, &run->number, 1));
		run->end.times = scale_times(plan->end.times, run->full_duration, plan->duration);
	}
	run->state = RUN_STARTED;
	run->life = (struct span){ kernel->now, time_plus(kernel->now, run->full_duration) };
	counters_meet_exec(kernel, run);
	return 0;
}

int fake_signal_workload(struct backend *backend, int signal)
{
	struct kernel *kernel = kernel_of(backend);
	struct run *run = kernel->run;
	if (!live_run(kernel))
		return -ESRCH;
	if (signal != SIGKILL && signal != SIGTERM && signal != SIGINT && signal != SIGHUP)
		return 0;
	bool caught = signal != SIGKILL && run->state == RUN_STARTED;
	uint64_t end = time_plus(kernel->now, caught ? run->plan->linger : 0);
	if (end >= run->life.until)
		return 0;
	bool exits = caught && run->plan->exit_on_signal >= 0;
	run->state = RUN_STARTED;
	run->life.until = end;
	run->end.signal = exits ? 0 : signal;
	run->end.exit_code = exits ? run->plan->exit_on_signal : 0;
	return 0;
}

int fake_run_hook(struct backend *backend, const char *command, bool silent UNUSED, struct workload_end *out)
{
	struct kernel *kernel = kernel_of(backend);
	uint64_t duration = 0;
	*out = (struct workload_end){ 0 };
	vec_each (hook, &kernel->model->hooks)
		if (fit(hook, command)) {
			*out = hook->end;
			duration = hook->duration;
		}
	fake_advance(backend, time_plus(kernel->now, duration));
	return 0;
}
