#include "output/page/marks.h"

#include "base/text.h"

static const unsigned state_marks[] = {
	[COUNT_EXACT] = 0,
	[COUNT_SCALED] = MARK_SCALED,
	[COUNT_IDLE] = MARK_IDLE,
	[COUNT_STARVED] = MARK_STARVED,
	[COUNT_INVALID] = MARK_INVALID,
	[COUNT_UNSUPPORTED] = MARK_UNSUPPORTED,
};

unsigned marks_of_count(const struct total *total)
{
	return state_marks[total->state] | (count_has_value(total->state) ? MARK_VALUE : 0) |
	       (total->partial ? MARK_PARTIAL : 0);
}

unsigned marks_of_metric(const struct metric_value *metric)
{
	switch (metric->status) {
	case METRIC_HAS_VALUE:
		return MARK_VALUE | state_marks[metric->state] | (metric->partial ? MARK_PARTIAL : 0);
	case METRIC_INPUT_MISSING:
		return state_marks[metric->state];
	case METRIC_DIVIDED_BY_ZERO:
		return MARK_DIVIDED_BY_ZERO;
	case METRIC_NOT_A_NUMBER:
		return MARK_NOT_A_NUMBER;
	case METRIC_NO_PARTNER:
		break;
	}
	return 0;
}

/* Idle time spoils no number, and where there is no number it does not matter how it would have been scaled. */
static unsigned worth_telling(unsigned marks)
{
	return marks & ~(unsigned)(marks & MARK_VALUE ? MARK_VALUE | MARK_IDLE : MARK_SCALED);
}

const char *marks_grade(unsigned marks)
{
	if (!(marks & MARK_VALUE))
		return "missing";
	if (worth_telling(marks) == MARK_SCALED)
		return "scaled";
	return worth_telling(marks) ? "partial" : NULL;
}

const char *marks_word(unsigned marks, bool unscaled)
{
	const char *grade = marks_grade(marks);
	return unscaled && text_same(grade, "scaled") ? "unscaled" : grade;
}

void marks_put_reasons(unsigned marks, bool unscaled, struct buffer *out)
{
	bool partly = marks & MARK_VALUE;
	const struct {
		unsigned mark;
		const char *words;
	} reasons[] = {
		{ MARK_UNSUPPORTED, partly ? "a part could not be opened" : "the kernel would not open the event" },
		{ MARK_STARVED, partly ? "a part never got a counter" : "enabled, but never got a counter" },
		{ MARK_INVALID, "a reading failed or went backwards" },
		{ MARK_IDLE, "nothing ran, so it was never enabled" },
		{ MARK_OFFLINE, partly ? "its CPU was offline, or the event disabled, for a part of the time"
				       : "its CPU was offline, or the event disabled" },
		{ MARK_PARTIAL, "some of its readings are unknown" },
		{ MARK_DIVIDED_BY_ZERO, "a division by zero" },
		{ MARK_NOT_A_NUMBER, "the expression gives no number" },
		{ MARK_SCALED,
		  unscaled ? "only its turns on a shared counter" : "estimated from its turns on a shared counter" },
	};
	size_t start = out->length;
	array_each (reason, reasons) {
		if (worth_telling(marks) & reason->mark) {
			buffer_put(out, out->length > start ? "; " : "");
			buffer_put(out, reason->words);
		}
	}
	if (out->length == start)
		buffer_put(out, "nothing to count or work out here");
}
