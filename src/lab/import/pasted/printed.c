#include "lab/import/pasted/printed.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Together they keep every product here within 128 bits. */
enum { MOST_DIGITS = 28, MOST_DECIMALS = 10 };

uint128 power_of_ten(int exponent)
{
	uint128 power = 1;
	while (exponent-- > 0)
		power *= 10;
	return power;
}

/* Gathers the digits, whatever stands between them. `point` is in `text`, or NULL. */
static bool gather(const char *text, const char *point, struct printed *number)
{
	int n_digits = 0;
	*number = (struct printed){ .negative = *text == '-' };
	for (const char *c = text; *c; c++) {
		if (!isdigit((unsigned char)*c))
			continue;
		number->digits = number->digits * 10 + (unsigned)(*c - '0');
		number->decimals += point && c > point;
		if (++n_digits > MOST_DIGITS || number->decimals > MOST_DECIMALS)
			return false;
	}
	if (point)
		number->point = *point;
	number->text = text;
	return true;
}

/* Other programs write 0.000001 as 1e-06. But 2.4E+09 has lost digits, and is not taken. */
static bool read_with_exponent(const char *text, struct printed *number)
{
	const char *mark = text + (*text == '-') + strspn(text + (*text == '-'), DIGITS);
	const char *letter = *mark == '.' ? mark + 1 + strspn(mark + 1, DIGITS) : mark;
	char mantissa[MOST_DIGITS + 3] = "";
	struct printed read;
	int exponent;
	if (tolower((unsigned char)*letter) != 'e' || letter - text >= (ptrdiff_t)sizeof mantissa ||
	    !text_to_int(letter + 1 + (letter[1] == '+'), &exponent))
		return false;
	memcpy(mantissa, text, (size_t)(letter - text));
	if (!gather(mantissa, *mark == '.' ? mantissa + (mark - text) : NULL, &read) || exponent > read.decimals ||
	    exponent < read.decimals - MOST_DECIMALS)
		return false;
	*number = (struct printed){ text, read.digits, read.decimals - exponent, read.negative, read.point };
	return true;
}

bool printed_read_plain(const char *text, struct printed *number)
{
	const char *whole = text + (*text == '-');
	const char *mark = whole + strspn(whole, DIGITS);
	if (mark == whole)
		return false;
	if (strpbrk(mark, "eE"))
		return read_with_exponent(text, number);
	if (!*mark)
		return gather(text, NULL, number);
	return strchr(".,", *mark) && mark[1] && !mark[1 + strspn(mark + 1, DIGITS)] && gather(text, mark, number);
}

/* Where the groups end, or `text` if it has none. Groups are of three, or of four as in Taiwan, or in India of two but
 * for the last. */
static const char *skip_groups(const char *text)
{
	size_t first = strspn(text, DIGITS), size = 0, n_groups = 0;
	const char *end = text + first, separator = *end;
	if (!first || first > 4 || *text == '0' || !separator || !strchr(".,' ", separator))
		return text;
	for (; *end == separator; end += size + 1, n_groups++) {
		size = strspn(end + 1, DIGITS);
		if (size < 2 || size > 4)
			return text;
	}
	return (size == 3 && first <= 3) || (size == 4 && n_groups > 1) ? end : text;
}

bool printed_read_grouped(const char *text, struct printed *number)
{
	const char *end = skip_groups(text), *separator = text + strspn(text, DIGITS);
	if (end == text || strpbrk(end, "eE"))
		return *text != '-' && printed_read_plain(text, number);
	if (*end) {
		struct printed fraction;
		return printed_read_plain(end - 1, &fraction) && gather(text, end, number);
	}
	if (!gather(text, NULL, number))
		return false;
	if (strchr(".,", *separator) && end == separator + 4)
		number->ambiguous_mark = *separator;
	else if (strchr(".,", *separator))
		number->point = *separator == '.' ? ',' : '.';
	return true;
}

bool printed_is_whole(const struct printed *number)
{
	return number->digits % power_of_ten(number->decimals) == 0;
}

long double printed_value(const struct printed *number)
{
	long double size = (long double)number->digits / (long double)power_of_ten(number->decimals);
	return number->negative ? -size : size;
}

long double printed_rounding(const struct printed *number)
{
	return 0.5L / (long double)power_of_ten(number->decimals);
}

bool printed_in_units(const struct printed *number, int decimals, uint64_t *units)
{
	uint128 divisor = power_of_ten(number->decimals - decimals);
	uint128 exact = (number->digits * power_of_ten(decimals - number->decimals) + divisor / 2) / divisor;
	bool fits = !number->negative && exact <= UINT64_MAX;
	*units = fits ? (uint64_t)exact : 0;
	return fits;
}

const char *printed_text(struct pool *pool, const struct printed *number)
{
	char text[MOST_DIGITS + MOST_DECIMALS + 4];
	char *start = text + sizeof text;
	*--start = '\0';
	uint128 rest = number->digits;
	for (int i = 0; rest || i <= number->decimals; i++, rest /= 10) {
		if (i && i == number->decimals)
			*--start = '.';
		*--start = DIGITS[rest % 10];
	}
	if (number->negative)
		*--start = '-';
	return pool_strdup(pool, start);
}

bool printed_matches(const struct printed *number, long double value)
{
	return fabsl(value - printed_value(number)) < printed_rounding(number);
}
