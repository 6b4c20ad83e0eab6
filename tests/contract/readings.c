/* The layout of a read, and what the value and the two times follow. */
#include "contract/contract.h"

enum {
	BOTH_TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	FORMAT_LOST = 1 << 4,
	WORD = sizeof(uint64_t),
};

static struct counter_request page_faults(void)
{
	return event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
}

static struct counter_request dummy(void)
{
	return event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
}

static struct counter_request inherited(struct counter_request request)
{
	request.attr.base.inherit = 1;
	return request;
}

static void assert_all_zero(struct shown shown)
{
	assert_int_equal(shown.value, 0);
	assert_int_equal(shown.enabled, 0);
	assert_int_equal(shown.running, 0);
}

static void count_for_a_while(struct subject *subject, struct handle leader)
{
	assert_int_equal(counters_call(subject->backend, enable, leader), 0);
	pass_time(subject, 1);
	assert_int_equal(counters_call(subject->backend, disable, leader), 0);
}

static void single_read_has_a_word_for_each_bit_asked(struct subject *subject)
{
	for (uint64_t format = 0; format < 2 * FORMAT_LOST; format++) {
		uint64_t words[8];
		struct counter_request request = with_format(disabled(dummy()), format);
		bool too_new = format & FORMAT_LOST && subject->is_real && try_open(subject, request) == EINVAL;
		if (format & PERF_FORMAT_GROUP || too_new)
			continue;
		struct handle counter = must_open(subject, request);
		count_for_a_while(subject, counter);
		size_t count = 1 + __builtin_popcountll(format);
		assert_int_equal(counters_call(subject->backend, read_counter, counter, words, sizeof words),
				 count * WORD);
		/* A dummy counts nothing and loses nothing; its times and its id are above 0. */
		for (size_t i = 0; i < count; i++)
			assert_int_equal(words[i] == 0, i == 0 || (format & FORMAT_LOST && i == count - 1));
	}
}

static void group_read_lists_members_in_order_of_opening(struct subject *subject)
{
	struct {
		uint64_t count, enabled, running;
		struct {
			uint64_t value, id;
		} events[3];
	} group;
	struct handle leader =
		must_open(subject, with_format(disabled(dummy()), BOTH_TIMES | PERF_FORMAT_GROUP | PERF_FORMAT_ID));
	struct handle members[] = { must_open(subject, led_by(with_format(task_clock(), PERF_FORMAT_ID), leader)),
				    must_open(subject, led_by(with_format(dummy(), PERF_FORMAT_ID), leader)) };
	count_for_a_while(subject, leader);
	assert_int_equal(counters_call(subject->backend, read_counter, leader, &group, sizeof group), sizeof group);
	assert_int_equal(group.count, 3);
	assert_true(group.enabled > 0 && group.running == group.enabled);
	assert_true(group.events[0].value == 0 && group.events[1].value > 0);
	for (size_t i = 0; i < 2; i++) {
		uint64_t alone[2];
		assert_int_equal(counters_call(subject->backend, read_counter, members[i], alone, sizeof alone),
				 sizeof alone);
		assert_memory_equal(alone, &group.events[i + 1], sizeof alone);
	}
}

static void layout_is_that_of_the_descriptor_read(struct subject *subject)
{
	uint64_t words[8];
	struct handle leader = must_open(subject, with_format(dummy(), 0));
	struct handle member = must_open(subject, led_by(with_format(dummy(), PERF_FORMAT_GROUP), leader));
	assert_int_equal(counters_call(subject->backend, read_counter, leader, words, sizeof words), WORD);
	assert_int_equal(counters_call(subject->backend, read_counter, member, words, sizeof words), 3 * WORD);
	assert_int_equal(words[0], 2);
}

static void short_buffer_gives_enospc(struct subject *subject)
{
	uint64_t words[2];
	assert_int_equal(
		counters_call(subject->backend, read_counter, must_open(subject, task_clock()), words, sizeof words),
		-ENOSPC);
}

static void closed_member_leaves_the_group(struct subject *subject)
{
	uint64_t words[8];
	struct handle leader = must_open(subject, with_format(dummy(), PERF_FORMAT_GROUP));
	must_open(subject, led_by(dummy(), leader));
	counters_call(subject->backend, close, must_open(subject, led_by(dummy(), leader)));
	assert_int_equal(counters_call(subject->backend, read_counter, leader, words, sizeof words), 3 * WORD);
}

static void closed_leader_leaves_members_on_their_own(struct subject *subject)
{
	uint64_t words[8];
	struct handle leader = must_open(subject, dummy());
	struct handle member = must_open(subject, led_by(with_format(dummy(), PERF_FORMAT_GROUP), leader));
	must_open(subject, led_by(dummy(), leader));
	counters_call(subject->backend, close, leader);
	assert_int_equal(counters_call(subject->backend, read_counter, member, words, sizeof words), 2 * WORD);
	assert_int_equal(words[0], 1);
}

static void member_counts_only_while_it_and_its_leader_are_on(struct subject *subject)
{
	struct handle leader = must_open(subject, disabled(dummy()));
	struct handle on = must_open(subject, led_by(task_clock(), leader));
	struct handle off = must_open(subject, led_by(disabled(task_clock()), leader));
	pass_time(subject, 1);
	assert_all_zero(show(subject, on));
	count_for_a_while(subject, leader);
	struct shown counted = show(subject, on);
	pass_time(subject, 1);
	assert_true(counted.value > 0);
	assert_int_equal(show(subject, on).value, counted.value);
	assert_all_zero(show(subject, off));
}

static void never_enabled_is_all_zero(struct subject *subject)
{
	struct handle counter = must_open(subject, disabled(task_clock()));
	pass_time(subject, 1);
	assert_all_zero(show(subject, counter));
}

static void sleeping_task_gains_no_enabled_time(struct subject *subject)
{
	struct handle counter = must_open(subject, on_task(task_clock(), hold(subject, busy_command)));
	pass_time(subject, 5);
	assert_all_zero(show(subject, counter));
}

static void task_bound_to_cpus_shares_out_its_running_time(struct subject *subject)
{
	struct counter_request request = from_exec(on_task(page_faults(), hold(subject, busy_command)));
	cpuset cpus = file_cpus(subject, CPU_FOLDER "/online");
	struct handle whole = must_open(subject, request), *bound = pool_array(test_pool(), cpus.n, struct handle);
	processes_call(subject->backend, raise_descriptor_limit);
	for (size_t i = 0; i < cpus.n; i++) {
		request.cpu = cpus.at[i];
		bound[i] = must_open(subject, request);
	}
	run(subject, busy_command);
	struct shown total = show(subject, whole), sum = { 0 };
	for (size_t i = 0; i < cpus.n; i++) {
		struct shown part = show(subject, bound[i]);
		assert_in_range(part.enabled, total.enabled / 2, total.enabled * 2);
		sum.value += part.value;
		sum.running += part.running;
	}
	assert_true(total.value > 0);
	assert_int_equal(sum.value, total.value);
	assert_in_range(sum.running, total.running * 2 / 3, total.running * 3 / 2);
}

static void system_wide_clocks_follow_wall_time(struct subject *subject)
{
	for (uint64_t clock = PERF_COUNT_SW_CPU_CLOCK; clock <= PERF_COUNT_SW_TASK_CLOCK; clock++) {
		uint64_t start = counters_call(subject->backend, now_ns);
		struct handle counter =
			must_open(subject, on_cpu(event(PERF_TYPE_SOFTWARE, clock), online_cpu(subject, 0)));
		pass_time(subject, 20);
		struct shown shown = show(subject, counter);
		uint64_t most = (counters_call(subject->backend, now_ns) - start) * 11 / 10;
		assert_in_range(shown.enabled, 18 * NS_PER_MS, most);
		assert_in_range(shown.value, 18 * NS_PER_MS, most);
		assert_int_equal(shown.running, shown.enabled);
	}
}

static void inherit_adds_later_children(struct subject *subject)
{
	struct counter_request request = from_exec(on_task(task_clock(), hold(subject, forking_command)));
	struct handle alone = must_open(subject, request), family = must_open(subject, inherited(request));
	run(subject, forking_command);
	assert_true(show(subject, alone).value > 0);
	assert_true(show(subject, family).value > show(subject, alone).value + NS_PER_MS);
	assert_true(show(subject, family).enabled > show(subject, alone).enabled + NS_PER_MS);
}

static void inherit_does_not_cover_earlier_children(struct subject *subject)
{
	hold(subject, busy_command);
	struct handle counter = must_open(subject, inherited(from_exec(task_clock())));
	run(subject, busy_command);
	assert_all_zero(show(subject, counter));
}

static void counter_on_ourselves_counts_a_later_command_from_its_exec(struct subject *subject)
{
	struct handle leader = must_open(subject, inherited(from_exec(task_clock())));
	struct handle member = must_open(subject, led_by(inherited(page_faults()), leader));
	struct handle not_inherited = must_open(subject, from_exec(task_clock()));
	pass_time(subject, 1);
	assert_all_zero(show(subject, leader));
	run(subject, busy_command);
	struct shown faults = show(subject, member), clock = show(subject, leader);
	assert_true(faults.value > 0 && clock.value > 0);
	pass_time(subject, 2);
	assert_int_equal(show(subject, leader).enabled, clock.enabled);
	assert_int_equal(show(subject, member).value, faults.value);
	assert_all_zero(show(subject, not_inherited));
}

static void failed_exec_leaves_all_zero(struct subject *subject)
{
	struct handle counter = must_open(subject, from_exec(on_task(task_clock(), hold(subject, missing_command))));
	assert_int_equal(processes_call(subject->backend, start_workload, missing_command, true), -ENOENT);
	pass_time(subject, 1);
	assert_all_zero(show(subject, counter));
}

static void enable_on_exec_never_fires_system_wide(struct subject *subject)
{
	struct handle counter = must_open(subject, from_exec(on_cpu(task_clock(), online_cpu(subject, 0))));
	run(subject, busy_command);
	assert_all_zero(show(subject, counter));
}

static void exited_task_keeps_its_final_numbers(struct subject *subject)
{
	struct handle counter = must_open(subject, from_exec(on_task(task_clock(), hold(subject, busy_command))));
	run(subject, busy_command);
	struct shown last = show(subject, counter);
	assert_int_equal(counters_call(subject->backend, enable, counter), 0);
	pass_time(subject, 2);
	struct shown later = show(subject, counter);
	assert_true(last.value > 0);
	assert_memory_equal(&later, &last, sizeof last);
}

static void clocks_ignore_the_mode(struct subject *subject)
{
	struct counter_request request = from_exec(on_task(task_clock(), hold(subject, busy_command)));
	struct handle user = must_open(subject, request);
	request.attr.base.exclude_kernel = 0;
	request.attr.base.exclude_user = 1;
	struct handle kernel = must_open(subject, request);
	run(subject, busy_command);
	uint64_t time = show(subject, user).value;
	assert_in_range(show(subject, kernel).value, time * 9 / 10 + 1, time * 11 / 10);
}

const struct clause reading_clauses[] = {
	CLAUSE(single_read_has_a_word_for_each_bit_asked),
	CLAUSE(group_read_lists_members_in_order_of_opening),
	CLAUSE(layout_is_that_of_the_descriptor_read),
	CLAUSE(short_buffer_gives_enospc),
	CLAUSE(closed_member_leaves_the_group),
	CLAUSE(closed_leader_leaves_members_on_their_own),
	CLAUSE(member_counts_only_while_it_and_its_leader_are_on),
	CLAUSE(never_enabled_is_all_zero),
	CLAUSE(sleeping_task_gains_no_enabled_time),
	CLAUSE(task_bound_to_cpus_shares_out_its_running_time),
	CLAUSE(system_wide_clocks_follow_wall_time, SYSTEM_WIDE),
	CLAUSE(inherit_adds_later_children),
	CLAUSE(inherit_does_not_cover_earlier_children),
	CLAUSE(counter_on_ourselves_counts_a_later_command_from_its_exec),
	CLAUSE(failed_exec_leaves_all_zero),
	CLAUSE(enable_on_exec_never_fires_system_wide, SYSTEM_WIDE),
	CLAUSE(exited_task_keeps_its_final_numbers),
	CLAUSE(clocks_ignore_the_mode, SYSTEM_WIDE),
	{ 0 },
};
