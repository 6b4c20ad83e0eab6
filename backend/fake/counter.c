/* What an open counter shows. Nothing ticks: a reading is worked out from the time for which it has been on. */
#include "backend/fake/kernel.h"

enum { FORMAT_LOST = 1 << 4 }; /* older headers lack it */

static bool conditions_hold(const struct kernel *kernel, const struct counter *counter, const struct model_entry *entry)
{
	const struct run *run = live_run(kernel);
	const char *command = run ? run->command : kernel->own_command;
	return span_has(entry->when, kernel->now) && (!entry->filter || text_same(entry->filter, counter->filter)) &&
	       (!entry->command || (command && strstr(command, entry->command))) &&
	       (!entry->run || (run && run->repeat == entry->run));
}

static const struct model_entry *later_entry(const struct kernel *kernel, const struct counter *counter,
					     const struct coverage *coverage, const struct model_entry *best)
{
	size_t index = map_find(&kernel->model->coverage_index, coverage, sizeof *coverage);
	const struct posting *posting = index == MAP_ABSENT ? NULL : kernel->model->postings.at[index];
	while (posting && !conditions_hold(kernel, counter, posting->entry))
		posting = posting->earlier;
	return posting && (!best || posting->entry > best) ? posting->entry : best;
}

/* The last of `best` and the entries for exactly this target. */
static const struct model_entry *entry_for_target(const struct kernel *kernel, const struct counter *counter,
						  enum target_kind kind, int id, const struct model_entry *best)
{
	const struct perf_event_attr *attr = &counter->attr.base;
	enum counting_mode mode = attr->exclude_user == attr->exclude_kernel ? MODE_ALL
				  : attr->exclude_kernel                     ? MODE_USER
									     : MODE_KERNEL;
	uint32_t cgroup = counter->cgroup ? (uint32_t)(counter->cgroup - kernel->model->cgroups.at) + 1 : 0;
	array_each (event, counter->events)
		for (unsigned by_mode = 0; *event != MAP_ABSENT && by_mode <= (mode != MODE_ALL); by_mode++)
			for (unsigned by_cgroup = 0; by_cgroup <= (cgroup != 0); by_cgroup++) {
				struct coverage coverage = { (uint32_t)*event, by_cgroup ? cgroup : 0,
							     by_mode ? mode : MODE_ALL, kind, id };
				best = later_entry(kernel, counter, &coverage, best);
			}
	return best;
}

const struct model_entry *find_entry(const struct kernel *kernel, const struct counter *counter,
				     const struct model_task *task)
{
	const struct model_entry *for_all = entry_for_target(kernel, counter, TARGET_ALL, 0, NULL);
	if (task)
		return entry_for_target(kernel, counter, TARGET_TASK, task->tid, for_all);
	return entry_for_target(kernel, counter, counter->kind,
				counter->kind == TARGET_CPU ? counter->entry_cpu.number : 0, for_all);
}

bool entry_names_cpu(const struct kernel *kernel, const struct counter *counter, struct cpu cpu)
{
	return entry_for_target(kernel, counter, TARGET_CPU, cpu.number, NULL);
}

struct span part_life(const struct counter *counter, const struct counter_part *part)
{
	const struct run *run = counter->on_caller ? counter->leader->run : counter->run;
	struct span life = { 0, NEVER };
	if (part->task)
		life = task_life(part->task, run);
	else if (run)
		life = run->life;
	else if (counter->cgroup)
		life = *counter->cgroup_life;
	life.until = MIN(life.until, counter->frozen);
	return life;
}

struct counter_part *part_at(struct counter *counter, size_t index)
{
	return index ? &counter->children.at[counter->n_exited + index - 1] : &counter->own;
}

size_t n_parts(const struct counter *counter)
{
	return 1 + counter->children.n - counter->n_exited;
}

size_t n_parts_by(struct counter *counter, uint64_t time)
{
	for (; counter->n_started < counter->children.n; counter->n_started++) {
		const struct model_task *next = counter->children.at[counter->n_started].task;
		if (next->pid != WORKLOAD_PID && next->life.from > time)
			break;
	}
	return 1 + counter->n_started - counter->n_exited;
}

void settle(const struct kernel *kernel, struct counter *counter)
{
	if (counter->enabled && counter->leader->enabled)
		for (size_t i = 0, n = n_parts_by(counter, kernel->now); i < n; i++) {
			struct counter_part *part = part_at(counter, i);
			part->on_time += span_overlap(part_life(counter, part), counter->settled, kernel->now);
		}
	counter->settled = kernel->now;
}

void set_enabled(const struct kernel *kernel, struct counter *counter, bool enabled)
{
	settle(kernel, counter);
	for (struct counter *member = counter->next_member; member && counter->leader == counter;
	     member = member->next_member)
		settle(kernel, member);
	counter->enabled = enabled;
	for (size_t i = 0; i < n_parts(counter); i++)
		part_at(counter, i)->in_error &= !enabled;
}

void join_group(struct counter *counter)
{
	struct counter *leader = counter->leader;
	counter->previous_member = leader->previous_member;
	counter->previous_member->next_member = counter;
	leader->previous_member = counter;
	leader->group_size++;
	if (pmu_has_counters(counter->pmu))
		leader->group_pmu = counter->pmu;
}

void leave_group(struct kernel *kernel, struct counter *counter)
{
	struct counter *leader = counter->leader;
	settle(kernel, counter);
	if (leader != counter) {
		counter->previous_member->next_member = counter->next_member;
		(counter->next_member ?: leader)->previous_member = counter->previous_member;
		leader->group_size--;
		counter->run = leader->run;
		counter->leader = counter->previous_member = counter;
		counter->next_member = NULL;
		counter->orphaned = is_topdown_metric(counter);
	}
	while (counter->next_member)
		leave_group(kernel, counter->next_member);
}

static struct counter_reading listed_reading(const struct model_entry *entry, uint64_t opened, uint64_t time)
{
	size_t n_before = vec_bisect(item, &entry->readings, item->time <= time);
	return n_before && entry->readings.at[n_before - 1].time > opened ? entry->readings.at[n_before - 1].reading
									  : (struct counter_reading){ 0 };
}

/* Unless the fixture says more, tasks run on the first online CPU that their PMU covers, so a counter bound to another
 * sees none of their time. */
static bool never_runs(const struct kernel *kernel, const struct counter *counter)
{
	return counter->leader->starved || (counter->kind != TARGET_CPU && !cpu_is_any(counter->cpu) &&
					    !cpu_equal(counter->cpu, first_online_cpu(kernel, counter->pmu)));
}

/* What the part has counted under its present entry's rate. */
static struct counter_reading rated_reading(const struct kernel *kernel, const struct counter *counter,
					    const struct counter_part *part)
{
	const struct model_entry uncovered = { .rate = { counter->other_rate, 1 },
					       .enabled = { 1, 1 },
					       .running = { 1, 1 } };
	const struct model_entry *entry = part->entry ?: &uncovered;
	const struct perf_event_attr *attr = &counter->attr.base;
	struct counter_reading reading = { .enabled = share_of(part->on_time, entry->enabled),
					   .running = share_of(part->placed_time, entry->enabled) };
	if (!never_runs(kernel, counter))
		reading.running +=
			share_of(share_of(part->on_time - part->scheduled_time, entry->enabled), entry->running);
	if (!entry->has_rate && attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK)
		reading.value = reading.running;
	else
		reading.value = (uint64_t)((uint128)reading.running * entry->rate.digits /
					   ((uint128)entry->rate.divisor * NS_PER_SECOND));
	if (entry->noise > 0)
		reading.value = (uint64_t)(uint128)((long double)reading.value * part->factor);
	return reading;
}

static void add_reading(struct counter_reading *sum, struct counter_reading more)
{
	sum->value += more.value;
	sum->enabled += more.enabled;
	sum->running += more.running;
}

static struct counter_reading part_reading(const struct kernel *kernel, const struct counter *counter,
					   const struct counter_part *part)
{
	if (part->entry && part->entry->has_readings)
		return listed_reading(part->entry, counter->opened,
				      span_overlap((struct span){ 0, part_life(counter, part).until }, 0, kernel->now));
	struct counter_reading reading = part->banked;
	add_reading(&reading, rated_reading(kernel, counter, part));
	return reading;
}

/* As in the kernel, a child that has exited leaves its counts with the parent, so that later reads can skip it. */
struct counter_reading take_reading(const struct kernel *kernel, struct counter *counter)
{
	struct counter_reading sum = { 0 };
	settle(kernel, counter);
	for (size_t i = 0; i < n_parts_by(counter, kernel->now);) {
		struct counter_part *part = part_at(counter, i);
		struct counter_reading reading = part_reading(kernel, counter, part);
		reading.value -= part->zero;
		if (!i || part->task->pid == WORKLOAD_PID || part->task->life.until > kernel->now) {
			add_reading(&sum, reading);
			i++;
			continue;
		}
		add_reading(&counter->exited, reading);
		struct counter_part first = *part_at(counter, 1);
		*part_at(counter, 1) = *part;
		*part = first;
		counter->n_exited++;
	}
	add_reading(&sum, counter->exited);
	return sum;
}

void choose_entries(struct kernel *kernel, struct counter *counter)
{
	settle(kernel, counter);
	for (size_t i = 0; i < n_parts(counter); i++) {
		struct counter_part *part = part_at(counter, i);
		const struct model_entry *entry = find_entry(kernel, counter, part->task);
		if (part->on_time && (entry != part->entry || (entry && entry->noise > 0))) {
			add_reading(&part->banked, rated_reading(kernel, counter, part));
			part->on_time = part->scheduled_time = part->placed_time = 0;
		}
		part->entry = entry;
		if (!entry)
			continue;
		uint64_t keys[] = { (uint64_t)(entry - kernel->model->entries.at),
				    kernel->run ? kernel->run->number : 0,
				    (uint64_t)(part->task ? part->task->tid : counter->entry_cpu.number) };
		part->factor = noise_factor(kernel, entry->noise, keys, ARRAY_LENGTH(keys));
	}
}

bool failure_strikes(const struct kernel *kernel, const struct model_failure *fail, uint64_t *count)
{
	if (!span_has(fail->when, kernel->now) || *count >= fail->times)
		return false;
	++*count;
	return true;
}

static struct model_failure failures_of(const struct counter *counter)
{
	return counter->own.entry ? counter->own.entry->fail : (struct model_failure){ 0 };
}

/* `error` if there is one and it strikes now, else 0. */
static int injected(const struct kernel *kernel, struct counter *counter, int error)
{
	return error && failure_strikes(kernel, &counter->own.entry->fail, &counter->failures) ? error : 0;
}

size_t read_size(uint64_t read_format, size_t group_size)
{
	size_t times = (size_t)__builtin_popcountll(read_format &
						    (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	size_t per_event = 1U + !!(read_format & PERF_FORMAT_ID) + !!(read_format & FORMAT_LOST);
	return sizeof(uint64_t) * (times + (read_format & PERF_FORMAT_GROUP ? 1 + group_size * per_event : per_event));
}

static char *put_word(char *cursor, bool wanted, uint64_t word)
{
	return wanted ? mempcpy(cursor, &word, sizeof word) : cursor;
}

static void put_readings(const struct kernel *kernel, struct counter *first, size_t count, uint64_t format,
			 char *cursor)
{
	bool as_group = format & PERF_FORMAT_GROUP;
	struct counter *member = first;
	for (size_t i = 0; i < count; i++, member = member->next_member) {
		struct counter_reading reading = take_reading(kernel, member);
		if (!i) {
			cursor = put_word(cursor, true, as_group ? count : reading.value);
			cursor = put_word(cursor, format & PERF_FORMAT_TOTAL_TIME_ENABLED, reading.enabled);
			cursor = put_word(cursor, format & PERF_FORMAT_TOTAL_TIME_RUNNING, reading.running);
		}
		cursor = put_word(cursor, as_group, reading.value);
		cursor = put_word(cursor, format & PERF_FORMAT_ID, member->id);
		cursor = put_word(cursor, format & FORMAT_LOST, 0);
	}
}

/* A pinned group that found no counter reads 0 bytes. So does a counter whose times we would have to invent. */
static bool reads_nothing(const struct kernel *kernel, struct counter *counter)
{
	for (size_t i = 0; is_cpu_probe(kernel, counter) && i < n_parts_by(counter, kernel->now); i++)
		if (part_at(counter, i)->on_time > part_at(counter, i)->scheduled_time)
			return true;
	return counter->orphaned || counter->own.in_error;
}

struct counter_reading counter_reading_now(const struct kernel *kernel, struct counter *counter)
{
	settle(kernel, counter->leader);
	return take_reading(kernel, counter);
}

bool counter_has_scripted_reads(const struct counter *counter)
{
	return failures_of(counter).read || (counter->own.entry && counter->own.entry->readings.n);
}

ssize_t fake_read_counter(struct backend *backend, struct handle handle, void *bytes, size_t size)
{
	const struct kernel *kernel = kernel_of(backend);
	const struct descriptor *descriptor = find_descriptor(kernel, handle.fd);
	if (!descriptor || !descriptor->counter)
		return descriptor ? -EISDIR : -EBADF;
	uint64_t format = descriptor->counter->attr.base.read_format;
	bool as_group = format & PERF_FORMAT_GROUP;
	struct counter *first = as_group ? descriptor->counter->leader : descriptor->counter;
	size_t count = 0;
	settle(kernel, first);
	int failure = reads_nothing(kernel, first) ? READ_EMPTY : 0;
	for (struct counter *member = first; member; member = as_group ? member->next_member : NULL, count++) {
		int own = injected(kernel, member, failures_of(member).read);
		failure = failure ?: own;
	}
	if (failure == READ_EMPTY)
		return 0;
	size_t length = read_size(format, count);
	if (size < length)
		return -ENOSPC;
	if (failure && failure != READ_SHORT)
		return -failure;
	put_readings(kernel, first, count, format, bytes);
	return (ssize_t)(failure ? length - sizeof(uint64_t) : length);
}

static void reset(const struct kernel *kernel, struct counter *counter)
{
	settle(kernel, counter);
	for (size_t i = 0; i < n_parts(counter); i++) {
		struct counter_part *part = part_at(counter, i);
		if (!i || part_life(counter, part).until > kernel->now)
			part->zero = part_reading(kernel, counter, part).value;
	}
}

static int enable(const struct kernel *kernel, struct counter *counter)
{
	int error = injected(kernel, counter, failures_of(counter).enable);
	if (error)
		return -error;
	set_enabled(kernel, counter, true);
	if (counter->on_caller && counter->run && counter->run->life.until <= kernel->now)
		counter->run = NULL; /* from here on the caller counts itself */
	return 0;
}

static int set_filter(struct kernel *kernel, struct counter *counter, const char *filter)
{
	if (counter->pmu->type != PERF_TYPE_TRACEPOINT)
		return -EINVAL;
	if (counter->filter)
		return -EEXIST;
	counter->filter = pool_strdup(kernel->pool, filter);
	choose_entries(kernel, counter);
	int error = injected(kernel, counter, failures_of(counter).filter);
	if (error) {
		pool_release(counter->filter);
		counter->filter = NULL;
		choose_entries(kernel, counter);
	}
	return -error;
}

static int switch_counters(const struct kernel *kernel, struct counter *counter, unsigned long request,
			   bool whole_group)
{
	int result = 0;
	for (struct counter *member = whole_group ? counter->leader : counter; member && !result;
	     member = whole_group ? member->next_member : NULL)
		if (request == PERF_EVENT_IOC_ENABLE)
			result = enable(kernel, member);
		else if (request == PERF_EVENT_IOC_DISABLE)
			set_enabled(kernel, member, false);
		else
			reset(kernel, member);
	return result;
}

int fake_ioctl(struct backend *backend, struct handle counter, unsigned long request, void *argument)
{
	struct kernel *kernel = kernel_of(backend);
	const struct descriptor *descriptor = find_descriptor(kernel, counter.fd);
	if (!descriptor || !descriptor->counter)
		return descriptor ? -ENOTTY : -EBADF;
	switch (request) {
	case PERF_EVENT_IOC_ENABLE:
	case PERF_EVENT_IOC_DISABLE:
	case PERF_EVENT_IOC_RESET:
		return switch_counters(kernel, descriptor->counter, request, (uintptr_t)argument & PERF_IOC_FLAG_GROUP);
	case PERF_EVENT_IOC_ID:
		if (!argument)
			return -EFAULT;
		put_word(argument, true, descriptor->counter->id);
		return 0;
	case PERF_EVENT_IOC_SET_FILTER:
		return argument ? set_filter(kernel, descriptor->counter, argument) : -EFAULT;
	default:
		return -ENOTTY;
	}
}
