#include "tool/compare/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { SIMPSON_STEPS = 64, BISECTIONS = 40 };

double deviation_of(const struct spread *spread)
{
	return spread_error(spread) * sqrt(spread->n);
}

/* With t = sqrt(freedom) * tan(angle), Student's density is a multiple of cos(angle) ^ (freedom - 1). */
static double probability_within(double t, double freedom)
{
	double step = atan(t / sqrt(freedom)) / SIMPSON_STEPS, sum = 0;
	for (int i = 0; i <= SIMPSON_STEPS; i++)
		sum += (i == 0 || i == SIMPSON_STEPS ? 1 : 2 + 2 * (i % 2)) * pow(cos(i * step), freedom - 1);
	int sign;
	return sum * step / 3 * M_2_SQRTPI * exp(lgamma_r((freedom + 1) / 2, &sign) - lgamma_r(freedom / 2, &sign));
}

double student_95(double freedom)
{
	double low = 1.95, high = 12.71; /* for infinitely many degrees of freedom, and for 1 */
	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;
		*(probability_within(middle, freedom) < 0.95 ? &low : &high) = middle;
	}
	return low;
}

static double square(double x)
{
	return x * x;
}

struct change change_between(const struct spread *baseline, const struct spread *other)
{
	double a = baseline->mean, b = other->mean;
	double a_variance = square(spread_error(baseline)), b_variance = square(spread_error(other));
	double variance = a_variance + b_variance, t_squared = 0;
	if (variance > 0)
		t_squared = square(student_95(1 / (square(a_variance / variance) / (baseline->n - 1) +
						   square(b_variance / variance) / (other->n - 1))));
	struct change change = { .has_percent = a != 0 };
	if (square(b - a) > t_squared * variance)
		change.direction = b > a ? HIGHER : LOWER;
	if (change.direction == HIGHER)
		change.low = INFINITY;
	if (!change.has_percent)
		return change;

	/* The ratios r for which b - r * a could be 0. A negative baseline turns a rise into a smaller ratio. */
	double sign = a > 0 ? 100 : -100, lead = square(a) - t_squared * a_variance;
	change.percent = sign * (b / a - 1);
	change.has_interval = lead > 0;
	double root = sqrt(fmax(0, t_squared * (a_variance * square(b) + b_variance * lead)));
	if (change.has_interval) {
		double middle = sign * (a * b / lead - 1), reach = 100 * root / lead;
		change.low = middle - reach;
		change.high = middle + reach;
	} else if (change.direction == HIGHER && a > 0) {
		change.low = 100 * ((square(b) - t_squared * b_variance) / (a * b + root) - 1);
	}
	return change;
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

size_t count_outliers(double *samples, size_t n)
{
	if (n < 5)
		return 0;
	qsort(samples, n, sizeof *samples, by_value);
	double first = samples[n / 4], third = samples[n - 1 - n / 4];
	double reach = fmax(3 * (third - first), 0.05 * fabs(samples[n / 2]));
	size_t outliers = 0;
	for (size_t i = 0; i < n && reach > 0; i++)
		outliers += samples[i] < first - reach || samples[i] > third + reach;
	return outliers;
}
