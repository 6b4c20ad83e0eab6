/* real.h: the running kernel. */
#pragma once

#include "backend/files.h"
#include "backend/processes.h"

/* Makes no system call until it is used. */
struct backend *real_backend_new(struct pool *pool);
