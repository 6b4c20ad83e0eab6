/* Switching counters, and reading them. Nothing here allocates once the order is made. */
#include "engine/session/counters.h"

#include "base/text.h"

#include <errno.h>

/* A group read gives ECHILD while a child is exiting, and that child may have lost its CPU for a time slice. */
enum { ECHILD_RETRIES = 20000 };

static HOT ssize_t read_words(struct counters *counters, const struct slot *slot, size_t n_words)
{
	ssize_t got;
	int tries = 0;
	do
		got = counters_call(counters->backend, read_counter, slot->handle, counters->words,
				    n_words * sizeof *counters->words);
	while ((got == -ECHILD || got == -EINTR) && ++tries < ECHILD_RETRIES);
	return got;
}

static void take(struct slot *slot, uint64_t value, uint64_t enabled_ns, uint64_t running_ns)
{
	slot->after = (struct reading){ slot->carried.value + value, slot->carried.enabled_ns + enabled_ns,
					slot->carried.running_ns + running_ns };
	slot->after_unknown = false;
}

/* `got` is -errno, or the length of a read that was too short. */
static void lose(struct counters *counters, struct slot *slot, ssize_t got)
{
	slot->after_unknown = true;
	counters->logs[slot->event.pos].read_errno = got < 0 ? (int)-got : got ? EMSGSIZE : ENODATA;
}

static bool read_alone(struct counters *counters, struct slot *slot)
{
	const uint64_t *words = counters->words;
	ssize_t got = read_words(counters, slot, WORDS_ALONE);
	if (got == WORDS_ALONE * sizeof *words)
		take(slot, words[0], words[1], words[2]);
	else
		lose(counters, slot, got);
	return !slot->after_unknown;
}

/* How many values a group read gave; 0 if it makes no sense. */
static uint64_t values_in(const struct counters *counters, ssize_t got)
{
	size_t n_words = got > 0 ? (size_t)got / sizeof *counters->words : 0;
	return n_words > WORDS_BEFORE_VALUES && counters->words[0] == n_words - WORDS_BEFORE_VALUES ? counters->words[0]
												    : 0;
}

/* A shared read must not let one event's failure spoil the others. Members can be read alone, but the leader only with
 * its group, so a member that cannot be read is given up. */
static void rescue_shared_read(struct counters *counters, struct bundle *bundle, struct slot *leader)
{
	bundle_each (slot, counters, bundle) {
		if (slot == leader || !slot->in_group || read_alone(counters, slot))
			continue;
		counters_call(counters->backend, close, slot->handle);
		slot->handle = NO_HANDLE;
		slot->status = SLOT_FAILED;
		slot->in_group = false;
		bundle->n_grouped--;
		counters->some_given_up = true;
	}
	ssize_t got = read_words(counters, leader, WORDS_BEFORE_VALUES + bundle->n_grouped);
	if (values_in(counters, got))
		take(leader, counters->words[WORDS_BEFORE_VALUES], counters->words[1], counters->words[2]);
	else
		lose(counters, leader, got);
}

static void read_group(struct counters *counters, struct bundle *bundle, struct slot *leader)
{
	const uint64_t *words = counters->words, *value = words + WORDS_BEFORE_VALUES;
	ssize_t got = read_words(counters, leader, WORDS_BEFORE_VALUES + bundle->n_grouped);
	uint64_t n_values = values_in(counters, got);
	if (!n_values && bundle->batch->is_shared_read) {
		rescue_shared_read(counters, bundle, leader);
		return;
	}
	bundle_each (slot, counters, bundle) {
		if (!slot->in_group)
			continue;
		if (!n_values)
			lose(counters, slot, got);
		else if (n_values == bundle->n_grouped || slot == leader)
			take(slot, *value++, words[1], words[2]);
		else /* the group fell apart when its CPU went offline */
			read_alone(counters, slot);
	}
}

static struct time_owner owner_of(const struct counters *counters, const struct slot *slot)
{
	if (!slot->subject)
		return (struct time_owner){ cpu_is_any(slot->cpu) ? TIMES_OF_WORKLOAD : TIMES_OF_CPU, 0, slot->cpu };
	if (counters_time_whole_processes(counters))
		return (struct time_owner){ TIMES_OF_PROCESS, slot->subject->pid, ANY_CPU };
	return (struct time_owner){ TIMES_OF_THREAD, slot->subject->tid, ANY_CPU };
}

/* With `as_baseline` the slot is to go on from here. Returns 0 or -errno. */
static int read_time(struct counters *counters, struct slot *slot, bool as_baseline)
{
	enum event_source source = slot_event(counters, slot)->source;
	uint64_t ns = counters->counted_ns;
	if (source != SOURCE_DURATION_TIME) {
		struct time_owner owner = owner_of(counters, slot);
		struct cpu_times times;
		if (as_baseline && owner.kind == TIMES_OF_WORKLOAD)
			return 0; /* a command's times are its whole, as in the report's last lines */
		int rc = counters_call(counters->backend, read_times, owner, &times);
		if (rc < 0)
			return rc;
		ns = source == SOURCE_USER_TIME ? times.user_ns : times.system_ns;
	}
	uint64_t offset = slot->after.value - ns; /* wraps, and take() wraps it back */
	if (as_baseline)
		slot->carried = (struct reading){ offset, offset, offset };
	else
		take(slot, ns, ns, ns);
	return 0;
}

static void update_time(struct counters *counters, struct slot *slot, bool as_baseline)
{
	int rc = read_time(counters, slot, as_baseline);
	if (rc < 0)
		lose(counters, slot, rc);
	if (rc < 0 && as_baseline)
		slot->status = SLOT_FAILED;
}

/* duration_time and a command's times are kept whether their events are on or not. */
static bool time_is_running(const struct counters *counters, const struct slot *slot)
{
	return slot->status == SLOT_OPEN &&
	       (counters->states[slot->event.pos].on || slot_event(counters, slot)->source == SOURCE_DURATION_TIME ||
		(!slot->subject && cpu_is_any(slot->cpu)));
}

static HOT void read_bundle(struct counters *counters, struct bundle *bundle)
{
	bool group_is_read = false;
	bundle_each (slot, counters, bundle) {
		if (slot->in_group && !group_is_read)
			read_group(counters, bundle, slot);
		else if (!slot->in_group && slot->status == SLOT_OPEN)
			read_alone(counters, slot);
		group_is_read |= slot->in_group;
	}
}

void counters_retire_bundle(struct counters *counters, struct bundle *bundle)
{
	struct slot *slot = bundle_slots(counters, bundle);
	if (!bundle_is_time(bundle)) {
		read_bundle(counters, bundle);
	} else if (time_is_running(counters, slot) && read_time(counters, slot, false) < 0) {
		counters->logs[slot->event.pos].read_errno = ESRCH;
		slot->lost_counts = true;
	}
	counters_close_bundle(counters, bundle);
}

HOT void counters_read(struct counters *counters)
{
	const uint32_t *order = counters_order(counters);
	for (size_t i = 0; i < counters->bundles.n; i++) {
		struct bundle *bundle = &counters->bundles.at[order[i]];
		if (!bundle_is_time(bundle))
			read_bundle(counters, bundle);
		else if (time_is_running(counters, bundle_slots(counters, bundle)))
			update_time(counters, bundle_slots(counters, bundle), false);
	}
}

HOT void counters_begin_interval(struct counters *counters)
{
	vec_each (slot, &counters->slots) {
		slot->before = slot->after;
		slot->before_unknown = slot->after_unknown;
	}
}

/* Switches those of the bundle's counters whose events are `chosen`. A group follows its leader. */
static int switch_bundle(struct counters *counters, struct bundle *bundle, bool on, bool only_chosen)
{
	bool leader_is_done = false;
	bundle_each (slot, counters, bundle) {
		const struct event_state *state = &counters->states[slot->event.pos];
		bool is_member = slot->in_group && leader_is_done;
		leader_is_done |= slot->in_group;
		bool is_on = state->on || slot_event(counters, slot)->source == SOURCE_DURATION_TIME;
		if (slot->status != SLOT_OPEN || is_member || !(only_chosen ? state->chosen : is_on))
			continue;
		int rc = 0;
		if (!bundle_is_time(bundle))
			rc = on ? counters_call(counters->backend, enable, slot->handle)
				: counters_call(counters->backend, disable, slot->handle);
		else if (!only_chosen || bundle->batch->anchor->source != SOURCE_DURATION_TIME)
			update_time(counters, slot, on);
		if (rc < 0)
			return rc;
	}
	return 0;
}

int counters_start_bundle(struct counters *counters, struct bundle *bundle)
{
	return switch_bundle(counters, bundle, true, false);
}

static bool has_name(const struct event *event, const char *name)
{
	return !name || text_equal(event->name, name) || text_equal(event->unique_name, name);
}

static bool choose(struct counters *counters, const char *name, bool on)
{
	bool found = !name;
	vec_each (batch, &counters->batches) {
		bool group_is_named = false;
		vec_each (pos, &batch->events) {
			const struct event *event = &counters->events->events.at[pos->pos];
			group_is_named |= event->group.id && has_name(event, name);
		}
		vec_each (pos, &batch->events) {
			const struct event *event = &counters->events->events.at[pos->pos];
			struct event_state *state = &counters->states[pos->pos];
			bool named = event->group.id ? group_is_named : has_name(event, name);
			state->chosen = named && state->on != on;
			state->on ^= state->chosen;
			found |= named;
		}
	}
	return found;
}

bool counters_switch(struct counters *counters, const char *name, bool on, bool *found, struct error *err)
{
	const uint32_t *order = counters_order(counters);
	size_t n = counters->bundles.n, first = 0;
	/* A whole family is on whenever one of its members is: it starts first, as it stops last. */
	while (on && first < n && !bundle_slots(counters, &counters->bundles.at[order[first]])->whole_family)
		first++;
	*found = choose(counters, name, on);
	for (size_t i = 0; i < n; i++) {
		struct bundle *bundle = &counters->bundles.at[order[(first + i) % n]];
		int rc = switch_bundle(counters, bundle, on, true);
		if (rc < 0)
			return error_set(err, -rc, "cannot %s %s", on ? "enable" : "disable",
					 bundle->batch->anchor->unique_name);
	}
	return true;
}
