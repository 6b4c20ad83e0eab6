/* codec.h: numbers and text in a supplement. Each call writes its value or reads one, and returns it either way, so
 * that one function states a layout for both directions. A number takes seven bits to a byte, the lowest first. */
#pragma once

#include "base/cpuset.h"
#include "tool/record/format.h"

struct codec {
	struct buffer *out; /* NULL for reading */
	struct cursor in;
	struct pool *pool; /* for what is read */
	struct passed_limit passed;
};

/* A number above `most` turns the input bad, and gives 0. */
uint64_t code_number(struct codec *codec, uint64_t number, uint64_t most);
/* The length of a list, each of whose items takes at least a byte. */
size_t code_length(struct codec *codec, size_t length, size_t most);
/* The same, where `most` is a stated limit on these things. */
size_t code_count(struct codec *codec, size_t length, size_t most, const char *things);
int code_int(struct codec *codec, int number, int least, int most);
/* A value of an enum is stored as its position in `choices`, so the enum itself is free to change. */
unsigned code_choice(struct codec *codec, unsigned value, const unsigned *choices, size_t n_choices);
double code_double(struct codec *codec, double number);
const char *code_text(struct codec *codec, const char *text);
const char *code_text_or_null(struct codec *codec, const char *text);
cpuset code_cpus(struct codec *codec, cpuset cpus);

#define CODE(codec, field, most) ((field) = (__typeof__(field))code_number(codec, field, most))
#define CODE_CHOICE(codec, field, choices) ((field) = code_choice(codec, field, choices, ARRAY_LENGTH(choices)))
#define CODE_FLAG(codec, field) ((field) = code_number(codec, field, 1))

static inline bool codec_reads(const struct codec *codec)
{
	return !codec->out;
}

/* Turns the input bad unless `holds`. */
static inline void codec_demand(struct codec *codec, bool holds)
{
	codec->in.bad |= codec_reads(codec) && !holds;
}

/* For a list: each turn takes a copy of an item, or zeros when reading; codes it; and keeps it if it was read. */
#define codec_each(i, codec, length) for (size_t(i) = 0, n_##i = (length); (i) < n_##i && !(codec)->in.bad; (i)++)
#define codec_item(codec, vec, i) (codec_reads(codec) ? (__typeof__(*(vec)->at)){ 0 } : (vec)->at[i])
#define codec_keep(codec, vec, item) (codec_reads(codec) ? (void)vec_add((codec)->pool, vec, item) : (void)0)
