/* gate.h: --fail-above, which turns a comparison into a test. Pure. */
#pragma once

#include "tool/compare/compare.h"

struct gate {
	const char *name;
	double percent;
};

/* From NAME=3%. */
bool gate_parse(struct pool *pool, const char *text, struct gate *gate, struct error *err);
/* Fails, as a usage error, if the comparison has no quantity of the gate's name. */
bool gate_check_name(struct gate gate, const struct comparison *comparison, struct error *err);
/* Sets *tripped, and notes why, if some command's whole interval lies above the gate. A gate that cannot be judged,
 * because counts are missing or runs failed, is an error: it must not pass. */
bool gate_judge(struct gate gate, const struct comparison *comparison, struct notes *notes, bool *tripped,
		struct error *err);
