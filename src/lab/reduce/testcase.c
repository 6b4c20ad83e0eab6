#include "lab/reduce/reducer.h"

#include "base/words.h"
#include "lab/check/check.h"
#include "tool/options/settings.h"

static bool parse(struct pool *pool, const struct testcase *testcase, struct arguments *arguments)
{
	struct error err;
	return options_parse(pool, &stat_spec, testcase->wanted.args.at, testcase->wanted.args.n, arguments, &err);
}

struct arguments testcase_arguments(struct pool *pool, const struct testcase *testcase)
{
	struct arguments arguments = { 0 };
	return parse(pool, testcase, &arguments) ? arguments : (struct arguments){ 0 };
}

void testcase_set_arguments(struct pool *pool, struct testcase *testcase, const struct arguments *arguments)
{
	string_vec words = { 0 };
	if (!parse(pool, testcase, &(struct arguments){ 0 }))
		return;
	vec_each (use, &arguments->uses) {
		if (!use->spec)
			continue;
		if (!use->spec->letter || use->negated) {
			option_put_words(pool, use, &words);
			continue;
		}
		vec_add(pool, &words, pool_printf(pool, "-%c", use->spec->letter));
		if (use->value)
			vec_add(pool, &words, use->value);
	}
	if (arguments->operands.n && arguments->has_dashes)
		vec_add(pool, &words, "--");
	vec_append(pool, &words, &arguments->operands);
	testcase->wanted.args = words;
}

const char *testcase_option(struct pool *pool, const struct testcase *testcase, const char *name)
{
	struct arguments arguments = testcase_arguments(pool, testcase);
	const struct option_use *use = options_last_use(&arguments, name);
	return use ? use->value : NULL;
}

uint64_t testcase_option_ns(struct pool *pool, const struct testcase *testcase, const char *name)
{
	int ms = 0;
	text_to_int(testcase_option(pool, testcase, name) ?: "0", &ms);
	return ms > 0 ? (uint64_t)ms * NS_PER_MS : 0;
}

void testcase_set_option(struct pool *pool, struct testcase *testcase, const char *name, const char *value)
{
	struct arguments arguments = testcase_arguments(pool, testcase);
	struct error err;
	struct option_use *last = (struct option_use *)options_last_use(&arguments, name);
	vec_each (use, &arguments.uses)
		if (text_equal(use->spec->name, name) && (use != last || !value))
			use->spec = NULL;
	if (last)
		last->value = value;
	else if (value)
		options_parse(pool, &stat_spec, (const char *[]){ pool_printf(pool, "--%s=%s", name, value) }, 1,
			      &arguments, &err);
	testcase_set_arguments(pool, testcase, &arguments);
}

/* The key `perf` is dropped: it describes the old numbers, and would keep `check --with` from failing. */
static void write_case(struct yaml_writer *yaml, const struct testcase *testcase)
{
	static const char *const always[] = { "locale", "exit", "message" }, *const as_written[] = { "only", "expect",
												     "output" };
	const struct fixture_case *wanted = &testcase->wanted;
	case_open(yaml, wanted->name, words_quote(yaml->out->pool, wanted->args.at, wanted->args.n));
	array_each (key, always)
		if (tree_get(testcase->case_node, *key))
			node_write(yaml, *key, tree_get(testcase->case_node, *key));
	array_each (key, as_written)
		if (!testcase->narrowed && tree_get(testcase->case_node, *key))
			node_write(yaml, *key, tree_get(testcase->case_node, *key));
	if (testcase->narrowed) {
		yaml_open_list(yaml, "expect", YAML_BLOCK);
		expectation_write(yaml, testcase_expectation(testcase));
		yaml_close(yaml);
	}
	yaml_close(yaml);
	yaml_close(yaml);
}

void testcase_put(struct buffer *out, const struct testcase *testcase)
{
	struct yaml_writer yaml = { .out = out };
	tree_each_pair (pair, testcase->root)
		node_write(&yaml, pair[0]->text, pair[1]);
	write_case(&yaml, testcase);
}
