/* statistics.h: whether two sets of runs differ. Pure. */
#pragma once

#include "engine/count/repeat.h"

#define USUAL_CONFIDENCE 0.95

enum direction { NO_DIFFERENCE_SHOWN, HIGHER, LOWER };

struct change {
	enum direction direction;  /* by Welch's test */
	bool has_percent;          /* the reference's mean is not 0 */
	bool has_interval;         /* nor so uncertain that it could be */
	double percent, low, high; /* the interval is Fieller's, which contains 0 exactly when the test shows nothing */
};

/* Each has two samples or more. */
struct change change_between(const struct spread *reference, const struct spread *other, double confidence);

struct interval {
	double low, high;
};

/* The confidence interval of how far the other mean lies above the reference's raised by `percent` of its size. It
 * contains 0 exactly when the change's interval contains `percent`, and also exists where that one does not. */
struct interval excess_over(const struct spread *reference, const struct spread *other, double percent,
			    double confidence);

/* The confidence for the nth of any number of looks at growing samples, counting from 1. The risks of all looks add
 * up to the usual 5%, since 1 / (n * (n + 1)) adds up to 1. */
double confidence_of_look(int look);

/* The sample's standard deviation. */
double deviation_of(const struct spread *spread);
/* The t that this share of Student's distribution lies within. `freedom` is 1 or more, and need not be whole. */
double student_t(double freedom, double confidence);
/* How many samples lie far from the rest: over three interquartile ranges, and 5%, past a quartile. Sorts them. */
size_t count_outliers(double *samples, size_t n);
