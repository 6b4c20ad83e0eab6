/* operation.c: the operators and functions that take two values. */
#include "engine/metric/expr.h"

#include <math.h>

const struct operation_syntax operation_syntax[N_OPERATIONS] = {
	[OPERATION_OR] = { "|", PRECEDENCE_OR },
	[OPERATION_XOR] = { "^", PRECEDENCE_XOR },
	[OPERATION_AND] = { "&", PRECEDENCE_AND },
	[OPERATION_LESS] = { "<", PRECEDENCE_COMPARISON },
	[OPERATION_GREATER] = { ">", PRECEDENCE_COMPARISON },
	[OPERATION_ADD] = { "+", PRECEDENCE_SUM },
	[OPERATION_SUBTRACT] = { "-", PRECEDENCE_SUM },
	[OPERATION_MULTIPLY] = { "*", PRECEDENCE_PRODUCT },
	[OPERATION_DIVIDE] = { "/", PRECEDENCE_PRODUCT },
	[OPERATION_REMAINDER] = { "%", PRECEDENCE_PRODUCT },
	[OPERATION_MIN] = { "min", PRECEDENCE_TERM },
	[OPERATION_MAX] = { "max", PRECEDENCE_TERM },
	[OPERATION_D_RATIO] = { "d_ratio", PRECEDENCE_TERM },
};

static double calculate(enum operation operation, double a, double b)
{
	switch (operation) {
	case OPERATION_OR:
		return a != 0 || b != 0;
	case OPERATION_XOR:
		return (a != 0) != (b != 0);
	case OPERATION_AND:
		return a != 0 && b != 0;
	case OPERATION_LESS:
		return a < b;
	case OPERATION_GREATER:
		return a > b;
	case OPERATION_ADD:
		return a + b;
	case OPERATION_SUBTRACT:
		return a - b;
	case OPERATION_MULTIPLY:
		return a * b;
	case OPERATION_REMAINDER:
		return fmod(trunc(a), trunc(b));
	case OPERATION_MIN:
		return a < b ? a : b;
	case OPERATION_MAX:
		return a > b ? a : b;
	default:
		return b == 0 ? 0 : a / b;
	}
}

enum metric_status operation_apply(enum operation operation, double a, double b, double *result)
{
	if ((operation == OPERATION_DIVIDE && b == 0) || (operation == OPERATION_REMAINDER && trunc(b) == 0))
		return METRIC_DIVIDED_BY_ZERO;
	*result = calculate(operation, a, b);
	return isfinite(*result) ? METRIC_HAS_VALUE : METRIC_NOT_A_NUMBER;
}
