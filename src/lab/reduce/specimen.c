#include "lab/reduce/specimen.h"

#include "base/words.h"
#include "lab/check/expectation.h"
#include "tool/options/settings.h"

static bool parse(struct pool *pool, const struct specimen *specimen, struct arguments *arguments)
{
	struct error err;
	return options_parse(pool, &stat_spec, specimen->wanted.args.at, specimen->wanted.args.n, arguments, &err);
}

struct arguments specimen_arguments(struct pool *pool, const struct specimen *specimen)
{
	struct arguments arguments = { 0 };
	return parse(pool, specimen, &arguments) ? arguments : (struct arguments){ 0 };
}

void specimen_set_arguments(struct pool *pool, struct specimen *specimen, const struct arguments *arguments)
{
	string_vec words = { 0 };
	if (!parse(pool, specimen, &(struct arguments){ 0 }))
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
	vec_each (operand, &arguments->operands)
		vec_add(pool, &words, *operand);
	specimen->wanted.args = words;
}

const char *specimen_option(struct pool *pool, const struct specimen *specimen, const char *name)
{
	struct arguments arguments = specimen_arguments(pool, specimen);
	const struct option_use *use = options_last_use(&arguments, name);
	return use ? use->value : NULL;
}

uint64_t specimen_option_ns(struct pool *pool, const struct specimen *specimen, const char *name)
{
	int ms = 0;
	text_to_int(specimen_option(pool, specimen, name) ?: "0", &ms);
	return ms > 0 ? (uint64_t)ms * NS_PER_MS : 0;
}

void specimen_set_option(struct pool *pool, struct specimen *specimen, const char *name, const char *value)
{
	struct arguments arguments = specimen_arguments(pool, specimen);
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
	specimen_set_arguments(pool, specimen, &arguments);
}

/* The remark `perf` goes: it speaks of the numbers that were, and would keep `check --with` from failing. */
static void write_case(struct yaml_writer *yaml, const struct specimen *specimen)
{
	static const char *const always[] = { "locale", "exit", "message" }, *const as_written[] = { "only", "expect",
												     "output" };
	const struct fixture_case *wanted = &specimen->wanted;
	yaml_text(yaml, "name", wanted->name);
	yaml_text(yaml, "args", words_quote(yaml->out->pool, wanted->args.at, wanted->args.n));
	array_each (key, always)
		if (tree_get(specimen->case_node, *key))
			node_write(yaml, *key, tree_get(specimen->case_node, *key));
	array_each (key, as_written)
		if (!specimen->narrowed && tree_get(specimen->case_node, *key))
			node_write(yaml, *key, tree_get(specimen->case_node, *key));
	if (specimen->narrowed) {
		yaml_open_list(yaml, "expect", YAML_BLOCK);
		expectation_write(yaml, specimen_expectation(specimen));
		yaml_close(yaml);
	}
}

void specimen_put(struct buffer *out, const struct specimen *specimen)
{
	struct yaml_writer yaml = { .out = out };
	tree_each_pair (pair, specimen->root)
		node_write(&yaml, pair[0]->text, pair[1]);
	yaml_open_list(&yaml, "cases", YAML_BLOCK);
	yaml_open_map(&yaml, NULL, YAML_BLOCK);
	write_case(&yaml, specimen);
	yaml_close(&yaml);
	yaml_close(&yaml);
}
