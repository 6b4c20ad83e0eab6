/* expr.h: the syntax of perf's metric expressions. A name's meaning is settled later, by compile.h. */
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

/* `a` and `b` are finite, and so is *result if METRIC_HAS_VALUE is returned. */
enum metric_status operation_apply(enum operation operation, double a, double b, double *result);

/* The most brackets, calls, minus signs and `else`s inside one another. Vendors' tables stay below 40. */
enum { EXPR_NESTING_LIMIT = 256 };
/* In bytes. */
enum { EXPR_LENGTH_LIMIT = 1 << 20 };

/* What the machine and the target decide. */
enum literal {
	LITERAL_SMT_ON,
	LITERAL_CORE_WIDE,
	LITERAL_NUM_CPUS,
	LITERAL_NUM_CPUS_ONLINE,
	LITERAL_NUM_CORES,
	LITERAL_NUM_DIES,
	LITERAL_NUM_PACKAGES,
	LITERAL_HAS_PMEM,
	LITERAL_SLOTS,
	LITERAL_SYSTEM_TSC_FREQ,
	LITERAL_TARGET_CPU,
	N_LITERALS
};

struct expr {
	enum expr_kind {
		EXPR_NUMBER,
		EXPR_LITERAL,
		EXPR_NAME,
		EXPR_HAS_EVENT,
		EXPR_SOURCE_COUNT,
		EXPR_AGGR_NR,
		EXPR_IS_SUPPORTED,
		EXPR_CPUID_IS,
		EXPR_NEGATION,
		EXPR_CHAIN,  /* operands joined from the left. A list, so that a long sum makes no deep tree */
		EXPR_CHOICE, /* its operands are the condition, the value if it is true, and the value if not */
	} kind;
	double number;
	enum literal literal;
	/* Also the name of a literal, or a function's argument. Spelled as -e takes it: `cpu@a\-b@k` is "cpu/a-b/k". */
	const char *name;
	size_t column;  /* from 1 */
	size_t nesting; /* how deep in the expression it stands */

	struct expr *operands;    /* the first */
	struct expr *next;        /* its parent's next operand */
	enum operation joined_by; /* in a chain: to the operands before it */
};

/* NULL sets *err, whose words begin with "column N: ". */
const struct expr *expr_parse(struct pool *pool, const char *text, struct error *err);
