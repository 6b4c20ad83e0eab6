#include "vm/guest.h"

#include <json-c/json.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LINE = 4096 };

struct shell_result guest_shell(const char *format, ...)
{
	char line[LONGEST_LINE];
	FORMAT_INTO(line, format);
	char *argv[] = { "sh", "-c", pool_printf(test_pool(), "exec >/tmp/out 2>/tmp/err; %s", line), NULL };
	pid_t child;
	int status;
	assert_int_equal(posix_spawnp(&child, "sh", NULL, NULL, argv, environ), 0);
	assert_int_equal(waitpid(child, &status, 0), child);
	return (struct shell_result){ WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
				      test_read("/tmp/out"), test_read("/tmp/err") };
}

static const char *text_of(struct json_object *object, const char *key)
{
	return pool_printf(test_pool(), "%s", json_object_get_string(json_object_object_get(object, key)) ?: "");
}

static double number_of(struct json_object *object, const char *key)
{
	return strtod(text_of(object, key), NULL);
}

static struct printed_row row_of(const char *line)
{
	static const char *const aggrs[] = { "cpu", "core", "cache", "cluster", "die", "socket", "node", "thread" };
	struct json_object *object = json_tokener_parse(line);
	if (!object)
		fail_with("not JSON: %s", line);
	struct printed_row row = { .aggr = "",
				   .event = text_of(object, "event"),
				   .cgroup = text_of(object, "cgroup"),
				   .interval = number_of(object, "interval"),
				   .cpus = (int)number_of(object, "aggregate-number"),
				   .is_counted = *text_of(object, "counter-value") != '<',
				   .value = number_of(object, "counter-value"),
				   .running_ns = number_of(object, "event-runtime"),
				   .share = number_of(object, "pcnt-running") };
	array_each (key, aggrs)
		if (!*row.aggr)
			row.aggr = text_of(object, *key);
	json_object_put(object);
	return row;
}

struct printed guest_stat(const char *args_format, ...)
{
	char stat_args[LONGEST_LINE];
	FORMAT_INTO(stat_args, args_format);
	struct shell_result result = guest_shell("REPORT=/tmp/out timeout 120 pmulab stat -j --log-fd 1 %s", stat_args);
	assert_status(result, 0);
	struct printed printed = { .text = result.out, .notes = result.err };
	string_vec lines = text_split(test_pool(), result.out, '\n');
	vec_each (line, &lines)
		if (**line)
			vec_add(test_pool(), &printed.rows, row_of(*line));
	if (!printed.rows.n)
		fail_with("no rows: %s", printed.notes);
	return printed;
}

struct printed guest_capture(const char *name, const char *args)
{
	struct printed live = guest_stat("--capture /captured/%s.yaml %s", name, args);
	struct printed replayed = guest_stat("--fixture /captured/%s.yaml %s", name, args);
	assert_string_equal(replayed.text, live.text);
	assert_string_equal(replayed.notes, live.notes);
	return live;
}

void assert_shares_as_on(const char *fixture_yaml, const char *args)
{
	struct printed real = guest_stat("%s", args);
	struct printed fake = guest_stat("--fixture %s %s", test_write(test_folder(), "twin.yaml", fixture_yaml), args);
	double widest = 0;
	assert_int_equal(real.rows.n, fake.rows.n);
	print_message("figure: running, real/fake:");
	for (size_t i = 0; i < real.rows.n; i++) {
		print_message(" %.1f/%.1f", real.rows.at[i].share, fake.rows.at[i].share);
		widest = fmax(widest, fabs(real.rows.at[i].share - fake.rows.at[i].share));
	}
	print_message("; at most %.2f points apart\n", widest);
	assert_true(widest <= 5);
	for (size_t i = 0; i < real.rows.n; i++)
		assert_int_equal(real.rows.at[i].is_counted, fake.rows.at[i].is_counted);
}

void assert_doctor_verifies(int n_passed)
{
	struct shell_result live = guest_shell("pmulab doctor --verify --capture /tmp/verified.yaml");
	fputs(live.out, stdout);
	assert_status(live, 0);
	assert_contains(live.out, pool_printf(test_pool(), "\n%d passed, 0 failed", n_passed));
	assert_string_equal(guest_shell("pmulab doctor --verify --fixture /tmp/verified.yaml").out, live.out);
}

void assert_rows(const struct printed *printed, const char *wanted)
{
	struct buffer got = { .pool = test_pool() };
	vec_each (row, &printed->rows) {
		buffer_printf(&got, "%s%s", row == printed->rows.at ? "" : " ", row->aggr);
		if (row->cpus)
			buffer_printf(&got, "/%d", row->cpus);
		buffer_printf(&got, "%s%s=", *row->aggr && *row->cgroup ? "/" : "", row->cgroup);
		buffer_put(&got, row->is_counted ? pool_printf(test_pool(), "%.0f", row->value) : "-");
	}
	if (!text_equal(buffer_text(&got), wanted))
		fail_with("the rows are\n%s\nand not\n%s\n%s", buffer_text(&got), wanted, printed->notes);
}

void assert_near(const char *what, double value, double wanted, double share)
{
	print_message("figure: %s: %.0f, %+.4f%% from %.0f\n", what, value, 100 * (value - wanted) / wanted, wanted);
	if (!(fabs(value - wanted) <= share * wanted))
		fail_with("%s is %.0f, not %.0f within %g%%", what, value, wanted, 100 * share);
}

const char *repeated(const char *word, int times)
{
	struct buffer list = { .pool = test_pool() };
	for (int i = 0; i < times; i++)
		buffer_printf(&list, "%s%s", i ? "," : "", word);
	return buffer_text(&list);
}
