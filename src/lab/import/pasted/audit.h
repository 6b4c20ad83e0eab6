/* audit.h: checks a report's ratios and metrics against its own counts. */
#pragma once

#include "lab/import/pasted/names.h"
#include "lab/import/pasted/pasted.h"

/* A printed metric, and whether the printed counts give it. */
struct finding {
	bool follows;           /* from some counts that would be printed as these were */
	bool by_asked_interval; /* it would follow if the interval had been exactly as long as -I says */
	const struct pasted_row *row;
	const struct pasted_metric *metric;
	const struct known_formula *formula;
	const struct pasted_row *dividend, *addend, *divisor; /* NULL for none, and for the time */
	const char *right; /* the metric if it follows, else the value that does, at the metric's precision */
};

typedef VEC(struct finding) finding_vec;

/* A metric whose formula is not known, or whose inputs are not printed, is passed over. */
finding_vec audit_report(struct pool *pool, const struct pasted_report *report);
/* For one that does not follow: one line, which starts with "name:line:". */
const char *finding_describe(struct pool *pool, const char *name, const struct finding *finding);
/* What the raw count of this row must be multiplied by to be the formula's quantity. */
double quantity_per_count(enum quantity quantity);
