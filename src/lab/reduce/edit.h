/* edit.h: changes to a fixture's tree. Each gives a new node and leaves the old as it is, so that trials share all
 * that they do not change. Where a node may be NULL, for a key that is not there, NULL comes back. */
#pragma once

#include "backend/fake/fixture/tree.h"
#include "backend/fake/fixture/write/yaml.h"

typedef const struct tree_node *node_ref;

node_ref edit_scalar(struct pool *pool, const char *text);
/* A NULL value takes the key out. */
node_ref edit_set(struct pool *pool, node_ref mapping, const char *key, node_ref value);
/* A collection of the same kind and style, to be filled with edit_append(). */
struct tree_node *edit_emptied(struct pool *pool, node_ref like);
/* Passes over NULL. */
void edit_append(struct pool *pool, struct tree_node *collection, node_ref item);

/* Returns the item, one in its place, or NULL to take it out. `key` is NULL in a sequence. */
typedef node_ref item_editor(void *context, const char *key, node_ref item);
/* Edits each item of the collection under `key`, which goes if none is left. */
node_ref edit_each(struct pool *pool, node_ref mapping, const char *key, item_editor *editor, void *context);

/* The text under `key`, or NULL. */
const char *node_text(node_ref mapping, const char *key);
/* A list of CPUs or ids, however it is written, with commas between. */
const char *node_list(struct pool *pool, node_ref list);
/* A number in any of a fixture's spellings, times `unit`; `fallback` for NULL or a word. */
uint64_t node_number(node_ref node, uint64_t unit, uint64_t fallback);

/* `key` is as for the writer's own calls. Comments and anchors are not kept. */
void node_write(struct yaml_writer *yaml, const char *key, node_ref node);
