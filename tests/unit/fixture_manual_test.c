/* The JSON Schema and the manual say what the loader does. */
#include "backend/fake/fixture/keys.h"
#include "support/fake.h"

#include <json-c/json.h>

static void release_json(void *object)
{
	json_object_put(object);
}

static void schema_has_exactly_the_loaders_keys(void **state UNUSED)
{
	json_object *schema = json_tokener_parse(test_read("packaging/fixture.schema.json"));
	assert_non_null(schema);
	pool_defer(test_pool(), release_json, schema);
	array_each (table, key_tables) {
		json_object *definition =
			json_object_object_get(json_object_object_get(schema, "definitions"), table->definition);
		json_object *properties = json_object_object_get(definition, "properties");
		int count = 0;
		for (; table->keys[count]; count++)
			if (!json_object_object_get(properties, table->keys[count]))
				fail_with("the schema's %s lacks the key %s", table->definition, table->keys[count]);
		assert_int_equal(json_object_object_length(properties), count);
		assert_string_equal(json_object_get_string(json_object_object_get(definition, "additionalProperties")),
				    "false");
	}
}

static void manual_names_every_key(void **state UNUSED)
{
	const char *manual = test_read("docs/fixtures.md");
	array_each (table, key_tables)
		for (const char *const *key = table->keys; *key; key++)
			if (!strstr(manual, pool_printf(test_pool(), "`%s`", *key)) &&
			    !strstr(manual, pool_printf(test_pool(), "%s: ", *key)))
				fail_with("docs/fixtures.md does not name the key %s", *key);
}

static void manuals_examples_load(void **state UNUSED)
{
	static const char fence[] = "```yaml\n";
	int count = 0;
	for (const char *text = test_read("docs/fixtures.md"); (text = strstr(text, fence)); count++) {
		text += strlen(fence);
		const char *example = pool_strndup(test_pool(), text, strstr(text, "```") - text);
		test_fixture(pool_printf(test_pool(), "%s%s%s", example,
					 strstr(example, "machine:") ? "" : "machine: {cores: 4}\n",
					 strstr(example, "pmus:") ? "" : "pmus: {cpu: {type: 4}}\n"));
	}
	assert_true(count > 0);
}

int main(void)
{
	ADD_TEST(schema_has_exactly_the_loaders_keys);
	ADD_TEST(manual_names_every_key);
	ADD_TEST(manuals_examples_load);
	return run_added_tests("fixture manual");
}
