/* perf_event_open, with its refusals in the kernel's order, and the table of descriptors. */
#include "backend/fake/kernel.h"

enum {
	KNOWN_FLAGS = PERF_FLAG_FD_NO_GROUP | PERF_FLAG_FD_OUTPUT | PERF_FLAG_PID_CGROUP | PERF_FLAG_FD_CLOEXEC,
	KNOWN_READ_FORMATS = 0x1f,
	LONGEST_ATTR = 4096,
	LONGEST_READ = 16 * 1024,
};

struct descriptor *find_descriptor(const struct kernel *kernel, int fd)
{
	if (fd < FIRST_HANDLE || (size_t)(fd - FIRST_HANDLE) >= kernel->descriptors.n)
		return NULL;
	struct descriptor *descriptor = &kernel->descriptors.at[fd - FIRST_HANDLE];
	return descriptor->counter || descriptor->cgroup ? descriptor : NULL;
}

static bool descriptor_is_free(const struct kernel *kernel)
{
	return FIRST_HANDLE + kernel->descriptors.n - kernel->free_handles.n < kernel->descriptor_limit;
}

static int add_descriptor(struct kernel *kernel, struct descriptor descriptor)
{
	if (kernel->free_handles.n) {
		int fd = kernel->free_handles.at[--kernel->free_handles.n];
		kernel->descriptors.at[fd - FIRST_HANDLE] = descriptor;
		return fd;
	}
	/* Closing runs while pools are freed, so it must not allocate. */
	kernel->free_handles.at = vec_make_room(kernel->pool, kernel->free_handles.at, &kernel->free_handles.room,
						kernel->descriptors.n + 1, sizeof(int));
	vec_add(kernel->pool, &kernel->descriptors, descriptor);
	return FIRST_HANDLE + (int)kernel->descriptors.n - 1;
}

static int copy_attr(const struct kernel *kernel, struct perf_event_attr *given, union counter_attr *attr)
{
	size_t size = given->size ?: PERF_ATTR_SIZE_VER0, known = kernel->model->attr_size;
	bool fits = size >= PERF_ATTR_SIZE_VER0 && size <= LONGEST_ATTR;
	for (size_t i = known; fits && i < size; i++)
		fits = !((const unsigned char *)given)[i];
	if (!fits) {
		given->size = (uint32_t)known;
		return -E2BIG;
	}
	memcpy(attr, given, size < known ? size : known);
	return attr->base.read_format & ~(uint64_t)KNOWN_READ_FORMATS ? -EINVAL : 0;
}

static int find_target(const struct kernel *kernel, struct counter *counter, pid_t pid)
{
	const struct run *run = live_run(kernel);
	if (pid == ANY_TASK) {
		counter->kind = TARGET_CPU;
		return 0;
	}
	counter->on_caller = pid == OWN_TASK;
	if (counter->on_caller || (run && pid == run->pid)) {
		counter->kind = TARGET_WORKLOAD;
		counter->run = counter->on_caller ? NULL : run;
		return 0;
	}
	const struct model_task *task = counter->own.task = model_task(kernel->model, pid);
	counter->kind = TARGET_TASK;
	counter->run = task && task->pid == WORKLOAD_PID ? run : NULL;
	return task && span_has(task_life(task, run), kernel->now) ? 0 : -ESRCH;
}

static bool task_has_exited(const struct kernel *kernel, const struct counter *counter)
{
	if (counter->own.task)
		return task_life(counter->own.task, counter->run).until <= kernel->now;
	return counter->run && !counter->on_caller && counter->run->life.until <= kernel->now;
}

static int find_cgroup(const struct kernel *kernel, struct counter *counter, int fd)
{
	const struct descriptor *descriptor = find_descriptor(kernel, fd);
	if (!descriptor || !descriptor->cgroup)
		return -EBADF;
	counter->cgroup = descriptor->cgroup;
	counter->cgroup_life = descriptor->cgroup_life;
	return span_has(*counter->cgroup_life, kernel->now) ? 0 : -ENOENT;
}

static int check_target(const struct kernel *kernel, const struct counter *counter)
{
	if (counter->kind != TARGET_CPU)
		return counter->own.task && counter->own.task->foreign && !kernel->model->privileged ? -EACCES : 0;
	if (is_denied(kernel, 1))
		return -EACCES;
	const struct model_cpu *cpu = model_cpu(kernel->model, counter->cpu);
	return cpu && cpu_is_online(kernel, cpu) ? 0 : -ENODEV;
}

static int check_group(const struct counter *counter, const struct counter *leader)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	if (leader->leader != leader || attr->pinned || attr->exclusive || !cpu_equal(counter->cpu, leader->cpu) ||
	    counter->kind != leader->kind || counter->own.task != leader->own.task ||
	    counter->on_caller != leader->on_caller || counter->cgroup != leader->cgroup)
		return -EINVAL;
	int refusal = pmu_accept_member(counter, leader);
	if (refusal)
		return refusal;
	size_t size = leader->group_size + 1;
	if (read_size(KNOWN_READ_FORMATS, size) <= LONGEST_READ)
		return 0;
	uint64_t formats = attr->read_format;
	for (const struct counter *member = leader; member; member = member->next_member)
		formats |= member->attr.base.read_format & PERF_FORMAT_GROUP ? member->attr.base.read_format : 0;
	return read_size(formats, size) > LONGEST_READ ? -E2BIG : 0;
}

static int injected_refusal(struct kernel *kernel, const struct counter *counter)
{
	const struct model_entry *entry = find_entry(kernel, counter, counter->own.task);
	if (!entry || !entry->fail.open)
		return 0;
	uint64_t *count = &kernel->open_failures[entry - kernel->model->entries.at];
	return failure_strikes(kernel, &entry->fail, count) ? -entry->fail.open : 0;
}

/* How many debug registers are in use where the counter counts; NULL if it needs none. */
static uint64_t *breakpoints_beside(struct kernel *kernel, const struct counter *counter, bool make)
{
	if (counter->pmu->type != PERF_TYPE_BREAKPOINT || !kernel->model->breakpoints)
		return NULL;
	int key[] = { (int)counter->kind, counter->own.task ? counter->own.task->tid : 0, counter->cpu.number };
	size_t index = map_find(&kernel->breakpoint_index, key, sizeof key);
	if (index == MAP_ABSENT && make) {
		index = map_intern(&kernel->breakpoint_index, key, sizeof key, kernel->breakpoints_used.n);
		vec_add(kernel->pool, &kernel->breakpoints_used, 0);
	}
	return &kernel->breakpoints_used.at[index];
}

static int by_start(const void *a, const void *b)
{
	const struct model_task *left = ((const struct counter_part *)a)->task,
				*right = ((const struct counter_part *)b)->task;
	return COMPARE(left->life.from, right->life.from) ?: COMPARE(left->tid, right->tid);
}

/* A task that exists already is not covered, and so neither are its own later children. */
static void add_children(struct kernel *kernel, struct counter *counter, const struct model_task *first)
{
	const struct run *run = counter->run;
	for (size_t done = 0;; first = counter->children.at[done++].task->first_child) {
		for (const struct model_task *child = first; child; child = child->next_sibling)
			if (task_life(child, run).from > kernel->now)
				vec_add(kernel->pool, &counter->children, (struct counter_part){ .task = child });
		if (done == counter->children.n)
			break;
	}
	vec_sort(&counter->children, by_start);
}

/* Gives the counter its rate from `other_rates`, or notes that the fixture says nothing of its event. */
static void choose_other_rate(struct kernel *kernel, struct counter *counter)
{
	const struct model_pmu *pmu = counter->pmu;
	const struct perf_event_attr *attr = &counter->attr.base;
	struct event_numbers code = counter->code;
	if (pmu->highest_other_rate) {
		/* The PMU's type is left out, so that an event has the same rate on every box. */
		bool generic = is_generic_type(code.type);
		uint64_t keys[] = { generic ? code.type : PERF_TYPE_RAW,
				    generic ? code.config[0] & UINT32_MAX : code.config[0], code.config[1],
				    code.config[2], code.config[3] };
		counter->other_rate =
			pmu->lowest_other_rate + seeded_bits(kernel, keys, ARRAY_LENGTH(keys)) %
							 (pmu->highest_other_rate - pmu->lowest_other_rate + 1);
	} else if ((pmu_has_counters(pmu) || pmu->driver == DRIVER_MSR) && !is_named_by_entry(counter) &&
		   map_add(&kernel->uncovered_index, &code, sizeof code)) {
		vec_add(kernel->pool, &kernel->uncovered,
			(struct uncovered_event){
				pmu->name,
				attr->type,
				{ attr->config, attr->config1, attr->config2, counter->attr.config3 } });
	}
}

const uncovered_events *fake_uncovered_events(struct backend *backend)
{
	return &kernel_of(backend)->uncovered;
}

/* Whether a `runs_on` or an affinity may tell the CPU of the counter's task. */
static bool may_know_cpu(const struct kernel *kernel, const struct counter *counter)
{
	struct itinerary itinerary = itinerary_of(kernel, counter->own.task, counter->run);
	return itinerary.route->stays.n || itinerary.affinity.n ||
	       (counter->on_caller && vec_any(workload, &kernel->model->workloads, workload->route.stays.n));
}

static int install(struct kernel *kernel, const struct counter *draft, struct counter *leader)
{
	struct counter *counter = pool_copy(kernel->pool, draft, 1, sizeof *draft);
	counter->id = ++kernel->last_id;
	counter->enabled = !counter->attr.base.disabled;
	counter->opened = counter->settled = kernel->now;
	counter->frozen = NEVER;
	counter->leader = leader ?: counter;
	counter->previous_member = counter;
	counter->group_size = 1;
	counter->group_pmu = counter->pmu;
	if (counter->attr.base.inherit && counter->kind != TARGET_CPU)
		add_children(kernel, counter,
			     counter->own.task ? counter->own.task->first_child : kernel->model->workload_children);
	kernel->last_rank++;
	for (size_t i = 0; i < n_parts(counter); i++)
		part_at(counter, i)->rank = kernel->last_rank;
	choose_other_rate(kernel, counter);
	choose_entries(kernel, counter);
	if (leader)
		join_group(counter);
	if (counter->pmu->is_core || counter->leader->starved)
		counter->leader->starved = group_starves(kernel, counter->leader);
	return add_descriptor(kernel, (struct descriptor){ .counter = counter });
}

/* The checks that come once the leader and the task are known. */
static int admit(struct kernel *kernel, struct counter *counter, const struct counter *leader, int cgroup_fd)
{
	bool bad_cpu =
		counter->cpu.number == -1 ? counter->kind == TARGET_CPU : !model_cpu(kernel->model, counter->cpu);
	if (bad_cpu ||
	    (leader && counter->kind != TARGET_CPU && leader->attr.base.inherit != counter->attr.base.inherit))
		return -EINVAL;
	int refusal = pmu_accept(kernel, counter, leader);
	if (!refusal && cgroup_fd >= 0)
		refusal = counter->pmu->is_uncore ? -EINVAL : find_cgroup(kernel, counter, cgroup_fd);
	if (refusal)
		return refusal;
	if (counter->holder && !entry_names_cpu(kernel, counter, counter->entry_cpu))
		counter->entry_cpu = listed_holder(kernel, counter->pmu, counter->holder);
	refusal = injected_refusal(kernel, counter) ?: check_target(kernel, counter);
	if (!refusal && is_cpu_probe(kernel, counter) && !may_know_cpu(kernel, counter))
		return -EOPNOTSUPP;
	if (!refusal && leader)
		refusal = check_group(counter, leader);
	uint64_t *breakpoints = refusal ? NULL : breakpoints_beside(kernel, counter, true);
	if (breakpoints && *breakpoints == kernel->model->breakpoints)
		return -ENOSPC;
	if (breakpoints)
		++*breakpoints;
	return refusal;
}

int fake_perf_event_open(struct backend *backend, struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
			 unsigned long flags)
{
	struct kernel *kernel = kernel_of(backend);
	struct counter counter = { .cpu = { cpu }, .entry_cpu = { cpu } };
	bool in_cgroup = flags & PERF_FLAG_PID_CGROUP;
	int refusal = flags & ~(unsigned long)KNOWN_FLAGS ? -EINVAL : copy_attr(kernel, attr, &counter.attr);
	if (refusal)
		return refusal;
	if (is_denied(kernel, counter.attr.base.exclude_kernel ? 3 : 2))
		return -EACCES;
	if (in_cgroup && (pid < 0 || cpu == -1))
		return -EINVAL;
	if (!descriptor_is_free(kernel))
		return -EMFILE;
	struct counter *leader = NULL;
	if (group_fd != -1) {
		const struct descriptor *descriptor = find_descriptor(kernel, group_fd);
		if (!descriptor || !descriptor->counter)
			return -EBADF;
		leader = flags & PERF_FLAG_FD_NO_GROUP ? NULL : descriptor->counter;
	}
	if (leader && task_has_exited(kernel, leader))
		return kernel->model->kernel_version < LINUX_VERSION(6, 2) ? -EINVAL : -ENODEV;
	refusal = find_target(kernel, &counter, in_cgroup ? ANY_TASK : pid)
			  ?: admit(kernel, &counter, leader, in_cgroup ? pid : -1);
	return refusal ?: install(kernel, &counter, leader);
}

static int to_handle(int fd, struct handle *out)
{
	*out = fd < 0 ? NO_HANDLE : (struct handle){ fd };
	return fd < 0 ? fd : 0;
}

int fake_open_counter(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	union counter_attr attr = request->attr;
	bool in_cgroup = handle_is_open(request->cgroup);
	if (attr.base.size > sizeof attr)
		attr.base.size = sizeof attr;
	return to_handle(fake_perf_event_open(backend, &attr.base, in_cgroup ? request->cgroup.fd : request->tid,
					      request->cpu.number, request->leader.fd,
					      in_cgroup ? PERF_FLAG_PID_CGROUP : 0),
			 out);
}

int fake_open_cgroup(struct backend *backend, const char *path, struct handle *out)
{
	struct kernel *kernel = kernel_of(backend);
	const struct model_cgroup *cgroup = cgroup_at(kernel, path);
	if (!descriptor_is_free(kernel))
		return to_handle(-EMFILE, out);
	const struct span *life = cgroup ? cgroup_life_at(cgroup, kernel->now) : NULL;
	return to_handle(life ? add_descriptor(kernel, (struct descriptor){ .cgroup = cgroup, .cgroup_life = life })
			      : -ENOENT,
			 out);
}

void fake_close(struct backend *backend, struct handle handle)
{
	struct kernel *kernel = kernel_of(backend);
	struct descriptor *descriptor = find_descriptor(kernel, handle.fd);
	if (!descriptor)
		return;
	struct counter *counter = descriptor->counter;
	if (counter) {
		uint64_t *breakpoints = breakpoints_beside(kernel, counter, false);
		if (breakpoints)
			--*breakpoints;
		leave_group(kernel, counter);
		forget_user_page(kernel, counter);
		pool_release(counter->children.at);
		pool_release(counter->filter);
		pool_release(counter->affinity.at);
		pool_release(counter);
	}
	*descriptor = (struct descriptor){ 0 };
	kernel->free_handles.at[kernel->free_handles.n++] = handle.fd;
}
