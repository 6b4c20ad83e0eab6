/* The exchange of recordings once more, with PERF_6_12 set. */
#include "differential/perfdata_test.c" /* NOLINT(bugprone-suspicious-include) */
