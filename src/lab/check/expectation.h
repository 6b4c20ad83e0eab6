/* expectation.h: makes and writes entries of a case's `expect`. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "backend/fake/fixture/write/yaml.h"
#include "lab/replay/result.h"

/* What an entry says beside the row's value; or with KEY_ABSENT, in place of it. */
enum {
	KEY_CPUS = 1 << 0,
	KEY_RUNNING = 1 << 1,
	KEY_SPREAD = 1 << 2,
	KEY_STATE = 1 << 3,
	KEY_ABSENT = 1 << 4,
	KEY_BESIDE = 1 << 5
};

/* An entry that picks just this row, at the precision that it is printed in. It outlives the row. */
struct expected_row expectation_of(struct pool *pool, const struct result_row *row, unsigned keys);

/* Writes an item of a list. */
void expectation_write(struct yaml_writer *yaml, const struct expected_row *wanted);
/* Appends it on one line, for a message. */
void expectation_put(struct buffer *out, const struct expected_row *wanted);
/* The same for all that is known of a row. */
void expectation_put_row(struct buffer *out, const struct result_row *row);
