/* cpuset.h: CPU numbers, sets of them, and the kernel's way to write a set ("0-17,36-53").
 *
 * A CPU's number and its position in a set are different types: in 0,18, CPU 18 is at position 1.
 * A position means nothing in another set, so it stays in the loop over its own, and only `struct cpu` travels. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

/* CPU numbers are below this. Linux itself allows 8,192. */
enum { CPU_LIMIT = 65536 };

struct cpu {
	int number;
};

struct cpu_pos {
	uint32_t pos;
};

/* For a counter that follows a task wherever it runs. */
#define ANY_CPU ((struct cpu){ -1 })

/* In rising order, each CPU once. All zeros is the empty set. Go through it with vec_each. */
typedef VEC(struct cpu) cpuset;

static inline bool cpu_equal(struct cpu a, struct cpu b)
{
	return a.number == b.number;
}

static inline bool cpu_is_any(struct cpu cpu)
{
	return cpu.number < 0;
}

static inline struct cpu cpuset_at(const cpuset *set, struct cpu_pos pos)
{
	return set->at[pos.pos];
}

/* Whether the set holds the CPU. *pos, unless NULL, gets the position that it has or would have. */
bool cpuset_find(const cpuset *set, struct cpu cpu, struct cpu_pos *pos);

static inline bool cpuset_has(const cpuset *set, struct cpu cpu)
{
	return cpuset_find(set, cpu, NULL);
}

void cpuset_add(struct pool *pool, cpuset *set, struct cpu cpu);
cpuset cpuset_intersect(struct pool *pool, const cpuset *a, const cpuset *b);
bool cpuset_equal(const cpuset *a, const cpuset *b);

/* Takes ranges in any order, overlaps, white space, and the empty list. The error does not say where the text is from.
 */
bool cpuset_parse(struct pool *pool, const char *text, cpuset *set, struct error *err);
void cpuset_put(struct buffer *out, const cpuset *set);
char *cpuset_text(struct pool *pool, const cpuset *set);
