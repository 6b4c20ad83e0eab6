/* fake.h: a small kernel that does what a fixture says, on a virtual clock. */
#pragma once

#include "backend/backend.h"

struct fake_model;

/* Boots the model's machine at time 0. The model is borrowed and never changed, so it can serve many runs. */
struct backend *fake_backend_new(struct pool *pool, const struct fake_model *model);
