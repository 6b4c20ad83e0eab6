/* source.h: the files of a table folder, as text and as JSON. */
#pragma once

#include "base/text.h"

#include <json-c/json_object.h>

/* The text of a file, without any byte-order mark. */
bool source_read(struct pool *pool, const char *path, const char **text, struct error *err);
/* Parses strictly a text that must be of `type`. The pool owns the result. An error gives `name`, line and column. */
bool source_parse(struct pool *pool, const char *name, const char *text, json_type type, json_object **json,
		  struct error *err);
/* Parses only the object that `inside` points into, in a longer text. NULL if it is not found or not valid. */
json_object *source_parse_around(struct pool *pool, const char *text, const char *inside);
/* A member's value as text, or NULL if it is absent or null. */
const char *source_member(json_object *object, const char *key);
