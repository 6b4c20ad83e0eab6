#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 127 };

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, whatever the case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][LONGEST_NAME + 1];
	for (size_t i = 0; i <= a_length; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	size_t typed_length = strlen(suggestion->typed), name_length = strlen(name);
	if (typed_length > LONGEST_NAME || name_length > LONGEST_NAME)
		return;
	size_t distance = edit_distance(suggestion->typed, typed_length, name, name_length);
	bool near_enough = distance <= typed_length / 3 + 1 && distance < name_length;
	if (near_enough && (!suggestion->nearest || distance < suggestion->distance)) {
		suggestion->nearest = name;
		suggestion->distance = distance;
	}
}

bool suggestion_hint(const struct suggestion *suggestion, const char *prefix, struct error *err)
{
	return suggestion->nearest && error_hint(err, "did you mean '%s%s'?", prefix, suggestion->nearest);
}
