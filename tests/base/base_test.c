#include "base/cpuset.h"
#include "base/file.h"
#include "base/notes.h"
#include "base/suggest.h"
#include "base/words.h"
#include "support/test.h"

#include <errno.h>

static const struct list_row {
	const char *name, *text, *want, *complaint;
} list_rows[] = {
	{ "a cpumask", "0,18\n", "0,18", NULL },
	{ "ranges out of order that overlap", "8-9, 2-5,4-7,0", "0,2-9", NULL },
	{ "the empty list", "\n", "", NULL },
	{ "a range that runs backwards", "5-2", NULL, "backwards" },
	{ "a negative CPU", "-1", NULL, "not a CPU list" },
	{ "a range with no end", "1-", NULL, "not a CPU list" },
	{ "a word after a number", "1x", NULL, "not a CPU list" },
	{ "four billion CPUs", "0-4294967295", NULL, "limit of 65536" },
};

static void parses_cpu_list(void **state)
{
	const struct list_row *row = *state;
	struct error err;
	cpuset set;
	assert_int_equal(cpuset_parse(test_pool(), row->text, &set, &err), row->want != NULL);
	if (row->want)
		assert_string_equal(cpuset_text(test_pool(), &set), row->want);
	else
		assert_contains(err.what, row->complaint);
}

static void a_position_is_not_a_number(void **state UNUSED)
{
	cpuset set = { 0 };
	cpuset_add(test_pool(), &set, (struct cpu){ 18 });
	cpuset_add(test_pool(), &set, (struct cpu){ 0 });
	cpuset_add(test_pool(), &set, (struct cpu){ 18 });
	struct cpu_pos pos;
	assert_int_equal(set.n, 2);
	assert_true(cpuset_find(&set, (struct cpu){ 18 }, &pos));
	assert_int_equal(pos.pos, 1);
	assert_int_equal(cpuset_at(&set, pos).number, 18);
	assert_false(cpuset_has(&set, (struct cpu){ 1 }));
}

static const struct words_row {
	const char *name, *line, *want;
} words_rows[] = {
	{ "blanks part words", " -a\t-e  cycles\n", "-a|-e|cycles" },
	{ "quotes keep blanks", "-x ';' \"a b\"c ''", "-x|;|a bc|" },
	{ "a backslash works outside single quotes", "a\\ b '\\t' \"\\\"\\t\"", "a b|\\t|\"\\t" },
	{ "a line can go on", "a \\\n b\\\nc", "a|bc" },
	{ "nothing is expanded", "$HOME `id` * \"it's\"", "$HOME|`id`|*|it's" },
};

static void splits_and_quotes_words(void **state)
{
	const struct words_row *row = *state;
	string_vec words = { 0 }, again = { 0 };
	struct error err;
	assert_ok(words_split(test_pool(), row->line, &words, &err), &err);
	assert_string_equal(text_join(test_pool(), words.at, words.n, "|"), row->want);
	assert_ok(words_split(test_pool(), words_quote(test_pool(), words.at, words.n), &again, &err), &err);
	assert_string_equal(text_join(test_pool(), again.at, again.n, "|"), row->want);
}

static void refuses_an_open_quote(void **state UNUSED)
{
	struct error err;
	assert_false(words_split(test_pool(), "-e 'cycles", &(string_vec){ 0 }, &err));
	assert_contains(err.what, "never closed");
}

static const struct escape_row {
	const char *name, *text, *printable, *json;
} escape_rows[] = {
	{ "accents stay", "caf\xc3\xa9 \xf0\x9f\x99\x82", "caf\xc3\xa9 \xf0\x9f\x99\x82",
	  "\"caf\xc3\xa9 \xf0\x9f\x99\x82\"" },
	{ "quotes and backslashes", "a\"b\\", "a\"b\\", "\"a\\\"b\\\\\"" },
	{ "a terminal escape", "\x1b[2J\n", "\\x1b[2J\\x0a", "\"\\u001b[2J\\u000a\"" },
	{ "a C1 control", "\xc2\x9b", "\\xc2\\x9b", "\"\\u009b\"" },
	{ "a character cut short", "\xe2\x82", "\\xe2\\x82", "\"\\ufffd\\ufffd\"" },
	{ "an overlong form", "\xc0\xaf", "\\xc0\\xaf", "\"\\ufffd\\ufffd\"" },
	{ "a surrogate", "\xed\xa0\x80", "\\xed\\xa0\\x80", "\"\\ufffd\\ufffd\\ufffd\"" },
};

static void keeps_text_as_text(void **state)
{
	const struct escape_row *row = *state;
	struct buffer printable = { .pool = test_pool() }, json = { .pool = test_pool() };
	text_put_printable(&printable, row->text);
	text_put_json(&json, row->text);
	assert_string_equal(buffer_text(&printable), row->printable);
	assert_string_equal(buffer_text(&json), row->json);
}

static const struct suggest_row {
	const char *name, *typed, *hint;
} suggest_rows[] = {
	{ "swapped letters", "cylces", "did you mean 'cycles'?" },
	{ "a missing letter", "branch-mises", "did you mean 'branch-misses'?" },
	{ "nothing near", "temperature", "" },
};

static void suggests_the_nearest(void **state)
{
	static const char *const names[] = { "cs", "branches", "cycles", "branch-misses" };
	const struct suggest_row *row = *state;
	struct suggestion suggestion = { .typed = row->typed };
	struct error err = { 0 };
	array_each (name, names)
		suggestion_offer(&suggestion, *name);
	suggestion_hint(&suggestion, "", &err);
	assert_string_equal(err.hint, row->hint);
}

static void a_map_keeps_its_keys_as_it_grows(void **state UNUSED)
{
	struct map map = { .pool = test_pool() };
	for (size_t i = 0; i < 1000; i++)
		assert_int_equal(map_intern(&map, &i, sizeof i, 2 * i), 2 * i);
	for (size_t i = 0; i < 2000; i++)
		assert_int_equal(map_find(&map, &i, sizeof i), i < 1000 ? 2 * i : MAP_ABSENT);
}

static void a_note_comes_once(void **state UNUSED)
{
	struct notes notes = { .pool = test_pool() };
	for (int i = 0; i < 4; i++)
		notes_add(&notes, "CPU %d is offline", i % 2);
	assert_int_equal(notes.lines.n, 2);
}

static void count_release(void *count)
{
	++*(int *)count;
}

static bool ask_for_too_much(struct pool *pool, void *released, struct error *err UNUSED)
{
	pool_defer(pool_new(pool), count_release, released);
	pool_alloc(pool, SIZE_MAX / 2, 4);
	return true;
}

static void running_out_of_memory_cleans_up(void **state UNUSED)
{
	struct error err;
	int released = 0;
	assert_false(pool_run(ask_for_too_much, &released, &err));
	assert_int_equal(err.cause, ENOMEM);
	assert_int_equal(released, 1);
}

static void a_file_past_the_limit_is_refused(void **state UNUSED)
{
	const char *path = test_write(test_folder(), "five", "12345");
	struct buffer text = { .pool = test_pool() };
	struct error err;
	assert_ok(file_read(path, 5, &text, &err), &err);
	assert_false(file_read(path, 4, &text, &err));
	assert_contains(err.what, "limit of 4 bytes");
}

static void a_full_disk_is_an_error(void **state UNUSED)
{
	struct error err;
	assert_false(file_replace("/dev/full", "x", 1, &err));
	assert_int_equal(err.cause, ENOSPC);
}

int main(void)
{
	ADD_TABLE(parses_cpu_list, list_rows);
	ADD_TEST(a_position_is_not_a_number);
	ADD_TABLE(splits_and_quotes_words, words_rows);
	ADD_TEST(refuses_an_open_quote);
	ADD_TABLE(keeps_text_as_text, escape_rows);
	ADD_TABLE(suggests_the_nearest, suggest_rows);
	ADD_TEST(a_map_keeps_its_keys_as_it_grows);
	ADD_TEST(a_note_comes_once);
	ADD_TEST(running_out_of_memory_cleans_up);
	ADD_TEST(a_file_past_the_limit_is_refused);
	ADD_TEST(a_full_disk_is_an_error);
	return run_added_tests("base");
}
