/* words.h: command lines as text. Quotes and backslashes work as in a shell; nothing is expanded or run. */
#pragma once

#include "base/text.h"

/* Appends the words of `line` to *words. Fails on an open quote. */
bool words_split(struct pool *pool, const char *line, string_vec *words, struct error *err);
/* The reverse: a line that words_split() or a shell takes for exactly these words. */
char *words_quote(struct pool *pool, const char *const *words, size_t n_words);
