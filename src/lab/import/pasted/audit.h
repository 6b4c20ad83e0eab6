/* audit.h: checks a report's ratios and metrics against its own counts. */
#pragma once

#include "lab/import/pasted/names.h"
#include "lab/import/pasted/pasted.h"

/* A printed metric, and whether the printed counts give it. */
struct finding {
	bool follows; /* from some counts that would be printed as these were */
	const struct pasted_row *row;
	const struct pasted_metric *metric;
	const struct known_formula *formula;
	const struct pasted_row *dividend, *addend, *divisor; /* NULL for none, and for the time */
	const char *right; /* the metric if it follows, else the value that does, at the metric's precision */
};

typedef VEC(struct finding) finding_vec;

/* One kind of fault, and the first rows that have it. */
struct complaint {
	const char *lines[2];
	size_t n_rows;
	uint32_t last_line;
};

/* What is wrong with a text's reports. Start one as `{ pool, name }`. */
struct complaints {
	struct pool *pool;
	const char *name; /* of the text */
	struct map by_kind;
	VEC(struct complaint) kinds;
};

/* A count just below 2^64 is a negative difference. Each such row becomes one that is not counted. */
void audit_wrapped_counts(struct pasted_report *report, struct complaints *complaints);
/* Checks the metrics, and that the counts are possible. A metric whose formula is not known, or whose inputs are not
 * printed, is passed over. */
finding_vec audit_report(struct pool *pool, const struct pasted_report *report, struct complaints *complaints);
/* Lines that start with "name:line:". What is wrong in more than two rows is said once, with their number. */
string_vec complaints_lines(const struct complaints *complaints);
/* What the raw count of this row must be multiplied by to be the formula's quantity. */
double quantity_per_count(enum quantity quantity);
