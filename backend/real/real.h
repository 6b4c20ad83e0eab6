/* real.h: the running kernel. */
#pragma once

#include "backend/backend.h"

/* Makes no system call until it is used. */
struct backend *real_backend_new(struct pool *pool);
