/* Takes out options and a fixture's settings. A fault may be that one of them is ignored, so they are cut only
 * if pmulab passes the case, and so would notice a change in the right value. */
#include "lab/reduce/reducer.h"

static void list_options(struct cutting *cutting, string_vec *names)
{
	struct arguments arguments = testcase_arguments(cutting->pool, &cutting->testcase);
	vec_each (use, &arguments.uses)
		if (cutting->keep->is_empty && !strchr("eMa", use->spec->letter ?: '-') &&
		    !text_equal(use->spec->name, "interval-count"))
			vec_add(cutting->pool, names, use->spec->name);
}

static void cut_options(struct cutting *cutting)
{
	struct arguments arguments = testcase_arguments(cutting->pool, &cutting->testcase);
	vec_each (use, &arguments.uses)
		if (cutting_takes(cutting, use->spec->name))
			use->spec = NULL;
	testcase_set_arguments(cutting->pool, &cutting->testcase, &arguments);
}

const struct cutter option_cutter = { list_options, .cut_rest = cut_options };

static const char *const sections[] = { "seed", "tracepoints", "workload", "hooks", "timeline" };

static void list_settings(struct cutting *cutting, string_vec *names)
{
	static const char *const shape[] = { "cpus", "sockets", "dies", "cores", "threads" };
	if (!cutting->keep->is_empty)
		return;
	array_each (section, sections)
		if (tree_get(cutting->testcase.root, *section))
			vec_add(cutting->pool, names, *section);
	tree_each_pair (pair, tree_get(cutting->testcase.root, "machine"))
		if (!array_any(key, shape, text_equal(*key, pair[0]->text)))
			vec_add(cutting->pool, names, pair[0]->text);
}

static void cut_sections(struct cutting *cutting)
{
	array_each (section, sections)
		if (cutting_takes(cutting, *section))
			cutting->testcase.root = edit_set(cutting->pool, cutting->testcase.root, *section, NULL);
}

const struct cutter setting_cutter = { list_settings, { { "machine", unless_key_is_cut } }, cut_sections };
