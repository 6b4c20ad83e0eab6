/* operation.h: the operations that join two values of a metric expression. */
#pragma once

#include "engine/count/report.h"

enum operation {
	OPERATION_OR,
	OPERATION_XOR,
	OPERATION_AND,
	OPERATION_LESS,
	OPERATION_GREATER,
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_MULTIPLY,
	OPERATION_DIVIDE,
	OPERATION_REMAINDER,
	OPERATION_MIN,
	OPERATION_MAX,
	OPERATION_D_RATIO,
	N_OPERATIONS
};

/* How tightly the parts of an expression bind, from loose to tight. */
enum precedence {
	PRECEDENCE_CHOICE, /* a if c else b */
	PRECEDENCE_OR,
	PRECEDENCE_XOR,
	PRECEDENCE_AND,
	PRECEDENCE_COMPARISON,
	PRECEDENCE_SUM,
	PRECEDENCE_PRODUCT,
	PRECEDENCE_TERM, /* an operation of this precedence is written as a function */
};

struct operation_syntax {
	const char *spelling;
	enum precedence precedence;
};

extern const struct operation_syntax operation_syntax[N_OPERATIONS];

/* `a` and `b` are finite, and so is *result unless a gap is returned. */
enum metric_status operation_apply(enum operation operation, double a, double b, double *result);
