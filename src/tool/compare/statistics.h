/* statistics.h: whether two sets of runs differ. Pure. */
#pragma once

#include "engine/count/repeat.h"

enum direction { NO_DIFFERENCE_SHOWN, HIGHER, LOWER };

struct change {
	enum direction direction;  /* by Welch's test, at 5% */
	bool has_percent;          /* the baseline's mean is not 0 */
	bool has_interval;         /* nor so uncertain that it could be */
	double percent, low, high; /* without an interval, a rise still has a `low`, which may be infinite */
};

/* Each has two samples or more. The interval is Fieller's, which contains 0 exactly when Welch's test shows nothing. */
struct change change_between(const struct spread *baseline, const struct spread *other);

/* The sample's standard deviation. */
double deviation_of(const struct spread *spread);
/* The t that 95% of Student's distribution lies within. `freedom` is 1 or more, and need not be whole. */
double student_95(double freedom);
/* How many samples lie far from the rest: over three interquartile ranges, and 5%, past a quartile. Sorts them. */
size_t count_outliers(double *samples, size_t n);
