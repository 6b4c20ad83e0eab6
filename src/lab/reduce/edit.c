#include "lab/reduce/edit.h"

#include <math.h>

node_ref edit_scalar(struct pool *pool, const char *text)
{
	return pool_make(pool, (struct tree_node){ .kind = TREE_SCALAR, .is_plain = *text != '\0', .text = text });
}

struct tree_node *edit_emptied(struct pool *pool, node_ref like)
{
	return pool_make(pool, (struct tree_node){ like->kind, .is_flow = like->is_flow, .position = like->position,
						   .text = "" });
}

void edit_append(struct pool *pool, struct tree_node *collection, node_ref item)
{
	if (item)
		vec_add(pool, &collection->items, (struct tree_node *)item);
}

node_ref edit_set(struct pool *pool, node_ref mapping, const char *key, node_ref value)
{
	node_ref old = tree_get(mapping, key);
	if (!mapping || old == value)
		return mapping;
	struct tree_node *copy = edit_emptied(pool, mapping);
	copy->kind = TREE_MAPPING;
	tree_each_pair (pair, mapping) {
		node_ref kept = text_equal(pair[0]->text, key) ? value : pair[1];
		edit_append(pool, copy, kept ? pair[0] : NULL);
		edit_append(pool, copy, kept);
	}
	if (!old) {
		edit_append(pool, copy, edit_scalar(pool, key));
		edit_append(pool, copy, value);
	}
	return copy;
}

node_ref edit_each(struct pool *pool, node_ref mapping, const char *key, item_editor *editor, void *context)
{
	node_ref collection = tree_get(mapping, key);
	if (!collection || collection->kind == TREE_SCALAR)
		return mapping;
	struct tree_node *copy = edit_emptied(pool, collection);
	bool has_keys = collection->kind == TREE_MAPPING;
	for (size_t i = 0; i < collection->items.n; i++) {
		node_ref name = has_keys ? collection->items.at[i++] : NULL;
		node_ref item = editor(context, name ? name->text : NULL, collection->items.at[i]);
		edit_append(pool, copy, item ? name : NULL);
		edit_append(pool, copy, item);
	}
	return edit_set(pool, mapping, key, copy->items.n ? copy : NULL);
}

const char *node_text(node_ref mapping, const char *key)
{
	node_ref value = mapping && mapping->kind == TREE_MAPPING ? tree_get(mapping, key) : NULL;
	return value ? value->text : NULL;
}

const char *node_list(struct pool *pool, node_ref list)
{
	struct buffer text = { .pool = pool };
	buffer_put(&text, list->text);
	vec_each (item, &list->items)
		buffer_printf(&text, "%s%s", text.length ? "," : "", (*item)->text);
	return buffer_text(&text);
}

/* A long double holds any 64-bit count, and any time of a fixture to the nanosecond. */
uint64_t node_number(node_ref node, uint64_t unit, uint64_t fallback)
{
	char digits[64], *end = digits;
	for (const char *c = node ? node->text : ""; *c && end < digits + sizeof digits - 1; c++)
		if (*c != '_')
			*end++ = *c;
	*end = '\0';
	long double number = roundl(strtold(digits, &end) * unit);
	return end > digits && !*end && number >= 0 && number <= UINT64_MAX ? (uint64_t)number : fallback;
}

/* NOLINTNEXTLINE(misc-no-recursion): a fixture that has loaded is only a few levels deep */
void node_write(struct yaml_writer *yaml, const char *key, node_ref node)
{
	if (node->kind == TREE_SCALAR) {
		if (tree_is_null(node))
			yaml_null(yaml, key);
		else
			(strchr(node->text, '\n') ? yaml_lines : yaml_text)(yaml, key, node->text);
		return;
	}
	bool has_keys = node->kind == TREE_MAPPING;
	(has_keys ? yaml_open_map : yaml_open_list)(yaml, key, node->is_flow ? YAML_FLOW : YAML_BLOCK);
	for (size_t i = 0; i < node->items.n; i++) {
		const char *name = has_keys ? node->items.at[i++]->text : NULL;
		node_write(yaml, name, node->items.at[i]);
	}
	yaml_close(yaml);
}
