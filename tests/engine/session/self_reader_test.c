/* What a thread's frames hold, and what it takes to read them. */
#include "backend/fake/fake.h"
#include "engine/event/parse.h"
#include "engine/session/self_reader.h"
#include "support/fake.h"

#include <errno.h>
#include <inttypes.h>

#define PLAIN                                                                                         \
	"pmus: {cpu: {type: 4, driver: topdown, general_counters: 4, generic: {bus-cycles: null},\n"  \
	"  format: {event: 'config:0-7', umask: 'config:8-15'}, events: {slots: 'event=0,umask=4',\n" \
	"  topdown-retiring: 'event=0,umask=0x80'}}}\n"                                               \
	"counters: [{event: r1, rate: 1000}, {event: r2, rate: 2000}, {event: r3, rate: 3000},\n"     \
	"  {event: cpu/slots/, rate: 4000}, {event: faults, rate: 5000}, {event: cs, rate: 6000},\n"  \
	"  {event: migrations, fail: {open: ENOENT}}, {event: r4, rate: 1000, fail: {read: EIO, after: 0.5}}]\n"
#define HYBRID                                                                                       \
	"machine: {cores: 2}\npmus: {cpu_atom: {type: 10, cpus: 0}, cpu_core: {type: 4, cpus: 1}}\n" \
	"workload: {runs_on: 0}\n"

enum { ATOM, CORE, TIMER, N_SCRIPTED, MOST_FDS = 32, FAILS = 1 };

/* One read on the hybrid. Times are in nanoseconds. */
struct step {
	/* What the kernel says of a counter on each kind of core, and of a timer on cpu_core: nothing if it is not to
	 * be asked, and an enabled time of FAILS for an error. */
	struct times {
		uint64_t enabled, running;
	} kernel[N_SCRIPTED];
	uint64_t on_atom, on_core, enabled; /* all 0 if they are not known */
};

/* Stands between a thread's reader and the fake. */
struct thread {
	struct counter_ops ops;
	const struct counter_ops *fake;
	struct backend *backend;
	struct event_list events;
	struct self_reader *reader;
	unsigned n_calls, n_registers, n_stamps, n_pages, n_timer_reads;
	unsigned unplaced_page; /* counted from 1 */
	int part_of_fd[MOST_FDS];
	const struct step *step;
};

static struct thread *thread_of(struct backend *backend)
{
	return CONTAINER_OF(backend->counters, struct thread, ops);
}

static int open_counter(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct thread *thread = thread_of(backend);
	const struct perf_event_attr *attr = &request->attr.base;
	int rc = thread->fake->open_counter(backend, request, out);
	if (rc == 0)
		thread->part_of_fd[out->fd] = !cpu_is_any(request->cpu) ? TIMER : attr->type == 10 ? ATOM : CORE;
	return rc;
}

static ssize_t read_counter(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	struct thread *thread = thread_of(backend);
	int part = thread->part_of_fd[counter.fd];
	thread->n_calls++;
	thread->n_timer_reads += part == TIMER;
	if (!thread->step)
		return thread->fake->read_counter(backend, counter, bytes, size);
	struct times times = thread->step->kernel[part];
	if (times.enabled == FAILS)
		return -EIO;
	memcpy(bytes, (uint64_t[]){ 0, times.enabled, times.running }, 3 * sizeof(uint64_t));
	return (ssize_t)size;
}

static int map_counter(struct backend *backend, struct handle counter,
		       const volatile struct perf_event_mmap_page **page)
{
	static const struct perf_event_mmap_page unplaced = { .cap_user_rdpmc = true, .cap_user_time = true };
	struct thread *thread = thread_of(backend);
	if (++thread->n_pages != thread->unplaced_page)
		return thread->fake->map_counter(backend, counter, page);
	*page = &unplaced;
	return 0;
}

static uint64_t read_pmc(struct backend *backend, uint32_t index)
{
	thread_of(backend)->n_registers++;
	return thread_of(backend)->fake->read_pmc(backend, index);
}

static uint64_t read_time_stamp(struct backend *backend)
{
	thread_of(backend)->n_stamps++;
	return thread_of(backend)->fake->read_time_stamp(backend);
}

static struct thread *start(const char *yaml, const char *events, unsigned unplaced_page)
{
	struct pool *pool = test_pool();
	struct backend *backend = test_fake(yaml);
	struct thread *thread = pool_make(
		pool,
		(struct thread){
			*backend->counters, backend->counters, backend, { pool }, .unplaced_page = unplaced_page });
	thread->ops.open_counter = open_counter;
	thread->ops.read_counter = read_counter;
	thread->ops.map_counter = map_counter;
	thread->ops.read_pmc = read_pmc;
	thread->ops.read_time_stamp = read_time_stamp;
	backend->counters = &thread->ops;

	struct event_context context = { machine_new(pool, backend, pool_make(pool, (struct notes){ .pool = pool })) };
	struct session_config config = { { TARGET_SELF, .no_inherit = true }, .reads_in_user_space = true };
	struct error err;
	uint64_t now_ns;
	assert_ok(events_parse(&context, events, &thread->events, &err), &err);
	struct session *session = session_new(pool, context.machine, &thread->events, &config);
	assert_ok(session_open(session, OWN_TASK, &err) && session_enable(session, NULL, true, &now_ns, &err), &err);
	thread->reader = self_reader_new(session);
	return thread;
}

static uint64_t *read_frame(const struct thread *thread, bool succeeds)
{
	uint64_t *frame = pool_array(test_pool(), self_reader_frame_words(thread->reader), uint64_t);
	assert_int_equal(self_read(thread->reader, frame), succeeds);
	return frame;
}

static struct counter_state state_in(const struct thread *thread, const uint64_t *frame, uint32_t event)
{
	return frame_state(self_reader_place(thread->reader, (struct event_pos){ event }), frame);
}

static const char *values_in(const struct thread *thread, const uint64_t *frame)
{
	string_vec values = { 0 };
	for (uint32_t i = 0; i < thread->events.events.n; i++) {
		struct counter_state state = state_in(thread, frame, i);
		vec_add(test_pool(), &values,
			state.status == COUNTER_UNSUPPORTED    ? "unsupported"
			: state.status == COUNTER_GROUP_BROKEN ? "broken"
			: state.status == COUNTER_FAILED       ? "failed"
			: state.unknown                        ? "unknown"
					: pool_printf(test_pool(), "%" PRIu64, state.reading.value));
	}
	return text_join(test_pool(), values.at, values.n, " ");
}

/* One read, after a second. */
static const struct cost {
	const char *name, *events, *values;
	unsigned n_calls, n_registers, n_stamps;
	bool has_clock;
	unsigned unplaced_page;
} costs[] = {
	{ "core events need no system call and no clock", "r1,r2", "1000 2000", 0, 2, 2 },
	{ "a group's times are worked out once", "{r1,r2}", "1000 2000", 0, 2, 1 },
	{ "a group with a member that has no register is read by a call", "{r1,r2}", "1000 2000", 1, 1, 1,
	  .unplaced_page = 2 },
	{ "a pinned event is read by a call", "r1:D", "1000", 1 },
	{ "so is a top-down event", "slots", "4000", 1 },
	{ "any other event needs the clock, wherever it stands", "faults,r1", "5000 1000", 1, 1, 1, true },
	{ "a group that follows an event has words of its own", "r1:D,{r2,r3}", "1000 2000 3000", 1, 2, 1 },
	{ "software events are read past one that is unsupported", "faults,migrations,cs", "5000 unsupported 6000", 1,
	  .has_clock = true },
	{ "an unsupported member breaks its group", "{r1,bus-cycles},r2", "broken unsupported 2000", 0, 1, 1 },
};

static void reads_at_the_least_cost(void **state)
{
	const struct cost *row = *state;
	struct thread *thread = start(PLAIN, row->events, row->unplaced_page);
	fake_advance(thread->backend, NS_PER_SECOND);
	thread->n_calls = 0;
	const uint64_t *frame = read_frame(thread, true);
	assert_string_equal(values_in(thread, frame), row->values);
	assert_int_equal(thread->n_calls, row->n_calls);
	assert_int_equal(thread->n_registers, row->n_registers);
	assert_int_equal(thread->n_stamps, row->n_stamps);
	assert_int_equal(frame[FRAME_TIME], row->has_clock ? NS_PER_SECOND : 0);
}

static const uint64_t *mended_difference(const struct thread *thread, uint64_t *start_frame, uint64_t *end_frame)
{
	self_reader_mend(thread->reader, start_frame, end_frame);
	for (size_t i = 0; i < self_reader_frame_words(thread->reader); i++)
		end_frame[i] -= start_frame[i];
	return end_frame;
}

/* The library reads into the same frames again and again, so a failed read leaves an earlier one's words. */
static void a_failed_read_spoils_only_its_own_event(void **state UNUSED)
{
	struct thread *thread = start(PLAIN, "r1,r4,r2", 0);
	uint64_t *first = read_frame(thread, true);
	fake_advance(thread->backend, NS_PER_SECOND / 4);
	uint64_t *last = read_frame(thread, true);
	fake_advance(thread->backend, NS_PER_SECOND);
	assert_false(self_read(thread->reader, last));
	assert_string_equal(values_in(thread, mended_difference(thread, first, last)), "1000 unknown 2000");
}

#define START                                                                                     \
	{                                                                                         \
		{ { 100000, 40000 }, { 100000, 60000 }, { 100000, 60000 } }, 40000, 60000, 100000 \
	}

static const struct timing {
	const char *name;
	struct step steps[5];
} timings[] = {
	{ "counters that are not multiplexed stand in for the timer",
	  { START,
	    { { { 300000, 90000 }, { 300000, 210000 } }, 90000, 210000, 300000 },
	    { { { 700000, 390000 }, { 700000, 310000 } }, 390000, 310000, 700000 } } },
	{ "the least of their enabled times is taken",
	  { START,
	    { { { 300000, 90000 }, { 305000, 215000 } }, 90000, 215000, 300000 },
	    { { { 409000, 199000 }, { 405000, 215000 } }, 199000, 215000, 400000 } } },
	{ "the timer is read once they have missed 20 microseconds in all",
	  { START,
	    { { { 200000, 80000 }, { 200000, 110000 } }, 80000, 110000, 200000 },
	    { { { 300000, 120001 }, { 300000, 160000 } }, 120001, 160000, 300000 },
	    { { { 400000, 170000 }, { 400000, 210000 }, { 400000, 220000 } }, 180000, 220000, 400000 },
	    { { { 500000, 200001 }, { 500000, 260000 } }, 210001, 270000, 500000 } } },
	{ "or as much at once",
	  { START, { { { 200000, 70000 }, { 200000, 110000 }, { 200000, 115000 } }, 85000, 115000, 200000 } } },
	{ "no time falls when the timer takes over",
	  { START,
	    { { { 200000, 90000 }, { 200000, 110000 } }, 90000, 110000, 200000 },
	    { { { 300000, 90000 }, { 300000, 160000 }, { 300000, 212000 } }, 90000, 212000, 300000 } } },
	{ "the timer is read while a counter fails, and once after",
	  { START,
	    { { { FAILS }, { 200000, 160000 }, { 200000, 160000 } }, 40000, 160000, 200000 },
	    { { { 300000, 50000 }, { 300000, 250000 }, { 300000, 250000 } }, 50000, 250000, 300000 },
	    { { { 400000, 60000 }, { 400000, 340000 } }, 60000, 340000, 400000 } } },
	{ "a timer that fails gives no times, and is asked again",
	  { START,
	    { { { 200000, 40000 }, { 200000, 60000 }, { FAILS } } },
	    { { { 300000, 90000 }, { 300000, 210000 }, { 300000, 210000 } }, 90000, 210000, 300000 } } },
};

static void times_each_kind_of_core(void **state)
{
	const struct timing *row = *state;
	struct thread *thread = start(HYBRID, "cpu_atom/r1/D,cpu_core/r1/D,duration_time", 0);
	array_each (step, row->steps) {
		if (!step->kernel[CORE].enabled)
			break;
		thread->step = step;
		thread->n_timer_reads = 0;
		const uint64_t *frame = read_frame(thread, !array_any(times, step->kernel, times->enabled == FAILS));
		assert_int_equal(thread->n_timer_reads, step->kernel[TIMER].enabled != 0);
		assert_int_equal(state_in(thread, frame, ATOM).kind_time.on_kind_ns, step->on_atom);
		assert_int_equal(state_in(thread, frame, CORE).kind_time.on_kind_ns, step->on_core);
		assert_int_equal(state_in(thread, frame, CORE).kind_time.enabled_ns, step->enabled);
	}
}

static void a_software_event_belongs_to_no_kind_of_core(void **state UNUSED)
{
	struct thread *thread = start(HYBRID, "cpu_atom/r1/,faults", 0);
	fake_advance(thread->backend, NS_PER_SECOND);
	const uint64_t *frame = read_frame(thread, true);
	assert_int_equal(state_in(thread, frame, 0).kind_time.enabled_ns, NS_PER_SECOND);
	assert_int_equal(state_in(thread, frame, 1).kind_time.enabled_ns, 0);
}

static void a_timer_that_failed_in_some_call_gives_no_times(void **state UNUSED)
{
	static const uint64_t sum[] = { 0, 0, 7, 9, 9, 1, 0, 9, 0, 9 };
	struct counter_state got = frame_state((struct frame_place){ 0, 1, 2, 5, 9 }, sum);
	assert_int_equal(got.reading.value, 7);
	assert_int_equal(got.kind_time.enabled_ns, 0);
}

/* In a frame of ten words. A source or a timer takes at least four. */
static const struct fit {
	const char *name;
	struct frame_place place;
	bool fits;
} fits[] = {
	{ "a place that ends with the frame", { 0, 6, 9, 6, 9 }, true },
	{ "a source past the frame", { 0, 7, 9, 6, 9 } },
	{ "a value past the frame", { 0, 6, 10, 6, 9 } },
	{ "a timer past the frame", { 0, 6, 9, 7, 9 } },
	{ "a kind's time past the frame", { 0, 6, 9, 6, 10 } },
};

static void checks_a_stored_place(void **state)
{
	const struct fit *row = *state;
	assert_int_equal(frame_place_fits(row->place, 10), row->fits);
}

int main(void)
{
	ADD_TABLE(reads_at_the_least_cost, costs);
	ADD_TEST(a_failed_read_spoils_only_its_own_event);
	ADD_TABLE(times_each_kind_of_core, timings);
	ADD_TEST(a_software_event_belongs_to_no_kind_of_core);
	ADD_TEST(a_timer_that_failed_in_some_call_gives_no_times);
	ADD_TABLE(checks_a_stored_place, fits);
	return run_added_tests("self reader");
}
