/* fuzz.h: each parser behind one kind of entry point, which libFuzzer and `make test` share. */
#pragma once

#include "backend/fake/fixture/fixture.h"

/* A zero byte follows the bytes, so that a parser of C strings can take them too. */
struct fuzz_input {
	const char *bytes;
	size_t length;
};

typedef VEC(struct fuzz_input) fuzz_inputs;

struct fuzz_run {
	struct pool *pool;
	const char *folder; /* for a parser that reads only files */
	struct error err;
	const char *broken; /* the first promise that the input made the parser break; or NULL */
};

struct fuzz_target {
	const char *name;
	/* False, with run->err set, if the input is refused. */
	bool (*parse)(struct fuzz_run *run, struct fuzz_input input);
	/* Appends good inputs, from the repository's fixtures and samples. */
	void (*add_seeds)(struct pool *pool, fuzz_inputs *seeds);
	size_t longest; /* input that is worth making up */
};

/* Ends with one that has no name. */
extern const struct fuzz_target fuzz_targets[];

/* Parses in a pool of its own. *broken gets the promise that was broken, or NULL. */
bool fuzz_one(const struct fuzz_target *target, const char *folder, struct fuzz_input input, const char **broken);

/* seeds.c. Paths are from the top folder. */

/* Appends the contents of the files that match a shell pattern, which may have braces. */
void add_files(struct pool *pool, const char *pattern, fuzz_inputs *inputs);
void seed_fixtures(struct pool *pool, fuzz_inputs *seeds);
void seed_command_lines(struct pool *pool, fuzz_inputs *seeds);
void seed_events(struct pool *pool, fuzz_inputs *seeds);
void seed_cpu_lists(struct pool *pool, fuzz_inputs *seeds);
void seed_expressions(struct pool *pool, fuzz_inputs *seeds);
void seed_control(struct pool *pool, fuzz_inputs *seeds);
void seed_tables(struct pool *pool, fuzz_inputs *seeds);
void seed_pasted(struct pool *pool, fuzz_inputs *seeds);
void seed_captures(struct pool *pool, fuzz_inputs *seeds);
void seed_baselines(struct pool *pool, fuzz_inputs *seeds);
void seed_recordings(struct pool *pool, fuzz_inputs *seeds);

/* An input of the tables target is an architecture's name, its mapfile, its standard events and a model's events, with
 * this between them. */
#define TABLE_PART_END '\f'
