#include "output/width.h"

#include "base/text.h"

#include <limits.h>

size_t width_since(const struct buffer *out, size_t start)
{
	size_t width = 0;
	for (size_t i = start; i < out->length; i++)
		width += (out->data[i] & 0xc0) != 0x80;
	return width;
}

size_t width_of_name(const char *name, struct buffer *scratch)
{
	buffer_clear(scratch);
	text_put_printable(scratch, name);
	return width_since(scratch, 0);
}

void width_put_name(struct buffer *out, const char *name, size_t width)
{
	size_t start = out->length;
	text_put_printable(out, name);
	width_fill(out, width_since(out, start), width);
}

void width_align_right(struct buffer *out, size_t start, size_t used, size_t width)
{
	if (used >= width)
		return;
	size_t spaces = width - used;
	buffer_reserve(out, spaces);
	memmove(out->data + start + spaces, out->data + start, out->length - start);
	memset(out->data + start, ' ', spaces);
	out->length += spaces;
}

/* `grouping` gives the groups' sizes from the right. Its last size repeats, and CHAR_MAX ends the grouping. */
static void put_grouped(struct buffer *out, const char *digits, size_t count, const char *grouping,
			const char *separator)
{
	size_t size = (unsigned char)*grouping;
	if (size && size < SCHAR_MAX && size < count) {
		put_grouped(out, digits, count - size, grouping[1] ? grouping + 1 : grouping, separator);
		buffer_put(out, separator);
		buffer_add(out, digits + count - size, size);
	} else {
		buffer_add(out, digits, count);
	}
}

size_t width_localize(struct buffer *out, size_t start, const struct number_style *style, bool grouped,
		      struct buffer *scratch)
{
	grouped = grouped && style->thousands_separator && style->grouping;
	if (!grouped && !style->decimal_point)
		return out->length - start;

	buffer_clear(scratch);
	buffer_add(scratch, out->data + start, out->length - start);
	const char *number = buffer_text(scratch);
	size_t sign = *number == '-';
	size_t whole = strcspn(number, ".");
	out->length = start + sign;
	put_grouped(out, number + sign, whole - sign, grouped ? style->grouping : "", style->thousands_separator);
	if (number[whole]) {
		buffer_put(out, style->decimal_point ? style->decimal_point : ".");
		buffer_put(out, number + whole + 1);
	}
	return width_since(out, start);
}
