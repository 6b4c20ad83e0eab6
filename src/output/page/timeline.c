#include "output/page/timeline.h"

#include <float.h>
#include <math.h>

enum {
	LEAST_STEPS = 32, /* with fewer, the bytes are due to the number of lines, and merging would save none */
	COARSE_DROPPED_BITS = 14, /* leaves an error of at most 1 in 1,024 */
	DIGIT_BITS = 5,
	MORE_DIGITS = 1 << DIGIT_BITS,
};

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

struct coded_sample {
	int32_t value, low, high;
	unsigned marks;
};

struct line {
	struct buffer text;
	struct coded_sample last; /* the latest in the text */
	uint32_t repeats;         /* of `last`, not yet written */
	uint32_t next_step;       /* after those repeats */
	bool zero_if_absent;

	/* The step that is being added up. It is written when a later one gets a sample. */
	struct open_step {
		uint32_t step;
		unsigned marks;
		double sum, low, high;
		uint64_t valued_ns, unknown_ns; /* how much of it has a value, and how much has only marks */
	} open;
};

static int32_t code_of(double value, unsigned dropped_bits)
{
	float size = fabs(value) < FLT_MAX / 2 ? (float)fabs(value) : FLT_MAX / 2;
	uint32_t bits;
	memcpy(&bits, &size, sizeof bits);
	int32_t code = (int32_t)((bits + (1U << dropped_bits >> 1)) >> dropped_bits);
	return value < 0 ? -code : code;
}

static double value_of(int64_t code, unsigned dropped_bits)
{
	uint32_t bits = (uint32_t)llabs(code) << dropped_bits;
	float size;
	memcpy(&size, &bits, sizeof size);
	return code < 0 ? -size : size;
}

static void put_number(struct buffer *out, const char *sign, uint64_t number)
{
	buffer_put(out, sign);
	for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
		buffer_put_char(out, digits[MORE_DIGITS + number % MORE_DIGITS]);
	buffer_put_char(out, digits[number]);
}

static int64_t read_number(const char **at)
{
	int64_t number = 0;
	for (unsigned shift = 0;; shift += DIGIT_BITS) {
		int64_t digit = strchr(digits, *(*at)++) - digits;
		number |= digit % MORE_DIGITS << shift;
		if (digit < MORE_DIGITS)
			return number;
	}
}

static bool take(const char **at, char sign)
{
	bool found = **at == sign;
	*at += found;
	return found;
}

void timeline_read(const char *text, unsigned dropped_bits,
		   void (*visit)(void *context, size_t step, struct sample sample), void *context)
{
	struct sample sample = { .marks = MARK_VALUE };
	int64_t code = 0;
	for (size_t step = 0; *text;) {
		if (take(&text, '.'))
			step += (size_t)read_number(&text);
		if (take(&text, '!'))
			sample.marks = (unsigned)read_number(&text);
		int64_t change = read_number(&text);
		code += change % 2 ? -(change + 1) / 2 : change / 2;
		sample.value = sample.low = sample.high = value_of(code, dropped_bits);
		if (take(&text, '~')) {
			sample.low = value_of(code - read_number(&text), dropped_bits);
			sample.high = value_of(code + read_number(&text), dropped_bits);
		}
		for (int64_t more = take(&text, '*') ? read_number(&text) : 0; more >= 0; more--)
			visit(context, step++, sample);
	}
}

static void put_repeats(struct line *line)
{
	if (line->repeats)
		put_number(&line->text, "*", line->repeats);
	line->repeats = 0;
}

static void write_sample(struct timeline *timeline, struct line *line, uint32_t step, struct coded_sample sample)
{
	bool follows = line->next_step && step == line->next_step;
	if (follows && memcmp(&sample, &line->last, sizeof sample) == 0) {
		line->repeats++;
		line->next_step++;
		return;
	}
	size_t start = line->text.length;
	put_repeats(line);
	if (step > line->next_step)
		put_number(&line->text, ".", step - line->next_step);
	if (sample.marks != line->last.marks)
		put_number(&line->text, "!", sample.marks);
	int64_t change = (int64_t)sample.value - line->last.value;
	put_number(&line->text, "", (uint64_t)(change < 0 ? -2 * change - 1 : 2 * change));
	if (sample.low != sample.high) {
		put_number(&line->text, "~", (uint64_t)((int64_t)sample.value - sample.low));
		put_number(&line->text, "", (uint64_t)((int64_t)sample.high - sample.value));
	}
	timeline->bytes += line->text.length - start;
	timeline->marks_used[sample.marks] = true;
	line->last = sample;
	line->next_step = step + 1;
}

static void widen(struct open_step *open, double low, double high)
{
	open->low = open->valued_ns && open->low < low ? open->low : low;
	open->high = open->valued_ns && open->high > high ? open->high : high;
}

static void close_step(struct timeline *timeline, struct line *line)
{
	struct open_step *open = &line->open;
	if (!open->marks)
		return;
	uint64_t absent_ns = timeline->steps.at[open->step].span_ns - open->valued_ns - open->unknown_ns;
	if (line->zero_if_absent && absent_ns && open->valued_ns) {
		widen(open, 0, 0);
		open->valued_ns += absent_ns;
	}
	struct coded_sample sample = { line->last.value, line->last.value, line->last.value, open->marks };
	if (open->valued_ns) {
		/* Rounding could put the mean just outside the extremes. */
		double mean = open->sum / (double)open->valued_ns;
		mean = mean < open->low ? open->low : mean > open->high ? open->high : mean;
		sample.value = code_of(mean, timeline->dropped_bits);
		sample.low = code_of(open->low, timeline->dropped_bits);
		sample.high = code_of(open->high, timeline->dropped_bits);
	}
	write_sample(timeline, line, open->step, sample);
	*open = (struct open_step){ 0 };
}

static void add_sample(struct timeline *timeline, struct line *line, size_t step, struct sample sample, uint64_t ns)
{
	struct open_step *open = &line->open;
	if (!ns)
		return;
	if (open->step != step)
		close_step(timeline, line);
	open->step = (uint32_t)step;
	open->marks |= sample.marks;
	if (!(sample.marks & MARK_VALUE)) {
		open->unknown_ns += ns;
		return;
	}
	widen(open, sample.low, sample.high);
	open->sum += sample.value * (double)ns;
	open->valued_ns += ns;
}

static struct line new_line(struct pool *pool, bool zero_if_absent)
{
	return (struct line){ .text.pool = pool, .last.marks = MARK_VALUE, .zero_if_absent = zero_if_absent };
}

struct line_id timeline_add_line(struct timeline *timeline, bool zero_if_absent)
{
	vec_add(timeline->pool, &timeline->lines, new_line(timeline->pool, zero_if_absent));
	return (struct line_id){ (uint32_t)timeline->lines.n - 1 };
}

void timeline_add(struct timeline *timeline, struct line_id id, double value, unsigned marks)
{
	add_sample(timeline, &timeline->lines.at[id.index], timeline->steps.n - 1,
		   (struct sample){ value, value, value, marks }, timeline->interval_ns);
}

static char *end_line(struct timeline *timeline, struct line *line)
{
	close_step(timeline, line);
	put_repeats(line);
	return buffer_text(&line->text);
}

const char *timeline_end_line(struct timeline *timeline, struct line_id id)
{
	return end_line(timeline, &timeline->lines.at[id.index]);
}

struct rewriter {
	struct timeline *timeline;
	const struct time_step *old_steps;
	unsigned shift; /* from an old step to a new one */
	struct line *line;
};

static void rewrite_sample(void *context, size_t step, struct sample sample)
{
	struct rewriter *rewriter = context;
	add_sample(rewriter->timeline, rewriter->line, step >> rewriter->shift, sample,
		   rewriter->old_steps[step].span_ns);
}

/* Only between steps, so that each line's open step is complete. */
static void rewrite(struct timeline *timeline, bool halve, unsigned dropped_bits)
{
	struct timeline old = *timeline;
	memset(&timeline->steps, 0, sizeof timeline->steps);
	for (size_t i = 0; i < old.steps.n; i++) {
		if (timeline->steps.n == i >> halve)
			vec_add(timeline->pool, &timeline->steps, (struct time_step){ 0 });
		vec_last(&timeline->steps)->end_ns = old.steps.at[i].end_ns;
		vec_last(&timeline->steps)->span_ns += old.steps.at[i].span_ns;
	}
	timeline->halvings += halve;
	timeline->dropped_bits = dropped_bits;
	timeline->bytes = 0;
	vec_each (line, &timeline->lines) {
		char *text = end_line(&old, line);
		*line = new_line(timeline->pool, line->zero_if_absent);
		timeline_read(text, old.dropped_bits, rewrite_sample,
			      &(struct rewriter){ timeline, old.steps.at, halve, line });
		pool_release(text);
	}
	pool_release(old.steps.at);
}

static bool step_is_full(const struct timeline *timeline)
{
	return timeline->n_intervals >> timeline->halvings == timeline->steps.n;
}

void timeline_begin_interval(struct timeline *timeline, uint64_t stamp_ns, uint64_t span_ns)
{
	if (!timeline->n_intervals)
		timeline->start_ns = stamp_ns > span_ns ? stamp_ns - span_ns : 0;
	else if (stamp_ns < vec_last(&timeline->steps)->end_ns) /* each run of -r 0 starts its stamps again */
		stamp_ns = vec_last(&timeline->steps)->end_ns + span_ns;

	if (step_is_full(timeline)) {
		size_t n_steps = timeline->steps.n;
		if (timeline->bytes > MOST_PRECISE_BYTES && !timeline->dropped_bits)
			rewrite(timeline, false, COARSE_DROPPED_BITS);
		if (n_steps == MOST_STEPS || (timeline->bytes > MOST_BYTES && n_steps >= LEAST_STEPS))
			rewrite(timeline, true, timeline->dropped_bits);
	}
	if (step_is_full(timeline))
		vec_add(timeline->pool, &timeline->steps, (struct time_step){ 0 });
	vec_last(&timeline->steps)->end_ns = stamp_ns;
	vec_last(&timeline->steps)->span_ns += span_ns;
	timeline->interval_ns = span_ns;
	timeline->n_intervals++;
}
