/* judge.h: holds a result against what a case says must come out. */
#pragma once

#include "backend/fake/fixture/fixture.h"
#include "lab/replay/result.h"

/* Whether it passes. For each way in which it does not, appends lines that show what was wanted and what came. */
bool judge(const struct fixture_case *wanted, const struct result *got, struct buffer *complaints);

/* Whether the keys of `wanted` that pick rows pick this one. */
bool judge_picks(const struct expected_row *wanted, const struct result_row *row);
