#include "fuzz/fuzz.h"

#include "base/file.h"
#include "base/map.h"
#include "base/words.h"

#include <glob.h>
#include <stdio.h>

#define FIXTURES "fixtures/{machines,regressions/*}/*.yaml"

enum { LARGEST_SEED = 1 << 20 };

static _Noreturn void give_up(const struct error *err)
{
	fprintf(stderr, "%s\n", err->what);
	abort();
}

static struct fuzz_input read_whole(struct pool *pool, const char *path)
{
	struct buffer text = { .pool = pool };
	struct error err;
	if (!file_read(path, LARGEST_SEED, &text, &err))
		give_up(&err);
	return (struct fuzz_input){ buffer_text(&text), text.length };
}

void add_files(struct pool *pool, const char *pattern, fuzz_inputs *inputs)
{
	glob_t found = { 0 };
	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		vec_add(pool, inputs, read_whole(pool, found.gl_pathv[i]));
	globfree(&found);
}

static void add_text(struct pool *pool, const char *text, fuzz_inputs *seeds)
{
	vec_each (seed, seeds)
		if (text_equal(seed->bytes, text))
			return;
	vec_add(pool, seeds, (struct fuzz_input){ text, strlen(text) });
}

static void add_each(struct pool *pool, const char *texts, fuzz_inputs *seeds)
{
	string_vec list = text_split(pool, texts, '|');
	vec_each (text, &list)
		add_text(pool, *text, seeds);
}

/* The cases and the metrics of all the fixtures. */
static struct fixture all_fixtures(struct pool *pool)
{
	struct fixture all = { 0 };
	fuzz_inputs files = { 0 };
	add_files(pool, FIXTURES, &files);
	vec_each (file, &files) {
		struct error err;
		const struct fixture *fixture = fixture_parse(pool, "seed", file->bytes, file->length, &err);
		if (!fixture)
			give_up(&err);
		vec_each (one, &fixture->cases)
			vec_add(pool, &all.cases, *one);
		vec_each (metric, &fixture->metrics)
			vec_add(pool, &all.metrics, *metric);
	}
	return all;
}

static void add_values_of(struct pool *pool, const char *option, fuzz_inputs *seeds)
{
	struct fixture all = all_fixtures(pool);
	vec_each (one, &all.cases)
		for (size_t i = 1; i < one->args.n; i++)
			if (text_equal(one->args.at[i - 1], option))
				add_text(pool, one->args.at[i], seeds);
}

void seed_fixtures(struct pool *pool, fuzz_inputs *seeds)
{
	add_files(pool, FIXTURES, seeds);
}

void seed_command_lines(struct pool *pool, fuzz_inputs *seeds)
{
	struct fixture all = all_fixtures(pool);
	vec_each (one, &all.cases)
		add_text(pool, words_quote(pool, one->args.at, one->args.n), seeds);
}

void seed_events(struct pool *pool, fuzz_inputs *seeds)
{
	add_values_of(pool, "-e", seeds);
	add_each(pool, "mem:0x1000/8:rw|r1a8:upp|sched:*|{cycles,LLC-load-misses}:Wk|cpu_core/config1=3,name='a,b'/u",
		 seeds);
}

void seed_cpu_lists(struct pool *pool, fuzz_inputs *seeds)
{
	add_values_of(pool, "-C", seeds);
	add_each(pool, "0-17,36-53\n| 7, 3-5 ,4|65535", seeds);
}

void seed_expressions(struct pool *pool, fuzz_inputs *seeds)
{
	struct fixture all = all_fixtures(pool);
	vec_each (metric, &all.metrics)
		add_text(pool, metric->expression, seeds);
	add_each(pool,
		 "min(d_ratio(cycles, instructions), 1e3) if #smt_on & #num_packages > 1 else max(-ipc, 7 % 4)|"
		 "source_count(uncore_imc@cas_count_read@) ^ has_event(cpu_core@event\\=0x3c@k)|"
		 "strcmp_cpuid_str(0x410fd493) < #system_tsc_freq / duration_time",
		 seeds);
}

void seed_control(struct pool *pool, fuzz_inputs *seeds)
{
	add_each(pool, "enable\n|ping\nevlist -v\nsnapshot\n|disable cycles\r\nenable cycles|enabledisablestop", seeds);
}

void seed_tables(struct pool *pool, fuzz_inputs *seeds)
{
	static const struct sample {
		const char *arch, *cpuid, *standards, *topics;
	} samples[] = {
		{ "x86", "GenuineIntel-6-(55|9[7A])", "none", "*/*.json" },
		{ "arm64", "0x00000000410fd0c0", "common.json", "acme/{big,soc/sys}/*.json" },
		{ "riscv", "0x489-0x8[[:xdigit:]]+", "firmware.json", "acme/r/*.json" },
		{ "powerpc", "0x004e[[:xdigit:]]{4}", "none", "p/*.json" },
		{ "s390", "^IBM.8561.*$", "none", "z/*.json" },
	};
	array_each (sample, samples) {
		fuzz_inputs standards = { 0 }, topics = { 0 };
		add_files(pool, pool_printf(pool, "tests/data/tables/%s/%s", sample->arch, sample->standards),
			  &standards);
		add_files(pool, pool_printf(pool, "tests/data/tables/%s/%s", sample->arch, sample->topics), &topics);
		vec_each (topic, &topics)
			add_text(pool,
				 pool_printf(pool,
					     "%s\fFamily-model,Version,Filename,EventType\n%s,v1,model,core\n\f%s\f%s",
					     sample->arch, sample->cpuid, standards.n ? standards.at->bytes : "[]",
					     topic->bytes),
				 seeds);
	}
}

void seed_pasted(struct pool *pool, fuzz_inputs *seeds)
{
	add_files(pool, "tests/data/pasted/*", seeds);
}

void seed_captures(struct pool *pool, fuzz_inputs *seeds)
{
	add_files(pool, "tests/data/captures/*.yaml", seeds);
}

void seed_recordings(struct pool *pool, fuzz_inputs *seeds)
{
	add_files(pool, "tests/{data,fuzz}/*/*.data", seeds);
}

void seed_baselines(struct pool *pool, fuzz_inputs *seeds)
{
	add_files(pool, "tests/data/baselines/*.json", seeds);
}
