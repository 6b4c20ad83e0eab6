/* text.h: small jobs on C strings. The program stays in the C locale, so none of them depends on the user's. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* As text_equal, where NULL equals only NULL. */
bool text_same(const char *a, const char *b);
/* What follows `prefix` in `text`, or NULL if it does not begin so. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* Every field, empty ones too: "a," gives "a" and "". */
string_vec text_split(struct pool *pool, const char *text, char separator);
/* The items of a list, trimmed, without the empty ones: " a,,b" gives "a" and "b". */
string_vec text_items(struct pool *pool, const char *text, char separator);
/* Changes it to lower case, in place. */
char *text_lower(char *text);
char *text_join(struct pool *pool, const char *const *words, size_t n_words, const char *separator);
/* The texts, one after another. */
#define text_concat(pool, ...) \
	text_join(pool, (const char *const[]){ __VA_ARGS__ }, ARRAY_LENGTH(((const char *const[]){ __VA_ARGS__ })), "")
/* For qsort on an array of strings, or of structs whose first member is one. */
int text_compare(const void *a, const void *b);

/* The whole of `text` as a number, or false. `base` is as for strtoull; a sign or a space is refused. */
bool text_to_u64(const char *text, int base, uint64_t *number);
/* The whole of `text` as a decimal number, which may be negative. */
bool text_to_int(const char *text, int *number);

/* The length of the valid UTF-8 character at `text`, or 0 if there is none. */
size_t text_utf8_length(const char *text);
/* Appends `text` with control characters and invalid UTF-8 written as \xNN, so that a terminal only shows it. */
void text_put_printable(struct buffer *out, const char *text);
/* The same, and a newline. */
void text_put_line(struct buffer *out, const char *text);
/* Appends `text` as a JSON string, quotes included. Invalid UTF-8 becomes U+FFFD. */
void text_put_json(struct buffer *out, const char *text);
