#include "tool/record/codec.h"

enum { BITS_PER_BYTE = 7, MORE = 1 << BITS_PER_BYTE };

uint64_t code_number(struct codec *codec, uint64_t number, uint64_t most)
{
	if (!codec_reads(codec)) {
		uint64_t rest = number;
		for (; rest >= MORE; rest >>= BITS_PER_BYTE)
			buffer_put_char(codec->out, (char)(rest | MORE));
		buffer_put_char(codec->out, (char)rest);
		return number;
	}
	uint8_t byte = MORE;
	number = 0;
	for (unsigned shift = 0; byte & MORE && shift < 64; shift += BITS_PER_BYTE) {
		byte = TAKE(&codec->in, uint8_t);
		number |= (uint64_t)(byte & (MORE - 1)) << shift;
	}
	codec_demand(codec, byte < MORE && number <= most);
	return codec->in.bad ? 0 : number;
}

size_t code_length(struct codec *codec, size_t length, size_t most)
{
	return code_number(codec, length, most < codec->in.left ? most : codec->in.left);
}

size_t code_count(struct codec *codec, size_t length, size_t most, const char *things)
{
	length = code_length(codec, length, SIZE_MAX);
	codec_demand(codec, within_limit(&codec->passed, length, most, things));
	return codec->in.bad ? 0 : length;
}

int code_int(struct codec *codec, int number, int least, int most)
{
	return (int)(least + (int64_t)code_number(codec, (uint64_t)((int64_t)number - least),
						  (uint64_t)((int64_t)most - least)));
}

unsigned code_choice(struct codec *codec, unsigned value, const unsigned *choices, size_t n_choices)
{
	size_t pos = 0;
	while (pos + 1 < n_choices && choices[pos] != value)
		pos++;
	return choices[code_number(codec, pos, n_choices - 1)];
}

double code_double(struct codec *codec, double number)
{
	union {
		double number;
		uint64_t bits;
	} both = { number };
	CODE(codec, both.bits, UINT64_MAX);
	return both.number;
}

const char *code_text_or_null(struct codec *codec, const char *text)
{
	size_t size = code_length(codec, text ? strlen(text) + 1 : 0, SIZE_MAX);
	if (!size)
		return NULL;
	if (!codec_reads(codec)) {
		buffer_add(codec->out, text ?: "", size - 1);
		return text;
	}
	struct cursor bytes = cursor_split(&codec->in, size - 1);
	return pool_strndup(codec->pool, bytes.at, bytes.left);
}

const char *code_text(struct codec *codec, const char *text)
{
	return code_text_or_null(codec, text) ?: "";
}

cpuset code_cpus(struct codec *codec, cpuset cpus)
{
	int least = 0;
	codec_each (i, codec, code_count(codec, cpus.n, CPU_LIMIT, "CPUs")) {
		struct cpu cpu = codec_item(codec, &cpus, i);
		codec_demand(codec, least < CPU_LIMIT);
		cpu.number = code_int(codec, cpu.number, least, CPU_LIMIT - 1);
		least = cpu.number + 1;
		codec_keep(codec, &cpus, cpu);
	}
	return cpus;
}
