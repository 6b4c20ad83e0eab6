/* real.h: the running kernel. */
#pragma once

#include "backend/files.h"
#include "backend/loops.h"
#include "backend/processes.h"

/* Makes no system call until it is used. */
struct backend *real_backend_new(struct pool *pool);
/* Returns 0 or -errno. The thread stays on the CPU that it was last moved to. */
int real_loop_runner(struct pool *pool, struct loop_runner **out);
