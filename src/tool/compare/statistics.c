#include "tool/compare/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { SIMPSON_STEPS = 64, BISECTIONS = 32, LARGEST_T = 1 << 20 };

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

double student_t(double freedom, double confidence)
{
	double low = 0, high = 2;
	while (high < LARGEST_T && probability_within(high, freedom) < confidence)
		high *= 2;
	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;
		*(probability_within(middle, freedom) < confidence ? &low : &high) = middle;
	}
	return low;
}

double confidence_of_look(int look)
{
	return 1 - (1 - USUAL_CONFIDENCE) / (look * (look + 1.0));
}

static double square(double x)
{
	return x * x;
}

/* Student's t at Welch's degrees of freedom; 0 if neither set varies. */
static double welch_t(const struct spread *a, const struct spread *b, double confidence)
{
	double a_variance = square(spread_error(a)), b_variance = square(spread_error(b));
	double variance = a_variance + b_variance;
	if (variance == 0)
		return 0;
	return student_t(1 / (square(a_variance / variance) / (a->n - 1) + square(b_variance / variance) / (b->n - 1)),
			 confidence);
}

struct change change_between(const struct spread *reference, const struct spread *other, double confidence)
{
	double a = reference->mean, b = other->mean;
	double a_variance = square(spread_error(reference)), b_variance = square(spread_error(other));
	double t_squared = square(welch_t(reference, other, confidence));
	struct change change = { .has_percent = a != 0 };
	if (square(b - a) > t_squared * (a_variance + b_variance))
		change.direction = b > a ? HIGHER : LOWER;
	if (!change.has_percent)
		return change;

	/* The ratios r for which b - r * a could be 0. A negative reference turns a rise into a smaller ratio. */
	double sign = a > 0 ? 100 : -100, lead = square(a) - t_squared * a_variance;
	change.percent = sign * (b / a - 1);
	change.has_interval = lead > 0;
	if (change.has_interval) {
		double root = sqrt(t_squared * (a_variance * square(b) + b_variance * lead));
		double middle = sign * (a * b / lead - 1), reach = 100 * root / lead;
		change.low = middle - reach;
		change.high = middle + reach;
	}
	return change;
}

struct interval excess_over(const struct spread *reference, const struct spread *other, double percent,
			    double confidence)
{
	double factor = 1 + (reference->mean < 0 ? -percent : percent) / 100;
	double excess = other->mean - factor * reference->mean;
	double reach =
		welch_t(reference, other, confidence) * hypot(spread_error(other), factor * spread_error(reference));
	return (struct interval){ excess - reach, excess + reach };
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
