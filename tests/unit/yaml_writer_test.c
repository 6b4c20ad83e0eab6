#include "backend/fake/write/yaml.h"
#include "support/test.h"

#include <yaml.h>

/* Every scalar that libyaml finds, each followed by a bar. */
static const char *scalars_of(struct buffer *document)
{
	struct buffer found = { .pool = test_pool() };
	yaml_parser_t parser;
	yaml_parser_initialize(&parser);
	yaml_parser_set_input_string(&parser, (const unsigned char *)document->data, document->length);
	for (bool more = true; more;) {
		yaml_event_t event;
		if (!yaml_parser_parse(&parser, &event))
			fail_with("%s in:\n%s", parser.problem, buffer_text(document));
		if (event.type == YAML_SCALAR_EVENT)
			buffer_printf(&found, "%s|", event.data.scalar.value);
		more = event.type != YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	return buffer_text(&found);
}

static void assert_loads_everywhere(const char *text, const char *loaded)
{
	struct buffer out = { .pool = test_pool() }, want = { .pool = test_pool() };
	struct yaml_writer yaml = { .out = &out };
	yaml_text(&yaml, text, text);
	yaml_open_list(&yaml, text, YAML_BLOCK);
	yaml_comment(&yaml, text);
	yaml_lines(&yaml, NULL, text);
	yaml_open_map(&yaml, NULL, YAML_BLOCK);
	yaml_lines(&yaml, text, text);
	yaml_open_map(&yaml, text, YAML_FLOW);
	yaml_lines(&yaml, text, text);
	yaml_close(&yaml);
	for (int i = 0; i < 9; i++)
		buffer_printf(&want, "%s|", loaded);
	assert_string_equal(scalars_of(&out), buffer_text(&want));
}

static const struct scalar_row {
	const char *name, *text, *written, *loaded;
} scalar_rows[] = {
	{ "an event", "uncore_imc/cas_count_read/", "uncore_imc/cas_count_read/" },
	{ "options", "-a -x, -e cycles:u", "-a -x, -e cycles:u" },
	{ "accents", "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80", "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80" },
	{ "nothing", "", "\"\"" },
	{ "the word null", "Null", "\"Null\"" },
	{ "a merge key", "<<", "\"<<\"" },
	{ "a document's start", "--- a", "\"--- a\"" },
	{ "quotes and a backslash", "\"a\\", "\"\\\"a\\\\\"" },
	{ "a terminal escape", "\033[0m\xc2\x9b", "\"\\x1b[0m\\x9b\"" },
	{ "a line separator", "a\xe2\x80\xa8", "\"a\\u2028\"" },
	{ "invalid UTF-8", "caf\xe9", "\"caf\\\\xe9\"", "caf\\xe9" },
	{ "a report", "\n a\n\nb\n\n", "\"\\n a\\n\\nb\\n\\n\"" },
};

static void writes_scalar(void **state)
{
	const struct scalar_row *row = *state;
	struct buffer out = { .pool = test_pool() };
	yaml_text(&(struct yaml_writer){ .out = &out }, "k", row->text);
	assert_string_equal(buffer_text(&out), pool_printf(test_pool(), "k: %s\n", row->written));
	assert_loads_everywhere(row->text, row->loaded ? row->loaded : row->text);
}

static void any_three_marks_stay_text(void **state UNUSED)
{
	static const char marks[] = "a \n\t-?:,[}#&|'\"\\~.";
	array_each (a, marks)
		array_each (b, marks)
			array_each (c, marks)
				assert_loads_everywhere((char[]){ *a, *b, *c, 0 }, (char[]){ *a, *b, *c, 0 });
}

static void a_long_key_loads(void **state UNUSED)
{
	char *key = memset(pool_alloc(test_pool(), 2001, 1), 'k', 2000);
	assert_loads_everywhere(key, key);
}

static void lays_out_a_document(void **state UNUSED)
{
	struct buffer out = { .pool = test_pool() };
	struct yaml_writer yaml = { .out = &out };
	cpuset cpus = { (struct cpu[]){ { 0 }, { 18 } }, 2, 2 };
	yaml_text(&yaml, "left out", NULL);
	yaml_cpus(&yaml, "cpus", &cpus);
	yaml_open_map(&yaml, "empty", YAML_BLOCK);
	yaml_close(&yaml);
	yaml_open_list(&yaml, "noted", YAML_BLOCK);
	yaml_comment(&yaml, "none");
	yaml_close(&yaml);
	yaml_open_list(&yaml, "cases", YAML_BLOCK);
	yaml_open_map(&yaml, NULL, YAML_BLOCK);
	yaml_printf(&yaml, "name", "run %d", 1);
	yaml_lines(&yaml, "output", "a\n b\n");
	yaml_close(&yaml);
	yaml_open_map(&yaml, NULL, YAML_FLOW);
	yaml_cpus(&yaml, "cpu", &cpus);
	yaml_open_list(&yaml, "row", YAML_BLOCK);
	yaml_seconds(&yaml, NULL, 10 * NS_PER_SECOND);
	yaml_seconds(&yaml, NULL, 1001080840);
	yaml_u64(&yaml, NULL, UINT64_MAX);
	yaml_bool(&yaml, NULL, true);
	yaml_close(&yaml);
	yaml_close(&yaml);
	yaml_close(&yaml);
	assert_string_equal(buffer_text(&out),
			    "cpus: 0,18\n"
			    "empty: {}\n"
			    "noted:\n  # none\n  []\n"
			    "cases:\n"
			    "  - name: run 1\n"
			    "    output: |\n      a\n       b\n"
			    "  - {cpu: \"0,18\", row: [10, 1.00108084, 18446744073709551615, true]}\n");
}

int main(void)
{
	ADD_TABLE(writes_scalar, scalar_rows);
	ADD_TEST(any_three_marks_stay_text);
	ADD_TEST(a_long_key_loads);
	ADD_TEST(lays_out_a_document);
	return run_added_tests("yaml writer");
}
