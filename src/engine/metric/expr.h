/* expr.h: the syntax of perf's metric expressions. A name's meaning is settled later, by compile.h. */
#pragma once

#include "engine/metric/operation.h"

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
		EXPR_CPUID_IS,
		EXPR_NEGATION,
		EXPR_CHAIN,  /* operands joined from the left. A list, so that a long sum makes no deep tree */
		EXPR_CHOICE, /* its operands are the condition, the value if it holds, and the value if not */
	} kind;
	double number;
	enum literal literal;
	/* A literal's or a function's argument's too. Spelled as -e takes it: `cpu@a\-b@k` is "cpu/a-b/k". */
	const char *name;
	size_t column;  /* from 1 */
	size_t nesting; /* how deep in the expression it stands */

	struct expr *operands;    /* the first */
	struct expr *next;        /* its parent's next operand */
	enum operation joined_by; /* in a chain: to the operands before it */
};

/* NULL sets *err, whose words begin with "column N: ". */
const struct expr *expr_parse(struct pool *pool, const char *text, struct error *err);
