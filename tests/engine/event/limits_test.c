/* The most events, and how much of a long argument an error shows. */
#include "engine/event/syntax.h"
#include "support/events.h"
#include "support/test.h"

static void an_argument_holds_as_many_events_as_the_limit(void **state UNUSED)
{
	struct buffer text = { .pool = test_pool() };
	item_list items = { 0 };
	struct error err;
	for (int i = 0; i < EVENT_LIMIT; i++)
		buffer_put(&text, i ? ",cs" : "cs");
	assert_ok(syntax_parse(test_pool(), buffer_text(&text), &items, &err), &err);
	assert_int_equal(items.n, 65536);
}

static void a_list_takes_events_up_to_the_limit(void **state UNUSED)
{
	struct event_context *context = test_context(sysfs_new());
	struct event_list list = { .pool = test_pool() };
	struct error err;
	while (list.events.n < EVENT_LIMIT - 1)
		vec_add(test_pool(), &list.events, (struct event){ 0 });
	assert_ok(events_parse(context, "cs", &list, &err), &err);
	assert_false(events_parse(context, "cs", &list, &err));
	assert_true(err.past_limit);
	assert_int_equal(list.events.n, 65536);
}

/* Up to 120 bytes are shown. In a longer argument they begin 40 bytes before the fault. */
static const struct excerpt_row {
	const char *name;
	size_t length, offset;
	int first, n_shown;
	const char *before, *after;
} excerpt_rows[] = {
	{ "an argument of 120 bytes is shown whole", 120, 100, 0, 120, "", "" },
	{ "an early fault shows an argument's start", 121, 10, 0, 120, "", "..." },
	{ "a late fault shows an argument's end", 121, 100, 60, 61, "...", "" },
	{ "an end that just fits is not marked as cut", 180, 100, 60, 120, "...", "" },
	{ "a fault in the middle cuts both ends", 181, 100, 60, 120, "...", "..." },
};

static void shows_an_excerpt(void **state)
{
	const struct excerpt_row *row = *state;
	char argument[200] = "";
	struct error err;
	for (size_t i = 0; i < row->length; i++)
		argument[i] = (char)('a' + i % 26);
	error_usage(&err, "bad");
	assert_false(syntax_point_at(argument, row->offset, &err));
	assert_string_equal(err.what, pool_printf(test_pool(), "bad, at column %zu of '%s%.*s%s'", row->offset + 1,
						  row->before, row->n_shown, argument + row->first, row->after));
}

static void the_column_is_cut_to_fit_a_long_error(void **state UNUSED)
{
	struct error err;
	int length = (int)(sizeof err.what - sizeof ", at");
	error_usage(&err, "%*s", length, "bad");
	error_hint(&err, "the next step");
	syntax_point_at("cs,zzz", 3, &err);
	assert_string_equal(err.what + length, ", at");
	assert_string_equal(err.hint, "the next step");
}

int main(void)
{
	ADD_TEST(an_argument_holds_as_many_events_as_the_limit);
	ADD_TEST(a_list_takes_events_up_to_the_limit);
	ADD_TABLE(shows_an_excerpt, excerpt_rows);
	ADD_TEST(the_column_is_cut_to_fit_a_long_error);
	return run_added_tests("event limits");
}
