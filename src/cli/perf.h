/* perf.h: standing in for perf, under its name or ours. */
#pragma once

#include "base/buffer.h"

/* The third word is the number of the perf whose dialect we speak, since its clients look there. */
void perf_put_version(const char *program_name, struct buffer *out);
/* Whether it is one of those subcommands of perf that we lack. */
bool perf_has_subcommand(const char *subcommand);
/* Becomes the next perf on PATH, with these words. Returns only if there is none. */
bool perf_hand_over(struct pool *pool, const char *const *words, size_t n_words, struct error *err);
