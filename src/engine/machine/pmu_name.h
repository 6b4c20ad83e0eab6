/* pmu_name.h: how one name stands for several PMUs. */
#pragma once

#include "base/common.h"

/* Whether `name` is `pattern`, with or without "uncore_" before it and a box's number or address after it.
 * The pattern may be a glob. */
bool pmu_name_matches(const char *pattern, const char *name);
/* Whether --cputype takes the core PMU of this name, which it may give less "cpu_". NULL takes all. */
bool pmu_name_is_cputype(const char *cputype, const char *name);
/* The length of the name less the "_3" or "_87e1b0000000" that tells its box from the others. */
size_t pmu_name_stem(const char *name);
/* As strcmp, but uncore_imc_2 comes before uncore_imc_10. */
int pmu_name_compare(const char *a, const char *b);
