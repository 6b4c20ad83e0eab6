#include "engine/count/aggr.h"

/* clang-format off */
const struct aggr_spec aggr_specs[N_AGGR_MODES] = {
	/*                 name       option         label               width  recorded as */
	[AGGR_GLOBAL]  = { "",        NULL,          NULL,               0,     0 },
	[AGGR_NODE]    = { "node",    "per-node",    "N%i",              6,     7, true, LEVEL_NODE },
	[AGGR_SOCKET]  = { "socket",  "per-socket",  "S%s",              6,     2, true, LEVEL_SOCKET },
	[AGGR_DIE]     = { "die",     "per-die",     "S%s-D%d",          12,    3, true, LEVEL_DIE },
	[AGGR_CLUSTER] = { "cluster", "per-cluster", "S%s-D%d-CLS%i",    20,    4, true, LEVEL_CLUSTER },
	[AGGR_CACHE]   = { "cache",   "per-cache",   "S%s-D%d-L%l-ID%i", 22,    5, true, LEVEL_CACHE },
	[AGGR_CORE]    = { "core",    "per-core",    "S%s-D%d-C%i",      18,    6, true, LEVEL_CORE },
	[AGGR_THREAD]  = { "thread",  "per-thread",  NULL,               24,    8 },
	[AGGR_CPU]     = { "cpu",     "no-aggr",     "CPU%i",            6,     1 },
	[AGGR_PORT]    = { "port",    "iostat",      NULL,               7,     9 },
};
/* clang-format on */
