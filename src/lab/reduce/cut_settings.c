/* Takes out options and a fixture's settings. Any of them may be what a fault overlooks, so they go only where pmulab
 * passes the case, and can tell that its meaning stays. */
#include "lab/reduce/cuts.h"

static void list_options(struct cutting *cutting, string_vec *names)
{
	struct arguments arguments = specimen_arguments(cutting->pool, &cutting->specimen);
	vec_each (use, &arguments.uses)
		if (cutting->stake->nothing && !strchr("eMa", use->spec->letter ?: '-') &&
		    !text_equal(use->spec->name, "interval-count"))
			vec_add(cutting->pool, names, use->spec->name);
}

static void cut_options(struct cutting *cutting)
{
	struct arguments arguments = specimen_arguments(cutting->pool, &cutting->specimen);
	vec_each (use, &arguments.uses)
		if (cutting_takes(cutting, use->spec->name))
			use->spec = NULL;
	specimen_set_arguments(cutting->pool, &cutting->specimen, &arguments);
}

const struct cutter option_cutter = { list_options, cut_options };

static const char *const sections[] = { "seed", "tracepoints", "workload", "hooks", "timeline" };

static void list_settings(struct cutting *cutting, string_vec *names)
{
	static const char *const shape[] = { "cpus", "sockets", "dies", "cores", "threads" };
	if (!cutting->stake->nothing)
		return;
	array_each (section, sections)
		if (tree_get(cutting->specimen.root, *section))
			vec_add(cutting->pool, names, *section);
	tree_each_pair (pair, tree_get(cutting->specimen.root, "machine")) {
		bool is_shape = false;
		array_each (key, shape)
			is_shape |= text_equal(*key, pair[0]->text);
		if (!is_shape)
			vec_add(cutting->pool, names, pair[0]->text);
	}
}

static node_ref setting_left(void *context, const char *key, node_ref value)
{
	return cutting_takes(context, key) ? NULL : value;
}

static void cut_settings(struct cutting *cutting)
{
	node_ref root = edit_each(cutting->pool, cutting->specimen.root, "machine", setting_left, cutting);
	array_each (section, sections)
		if (cutting_takes(cutting, *section))
			root = edit_set(cutting->pool, root, *section, NULL);
	cutting->specimen.root = root;
}

const struct cutter setting_cutter = { list_settings, cut_settings };
