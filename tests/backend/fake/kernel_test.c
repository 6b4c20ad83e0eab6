/* What the keys of a fixture make the fake's counters and clock do. What any kernel does is in tests/contract. */
#include "support/fake.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>

enum { TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING };

#define CORE                                                                                                       \
	"machine: {cores: 2}\npmus: {cpu: {type: 4, format: {event: 'config:0-7,32-35', x: 'config3:1'}, events: " \
	"{Ld: 'event=?,x'}}}\n"
#define HYBRID "machine: {cores: 2}\npmus: {big: {type: 8, cpus: 0}, little: {type: 9, cpus: 1}}\n"
#define UNCORE(pmu)                                                                                                    \
	"machine: {cpus: [{cpu: 0, l3: 0}, {cpu: 1, l3: 1}, {cpu: 2, l3: 1}, {cpu: 3, l3: 2}, {cpu: 4, socket: 1}]}\n" \
	"pmus: {u: {type: 9, cpumask: 0-1" pmu                                                                         \
	"}}\ncounters:\n- {event: u//, cpu: 0, rate: 1}\n- {event: u//, cpu: 1, rate: 10}\n"
#define FAMILY                                                                                                 \
	"tasks: [{pid: 5}, {pid: 5, tid: 6}, {pid: 5, tid: 7, starts: 1, exits: 1.5}, {pid: 8, starts: 1.25, " \
	"creator: 7}]\n"                                                                                       \
	"counters: [{event: cs, task: '5-7, 8', rate: 100}]"
#define CS .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES

static struct handle open_on(struct backend *fake, union counter_attr attr, pid_t tid, int cpu, int *result)
{
	struct counter_request request = { attr, tid, { cpu }, NO_HANDLE, NO_HANDLE };
	struct handle handle;
	request.attr.base.size = sizeof attr;
	request.attr.base.read_format = TIMES;
	*result = counters_call(fake, open_counter, &request, &handle);
	return handle;
}

static struct handle must_open(struct backend *fake, struct perf_event_attr attr, pid_t tid, int cpu)
{
	int result;
	struct handle handle = open_on(fake, (union counter_attr){ .base = attr }, tid, cpu, &result);
	assert_int_equal(result, 0);
	return handle;
}

/* "value enabled_ms running_ms", the errno's name, or the length of a read that is too short. */
static const char *reading(struct backend *fake, struct handle counter)
{
	uint64_t words[3];
	ssize_t length = counters_call(fake, read_counter, counter, words, sizeof words);
	if (length != sizeof words)
		return length < 0 ? strerrorname_np((int)-length) : pool_printf(test_pool(), "%zd bytes", length);
	return pool_printf(test_pool(), "%" PRIu64 " %" PRIu64 " %" PRIu64, words[0], words[1] / NS_PER_MS,
			   words[2] / NS_PER_MS);
}

/* The counter is opened at 0, system-wide unless it has a `tid`, and read at 2 seconds. */
static const struct count_row {
	const char *name, *fixture;
	struct perf_event_attr attr;
	const char *want;
	int cpu;
	pid_t tid;
	uint64_t config3;
} count_rows[] = {
	{ "no entry counts 0", "", { CS }, "0 2000 2000" },
	{ "shares are exact decimals",
	  CORE "counters: [{event: cycles, rate: 1e9, enabled: 0.29, running: 0.7}]",
	  { 0 },
	  "406000000 580 406" },
	{ "a product over 64 bits",
	  "counters: [{event: cs, rate: 9000000000000000001}]",
	  { CS },
	  "18000000000000000002 2000 2000" },
	{ "a clock counts its running time",
	  "counters: [{event: cpu-clock, enabled: 0.5}]",
	  { .type = 1 },
	  "1000000000 1000 1000" },
	{ "the last entry holds, not the closest",
	  "counters: [{event: cs, cpu: 0, rate: 1}, {event: cs, rate: 2}]",
	  { CS },
	  "4 2000 2000" },
	{ "kernel mode",
	  "counters: [{event: cs, mode: kernel, rate: 1}, {event: cs, mode: user, rate: 2}]",
	  { CS, .exclude_user = 1, .exclude_hv = 1 },
	  "2 2000 2000" },
	{ "a cache event",
	  CORE "counters: [{event: dTLB-store-misses, rate: 1}]",
	  { .type = 3, .config = 0x10103 },
	  "2 2000 2000" },
	{ "a split field",
	  CORE "counters: [{event: cpu/event=0x1c2/, rate: 1}]",
	  { .type = 4, .config = 0x1000000c2 },
	  "2 2000 2000" },
	{ "an alias with a parameter and config3",
	  CORE "counters: [{event: 'cpu/ld, event=3/', rate: 1}]",
	  { .type = 4, .config = 3 },
	  "2 2000 2000",
	  .config3 = 2 },
	{ "numbers",
	  CORE "counters: [{event: {type: 4, config: 0x3c, config1: 5}, rate: 1}]",
	  { .type = 4, .config = 60, .config1 = 5 },
	  "2 2000 2000" },
	{ "a raw code on a PMU of another type",
	  HYBRID "counters: [{event: r11, rate: 1}]",
	  { .type = 9, .config = 0x11 },
	  "2 2000 2000",
	  1 },
	{ "a generic entry covers each kind of core",
	  HYBRID "counters: [{event: cycles, rate: 1}, {event: big/cycles/, rate: 5}]",
	  { .config = 9ULL << 32 },
	  "2 2000 2000",
	  1 },
	{ "a breakpoint",
	  "machine: {breakpoints: 1}\ncounters: [{event: 'mem:0x10', rate: 1}]",
	  { .type = 5, .bp_type = 2, .bp_addr = 16, .bp_len = 8 },
	  "2 2000 2000" },
	{ "uncore: the CPU that shares the L3", UNCORE(""), { .type = 9 }, "20 2000 2000", 2 },
	{ "uncore: the first where none is near", UNCORE(""), { .type = 9 }, "2 2000 2000", 4 },
	{ "uncore: an entry that names the CPU",
	  UNCORE("") "- {event: u//, cpu: 2, rate: 7}",
	  { .type = 9 },
	  "14 2000 2000",
	  2 },
	{ "uncore: outside every domain", UNCORE(", domain: l3"), { .type = 9 }, "EINVAL", 3 },
	{ "uncore: it moves and goes on",
	  UNCORE("") "timeline: [{at: 1, offline: 1}]",
	  { .type = 9 },
	  "20 2000 2000",
	  1 },
	{ "uncore: its whole domain goes",
	  UNCORE("") "timeline: [{at: 1, offline: 1-2}]",
	  { .type = 9 },
	  "10 1000 1000",
	  1 },
	{ "a CPU that went stays frozen",
	  CORE "timeline: [{at: 1, online: 1}, {at: 0.5, offline: 1}]",
	  { CS },
	  "0 500 500",
	  1 },
	{ "the last row at or before the read",
	  "counters: [{event: cs, readings: [[1, 9, 0, 0], [2, 4, 1e6, 2e6], [3, 1, 0, 0]]}]",
	  { CS },
	  "4 1 2" },
	{ "no row from before the open", "counters: [{event: cs, readings: [[0, 9, 1e6, 1e6]]}]", { CS }, "0 0 0" },
	{ "a thread alone", FAMILY, { CS }, "200 2000 2000", -1, 5 },
	{ "a thread with its later descendants", FAMILY, { CS, .inherit = 1 }, "325 3250 3250", -1, 5 },
	{ "a thread not yet born", FAMILY, { CS }, "ESRCH", -1, 7 },
	{ "a refused open", "counters: [{event: cs, fail: {open: ENOTSUP}}]", { CS }, "EOPNOTSUPP" },
	{ "a read that fails from now", "counters: [{event: cs, fail: {read: EIO, after: 2}}]", { CS }, "EIO" },
	{ "a failure that has ended", "counters: [{event: cs, fail: {read: EIO, until: 2}}]", { CS }, "0 2000 2000" },
	{ "an empty read", "counters: [{event: cs, fail: {read: empty}}]", { CS }, "0 bytes" },
	{ "a short read", "counters: [{event: cs, fail: {read: short}}]", { CS }, "16 bytes" },
	{ "a rate with phases",
	  "counters: [{event: cs, rate: 10}, {event: cs, after: 0.5, until: 1, rate: 100}]",
	  { CS },
	  "65 2000 2000" },
	{ "other rates", "pmus: {cpu: {type: 4, other_rates: [7, 7]}}", { .type = 4, .config = 1 }, "14 2000 2000" },
	{ "a generic event is its code",
	  "pmus: {cpu: {type: 4, generic: {cycles: config=5}}}\ncounters: [{event: r5, rate: 3}]",
	  { 0 },
	  "6 2000 2000" },
	{ "a generic event that the PMU lacks", "pmus: {cpu: {type: 4, generic: {cycles: null}}}", { 0 }, "ENOENT" },
	{ "an inherited entry", "extends: skylake-x", { CS }, "240 2000 2000" },
	{ "an entry after the inherited ones",
	  "extends: xeon-gold-6140\ncounters: [{event: cs, rate: 1}]",
	  { CS },
	  "2 2000 2000" },
	{ "an inherited PMU is removed", "extends: skylake-x\npmus: {msr: null}", { .type = 10 }, "ENOENT" },
	{ "config3 before Linux 6.3", "machine: {kernel: 6.1.0-18-arm64}", { CS }, "E2BIG", .config3 = 1 },
	{ "config3 on an older kernel", "machine: {attr_size: 128}", { CS }, "E2BIG", .config3 = 1 },
};

static void counts_as_the_fixture_says(void **state)
{
	const struct count_row *row = *state;
	struct backend *fake = test_fake(row->fixture);
	union counter_attr attr = { .base = row->attr };
	attr.config3 = row->config3;
	int result;
	struct handle counter = open_on(fake, attr, row->tid ?: ANY_TASK, row->cpu, &result);
	fake_advance(fake, 2 * NS_PER_SECOND);
	assert_string_equal(result ? strerrorname_np(-result) : reading(fake, counter), row->want);
}

static void failures_that_come_a_few_times(void **state UNUSED)
{
	struct backend *fake = test_fake(
		"counters: [{event: cs, fail: {read: ECHILD, times: 2}}, {event: faults, fail: {enable: EPERM}}]");
	struct perf_event_attr attr = { CS, .read_format = PERF_FORMAT_GROUP };
	struct handle leader = must_open(fake, (struct perf_event_attr){ .type = 1, .config = 2 }, ANY_TASK, 0);
	struct handle member = { fake_perf_event_open(fake, &attr, ANY_TASK, 0, leader.fd, 0) };
	assert_string_equal(reading(fake, leader), "0 0 0");
	assert_string_equal(reading(fake, member), "ECHILD");
	assert_string_equal(reading(fake, member), "ECHILD");
	assert_string_equal(reading(fake, member), "2 0 0");
	assert_int_equal(counters_call(fake, enable, leader), -EPERM);
}

static void exited_children_stay_in_later_reads(void **state UNUSED)
{
	struct backend *fake = test_fake(FAMILY);
	struct handle counter = must_open(fake, (struct perf_event_attr){ CS, .inherit = 1 }, 5, -1);
	fake_advance(fake, 1100 * NS_PER_MS);
	assert_string_equal(reading(fake, counter), "120 1200 1200");
	fake_advance(fake, 2 * NS_PER_SECOND);
	assert_string_equal(reading(fake, counter), "325 3250 3250");
	fake_advance(fake, 3 * NS_PER_SECOND);
	assert_string_equal(reading(fake, counter), "525 5250 5250");
}

static void filters_pick_entries(void **state UNUSED)
{
	struct backend *fake =
		test_fake("tracepoints: [a:b]\ncounters: [{event: a:b, rate: 9}, {event: a:b, filter: x, rate: 1},\n"
			  "  {event: a:b, filter: bad, fail: {filter: EINVAL}}]");
	struct handle counter = must_open(fake, (struct perf_event_attr){ .type = 2, .config = 300 }, ANY_TASK, 0);
	assert_int_equal(counters_call(fake, set_filter, counter, "bad"), -EINVAL);
	fake_advance(fake, NS_PER_SECOND);
	assert_int_equal(counters_call(fake, set_filter, counter, "x"), 0);
	fake_advance(fake, 2 * NS_PER_SECOND);
	assert_string_equal(reading(fake, counter), "10 2000 2000");
}

static void raw_calls(void **state UNUSED)
{
	struct backend *fake = test_fake("counters: [{event: cs, rate: 10}]");
	struct perf_event_attr attr = { CS, .size = 8, .disabled = 1, .read_format = TIMES };
	assert_int_equal(fake_perf_event_open(fake, &attr, 0, -1, -1, 1 << 9), -EINVAL);
	assert_int_equal(fake_perf_event_open(fake, &attr, 0, -1, -1, 0), -E2BIG);
	assert_int_equal(attr.size, 144);
	attr.size = sizeof attr;
	struct handle leader = { fake_perf_event_open(fake, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) };
	struct handle member = { fake_perf_event_open(fake, &attr, 0, -1, leader.fd, 0) };
	assert_int_equal(fake_ioctl(fake, member, PERF_EVENT_IOC_ENABLE, (void *)PERF_IOC_FLAG_GROUP), 0);
	fake_advance(fake, NS_PER_SECOND);
	assert_int_equal(fake_ioctl(fake, leader, PERF_EVENT_IOC_RESET, NULL), 0);
	fake_advance(fake, 2 * NS_PER_SECOND);
	assert_string_equal(reading(fake, leader), "10 2000 2000");
	assert_string_equal(reading(fake, member), "20 2000 2000");
	uint64_t id;
	assert_int_equal(fake_ioctl(fake, member, PERF_EVENT_IOC_ID, &id), 0);
	assert_int_equal(id, 2);
	assert_int_equal(fake_ioctl(fake, member, PERF_EVENT_IOC_REFRESH, NULL), -ENOTTY);
	counters_call(fake, close, member);
	assert_int_equal(counters_call(fake, enable, member), -EBADF);
	assert_string_equal(reading(fake, member), "EBADF");
}

static const char *describe_wakeup(const struct wakeup *wakeup)
{
	const struct workload_end *end = &wakeup->workload;
	switch (wakeup->cause) {
	case WAKE_WORKLOAD_ENDED:
		return pool_printf(test_pool(), "ended(%d,%d,%" PRIu64 ")", end->exit_code, end->signal,
				   end->times.user_ns / NS_PER_MS);
	case WAKE_SIGNAL:
		return sigabbrev_np(wakeup->signal);
	case WAKE_CONTROL:
		return pool_strndup(test_pool(), wakeup->control, wakeup->control_length);
	case WAKE_CPU_CHANGED:
		return pool_printf(test_pool(), "cpu%d", wakeup->cpu.number);
	default:
		return wakeup->cause == WAKE_DEADLINE ? "deadline" : "gone";
	}
}

/* A workload is started and task 5 is watched, if there is one. The deadlines are 1 and 2 seconds, and then none. */
static const struct wait_row {
	const char *name, *fixture, *want;
} wait_rows[] = {
	{ "an end comes before its deadline", "workload: {exit: 3, user: 0.5}",
	  "ended(3,0,500)@1000 deadline@1000 deadline@2000" },
	{ "only sleeps are late", "machine: {wake_late_ns: 5e6}\nworkload: {seconds: 1.5, signal: SEGV}",
	  "deadline@1005 ended(0,11,0)@1500 deadline@2005" },
	{ "listed wakes", "machine: {wakes: [0.5, 1.25]}\nworkload: {seconds: forever}",
	  "deadline@1250 deadline@2000" },
	{ "a process goes with its last thread",
	  "workload: {seconds: 0}\ntasks: [{pid: 5, exits: 1}, {pid: 5, tid: 6, exits: 3}]",
	  "ended(0,0,0)@0 deadline@1000 deadline@2000 gone@3000" },
	{ "Ctrl-C ends the workload early",
	  "workload: {seconds: 4, user: 2}\ntimeline: [{at: 1, signal: INT, terminal: true}, {at: 0.5, control: ping}]",
	  "ping@500 INT@1000 ended(0,2,500)@1000 deadline@1000 deadline@2000" },
	{ "a signal is ignored",
	  "workload: {seconds: 3, on_signal: ignore}\ntimeline: [{at: 0.5, signal: HUP, terminal: true}]",
	  "HUP@500 deadline@1000 deadline@2000 ended(0,0,0)@3000" },
	{ "a signal is outlived",
	  "workload: {seconds: 9, on_signal: {seconds: 2, exit: 4}}\ntimeline: [{at: 0.5, signal: TERM, terminal: "
	  "true}]",
	  "TERM@500 deadline@1000 deadline@2000 ended(4,0,0)@2500" },
	{ "each CPU that changes",
	  "machine: {cores: 3}\nworkload: {seconds: forever}\ntimeline: [{at: 0.5, online: 0}, {at: 1, offline: 1-2}]",
	  "cpu1@1000 cpu2@1000 deadline@1000 deadline@2000" },
};

static void wakes_in_order(void **state)
{
	const struct wait_row *row = *state;
	struct backend *fake = test_fake(row->fixture);
	struct buffer log = { .pool = test_pool() };
	struct wakeup wakeup;
	assert_int_equal(processes_call(fake, watch_cpus), 0);
	if (strstr(row->fixture, "tasks:"))
		assert_int_equal(processes_call(fake, watch_task, 5, true), 0);
	assert_int_equal(processes_call(fake, may_interrupt),
			 strstr(row->want, "gone") || strstr(row->fixture, "terminal"));
	assert_int_equal(processes_call(fake, start_workload, (const char *const[]){ "x", NULL }, false), 0);
	for (uint64_t second = 1;
	     processes_call(fake, wait, second <= 2 ? second * NS_PER_SECOND : NO_DEADLINE, &wakeup) != -EDEADLK;) {
		buffer_printf(&log, "%s%s@%" PRIu64, log.length ? " " : "", describe_wakeup(&wakeup),
			      counters_call(fake, now_ns) / NS_PER_MS);
		second += wakeup.cause == WAKE_DEADLINE;
	}
	assert_string_equal(buffer_text(&log), row->want);
	assert_false(processes_call(fake, may_interrupt));
}

static const char *count_a_run(struct backend *fake, const char *command)
{
	struct wakeup wakeup;
	struct handle counter = must_open(
		fake, (struct perf_event_attr){ CS, .disabled = 1, .inherit = 1, .enable_on_exec = 1 }, OWN_TASK, -1);
	assert_int_equal(processes_call(fake, start_workload, (const char *const[]){ "sh", command, NULL }, false), 0);
	assert_int_equal(processes_call(fake, wait, NO_DEADLINE, &wakeup), 0);
	const char *shown = reading(fake, counter);
	counters_call(fake, close, counter);
	return shown;
}

static void runs_differ_by_command_and_turn(void **state UNUSED)
{
	struct backend *fake = test_fake("workload: [{command: a, seconds: 2, user: 1}, {command: ab, seconds: 3}, "
					 "{command: ab, seconds: 4, sys: 2}]\n"
					 "counters: [{event: cs, rate: 1}, {event: cs, command: ab, rate: 10}, {event: "
					 "cs, command: ab, run: 3, rate: 100}]");
	assert_string_equal(count_a_run(fake, "ab"), "30 3000 3000");
	assert_string_equal(count_a_run(fake, "a"), "2 2000 2000");
	assert_string_equal(count_a_run(fake, "ab"), "40 4000 4000");
	assert_string_equal(count_a_run(fake, "ab"), "300 3000 3000");
	assert_string_equal(count_a_run(fake, "z"), "1 1000 1000");
	struct cpu_times times;
	assert_int_equal(counters_call(fake, read_times, (struct time_owner){ TIMES_OF_CPU }, &times), 0);
	assert_true(times.user_ns == NS_PER_SECOND && times.system_ns == 2 * NS_PER_SECOND);
}

/* Over 2,000 runs the mean is good to 0.12% and the deviation to 1.6% of itself; the bounds are four times that. */
static void noise_has_the_stated_size(void **state UNUSED)
{
	enum { RUNS = 2000 };
	static const char *const fixtures[] = { "counters: [{event: cs, rate: 1e6, noise: 0.05}]",
						"workload: {noise: 0.05}\ncounters: [{event: cs, rate: 1e6}]" };
	array_each (fixture, fixtures) {
		struct backend *fake = test_fake(*fixture);
		double sum = 0, squares = 0;
		for (int i = 0; i < RUNS; i++) {
			double error = strtod(count_a_run(fake, "x"), NULL) / 1e6 - 1;
			sum += error;
			squares += error * error;
		}
		assert_true(fabs(sum / RUNS) < 0.0048);
		assert_true(fabs(sqrt(squares / RUNS) - 0.05) < 0.0032);
		const char *first = count_a_run(test_fake(*fixture), "x");
		assert_string_equal(count_a_run(test_fake(*fixture), "x"), first);
		assert_string_not_equal(count_a_run(test_fake(pool_printf(test_pool(), "seed: 1\n%s", *fixture)), "x"),
					first);
	}
}

static void hooks_take_time_and_replies_succeed(void **state UNUSED)
{
	struct backend *fake = test_fake(
		"machine: {date: 1970-01-02}\nhooks: [{seconds: 5, signal: KILL}]\ntimeline: [{at: 1, control: x}]");
	struct workload_end end;
	assert_int_equal(processes_call(fake, run_hook, "anything", false, &end), 0);
	assert_int_equal(end.signal, SIGKILL);
	assert_int_equal(processes_call(fake, date), 86400 + 5);
	assert_int_equal(processes_call(fake, open_control, &(struct control_channel){ CONTROL_NONE }), 1);
	assert_int_equal(processes_call(fake, reply, "ack\n", 5), 0);
}

static void threads_are_read_in_order_of_creation(void **state UNUSED)
{
	struct backend *fake = test_fake(
		"tasks: [{pid: 99}, {pid: 99, tid: 7, starts: 1}, {pid: 99, tid: 100}, {pid: 99, tid: 1000}]");
	folder_listing threads = { 0 };
	fake_advance(fake, NS_PER_SECOND);
	assert_int_equal(fake_read_folder(fake, "/proc/99/task", test_pool(), &threads), 0);
	struct buffer names = { .pool = test_pool() };
	vec_each (thread, &threads)
		buffer_printf(&names, "%s ", thread->name);
	assert_string_equal(buffer_text(&names), "99 100 1000 7 ");
}

int main(void)
{
	ADD_TEST(threads_are_read_in_order_of_creation);
	ADD_TABLE(counts_as_the_fixture_says, count_rows);
	ADD_TEST(failures_that_come_a_few_times);
	ADD_TEST(exited_children_stay_in_later_reads);
	ADD_TEST(filters_pick_entries);
	ADD_TEST(raw_calls);
	ADD_TABLE(wakes_in_order, wait_rows);
	ADD_TEST(runs_differ_by_command_and_turn);
	ADD_TEST(noise_has_the_stated_size);
	ADD_TEST(hooks_take_time_and_replies_succeed);
	return run_added_tests("fake kernel");
}
