/* Known answers on the real kernel. */
#include "support/run.h"

#include <math.h>
#include <unistd.h>

#define PROGRAMS BUILD_FOLDER "/tests/real/programs/"
#define CSV "pmulab stat -x, --log-fd 1 "

enum { START_UP_FAULTS = 250 }; /* at most, for one small process */

static string_vec lines_of(struct shell_result result)
{
	assert_status(result, 0);
	string_vec lines = text_split(test_pool(), result.out, '\n');
	lines.n--;
	return lines;
}

static double field(const char *line, size_t i)
{
	string_vec fields = text_split(test_pool(), line, ',');
	assert_true(i < fields.n);
	return strtod(fields.at[i], NULL);
}

/* The sum of a field over the lines that contain `part`, of which there must be one. */
static double sum_of(string_vec lines, const char *part, size_t i)
{
	double sum = 0;
	size_t n = 0;
	vec_each (line, &lines)
		if (strstr(*line, part) && ++n)
			sum += field(*line, i);
	assert_true(n > 0);
	return sum;
}

static const struct fault_row {
	const char *name, *options, *program;
	uint64_t pages, processes;
} fault_rows[] = {
	{ "a program's pages", "-e page-faults", "10000", 10000, 1 },
	{ "its children's", "-e page-faults", "3000 4", 12000, 5 },
	{ "in a shared read", "-e task-clock,cs,page-faults", "3000 4", 12000, 5 },
	{ "under a task-clock leader", "-e '{task-clock,page-faults}'", "3000 4", 12000, 5 },
	{ "-i leaves the children out", "-i -e task-clock,page-faults", "3000 4", 0, 1 },
	{ "-r takes the mean", "-r 3 -e page-faults", "5000", 5000, 1 },
	{ "the hooks are not counted",
	  "--pre '" PROGRAMS "touch_pages 9000' --post '" PROGRAMS "touch_pages 9000' -r 2 "
	  "-e page-faults",
	  "1000", 1000, 1 },
};

static void counts_page_faults(void **state)
{
	const struct fault_row *row = *state;
	test_need_own_counters();
	string_vec lines = lines_of(test_shell(CSV "%s " PROGRAMS "touch_pages %s", row->options, row->program));
	assert_in_range(sum_of(lines, "page-faults", 0), row->pages, row->pages + row->processes * START_UP_FAULTS);
}

static void a_delay_leaves_out_the_start(void **state UNUSED)
{
	test_need_own_counters();
	/* The command goes on only once it has heard that counting is on. */
	string_vec lines = lines_of(
		test_shell("cd %s; mkfifo c a; P=$OLDPWD/" PROGRAMS "touch_pages;" CSV
			   "-D -1 --control fifo:c,a -e task-clock,page-faults "
			   "sh -c \"$P 9000; echo enable >c; read x <a; $P 2000; echo disable >c; read x <a; $P 9000\"",
			   test_folder()));
	assert_in_range(sum_of(lines, "page-faults", 0), 2000, 2000 + 2 * START_UP_FAULTS);
}

static void a_program_that_sheds_its_counters_is_noted(void **state UNUSED)
{
	test_need_own_counters();
	/* Root reads any file, and only root may give one to any group. */
	struct shell_result result = test_shell("cd %s; cp $OLDPWD/" PROGRAMS "touch_pages p;"
						"{ chgrp 65534 p && chmod 2710 p; } 2>/dev/null || chmod 100 p;" CSV
						"-v -e page-faults env ./p 50000",
						test_folder());
	if (sum_of(lines_of(result), "page-faults", 0) >= 50000) {
		print_message("skipped: the program kept its counters, as on a nosuid mount\n");
		skip();
	}
	assert_contains(result.err, "the counts are partial");
}

static void each_cpu_clock_is_the_wall_time(void **state UNUSED)
{
	test_need_cpu_counters();
	string_vec lines = lines_of(test_shell(CSV "-a -A -e cpu-clock,duration_time sleep 0.5"));
	double wall_ms = sum_of(lines, "duration_time", 1) / 1e6;
	assert_int_equal(lines.n, sysconf(_SC_NPROCESSORS_ONLN) + 1);
	for (size_t i = 0; i + 1 < lines.n; i++)
		assert_in_range(field(lines.at[i], 1), 500, wall_ms * 1.001 + 1);
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* With drift the stamps would wander through the 5 ms grid, and half of them would be over 2.5 ms past it. A busy
 * machine makes some late, but leaves the best of them on it. */
static void intervals_keep_to_their_grid(void **state UNUSED)
{
	test_need_own_counters();
	string_vec lines = lines_of(test_shell(CSV "-p $$ -e task-clock -I 5 --interval-count 400; true"));
	double late_ms[400];
	assert_int_equal(lines.n, 400);
	for (size_t i = 0; i < lines.n; i++)
		late_ms[i] = fmod(field(lines.at[i], 0) * 1000, 5);
	qsort(late_ms, lines.n, sizeof *late_ms, by_value);
	assert_true(late_ms[lines.n / 3] < 1);
}

static void user_time_is_the_commands(void **state UNUSED)
{
	test_need_own_counters();
	const char *spin = "bash -c 'for ((i = 0; i < 100000; i++)); do :; done'";
	string_vec lines = lines_of(test_shell(CSV "-I 50 -e task-clock,user_time,system_time %s", spin));
	assert_within(sum_of(lines, "_time", 1) / 1e6, sum_of(lines, "task-clock", 1), 100);
	lines = lines_of(test_shell("bash -c 'while :; do :; done' & " CSV "-t $! -e task-clock,user_time,system_time "
				    "--timeout 300; kill $!"));
	assert_within(sum_of(lines, "_time", 0) / 1e6, sum_of(lines, "task-clock", 0), 100);
}

static void a_cpus_user_time_holds_the_commands(void **state UNUSED)
{
	test_need_cpu_counters();
	string_vec lines = lines_of(
		test_shell(CSV "-a -e user_time,duration_time bash -c 'for ((i = 0; i < 100000; i++)); do :; done'"));
	double most = (sum_of(lines, "duration_time", 0) + 2e7) * (double)sysconf(_SC_NPROCESSORS_ONLN);
	assert_in_range(sum_of(lines, "user_time", 0), 1e7, most);
}

static void attaches_under_churn(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result =
		test_shell("exec 3< <(exec " PROGRAMS "churn 100 0 0 1); pid=$!; read -u 3; ulimit -Sn 64;"
			   "for i in $(seq 100); do " CSV
			   "-p $pid -e task-clock,cs,page-faults --timeout 10 || echo failed; done; kill $pid");
	assert_null(strstr(result.out, "failed"));
	assert_null(strstr(result.out, "<not supported>"));
	assert_null(strstr(result.err, "read failed"));
	assert_int_equal(lines_of(result).n, 300);
}

static void a_followed_thread_gets_its_new_name(void **state UNUSED)
{
	test_need_own_counters();
	string_vec lines = lines_of(test_shell(CSV "--follow-threads -I 100 -e task-clock " PROGRAMS "named_thread"));
	assert_true(sum_of(lines, ",renamed-", 2) > 0);
}

/* One of two neighbouring limits leaves no descriptor at all, not even to list the threads. */
static void followed_threads_outlast_the_descriptors(void **state UNUSED)
{
	test_need_own_counters();
	for (int limit = 40; limit <= 41; limit++) {
		struct shell_result result = test_shell(
			"ulimit -n %d; " CSV "--follow-threads -e page-faults,cs " PROGRAMS "churn 60 4 2000 50",
			limit);
		assert_in_range(sum_of(lines_of(result), "page-faults", 1), 8000, 8000 + 2 * START_UP_FAULTS);
		assert_non_null(strstr(result.err, "the rows by thread are partial"));
	}
}

static void a_note_that_is_known_at_the_start_comes_first(void **state UNUSED)
{
	struct shell_result result = test_shell(
		"pmulab stat --fixture fixtures/regressions/counting/unprivileged.yaml -I 500 -e cycles true");
	assert_ptr_equal(strstr(result.err, "pmulab: only user mode is counted"), result.err);
	assert_null(strstr(result.err + 10, "only user mode is counted"));
}

static void followed_threads_add_up(void **state UNUSED)
{
	test_need_own_counters();
	string_vec lines = lines_of(test_shell(CSV "--follow-threads -e page-faults " PROGRAMS "churn 0 4 2000 150"));
	assert_in_range(sum_of(lines, "page-faults", 1), 8000, 8000 + START_UP_FAULTS);
	assert_true(sum_of(lines, "churn-", 1) >= 2000);
	lines = lines_of(
		test_shell(CSV "--follow-threads -I 10 -e task-clock,page-faults " PROGRAMS "churn 0 50 200 1"));
	assert_in_range(sum_of(lines, "page-faults", 2), 10000, 10000 + START_UP_FAULTS);
}

static void compare_finds_a_tenth_more_faults(void **state UNUSED)
{
	test_need_own_counters();
	struct shell_result result =
		test_shell("pmulab compare -r 5 -e page-faults --fail-above page-faults=9%% '" PROGRAMS
			   "touch_pages 10000' '" PROGRAMS "touch_pages 11000'");
	assert_status(result, 1);
	result = test_shell("pmulab compare -r 5 -e page-faults --fail-above page-faults=11%% --fail-above "
			    "peak-memory=11%% '" PROGRAMS "touch_pages 10000; echo noise' '" PROGRAMS
			    "touch_pages 11000; echo noise'");
	assert_status(result, 0);
	assert_ptr_equal(strstr(result.out, "A: "), result.out);
}

static void a_baseline_gates_later_processes(void **state UNUSED)
{
	test_need_own_counters();
	const char *compare = "pmulab compare -r 3 --name touch", *folder = test_folder();
	struct shell_result result = test_shell(
		"%s -e page-faults --save-baseline %s/b.json '" PROGRAMS "touch_pages 2000'", compare, folder);
	assert_status(result, 0);
	for (int trial = 0; trial < 40; trial++) {
		bool grows = trial % 2;
		result = test_shell("%s --baseline %s/b.json --strict --fail-above faults=2%% '" PROGRAMS
				    "touch_pages %d'",
				    compare, folder, grows ? 2200 : 2000);
		assert_status(result, grows);
	}
}

static void hardware_counts_agree_with_perf(void **state UNUSED)
{
	const char *options = "-e instructions:u " PROGRAMS "touch_pages 100000";
	struct shell_result ours = test_shell(CSV "%s", options),
			    perfs = test_shell("perf stat -x, --log-fd 1 %s", options);
	if (ours.status || strstr(ours.out, "<not supported>") || perfs.status) {
		print_message("skipped: this needs perf, a hardware PMU and leave to use it\n");
		skip();
	}
	/* On a hybrid perf scales each kind of core up to the whole run, so only one kind can be compared. */
	if (lines_of(ours).n > 1) {
		print_message("skipped: perf's count is wrong on a hybrid\n");
		skip();
	}
	double wanted = sum_of(lines_of(perfs), "instructions", 0);
	assert_in_range(sum_of(lines_of(ours), "instructions", 0), wanted * 0.98, wanted * 1.02);
}

int main(void)
{
	ADD_TABLE(counts_page_faults, fault_rows);
	ADD_TEST(a_delay_leaves_out_the_start);
	ADD_TEST(a_program_that_sheds_its_counters_is_noted);
	ADD_TEST(each_cpu_clock_is_the_wall_time);
	ADD_TEST(intervals_keep_to_their_grid);
	ADD_TEST(user_time_is_the_commands);
	ADD_TEST(a_cpus_user_time_holds_the_commands);
	ADD_TEST(attaches_under_churn);
	ADD_TEST(followed_threads_add_up);
	ADD_TEST(a_followed_thread_gets_its_new_name);
	ADD_TEST(followed_threads_outlast_the_descriptors);
	ADD_TEST(a_note_that_is_known_at_the_start_comes_first);
	ADD_TEST(compare_finds_a_tenth_more_faults);
	ADD_TEST(a_baseline_gates_later_processes);
	ADD_TEST(hardware_counts_agree_with_perf);
	return run_added_tests("counts");
}
