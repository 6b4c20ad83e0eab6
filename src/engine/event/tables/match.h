/* match.h: how the tables' names for CPUs and PMUs meet the machine's. Most of it is declared in tables.h. */
#pragma once

#include "engine/event/tables/tables.h"

enum match { NO_MATCH, MATCH, BAD_PATTERN };

/* As tables_cpuid_matches(), for a caller that can tell the user about a bad pattern. */
enum match match_cpuid(struct pool *pool, const char *arch, const char *pattern, const char *cpuid);
