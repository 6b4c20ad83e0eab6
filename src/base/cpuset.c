#include "base/cpuset.h"

#include <ctype.h>

bool cpuset_find(const cpuset *set, struct cpu cpu, struct cpu_pos *pos)
{
	size_t lower = vec_bisect(other, set, other->number < cpu.number);
	if (pos)
		pos->pos = (uint32_t)lower;
	return lower < set->n && cpu_equal(set->at[lower], cpu);
}

void cpuset_add(struct pool *pool, cpuset *set, struct cpu cpu)
{
	struct cpu_pos place;
	if (cpuset_find(set, cpu, &place))
		return;
	vec_add(pool, set, cpu);
	memmove(&set->at[place.pos + 1], &set->at[place.pos], (set->n - 1 - place.pos) * sizeof cpu);
	set->at[place.pos] = cpu;
}

cpuset cpuset_intersect(struct pool *pool, const cpuset *a, const cpuset *b)
{
	cpuset both = { 0 };
	const cpuset *fewer = a->n <= b->n ? a : b, *more = fewer == a ? b : a;
	vec_each (cpu, fewer)
		if (cpuset_has(more, *cpu))
			vec_add(pool, &both, *cpu);
	return both;
}

bool cpuset_equal(const cpuset *a, const cpuset *b)
{
	return a->n == b->n && (!a->n || memcmp(a->at, b->at, a->n * sizeof *a->at) == 0);
}

struct range {
	uint64_t first, last;
};

static const char *skip_space(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

static bool scan_number(const char **cursor, uint64_t *number)
{
	const char *start = skip_space(*cursor);
	char *end;
	*number = strtoull(start, &end, 10);
	*cursor = skip_space(end);
	return isdigit((unsigned char)*start);
}

static bool scan_range(const char **cursor, struct range *range)
{
	if (!scan_number(cursor, &range->first))
		return false;
	range->last = range->first;
	if (**cursor == '-') {
		++*cursor;
		if (!scan_number(cursor, &range->last))
			return false;
	}
	if (**cursor != ',')
		return !**cursor;
	*cursor = skip_space(*cursor + 1);
	return true;
}

bool cpuset_parse(struct pool *pool, const char *text, cpuset *set, struct error *err)
{
	VEC(struct range) ranges = { 0 };
	*set = (cpuset){ 0 };
	for (const char *cursor = skip_space(text); *cursor;) {
		struct range range;
		if (!scan_range(&cursor, &range))
			return error_set(err, 0, "'%.80s' is not a CPU list such as 0-3,8", text);
		if (range.last >= CPU_LIMIT || range.first >= CPU_LIMIT)
			return error_set(err, 0, "'%.80s' passes the limit of %d CPUs", text, CPU_LIMIT);
		if (range.first > range.last)
			return error_set(err, 0, "the CPU range %d-%d runs backwards", (int)range.first,
					 (int)range.last);
		vec_add(pool, &ranges, range);
	}
	vec_sort(&ranges, compare_u64s);
	uint64_t next = 0;
	vec_each (range, &ranges)
		for (next = next > range->first ? next : range->first; next <= range->last; next++)
			vec_add(pool, set, (struct cpu){ (int)next });
	pool_release(ranges.at);
	return true;
}

void cpuset_put(struct buffer *out, const cpuset *set)
{
	for (size_t first = 0, last; first < set->n; first = last + 1) {
		for (last = first; last + 1 < set->n && set->at[last + 1].number == set->at[last].number + 1;)
			last++;
		buffer_printf(out, "%s%d", first ? "," : "", set->at[first].number);
		if (last > first)
			buffer_printf(out, "-%d", set->at[last].number);
	}
}

char *cpuset_text(struct pool *pool, const cpuset *set)
{
	struct buffer text = { .pool = pool };
	cpuset_put(&text, set);
	return buffer_text(&text);
}
